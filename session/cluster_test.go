package session

import (
	"os"
	"strings"
	"testing"

	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
)

func newClusterNotebook(t *testing.T, native string) *notebook {
	sparktest.Require(t)
	t.Setenv("SPARK_HOME", os.Getenv("SLUICE_TEST_SPARK"))
	config := Config{Master: sparktest.Master, Native: native}
	for key, value := range sparktest.Conf {
		config.Conf = append(config.Conf, key+"="+value)
	}
	return newNotebookWith(t, config)
}

func TestCellsOnSpark(t *testing.T) {
	n := newClusterNotebook(t, "auto")
	n.follow("testdata/cluster/cells.txt", *update)
	if got := n.run("sc").String(); !strings.HasPrefix(got, "Context("+sparktest.Master+", Spark ") {
		t.Errorf("sc shows as %s", got)
	}

	needToolchain(t)
	n.expect(lastTiers, "")
	n.expect(`
func digits(n int) (sum int) { for ; n > 0; n /= 10 { sum += n % 10 }; return }
weigh := func(n int) int { return 2 * digits(n) }
sums := engine.Map(sc.Range(0, 100_000, engine.Partitions(2)), func(n int) int { return weigh(n) })
for range 1000 {
	if total, err := engine.Sum(sums); total != 4500000 || err != nil { panic(fmt.Sprint(total, err)) }
	if tiers()[0] == "native" { break }
}
fmt.Println(tiers())`, "[native]")
}

func TestFirstCellFailsIfSparkCannotStart(t *testing.T) {
	t.Setenv("SPARK_HOME", t.TempDir())
	n := newNotebookWith(t, Config{Master: sparktest.Master})
	first := n.run("x := 1")
	if first.err == nil || !strings.Contains(first.err.Message, "Spark") {
		t.Fatalf("got %v", first)
	}
	n.expect("x := 2\nx", "2")
	if got := n.run("sc.Range(0, x).Count()"); got.err == nil || !strings.Contains(got.err.Message, first.err.Message) {
		t.Errorf("got %v", got)
	}
}
