docs := lda.ReadLibSVM(sc, filepath.Join(inputs, "kos-train.libsvm")).Cache()
_, err := docs.Count()
run := func() error {
	model, err := lda.Fit(docs, lda.K(20), lda.MaxIter(200), lda.Seed(1))
	if err == nil {
		model.Unpersist()
	}
	return err
}
