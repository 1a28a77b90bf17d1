type Sale struct {
	Product int
	Price   float64
}
type Product struct {
	Product  int
	Category string
}
run := func() error {
	sales := engine.ReadParquet[Sale](sc, filepath.Join(inputs, "sales.parquet"))
	products := engine.ReadParquet[Product](sc, filepath.Join(inputs, "products.parquet"))
	joined := engine.Join(
		engine.MapToPair(sales, func(s Sale) (int, float64) { return s.Product, s.Price }),
		engine.MapToPair(products, func(p Product) (int, string) { return p.Product, p.Category }))
	prices := engine.MapToPair(joined, func(p engine.Pair[int, engine.Joined[float64, string]]) (string, float64) {
		return p.Value.Right, p.Value.Left
	})
	totals, err := engine.ReduceByKey(prices, func(a, b float64) float64 { return a + b }).Collect()
	if err == nil && len(totals) != 50 {
		return fmt.Errorf("there are %d categories", len(totals))
	}
	return err
}
