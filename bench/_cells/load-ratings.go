run := func() error {
	n, err := als.ReadRatings(sc, filepath.Join(inputs, "ratings.csv")).Count()
	if err == nil && n == 0 {
		return errors.New("no ratings")
	}
	return err
}
