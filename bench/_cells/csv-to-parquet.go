type Sale struct {
	ID      int
	Store   string
	Product int
	Price   float64
	Units   int
}
run := func() error {
	sales := engine.ReadCSV[Sale](sc, filepath.Join(inputs, "sales.csv"), engine.Lossless)
	return sales.WriteParquet(filepath.Join(inputs, "sluice.parquet"), engine.Overwrite)
}
