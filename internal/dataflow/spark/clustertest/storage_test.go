package clustertest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	e "github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
)

// eventually is for what Spark does in its own time.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// askSpark reads a page of the REST API behind the application's UI.
func askSpark[T any](t *testing.T, sc *e.Context, page string) (answer T) {
	t.Helper()
	response, err := http.Get(regexp.MustCompile(`http://[^)]+`).FindString(sc.String()) + "/api/v1/applications" + page)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

type sparkRDD struct {
	ID, NumPartitions, NumCachedPartitions int
	Name                                   string
	MemoryUsed, DiskUsed                   int64
}

func sparkStorage(t *testing.T, sc *e.Context) []sparkRDD {
	application := askSpark[[]struct{ ID string }](t, sc, "")[0].ID
	rdds := askSpark[[]sparkRDD](t, sc, "/"+application+"/storage/rdd")
	slices.SortFunc(rdds, func(a, b sparkRDD) int { return a.ID - b.ID })
	return rdds
}

func TestPersistentRDDsAgreesWithSpark(t *testing.T) {
	sc := sparktest.Context(t)
	sc.UnpersistAll()
	defer sc.UnpersistAll()
	numbers := sc.Range(0, 50_000, e.Partitions(4))
	words := e.Map(numbers, strconv.Itoa).SetName("words")
	if _, err := words.Count(); err != nil { // Spark knows it before it is persisted or renamed.
		t.Fatal(err)
	}
	words.Cache().SetName("renamed")
	some := numbers.Filter(even).SetName("some").Persist(e.DiskOnly)
	got := shown(words.Count()) + " " + shown(words.Count()) + shown(some.Take(1))
	list := sc.PersistentRDDs()
	if got != "50000 50000[0]" || len(list) != 2 || list[0].Hits != 4 || list[0].MemoryBytes < 250_000 || list[1].CachedPartitions != 1 || list[1].DiskBytes == 0 {
		t.Fatalf("got %s and %+v", got, list)
	}
	agree := func() bool {
		var ours []sparkRDD
		for _, p := range sc.PersistentRDDs() {
			ours = append(ours, sparkRDD{p.ID, p.Partitions, p.CachedPartitions, p.Name, p.MemoryBytes, p.DiskBytes})
		}
		return slices.Equal(ours, sparkStorage(t, sc))
	}
	eventually(t, "Spark's UI lists both", agree)
	words.Unpersist()
	eventually(t, "Spark's UI lists one", func() bool { return agree() && len(sc.PersistentRDDs()) == 1 })
}

func TestDiagnoseAndJobs(t *testing.T) {
	describe := func(sc *e.Context) (text string) {
		sc.UnpersistAll()
		sc.ClearFindings()
		defer sc.UnpersistAll()
		numbers := sc.Range(0, 100, e.Partitions(2))
		twice := e.Map(numbers, strconv.Itoa)
		random := e.Map(numbers, func(int) int64 { return time.Now().UnixNano() })
		idle := e.Map(numbers, times(2)).Cache()
		sums := e.ReduceByKey(e.KeyBy(idle, even), plus)
		for _, count := range []func() (int64, error){twice.Count, twice.Count, random.Count, random.Count, sums.Count, sums.Count} {
			text += shown(count()) + " "
		}
		idle.Unpersist()
		for _, f := range sc.Diagnose() {
			text += fmt.Sprintln(f.Kind, f.Site, f.Count)
		}
		for _, job := range sc.Jobs()[len(sc.Jobs())-2:] {
			text += fmt.Sprintln(job.Action, job.Stages, job.Tasks, job.Functions)
		}
		return text
	}
	want := describe(embeddedContext(t))
	if !regexp.MustCompile(`(?s)different-rows.*missing-persist.*unnecessary-persist.*Count 2 4 .*Count 1 2 `).MatchString(want) {
		t.Errorf("the embedded engine says\n%s", want)
	}
	if got := describe(sparktest.Context(t)); got != want {
		t.Errorf("on Spark\n%s\nembedded\n%s", got, want)
	}
}

func TestManySmallPartsOfParallelizeArriveWhole(t *testing.T) {
	rows := make([]int, 12_000) // Each part is small enough to go with a stage, and all of them are not.
	for i := range rows {
		rows[i] = i << 40
	}
	if got, err := e.Parallelize(sparktest.Context(t), rows, e.Partitions(8)).Collect(); !slices.Equal(got, rows) {
		t.Errorf("%d rows, %v", len(got), err)
	}
}

func dawdle(n int) int {
	time.Sleep(200 * time.Millisecond)
	return n
}

func TestACacheThatTwoExecutorsFillIsNotCalledUnnecessary(t *testing.T) {
	sc := sparktest.Context(t)
	sc.UnpersistAll()
	sc.ClearFindings()
	r := e.Map(sc.Range(0, 1), dawdle).Cache()
	got := inOrder(r.Union(r))
	if r.Unpersist(); got != "[0 0]" || len(sc.Diagnose()) > 0 {
		t.Error(got, sc.Diagnose())
	}
}
