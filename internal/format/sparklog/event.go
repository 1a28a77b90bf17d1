// Package sparklog reads the event logs of Spark 3 and 4. It decodes only the fields below, so the settings and
// secrets in a log go no further.
package sparklog

import "encoding/json"

// Kind is the name of an event.
type Kind string

// The events that [Read] passes on.
const (
	LogStart            Kind = "SparkListenerLogStart"
	ApplicationStart    Kind = "SparkListenerApplicationStart"
	ApplicationEnd      Kind = "SparkListenerApplicationEnd"
	JobStart            Kind = "SparkListenerJobStart"
	JobEnd              Kind = "SparkListenerJobEnd"
	StageSubmitted      Kind = "SparkListenerStageSubmitted"
	TaskStart           Kind = "SparkListenerTaskStart"
	TaskEnd             Kind = "SparkListenerTaskEnd"
	BlockUpdated        Kind = "SparkListenerBlockUpdated"
	UnpersistRDD        Kind = "SparkListenerUnpersistRDD"
	ExecutorRemoved     Kind = "SparkListenerExecutorRemoved"
	BlockManagerRemoved Kind = "SparkListenerBlockManagerRemoved"
	QueryStart          Kind = "org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart"
	QueryEnd            Kind = "org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd"
)

func (k Kind) known() bool {
	switch k {
	case LogStart, ApplicationStart, ApplicationEnd, JobStart, JobEnd, StageSubmitted, TaskStart, TaskEnd, BlockUpdated,
		UnpersistRDD, ExecutorRemoved, BlockManagerRemoved, QueryStart, QueryEnd:
		return true
	}
	return false
}

// Event is a line of a log. Each kind has some of the fields. Times are milliseconds since 1970.
type Event struct {
	Kind      Kind `json:"Event"`
	Timestamp int64

	SparkVersion string `json:"Spark Version"`
	AppName      string `json:"App Name"`
	AppID        string `json:"App ID"`

	JobID      int                     `json:"Job ID"`
	Submitted  int64                   `json:"Submission Time"`
	Completed  int64                   `json:"Completion Time"`
	StageIDs   []int                   `json:"Stage IDs"`
	JobResult  struct{ Result string } `json:"Job Result"`
	Properties struct {
		Query     string `json:"spark.sql.execution.id"`
		RootQuery string `json:"spark.sql.execution.root.id"`
		Scope     Scope  `json:"spark.rdd.scope"`
	}

	Stage Stage `json:"Stage Info"`

	StageID      int                     `json:"Stage ID"`
	StageAttempt int                     `json:"Stage Attempt ID"`
	TaskType     string                  `json:"Task Type"`
	TaskEnd      struct{ Reason string } `json:"Task End Reason"`
	Task         Task                    `json:"Task Info"`
	Metrics      Metrics                 `json:"Task Metrics"`

	RDDID        int          `json:"RDD ID"`
	Block        Block        `json:"Block Updated Info"`
	ExecutorID   string       `json:"Executor ID"`
	BlockManager BlockManager `json:"Block Manager ID"`

	QueryID int64 `json:"executionId"`
	// Description is the short form of a query's call site, unless the user has described the job.
	Description string `json:"description"`
	Details     string `json:"details"`
}

// Stage is an attempt at a stage.
type Stage struct {
	ID      int `json:"Stage ID"`
	Attempt int `json:"Stage Attempt ID"`
	// Name is a call site, such as "count at Job.scala:12", and Details is its stack.
	Name    string `json:"Stage Name"`
	Details string
	Tasks   int `json:"Number of Tasks"`
	// RDDs has the one that the stage computes, and then its ancestors up to the shuffles, even those behind a cache.
	RDDs []RDD `json:"RDD Info"`
}

// RDD is an RDD as it was when a stage was submitted.
type RDD struct {
	ID         int `json:"RDD ID"`
	Name       string
	Callsite   string
	Scope      Scope
	Parents    []int `json:"Parent IDs"`
	Level      Level `json:"Storage Level"`
	Partitions int   `json:"Number of Partitions"`
}

// Scope is the outermost operation that was running, as JSON.
type Scope string

// Name returns the operation, such as "take" or "Exchange", or "".
func (s Scope) Name() string {
	var scope struct{ Name string }
	_ = json.Unmarshal([]byte(s), &scope) // Most jobs have none.
	return scope.Name
}

// Level is a storage level.
type Level struct {
	Disk         bool `json:"Use Disk"`
	Memory       bool `json:"Use Memory"`
	Deserialized bool
}

// Stored reports whether the level keeps anything.
func (l Level) Stored() bool { return l.Disk || l.Memory }

// Task is an attempt at a task.
type Task struct {
	ID int64 `json:"Task ID"`
	// Index counts the tasks of the stage's attempt. Partition is nil before Spark 3.3.
	Index     int
	Partition *int   `json:"Partition ID"`
	Launched  int64  `json:"Launch Time"`
	Finished  int64  `json:"Finish Time"`
	Executor  string `json:"Executor ID"`
}

// Metrics is what a task measured.
type Metrics struct {
	RunTime int64 `json:"Executor Run Time"`
	Input   struct {
		// Bytes counts those of files and of cached blocks alike. It is nil if the log does not say.
		Bytes *int64 `json:"Bytes Read"`
	} `json:"Input Metrics"`
}

// Block is the new state of one executor's copy of a block.
type Block struct {
	Manager BlockManager `json:"Block Manager ID"`
	ID      string       `json:"Block ID"`
	Level   Level        `json:"Storage Level"`
	Memory  int64        `json:"Memory Size"`
	Disk    int64        `json:"Disk Size"`
}

// BlockManager is the store of an executor.
type BlockManager struct {
	Executor string `json:"Executor ID"`
}
