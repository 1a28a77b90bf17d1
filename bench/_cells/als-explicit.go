ratings := als.ReadRatings(sc, filepath.Join(inputs, "ratings.csv")).Cache()
_, err := ratings.Count()
run := func() error {
	model, err := als.Fit(ratings, als.Rank(10), als.MaxIter(10), als.Seed(1))
	if err == nil {
		model.Unpersist()
	}
	return err
}
