// %% files
sc.SetNotices(false)
lines := engine.Map(sc.Range(0, 100, engine.Partitions(2)), strconv.Itoa)
own := filepath.Join(os.TempDir(), "own.txt")
os.WriteFile(own, []byte("a line\n"), 0o600)
_, unread := sc.TextFile(own).Count()
fmt.Println("read:", unread)
fmt.Println("write:", lines.SaveAsTextFile(filepath.Join(os.TempDir(), "lines")))
lines.SaveAsTextFile(filepath.Join(shared, "lines"))
count, failure := sc.TextFile(filepath.Join(shared, "lines")).Count()
fmt.Println("shared:", count, failure)

// %% checkpoint
fmt.Println(lines.Checkpoint())

// %% long
few := engine.Parallelize(sc, generate(20, 5), engine.Partitions(1))
long, failure := als.Fit(few, als.Rank(2), als.MaxIter(20), als.Blocks(1, 1))
if failure == nil {
	long.Unpersist()
	fmt.Println("fitted")
}

// %% native
func digits(n int) (sum int) {
	for ; n > 0; n /= 10 {
		sum += n % 10
	}
	return sum
}

tier := ""
sums := engine.Map(sc.Range(0, 100_000, engine.Partitions(2)), digits)
for start := time.Now(); tier != "native" && time.Since(start) < 2*time.Minute; time.Sleep(200 * time.Millisecond) {
	if total, err := engine.Sum(sums); total != 2250000 {
		panic(fmt.Sprint(total, err))
	}
	jobs := sc.Jobs()
	tier = jobs[len(jobs)-1].Functions[0].Tier
}
fmt.Println(tier)

// %% killed
session := os.Getpid()
both.Foreach(func(int) {
	meet("kill")
	if here() == "worker1" {
		ask("kill", session)
	}
	time.Sleep(time.Hour)
})
