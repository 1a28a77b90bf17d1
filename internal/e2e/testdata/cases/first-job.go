squares := engine.Map(sc.Range(0, 5), func(i int) int { return i * i })
fmt.Println(squares.Collect())
