type Sale struct {
	Store string
	Price float64
}
run := func() error {
	sales := engine.ReadCSV[Sale](sc, filepath.Join(inputs, "sales.csv"))
	prices := engine.MapToPair(sales, func(s Sale) (string, float64) { return s.Store, s.Price })
	totals, err := engine.ReduceByKey(prices, func(a, b float64) float64 { return a + b }).Collect()
	if err == nil && len(totals) != 1000 {
		return fmt.Errorf("there are %d stores", len(totals))
	}
	return err
}
