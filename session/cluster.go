package session

import (
	"context"
	"crypto/rand"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow"
	"github.com/sluice/sluice/internal/dataflow/spark"
	"github.com/sluice/sluice/internal/value/ship"
	"github.com/sluice/sluice/internal/value/udf"
	"github.com/sluice/sluice/session/internal/native"
	"github.com/sluice/sluice/session/internal/rt"
)

// ServeTasks does not return in a process that Spark has started as a worker. In any other it does nothing.
func ServeTasks() { engine.ServeTasks() }

// startEngine does not wait for Spark.
func startEngine(config Config) (*engine.Context, error) {
	runtime, err := dataflow.Start(dataflow.Config{Master: config.Master, Memory: config.Memory, Conf: config.Conf, Worker: config.Worker})
	if err == nil {
		runtime.Lend()
	}
	return (*engine.Context)(runtime), err
}

// workers is what a back end has if its tasks run in other processes, which must be told of cells.
type workers interface {
	Ready(context.Context) error
	AddPreamble(ship.Preamble) error
	Prepare(*udf.Func) error
	AnswerWith(func(question []byte) ([]byte, error))
}

// cluster is the state of a session whose tasks run on Spark.
type cluster struct {
	workers workers
	// name tells the session's functions and types from those of any other.
	name  string
	leave func()
	// awaited says that a cell has seen Spark start, or fail to.
	awaited bool
}

func (s *Session) joinCluster(w workers) {
	s.cluster = &cluster{workers: w, name: rand.Text()[:10]}
	s.cluster.leave = s.linker.Drive(s.cluster.name, w.Prepare)
	w.AnswerWith(s.builder.Answer)
	s.tellWorkers(opening{s.builder.Mode})
}

// workerBuilder returns the builder of a mirror, which leaves the building to the driver where it can.
func workerBuilder(mode native.Mode) *native.Builder {
	b := native.BuilderIn(mode)
	b.AskDriver = spark.AskDriver
	return b
}

// tellWorkers has every worker, present or future, make a change to its mirror of the session.
func (s *Session) tellWorkers(c change) {
	if s.cluster == nil {
		return
	}
	if err := s.cluster.workers.AddPreamble(preamble{s.cluster.name, c}); err != nil {
		warn("warning: Spark's workers will not know of this cell: " + err.Error())
	}
}

// awaitCluster fails the first cell if Spark cannot start. Later cells run, and their actions fail.
func (r *cellRun) awaitCluster() *Error {
	if r.cluster == nil || r.cluster.awaited {
		return nil
	}
	err := r.cluster.workers.Ready(r.ctx)
	if err != nil && r.ctx.Err() != nil {
		return newError(string(rt.Interrupted), []string{"interrupted while waiting for Spark to start"})
	}
	if r.cluster.awaited = true; err != nil {
		return newError(string(rt.Errored), []string{err.Error()})
	}
	return nil
}
