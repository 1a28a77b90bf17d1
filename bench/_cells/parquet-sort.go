type Sale struct {
	ID    int
	Price float64
}
run := func() error {
	sales := engine.ReadParquet[Sale](sc, filepath.Join(inputs, "sales.parquet"))
	rows, err := engine.SortBy(sales, func(s Sale) float64 { return s.Price }).Collect()
	if err == nil && (len(rows) != 10_000_000 || rows[0].Price > rows[len(rows)-1].Price) {
		return errors.New("the rows are not sorted")
	}
	return err
}
