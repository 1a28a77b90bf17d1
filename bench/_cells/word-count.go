run := func() error {
	words := engine.FlatMap(sc.TextFile(filepath.Join(inputs, "words.txt")), strings.Fields)
	ones := engine.MapToPair(words, func(w string) (string, int) { return w, 1 })
	counts, err := engine.ReduceByKey(ones, func(a, b int) int { return a + b }).Collect()
	if err == nil && len(counts) == 0 {
		return errors.New("no words")
	}
	return err
}
