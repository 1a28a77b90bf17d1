package diagnosis_test

import (
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
)

func TestFindingsKeepNothingAlive(t *testing.T) {
	p := open(t)
	parent := sums(p.numbers()).Cache()
	child := next(parent)
	p.count(parent, parent)
	parent.Unpersist()
	p.count(child, child)
	first := weak.Make(lineage.Of(parent).Dataset)
	// The workers of the last job may take a moment to end.
	for deadline := time.Now().Add(10 * time.Second); first.Value() != nil && time.Now().Before(deadline); {
		runtime.GC()
	}
	p.equal([]any{first.Value() == nil, p.sc.Storage()}, "[true {0 0 0}]")
	p.want(engine.PrematureUnpersist, engine.MissingPersist)
}

// BenchmarkHundredThousandJobs reports the heap after 10,000 jobs that raise findings, and after 100,000.
func BenchmarkHundredThousandJobs(b *testing.B) {
	for b.Loop() {
		p := open(b)
		heapAfter := func(jobs int) float64 {
			for range jobs / 4 {
				parent := sums(p.sc.Range(0, 4, engine.Partitions(2))).Cache()
				child := next(parent)
				p.count(parent, parent)
				parent.Unpersist()
				p.count(child, child)
			}
			var stats runtime.MemStats
			for range 3 { // Blocks go in the cleanups that a collection starts.
				runtime.GC()
				time.Sleep(50 * time.Millisecond)
			}
			runtime.ReadMemStats(&stats)
			return float64(stats.HeapAlloc) / 1e6
		}
		b.ReportMetric(heapAfter(10_000), "MB@10k")
		b.ReportMetric(heapAfter(90_000), "MB@100k")
		p.equal(p.want(engine.PrematureUnpersist, engine.MissingPersist)[0].Count, 25_000)
	}
}
