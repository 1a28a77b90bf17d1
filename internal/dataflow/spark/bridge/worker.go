package bridge

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

// WorkerVariable is set, to the number of cores that a task has, in a process that an executor has started.
const WorkerVariable = "SLUICE_SERVE_TASKS"

const greeting = "\x00sluice worker\n"

// Handler computes partitions for an executor. Its calls never run at the same time, though one Compute may wait in
// a method of its conversation while another runs.
type Handler interface {
	// Compute must end the conversation with End or Fail.
	Compute(c *Conversation)
	// EndTask follows the last conversation of one of Spark's tasks.
	EndTask()
}

// Worker is the Go end of an executor's pipe. Lease.java describes the turns that the two take.
type Worker struct {
	channel *channel
	ids     atomic.Int64
	// questions maps an ID to the channel for its answer.
	questions sync.Map
	pulls     map[int64]chan struct{}

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// NewWorker takes the process's standard input and output.
func NewWorker(in io.Reader, out io.Writer) *Worker {
	w := &Worker{channel: newChannel(in, out), pulls: map[int64]chan struct{}{}}
	_, _ = w.channel.out.WriteString(greeting)
	_ = w.channel.out.Flush() // If the executor has gone, Serve finds out.
	return w
}

// Serve returns when the executor has gone.
func (w *Worker) Serve(h Handler) {
	for {
		m, err := w.channel.receive()
		if err != nil {
			return
		}
		switch id := m.numbers[0]; m.kind {
		case kindOpen:
			w.open(h, m)
		case kindPull:
			w.pulls[id] <- struct{}{}
		case kindFinish:
			w.finish(h)
		default:
			if answer, ok := w.questions.LoadAndDelete(id); ok {
				answer.(chan message) <- m
			}
		}
	}
}

func (w *Worker) open(h Handler, m message) {
	if len(w.pulls) == 0 {
		w.ctx, w.cancel = context.WithCancel(context.Background())
	}
	preambles := m.numbers[2]
	c := &Conversation{
		Ctx: w.ctx, Partition: int(m.numbers[1]), Preambles: m.parts[:preambles],
		worker: w, id: m.numbers[0], pulled: make(chan struct{}, 1),
	}
	for i, handle := range m.numbers[3:] {
		parts := m.parts[int(preambles)+2*i:]
		c.Recipes = append(c.Recipes, Recipe{int(handle), parts[0], string(parts[1])})
	}
	w.pulls[c.id] = c.pulled
	w.running.Go(func() {
		_ = c.awaitPull() // Even a conversation that is never pulled has preambles to apply.
		h.Compute(c)
	})
}

// finish lets the conversations that are left unwind, for which they may have questions.
func (w *Worker) finish(h Handler) {
	if clear(w.pulls); w.cancel != nil {
		w.cancel()
	}
	go func() {
		w.running.Wait()
		h.EndTask()
		_ = w.channel.send(message{kind: kindFinish, numbers: []int64{0}})
	}()
}

func (w *Worker) ask(ctx context.Context, kind int32, numbers []int64, parts ...[]byte) (message, error) {
	if err := ctx.Err(); err != nil {
		return message{}, err
	}
	id, answer := w.ids.Add(1), make(chan message, 1)
	w.questions.Store(id, answer)
	defer w.questions.Delete(id)
	if err := w.channel.send(message{kind, append([]int64{id}, numbers...), parts}); err != nil {
		return message{}, err
	}
	select {
	case m := <-answer:
		if m.kind == kindFailed {
			return m, errors.New(string(m.parts[0]))
		}
		return m, nil
	case <-ctx.Done():
		return message{}, ctx.Err()
	}
}

func (w *Worker) fetch(kind int32, numbers []int64, parts ...[]byte) ([]byte, error) {
	m, err := w.ask(context.Background(), kind, numbers, parts...)
	if err != nil {
		return nil, err
	}
	return m.parts[0], nil
}

// Blob returns the data of a blob that an RDD of the running task refers to.
func (w *Worker) Blob(id int64) ([]byte, error) { return w.fetch(kindBlob, []int64{id}) }

// AskDriver gives a question to the function that the driver has named with AnswerWith.
func (w *Worker) AskDriver(ctx context.Context, question []byte) ([]byte, error) {
	m, err := w.ask(ctx, kindQuestion, nil, question)
	if err != nil {
		return nil, err
	}
	return m.parts[0], nil
}

// File passes on a request of package files.
func (w *Worker) File(request []byte) ([]byte, error) { return w.fetch(kindFile, nil, request) }
