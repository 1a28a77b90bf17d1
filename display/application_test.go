package display

import (
	"regexp"
	"testing"

	"github.com/sluice/sluice/engine/eventlog"
)

func TestChartsOfAnEventLog(t *testing.T) {
	open := func(name string) *eventlog.App {
		app, err := eventlog.Open("../engine/eventlog/testdata/planted/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return app
	}
	sized, unsized, twice := open("block-updates.zstd"), open("leak-in-loop"), open("missing-persist.zstd")
	for want, chart := range map[string]Chart{
		`Cached bytes.*\n.* 1\.2 MB +1\.2 MB\n`:                        CacheHistory(sized),
		`Cached partitions.*\n.* 24 +24\n`:                             CacheHistory(unsized),
		`has no sizes`:                                                 Overlay(CacheHistory(sized), CacheHistory(unsized)),
		`6 jobs\n6 stages, 12 tasks`:                                   Timeline(sized),
		`job 3, count at EventLogs.scala:63\n(?s:.*)stage 3: count`:    Timeline(sized, 3),
		`#2 map at EventLogs.scala:28 ← #1 \[recomputed, 2 partitions`: Lineage(twice.RDD(2)),
		`map ×12 at EventLogs.scala:46(?s:.*)\[12 cached\]`:            Lineage(unsized.RDD(14)),
		`no stage of the log has RDD 99`:                               Lineage(twice.RDD(99)),
		`check the error of eventlog.Open`:                             Timeline((*eventlog.App)(nil)),
	} {
		if !regexp.MustCompile(want).MatchString(chart.String()) {
			t.Errorf("%q is not in\n%s", want, chart)
		}
	}
}
