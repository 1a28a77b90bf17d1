package engine_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/storage"
)

type diskFault int

const (
	noFault     diskFault = iota
	corruptFile           // A write stores a wrong bit.
	missingFile           // A file is gone when it is opened.
	fullDisk              // A write stops halfway.
	cancelJob             // The job is cancelled during a write or an opening.
)

// diskScript strikes at the operations of its kind that are numbered from first to last.
type diskScript struct {
	fault       diskFault
	first, last int64
	cancel      context.CancelFunc
	seen        atomic.Int64
}

// scriptedDisk is the real disk with faults on cue, and with a size if capacity is set.
type scriptedDisk struct {
	script       atomic.Pointer[diskScript]
	capacity     int64
	struck, open atomic.Int64
}

func scriptDisk(sc *engine.Context) *scriptedDisk {
	d := &scriptedDisk{}
	d.script.Store(&diskScript{})
	(*scheduler.Runtime)(sc).Store().UseDisk(d)
	return d
}

func (d *scriptedDisk) strikes(fault diskFault) bool {
	s := d.script.Load()
	if s.fault != fault && s.fault != cancelJob {
		return false
	}
	if n := s.seen.Add(1); n < s.first || n > s.last {
		return false
	}
	if d.struck.Add(1); s.fault == cancelJob {
		s.cancel()
	}
	return s.fault == fault
}

func (d *scriptedDisk) wrap(f storage.File, err error) (storage.File, error) {
	if err != nil {
		return nil, err
	}
	d.open.Add(1)
	return &scriptedFile{File: f, disk: d}, nil
}

func (d *scriptedDisk) Create(folder string) (storage.File, error) {
	return d.wrap(storage.System{}.Create(folder))
}

func (d *scriptedDisk) Open(path string) (storage.File, error) {
	if d.strikes(missingFile) {
		_ = os.Remove(path)
	}
	return d.wrap(storage.System{}.Open(path))
}

type scriptedFile struct {
	storage.File
	disk *scriptedDisk
}

func (f *scriptedFile) Write(data []byte) (int, error) {
	limit := f.disk.capacity
	if f.disk.strikes(fullDisk) || limit > 0 && folderBytes(filepath.Dir(f.Name()))+int64(len(data)) > limit {
		n, _ := f.File.Write(data[:len(data)/2])
		return n, &fs.PathError{Op: "write", Path: f.Name(), Err: syscall.ENOSPC}
	}
	if len(data) > 0 && f.disk.strikes(corruptFile) {
		data = append([]byte{}, data...)
		data[len(data)/2] ^= 4
	}
	return f.File.Write(data)
}

func (f *scriptedFile) Close() error {
	err := f.File.Close()
	if err == nil {
		f.disk.open.Add(-1)
	}
	return err
}

func folderBytes(folder string) (total int64) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
	}
	return total
}

// eventually waits for work that goes on after an action has returned.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

// shuffled returns a data set whose shuffle takes 16 bytes a row.
func shuffled(sc *engine.Context, rows int) engine.RDD[engine.Pair[int, []int]] {
	return engine.GroupByKey(modulo(sc.Range(0, rows, engine.Partitions(4)), 7))
}

func TestFullDiskIsExplainedAndLeavesRoom(t *testing.T) {
	files := temporaryFiles(t)
	sc := open(t, engine.Memory("1k"), engine.Master("local"))
	disk := scriptDisk(sc)
	disk.capacity = 100_000
	tooLarge := shuffled(sc, 10_000)
	err := fails(t, tooLarge, "GroupByKey at", "cannot write a temporary file", "TMPDIR")
	equal(t, errors.Is(err, syscall.ENOSPC), true)
	equal(t, len(files()), 0)
	equal(t, len(collect(t, shuffled(sc, 5000))), 7)
	disk.capacity = 0
	equal(t, len(collect(t, tooLarge)), 7)
}

