package replay

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// writer makes up logs, for what is hard to provoke in Spark or too large to keep.
type writer struct {
	io.Writer
	now, jobs, stages, tasks int
	// executor runs the tasks, which read so many bytes and end for a reason.
	executor, reason string
	read             int
	// padding stands for the fields of a task that are passed over.
	padding string
}

// replayed reads the log that write makes.
func replayed(t testing.TB, write func(*writer)) *App {
	t.Helper()
	app, err := Read(written(t, write))
	if err != nil {
		t.Fatal(err)
	}
	return app
}

func written(t testing.TB, write func(*writer)) string {
	path := filepath.Join(t.TempDir(), "log")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	buffer := bufio.NewWriter(file)
	write(&writer{Writer: buffer, executor: "1", reason: "Success", read: 100})
	if err := buffer.Flush(); err != nil {
		t.Fatal(err)
	}
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

func (w *writer) event(kind, format string, args ...any) {
	w.now++
	_, _ = fmt.Fprintf(w, `{"Event":"SparkListener`+kind+`",`+format+"}\n", args...)
}

// info describes an RDD.
type info struct {
	id, line, partitions int
	parents              []int
	name                 string
	cached               bool
}

func mapped(id int, parents ...int) info {
	return info{id: id, line: id, partitions: 2, parents: parents, name: "MapPartitionsRDD"}
}

func (r info) cache() info { r.cached = true; return r }

func (r info) at(line int) info { r.line = line; return r }

func list[T any](items []T) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	return "[" + strings.Join(texts, ",") + "]"
}

func (r info) String() string {
	return fmt.Sprintf(`{"RDD ID":%d,"Name":%q,"Callsite":"map at Job.scala:%d","Parent IDs":%s,"Number of Partitions":%d,`+
		`"Storage Level":{"Use Memory":%t,"Deserialized":true}}`, r.id, r.name, r.line, list(r.parents), r.partitions, r.cached)
}

// job calls body between the start and the end of a job with up to four stages.
func (w *writer) job(result string, body func()) {
	id := w.jobs
	w.jobs++
	w.event("JobStart", `"Job ID":%d,"Submission Time":%d,"Stage IDs":%s`, id, w.now, list([]int{w.stages + 1, w.stages + 2, w.stages + 3, w.stages + 4}))
	body()
	w.event("JobEnd", `"Job ID":%d,"Completion Time":%d,"Job Result":{"Result":%q}`, id, w.now, result)
}

func (w *writer) submit(attempt int, method string, tasks int, rdds ...info) {
	if attempt == 0 {
		w.stages++
	}
	w.event("StageSubmitted", `"Stage Info":{"Stage ID":%d,"Stage Attempt ID":%d,"Stage Name":"%s at Job.scala:99","Number of Tasks":%d,"RDD Info":%s}`,
		w.stages, attempt, method, tasks, list(rdds))
}

// task writes one as Spark 3.0 does, with no partition. Its middle, if any, happens while it runs.
func (w *writer) task(attempt int, kind string, index int, middle func()) {
	w.tasks++
	about := fmt.Sprintf(`"Stage ID":%d,"Stage Attempt ID":%d,"Task Info":{"Task ID":%d,"Index":%d,"Executor ID":%q,"Launch Time":%d`,
		w.stages, attempt, w.tasks, index, w.executor, w.now)
	if w.event("TaskStart", "%s}", about); middle != nil {
		middle()
	}
	w.event("TaskEnd", `%s,"Finish Time":%d},"Task Type":%q,"Task End Reason":{"Reason":%q},"Task Metrics":{%s"Input Metrics":{"Bytes Read":%d}}`,
		about, w.now, kind, w.reason, w.padding, w.read)
	w.read++
}

func (w *writer) stage(kind, method string, rdds ...info) {
	w.submit(0, method, rdds[0].partitions, rdds...)
	for i := range rdds[0].partitions {
		w.task(0, kind, i, nil)
	}
}

func (w *writer) action(method string, rdds ...info) {
	w.job("JobSucceeded", func() { w.stage("ResultTask", method, rdds...) })
}

func (w *writer) count(rdds ...info) { w.action("count", rdds...) }

func (w *writer) unpersist(id int) { w.event("UnpersistRDD", `"RDD ID":%d`, id) }

func (w *writer) loseExecutor() { w.event("ExecutorRemoved", `"Executor ID":%q`, w.executor) }

func (w *writer) block(id, partition, bytes int) {
	w.event("BlockUpdated", `"Block Updated Info":{"Block Manager ID":{"Executor ID":%q},"Block ID":"rdd_%d_%d",`+
		`"Storage Level":{"Use Memory":%t},"Memory Size":%d}`, w.executor, id, partition, bytes > 0, bytes)
}
