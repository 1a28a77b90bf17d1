package bridge

import (
	"context"
	"slices"
)

// RDD describes a data set, whose handle is its ID, or under a negative handle the end of a stage.
type RDD struct {
	Handle, Partitions int
	// Site is what Spark's UI shows.
	Site   string
	Recipe []byte
	Blobs  []int64
	Inputs []Input
}

// Input is a dependency on an RDD that has been defined.
type Input struct {
	Handle int
	// Outputs, if not zero, makes it a shuffle into so many partitions.
	Outputs int
	// Reads pairs a partition of the child with one of the parent. Without any, each reads that of its own number.
	Reads [][2]int
}

// tell makes a call that takes no time to speak of, and whose effect the caller must be sure of.
func (d *Driver) tell(kind int32, numbers []int64, parts ...[]byte) error {
	_, err := d.call(context.Background(), kind, numbers, parts...)
	return err
}

// Define makes an RDD. Its blobs and inputs must be there already.
func (d *Driver) Define(r RDD) error {
	numbers := append([]int64{int64(r.Handle), int64(r.Partitions), int64(len(r.Blobs))}, r.Blobs...)
	for _, in := range r.Inputs {
		numbers = append(numbers, int64(in.Handle), int64(in.Outputs), int64(2*len(in.Reads)))
		for _, pair := range in.Reads {
			numbers = append(numbers, int64(pair[0]), int64(pair[1]))
		}
	}
	return d.tell(kindDefine, numbers, r.Recipe, []byte(r.Site))
}

// SetName names an RDD.
func (d *Driver) SetName(handle int, name string) error {
	return d.tell(kindName, []int64{int64(handle)}, []byte(name))
}

// Persist drops what an RDD has cached and gives it a level, as Spark spells it.
func (d *Driver) Persist(handle int, level string) error {
	return d.tell(kindPersist, []int64{int64(handle)}, []byte(level))
}

// AddBlob keeps data for RDDs to refer to.
func (d *Driver) AddBlob(id int64, data []byte) error { return d.tell(kindBlob, []int64{id}, data) }

// AddPreamble has every worker given data before any later task.
func (d *Driver) AddPreamble(data []byte) error { return d.tell(kindPreamble, nil, data) }

// Forget frees an RDD that no job or definition will name again, and the shuffle that it writes. It does not wait.
func (d *Driver) Forget(handle int) { go d.tell(kindForget, []int64{int64(handle)}) } //nolint:errcheck // Then it is gone anyway.

// ForgetBlob is Forget for a blob.
func (d *Driver) ForgetBlob(id int64) { go d.tell(kindForgetBlob, []int64{id}) } //nolint:errcheck // Likewise.

// File passes on a request of package files.
func (d *Driver) File(request []byte) ([]byte, error) {
	m, err := d.call(context.Background(), kindFile, nil, request)
	if err != nil {
		return nil, err
	}
	return m.parts[0], nil
}

// Status is the state of the application.
type Status struct {
	Version, UI string
	Cores       int
	// LargestResult is how many bytes of one partition can be brought to the driver without risk to Spark.
	LargestResult int64
	Executors     []string
	Blocks        []Block
}

// Block is one copy of a cached partition.
type Block struct {
	Handle, Partition int
	Memory, Disk      int64
}

// Status asks Spark. Listing the blocks takes time in proportion to them.
func (d *Driver) Status(ctx context.Context, withBlocks bool) (Status, error) {
	numbers := []int64{0}
	if withBlocks {
		numbers[0] = 1
	}
	m, err := d.call(ctx, kindStorage, numbers)
	if err != nil {
		return Status{}, err
	}
	s := Status{Version: string(m.parts[0]), UI: string(m.parts[1]), Cores: int(m.numbers[1]), LargestResult: m.numbers[2]}
	for _, id := range m.parts[2:] {
		s.Executors = append(s.Executors, string(id))
	}
	for b := range slices.Chunk(m.numbers[3:], 4) {
		s.Blocks = append(s.Blocks, Block{int(b[0]), int(b[1]), b[2], b[3]})
	}
	return s, nil
}

// Run starts a job that brings back the frames of some partitions.
func (d *Driver) Run(ctx context.Context, handle int, partitions []int, description string) (*Call, error) {
	numbers := []int64{int64(handle)}
	for _, p := range partitions {
		numbers = append(numbers, int64(p))
	}
	return d.begin(ctx, kindRun, numbers, []byte(description))
}

// Checkpoint starts a job that writes the frames of a copy to files, and makes those the original's lineage.
func (d *Driver) Checkpoint(ctx context.Context, copied, original int, description string) (*Call, error) {
	return d.begin(ctx, kindCheckpoint, []int64{int64(copied), int64(original)}, []byte(description))
}

// Event is news of a job: its end, a worker's report, or else the frames of a partition.
type Event struct {
	Ended     bool
	Report    []byte
	Partition int
	Frames    [][]byte
}

// Next waits for news. A job that Spark has given up has both Ended and an error.
func (c *Call) Next(ctx context.Context) (Event, error) {
	switch m, err := c.next(ctx); m.kind {
	case kindReport:
		return Event{Report: m.parts[0]}, nil
	case kindResult:
		return Event{Partition: int(m.numbers[1]), Frames: m.parts}, nil
	default:
		return Event{Ended: m.kind != 0 || c.driver.life.Err() != nil}, err
	}
}

// Cancel has Spark kill the job's tasks. Reports that the caller has not read become late ones.
func (c *Call) Cancel() {
	d := c.driver
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.calls, c.id)
	for _, m := range c.queue {
		d.keepIfReport(m)
	}
	go d.tell(kindCancel, []int64{c.id}) //nolint:errcheck // Then the job has ended anyway.
}
