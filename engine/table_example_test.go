package engine_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sluice/sluice/engine"
)

type purchase struct {
	Store string                   `csv:"store"`
	Price engine.Optional[float64] `csv:"price"`
}

func (p purchase) store() string                   { return p.Store }
func (p purchase) price() engine.Optional[float64] { return p.Price }

func purchases() (engine.RDD[purchase], func() error) {
	sc, _ := engine.NewContext()
	costing := func(store string, price float64) purchase {
		return purchase{store, engine.Optional[float64]{Value: price, Present: true}}
	}
	return engine.Parallelize(sc, []purchase{costing("Oslo", 4), costing("Bern", 3), {Store: "Bern"}, costing("Oslo", 8)}), sc.Close
}

func ExampleStatsBy() {
	r, closeContext := purchases()
	defer func() { _ = closeContext() }()
	stores, _ := engine.SortByKey(engine.StatsBy(r, purchase.store, purchase.price)).Collect()
	for _, s := range stores {
		fmt.Println(s.Key, s.Value.Count, s.Value.Mean)
	}
	// Output:
	// Bern 1 3
	// Oslo 2 6
}

func ExampleQuantiles() {
	r, closeContext := purchases()
	defer func() { _ = closeContext() }()
	fmt.Println(engine.Quantiles(engine.Map(r, func(p purchase) float64 { return p.Price.Value }), 0.5, 1))
	// Output: [3.5 8] <nil>
}

func ExampleTopPerKey() {
	r, closeContext := purchases()
	defer func() { _ = closeContext() }()
	dearest := engine.TopPerKey(r, 1, purchase.store, purchase.price)
	fmt.Println(engine.SortBy(dearest, purchase.store).Collect())
	// Output: [{Bern {3 true}} {Oslo {8 true}}] <nil>
}

func ExampleJoinBy() {
	r, closeContext := purchases()
	defer func() { _ = closeContext() }()
	open := engine.Parallelize(r.Context(), []string{"Oslo", "Rome"})
	fmt.Println(engine.JoinBy(r, open, purchase.store, func(store string) string { return store }).Collect())
	// Output: [{{Oslo {4 true}} Oslo} {{Oslo {8 true}} Oslo}] <nil>
}

func ExampleRDD_SortFunc() {
	r, closeContext := purchases()
	defer func() { _ = closeContext() }()
	fmt.Println(r.SortFunc(func(a, b purchase) int {
		return cmp.Or(cmp.Compare(a.Store, b.Store), cmp.Compare(b.Price.Value, a.Price.Value))
	}).Collect())
	// Output: [{Bern {3 true}} {Bern {0 false}} {Oslo {8 true}} {Oslo {4 true}}] <nil>
}

func ExampleRDD_Describe() {
	r, closeContext := purchases()
	defer func() { _ = closeContext() }()
	columns, _ := r.Describe()
	for _, c := range columns {
		fmt.Println(c.Name, c.Type, c.Count, c.Missing, c.Max, c.Median, c.Commonest)
	}
	// Output:
	// store string 4 0 Oslo NaN [{Bern 2} {Oslo 2}]
	// price float64 3 1 8 4 []
}

func ExampleRDD_WriteCSV() {
	r, closeContext := purchases()
	defer func() { _ = closeContext() }()
	dir, _ := os.MkdirTemp("", "example")
	defer func() { _ = os.RemoveAll(dir) }()
	err := r.WriteCSV(filepath.Join(dir, "purchases.csv"))
	text, _ := os.ReadFile(filepath.Join(dir, "purchases.csv"))
	fmt.Print(string(text), err)
	// Output:
	// store,price
	// Oslo,4.0
	// Bern,3.0
	// Bern,
	// Oslo,8.0
	// <nil>
}
