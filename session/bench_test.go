package session

import (
	"context"
	"fmt"
	"testing"
)

func mustRun(b *testing.B, s *Session, code string) {
	b.Helper()
	if _, err := s.Run(context.Background(), Cell{Code: code}); err != nil {
		b.Fatal(err)
	}
}

func newSession(b *testing.B) *Session {
	b.Helper()
	s, err := New(Config{Native: "off"})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = s.Close() })
	return s
}

// BenchmarkTrivialCell times one more cell in sessions that have already declared something in each earlier cell.
func BenchmarkTrivialCell(b *testing.B) {
	for _, earlier := range []int{10, 1000} {
		b.Run(fmt.Sprint("after", earlier), func(b *testing.B) {
			s := newSession(b)
			for i := range earlier {
				mustRun(b, s, fmt.Sprintf("type T%d int\nfunc f%[1]d() T%[1]d { return 1 }\nv%[1]d := f%[1]d()", i))
			}
			for b.Loop() {
				mustRun(b, s, "x := v0 + 1\nx")
			}
		})
	}
}

// BenchmarkInterpreter reports the time of one iteration of a loop.
func BenchmarkInterpreter(b *testing.B) {
	for _, c := range []struct{ name, statement string }{
		{"arithmetic", "sum += i * i % 7"}, {"index", "sum += xs[i&7]"}, {"map", "m[i&7]++"}, {"call", "sum += twice(i)"},
		{"callback", "sum += sort.Search(1, func(int) bool { return true })"},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := newSession(b)
			mustRun(b, s, `func twice(x int) int { return 2 * x }
func loop(n int) (sum int) { xs, m := make([]int, 8), map[int]int{}; for i := range n { `+c.statement+` }; return }`)
			b.ResetTimer()
			mustRun(b, s, fmt.Sprintf("loop(%d)", b.N))
		})
	}
}

// BenchmarkRerunCachingCell times a cell that caches, after it has run many times already.
func BenchmarkRerunCachingCell(b *testing.B) {
	cell := Cell{ID: "a", Code: "r := engine.Map(sc.Range(0, 1000), func(i int) int { return i }).Cache()\nr.Count()\nr.Count()"}
	for _, earlier := range []int{10, 500} {
		b.Run(fmt.Sprint("after", earlier), func(b *testing.B) {
			s := newSession(b)
			run := func() {
				if _, err := s.Run(context.Background(), cell); err != nil {
					b.Fatal(err)
				}
			}
			for range earlier {
				run()
			}
			for b.Loop() {
				run()
			}
		})
	}
}
