docs := lda.ReadLibSVM(sc, filepath.Join(data, "spark", "sample_lda_libsvm_data.txt")).Cache()
_, err := docs.Count()
run := func() error {
	model, err := lda.Fit(docs, lda.K(10), lda.MaxIter(100), lda.EM, lda.Seed(1))
	if err == nil {
		model.Unpersist()
	}
	return err
}
