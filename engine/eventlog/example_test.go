package eventlog_test

import (
	"fmt"
	"log"

	"github.com/sluice/sluice/engine/eventlog"
)

func ExampleOpen() {
	app, err := eventlog.Open("testdata/planted/block-updates.zstd")
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range app.PersistentRDDs() {
		fmt.Println(p.ID, p.Name, p.MemoryBytes, p.Dead)
	}
	for _, f := range app.Diagnose() {
		fmt.Println(f.Kind, f.Site, f.IDs)
	}
	// Output:
	// 2 copies-1 363736 true
	// 5 copies-2 407392 true
	// 8 copies-3 459296 false
	// missing-unpersist EventLogs.scala:62 [2 5]
}

func ExampleApp_RDD() {
	app, err := eventlog.Open("testdata/planted/missing-persist.zstd")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(app.RDD(app.Diagnose()[0].IDs[0]).DebugString())
	// Output:
	// stage ending at #2
	//   #2 map at EventLogs.scala:28, 2 partitions, from #1
	//   #1 textFile "vocab.txt" at EventLogs.scala:12, 2 partitions, from #0
	//   #0 textFile "vocab.txt" at EventLogs.scala:12, 2 partitions
}

func ExampleCompare() {
	before, err := eventlog.Open("testdata/planted/leak-in-loop")
	if err != nil {
		log.Fatal(err)
	}
	after, err := eventlog.Open("testdata/planted/leak-fixed.lz4")
	if err != nil {
		log.Fatal(err)
	}
	c := eventlog.Compare(before, after)
	fmt.Println("fixed:", c.Fixed[0].Kind)
	fmt.Println("caches at the peak:", c.Before.PeakCaches, "then", c.After.PeakCaches)
	// Output:
	// fixed: missing-unpersist
	// caches at the peak: 12 then 2
}
