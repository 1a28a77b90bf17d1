package saved

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func draftOf(t *testing.T, path, text string, overwrite bool) *File {
	f, err := BeginFile(path, overwrite)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Discard)
	if _, err := f.Write([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return f
}

func wantDescribed(t *testing.T, path string) string {
	t.Helper()
	data, _ := os.ReadFile(path)
	description, ok := Pledged(path, path+".mtd")
	if !ok {
		description, _ = os.ReadFile(path + ".mtd")
	}
	if string(description) != "about "+string(data) {
		t.Errorf("%q is described as %q", data, description)
	}
	return string(data)
}

func TestAFileKeepsItsDescriptionWhereverWritersStop(t *testing.T) {
	const steps = 6
	for stops := range (steps + 1) * (steps + 1) {
		path := filepath.Join(t.TempDir(), "x")
		for i, stop := range []int{steps, stops / (steps + 1), stops % (steps + 1)} {
			text := fmt.Sprint("version ", i)
			for _, step := range draftOf(t, path, text, true).describedSteps(path+".mtd", []byte("about "+text))[:stop] {
				if err := step(); err != nil {
					t.Fatal(err)
				}
			}
			if got := wantDescribed(t, path); stop == steps && got != text {
				t.Errorf("got %q after writing %q", got, text)
			}
		}
	}
}

func TestRacingWriters(t *testing.T) {
	for round := range 30 {
		overwrite, described := round%3 == 0, round%3 != 1
		path, failures := filepath.Join(t.TempDir(), "x"), make([]error, 4)
		var drafts []*File
		for i := range failures {
			drafts = append(drafts, draftOf(t, path, fmt.Sprint(i), overwrite))
		}
		var wg sync.WaitGroup
		for i, f := range drafts {
			wg.Go(func() {
				if described {
					failures[i] = f.CommitDescribed(path+".mtd", fmt.Append(nil, "about ", i))
				} else {
					failures[i] = f.Commit()
				}
			})
		}
		wg.Wait()
		data, _ := os.ReadFile(path)
		for i, err := range failures {
			if won := overwrite || string(data) == fmt.Sprint(i); won != (err == nil) || !won && !errors.Is(err, fs.ErrExist) {
				t.Errorf("the file holds %q, and writer %d got %v", data, i, err)
			}
		}
		if described {
			wantDescribed(t, path)
		}
	}
}
