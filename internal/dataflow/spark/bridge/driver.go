package bridge

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/sluice/sluice/internal/format/files"
)

// Driver is a Spark application. It is safe for concurrent use.
type Driver struct {
	cancel context.CancelFunc
	// connected is closed once channel is set, and stopped once the bridge and its files are gone.
	connected, stopped chan struct{}
	channel            *channel
	// life ends, with the reason, when no more calls can be answered.
	life context.Context
	die  context.CancelCauseFunc

	mu     sync.Mutex
	lastID int64
	calls  map[int64]*Call
	late   [][]byte
	onLate func()
	answer func(question []byte) ([]byte, error)
}

// Start returns at once. Calls wait for Spark, and fail if it could not start. Whenever there are LateReports, onLate is
// called on a goroutine of its own.
func Start(config Config, onLate func()) *Driver {
	ctx, cancel := context.WithCancel(context.Background())
	d := &Driver{cancel: cancel, connected: make(chan struct{}), stopped: make(chan struct{}), calls: map[int64]*Call{}, onLate: onLate}
	d.life, d.die = context.WithCancelCause(context.Background())
	go func() {
		defer close(d.stopped)
		d.die(d.serve(ctx, config))
	}()
	return d
}

func (d *Driver) serve(ctx context.Context, config Config) error {
	folder, err := files.NewTemporary("", "spark")
	if err != nil {
		return err
	}
	defer func() { _ = folder.Remove() }() // Nobody is left to tell.
	p, err := launch(ctx, config, folder.Path)
	if err != nil {
		return fmt.Errorf("cannot start Spark for the master %s: %w", config.Master, err)
	}
	defer context.AfterFunc(ctx, func() { _ = p.conn.Close() })()
	d.channel = newChannel(p.conn, p.conn)
	close(d.connected)
	for {
		m, err := d.channel.receive()
		if err != nil {
			p.stop()
			return fmt.Errorf("the bridge to Spark has ended, and with it every cache; restart to use data sets again. Its log ends:\n%s", p.log)
		}
		d.deliver(m)
	}
}

// Close ends the application, and waits until its processes have gone.
func (d *Driver) Close() {
	d.die(errors.New("the Spark application has been closed"))
	d.cancel()
	<-d.stopped
}

// Call is a request that has not been answered.
type Call struct {
	driver *Driver
	id     int64
	// queue has no bound, so that a slow caller holds up neither the others nor Spark's scheduler.
	queue   []message
	arrived chan struct{}
}

func (d *Driver) begin(ctx context.Context, kind int32, numbers []int64, parts ...[]byte) (*Call, error) {
	select {
	case <-d.connected:
	case <-d.life.Done():
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := context.Cause(d.life); err != nil {
		return nil, err
	}
	for _, part := range parts {
		if err := checkSize(part); err != nil {
			return nil, err
		}
	}
	d.mu.Lock()
	d.lastID++
	c := &Call{driver: d, id: d.lastID, arrived: make(chan struct{}, 1)}
	d.calls[c.id] = c
	d.mu.Unlock()
	_ = d.channel.send(message{kind, append([]int64{c.id}, numbers...), parts}) // The reader finds out why.
	return c, nil
}

func (d *Driver) deliver(m message) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if m.kind == kindQuestion {
		go d.reply(m, d.answer)
		return
	}
	c := d.calls[m.numbers[0]]
	if c == nil {
		d.keepIfReport(m)
		return
	}
	if c.queue = append(c.queue, m); m.kind == kindDone || m.kind == kindFailed {
		delete(d.calls, c.id)
	}
	select {
	case c.arrived <- struct{}{}:
	default:
	}
}

// AnswerWith names the function for workers' questions. It must come before any job whose workers ask.
func (d *Driver) AnswerWith(answer func(question []byte) ([]byte, error)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.answer = answer
}

func (d *Driver) reply(question message, answer func([]byte) ([]byte, error)) {
	outcome := kindDone
	data, err := answer(question.parts[0])
	if err != nil {
		outcome, data = kindFailed, []byte(err.Error())
	}
	_ = d.tell(kindAnswer, []int64{question.numbers[0], int64(outcome)}, data) // Then the worker has gone too.
}

// keepIfReport takes a message that no call will read. It needs the lock.
func (d *Driver) keepIfReport(m message) {
	if m.kind == kindReport {
		d.late = append(d.late, m.parts[0])
		go d.onLate()
	}
}

// LateReports takes the reports for jobs that had ended or been cancelled.
func (d *Driver) LateReports() (reports [][]byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	reports, d.late = d.late, nil
	return reports
}

func (c *Call) next(ctx context.Context) (message, error) {
	for {
		if m, ok := c.pop(); ok && m.kind == kindFailed {
			return m, explain(string(m.parts[0]))
		} else if ok {
			return m, nil
		}
		select {
		case <-c.arrived:
		case <-c.driver.life.Done():
			return message{}, context.Cause(c.driver.life)
		case <-ctx.Done():
			return message{}, ctx.Err()
		}
	}
}

func (c *Call) pop() (m message, ok bool) {
	c.driver.mu.Lock()
	defer c.driver.mu.Unlock()
	if len(c.queue) == 0 {
		return m, false
	}
	m, c.queue[0] = c.queue[0], message{}
	c.queue = c.queue[1:]
	return m, true
}

func (d *Driver) call(ctx context.Context, kind int32, numbers []int64, parts ...[]byte) (message, error) {
	c, err := d.begin(ctx, kind, numbers, parts...)
	if err != nil {
		return message{}, err
	}
	return c.next(ctx)
}

// ErrNoCheckpointFolder means that executors on other machines have no folder in common.
var ErrNoCheckpointFolder = errors.New("no checkpoint folder")

// explain drops the stack trace from a Java exception.
func explain(exception string) error {
	if strings.HasSuffix(exception, ErrNoCheckpointFolder.Error()) {
		return ErrNoCheckpointFolder
	}
	text, _, _ := strings.Cut(exception, "\n\tat ")
	return errors.New("Spark: " + strings.TrimPrefix(strings.TrimPrefix(text, "java.io.IOException: "), "org.apache.spark.SparkException: "))
}
