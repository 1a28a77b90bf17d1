package spark

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/internal/dataflow/diagnosis"
	"github.com/sluice/sluice/internal/dataflow/embedded"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/dataflow/spark/bridge"
	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/output/capture"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/ship"
)

var servesTasks atomic.Bool

// executor is the pipe of a process that is a worker.
var executor atomic.Pointer[bridge.Worker]

// AskDriver puts a worker's question to the function that the driver gave AnswerWith. It may outlast a task.
func AskDriver(ctx context.Context, question []byte) ([]byte, error) {
	if pipe := executor.Load(); pipe != nil {
		return pipe.AskDriver(ctx, question)
	}
	return nil, errors.New("this process is no worker")
}

// ServeTasks returns at once, unless an executor started this process. Then it is a worker until the executor ends.
func ServeTasks() {
	servesTasks.Store(true)
	cores, err := strconv.Atoi(os.Getenv(bridge.WorkerVariable))
	if err != nil {
		return
	}
	if err := serve(cores); err != nil {
		fmt.Fprintln(os.Stderr, "sluice worker:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// worker computes partitions for one of Spark's tasks at a time.
type worker struct {
	// rt holds what a task spills.
	rt     *scheduler.Runtime
	inbox  *ship.Inbox
	output *capture.Capture
	// broken is the error of a preamble, after which no task can be trusted.
	broken error

	mu      sync.Mutex
	printed []printed
	size    int
	// fetching has the pass of each partition that a conversation has asked Spark for.
	fetching map[[2]int]*diagnosis.Pass
}

func serve(cores int) (err error) {
	// An executor has a worker for each task, so the collectors must not each take the whole machine.
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), cores+1))
	pipe := bridge.NewWorker(os.Stdin, os.Stdout)
	w := &worker{inbox: ship.NewInbox(pipe.Blob), fetching: map[[2]int]*diagnosis.Pass{}}
	if err := os.Unsetenv(bridge.WorkerVariable); err != nil {
		return err
	}
	if os.Stdin, err = os.Open(os.DevNull); err != nil {
		return err
	}
	if w.output, err = capture.Start(w.print); err != nil {
		return err
	}
	w.rt = embedded.Start(1, 256<<20, "")
	files.SetBridge(pipe.File)
	executor.Store(pipe)
	pipe.Serve(w)
	return w.rt.Close()
}

func (w *worker) print(stream, text string) {
	const most = 1 << 20
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.size <= most {
		w.printed = append(w.printed, printed{stream == capture.Stderr, text})
		if w.size += len(text); w.size > most {
			w.printed = append(w.printed, printed{true, "\n(the rest of this task's output is left out)\n"})
		}
	}
}

func (w *worker) takePrinted() []printed {
	w.output.Flush()
	w.mu.Lock()
	defer w.mu.Unlock()
	all := w.printed
	w.printed, w.size = nil, 0
	return all
}

func (w *worker) apply(preambles [][]byte) error {
	for i := 0; i < len(preambles) && w.broken == nil; i++ {
		var one batch.Batch
		if one, _, w.broken = ship.ReadRows(preambles[i], batch.TypeOf(reflect.TypeFor[ship.Preamble]())); w.broken == nil {
			w.broken = batch.View[ship.Preamble](one)[0].Apply()
		}
	}
	return w.broken
}

// EndTask implements bridge.Handler.
func (w *worker) EndTask() {
	clear(w.fetching)
	w.inbox.EndTask()
}
