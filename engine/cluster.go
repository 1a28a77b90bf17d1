package engine

import (
	"github.com/sluice/sluice/internal/dataflow"
	"github.com/sluice/sluice/internal/dataflow/spark"
	"github.com/sluice/sluice/internal/value/udf"
)

// ServeTasks lets a program be a worker on a Spark cluster, whose executors run the program itself. Call it first in
// main, or in TestMain. In a process that an executor has started it never returns, and in any other it does nothing.
func ServeTasks() { spark.ServeTasks() }

// Register lets a compiled program send closures to a cluster. Its result calls build, and the function that it gets
// travels as the name and the argument. Call Register in the declaration of a package variable, so that workers do too:
//
//	var above = engine.Register("above", func(limit int) func(int) bool {
//		return func(n int) bool { return n > limit }
//	})
//
//	large := numbers.Filter(above(100))
//
// Declared functions, literals that capture nothing, method values, and all functions of cells travel without it.
func Register[A, F any](name string, build func(A) F) func(A) F {
	made := udf.Register(name, build)
	return func(argument A) F {
		f := build(argument)
		made(f, []A{argument})
		return f
	}
}

// SparkConf sets a property of Spark's, such as "spark.executor.memory". The embedded engine ignores it.
func SparkConf(key, value string) ContextOption { return sparkConf(key + "=" + value) }

type sparkConf string

// Worker is the path of the executable for a cluster's executors, when their platform is not the driver's. It must be
// built from the same source by the same Go. The default is the variable SLUICE_WORKER, or else the running program.
type Worker string

func (p sparkConf) configure(c *dataflow.Config) { c.Conf = append(c.Conf, string(p)) }
func (w Worker) configure(c *dataflow.Config)    { c.Worker = string(w) }
