// %% helpers
shared := os.Getenv("SHARED")

func awaitFile(name string) {
	for {
		if _, err := os.Stat(filepath.Join(shared, name)); err == nil {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// ask has the test do something, and waits until it has.
func ask(name string, detail any) {
	os.WriteFile(filepath.Join(shared, name), fmt.Append(nil, detail), 0o600)
	awaitFile(name + " done")
}

func here() string {
	name, _ := os.Hostname()
	return name
}

// meet holds a task until both hosts have one.
func meet(occasion string) {
	os.WriteFile(filepath.Join(shared, occasion+here()), nil, 0o600)
	awaitFile(occasion + "worker1")
	awaitFile(occasion + "worker2")
}

func sorted(r engine.RDD[string]) []string {
	all, err := r.Collect()
	if err != nil {
		panic(err)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

both := sc.Range(0, 2, engine.Partitions(2))

// %% hosts
absent, occasion := filepath.SplitList(os.Getenv("ABSENT")), fmt.Sprint(time.Now().UnixNano())
fmt.Println(sorted(engine.Map(both, func(int) string {
	meet(occasion)
	for _, path := range absent {
		if _, err := os.Stat(path); err == nil {
			panic("an executor has " + path)
		}
	}
	return here() + " " + os.Getenv("WORD")
})))
