package enginetest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/enginetest"
)

// recorder is a test whose errors are only written down.
type recorder struct {
	testing.TB
	errors string
}

func (r *recorder) Error(args ...any) { r.errors += fmt.Sprintln(args...) }

func TestALeakFailsTheTest(t *testing.T) {
	for _, leak := range []bool{true, false} {
		var r recorder
		t.Run(fmt.Sprint(leak), func(t *testing.T) {
			r.TB = t
			squares := engine.Map(enginetest.NewContext(&r).Range(0, 9), func(i int) int { return i * i }).Cache()
			if !leak {
				defer squares.Unpersist()
			}
			for range 2 {
				if _, err := squares.Count(); err != nil {
					t.Fatal(err)
				}
			}
		})
		if strings.HasPrefix(r.errors, "missing-unpersist at enginetest_test.go:") != leak || !leak && r.errors != "" {
			t.Errorf("leak %v: reported %q", leak, r.errors)
		}
	}
}