func TestFullDiskFreesUnreachableShuffles(t *testing.T) {
	sc := open(t, engine.Memory("1k"))
	scriptDisk(sc).capacity = 100_000
	withoutAutomaticCollections(t)
	for range 5 {
		equal(t, len(collect(t, shuffled(sc, 5000))), 7)
	}
}

func TestMemoryOnlyCacheNeedsNoDisk(t *testing.T) {
	sc := open(t, engine.Memory("10k"))
	scriptDisk(sc).capacity = 1
	first := sc.Range(0, 1000, engine.Partitions(1)).Persist(engine.MemoryAndDisk)
	equal(t, collect(t, first), collect(t, sc.Range(0, 1000, engine.Partitions(1)).Cache()))
	equal(t, sc.PersistentRDDs()[0].MemoryBytes, 8000)
}

func TestIdleContextFreesUnreachableShuffles(t *testing.T) {
	files := temporaryFiles(t)
	sc := open(t, engine.Memory("1k"))
	withoutAutomaticCollections(t)
	r := shuffled(sc, 5000)
	collect(t, r)
	equal(t, len(files()), 4)
	runtime.KeepAlive(r)
	eventually(t, "the files are gone", func() bool { return len(files()) == 0 })
}

func TestDiskThatKeepsNothingIsAnError(t *testing.T) {
	sc := open(t, engine.Memory("1k"))
	scriptDisk(sc).script.Store(&diskScript{fault: corruptFile, last: 1 << 60})
	_ = fails(t, shuffled(sc, 5000), "checksum", "gave up")
}

func TestCheckpointIsAllOrNothing(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "not", "yet")
	files := func() []string {
		found, _ := filepath.Glob(filepath.Join(folder, "*", "block-*"))
		return found
	}
	sc := open(t, engine.CheckpointDir(folder), engine.Master("local"))
	scriptDisk(sc).script.Store(&diskScript{fault: fullDisk, first: 3, last: 3})
	r := sc.Range(0, 40, engine.Partitions(4))
	want := collect(t, r)
	if err := r.Checkpoint(); err == nil || !strings.Contains(err.Error(), "another checkpoint folder") {
		t.Fatalf("got error %v", err)
	}
	equal(t, []any{r.IsCheckpointed(), len(files()), collect(t, r)}, []any{false, 0, want})
	equal(t, r.Checkpoint(), nil)
	equal(t, []any{r.IsCheckpointed(), len(files()), collect(t, r)}, []any{true, 4, want})

	equal(t, os.WriteFile(files()[0], make([]byte, 80), 0o600), nil)
	_ = fails(t, r, "Range at", "define it again", "checksum")
	equal(t, os.RemoveAll(filepath.Dir(files()[0])), nil)
	_ = fails(t, r, "define it again")
	equal(t, sc.Range(0, 1).Checkpoint(), nil)
	equal(t, sc.Close(), nil)
	left, err := os.ReadDir(folder)
	equal(t, []any{len(left), err}, []any{0, nil})
}

func TestFilesOfAKilledProcessGoAtTheNextStart(t *testing.T) {
	if os.Getenv("SLUICE_TEST_HOLD_FILES") != "" {
		collect(t, open(t).Range(0, 10, engine.Partitions(2)).Persist(engine.DiskOnly))
		fmt.Println("holding")
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	files := temporaryFiles(t)
	self, err := os.Executable()
	equal(t, err, nil)
	child := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "SLUICE_TEST_HOLD_FILES=1")
	_, _ = child.StdinPipe()
	output, _ := child.StdoutPipe()
	equal(t, child.Start(), nil)
	line, _ := bufio.NewReader(output).ReadString('\n')
	equal(t, line, "holding\n")

	collect(t, open(t).Range(0, 10, engine.Partitions(1)).Persist(engine.DiskOnly))
	equal(t, len(files()), 3)
	equal(t, child.Process.Kill(), nil)
	_ = child.Wait()
	eventually(t, "only this process's file is left", func() bool { open(t); return len(files()) == 1 })
}
