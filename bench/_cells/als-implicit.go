ratings := als.ReadRatings(sc, filepath.Join(inputs, "ratings.csv")).Cache()
_, err := ratings.Count()
run := func() error {
	model, err := als.Fit(ratings, als.Implicit, als.Rank(64), als.MaxIter(5), als.Seed(1))
	if err == nil {
		model.Unpersist()
	}
	return err
}
