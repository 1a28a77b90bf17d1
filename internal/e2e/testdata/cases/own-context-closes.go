own, err := engine.NewContext()
if err != nil {
	panic(err)
}
fmt.Println(own.Close())
_, closed := own.Range(0, 5).Count()
fmt.Println(strings.Contains(fmt.Sprint(closed), "context is closed"))
fmt.Println(sc.Range(0, 5).Count())
