run := func() error {
	squares := engine.Map(sc.Range(0, 50_000_000), func(x int) int { return x * x % 7 })
	sum, err := squares.Filter(func(x int) bool { return x > 1 }).Reduce(func(a, b int) int { return a + b })
	if err == nil && sum != 85_714_284 {
		return fmt.Errorf("the sum is %d", sum)
	}
	return err
}
