// %% before
sc.SetNotices(false)
places := engine.Map(both, func(int) string { meet("cache"); return here() }).Cache()
fmt.Println(sorted(places))
saved := engine.Map(sc.Range(0, 100, engine.Partitions(2)), func(n int) int { meet("checkpoint"); return n })
saved.Checkpoint()

// %% loss
type sale struct{ Shop, Amount int }

table := "Shop,Amount\n"
for i := range 600 {
	if table += fmt.Sprintf("%d,%d\n", i%6, 60+i%6); i%100 == 50 {
		table += "0,much\n"
	}
}
os.WriteFile(filepath.Join(shared, "sales.csv"), []byte(table), 0o600)

var bad engine.BadRows
read, summed := engine.Accumulator(0), engine.Accumulator(0)
sales := engine.ReadCSV[sale](sc, filepath.Join(shared, "sales.csv"), engine.SkipBadRows(&bad), engine.Partitions(6))
byShop := engine.Map(sales, func(s sale) engine.Pair[int, int] {
	meet("read")
	read.Add(1)
	return engine.Pair[int, int]{Key: s.Shop, Value: s.Amount}
})
totals := engine.Map(engine.ReduceByKey(byShop, func(a, b int) int { return a + b }, engine.Partitions(6)), func(p engine.Pair[int, int]) int {
	if summed.Add(p.Value); here() == "worker2" {
		ask("crash", "this host")
	}
	awaitFile("crash done")
	return p.Value
})

// The job takes both cores from a fit that is under way, so the crash comes in the middle of each.
fitted := make(chan *lda.Model, 1)
go func() {
	again, err := lda.Fit(docs, lda.EM, lda.K(k), lda.MaxIter(iterations), lda.Seed(1))
	if err != nil {
		fmt.Println(err)
	}
	fitted <- again
}()
for len(fitted) == 0 && !regexp.MustCompile(`topicCounts-[3-9]`).MatchString(fmt.Sprint(sc.PersistentRDDs())) {
	time.Sleep(20 * time.Millisecond)
}
all, failure := engine.SortBy(totals, func(n int) int { return n }).Collect()
if failure != nil {
	panic(failure)
}
fmt.Println("totals", all)
fmt.Println("read", read.Value(), "summed", summed.Value(), "bad", bad.Count())

// %% after
sum, _ := engine.Sum(saved)
fmt.Println(sorted(places), sum, mat.Equal((<-fitted).TopicsMatrix(), model.TopicsMatrix()))
