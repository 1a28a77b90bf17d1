package engine_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/sluice/sluice/engine"
)

func write(t testing.TB, folder, name, text string) string {
	path := filepath.Join(folder, name)
	equal(t, os.WriteFile(path, []byte(text), 0o600), nil)
	return path
}

func TestEverySplitGivesTheSameLines(t *testing.T) {
	sc := open(t)
	path := write(t, t.TempDir(), "lines", "\uFEFFa\r\nb\n\nc\rd\r\n\r\nlast")
	for n := 1; n < 30; n++ {
		equal(t, collect(t, sc.TextFile(path, engine.Partitions(n))), []string{"a", "b", "", "c", "d", "", "last"})
	}
}

func TestFoldersPatternsAndCompression(t *testing.T) {
	sc, folder := open(t), t.TempDir()
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte("two\n"))
	equal(t, w.Close(), nil)
	encoder, _ := zstd.NewWriter(nil)
	write(t, folder, "a.txt", "one\n")
	write(t, folder, "b.gz", zipped.String())
	write(t, folder, "c.zst", string(encoder.EncodeAll([]byte("three"), nil)))
	write(t, folder, "_SUCCESS", "no")
	all := sc.TextFile(folder, engine.Partitions(9))
	equal(t, collect(t, all), []string{"one", "two", "three"})
	equal(t, collect(t, sc.TextFile(filepath.Join(folder, "*.*z*"))), []string{"two", "three"})
	_ = fails(t, sc.TextFile(filepath.Join(folder, "absent")), "absent")
	_ = fails(t, sc.TextFile(filepath.Join(folder, "*.csv")), "no files")
	_ = fails(t, sc.TextFile(write(t, folder, "b.gz", zipped.String()[:15])), "b.gz", "unexpected EOF")
	_ = fails(t, all, "has changed")
}

func TestBadLineIsLocated(t *testing.T) {
	path := write(t, t.TempDir(), "numbers", strings.Repeat("12\r\n", 70_000)+"x\r\n"+strings.Repeat("y\r\n", 70_000))
	_ = fails(t, engine.TryMap(open(t).TextLines(path, engine.Partitions(7)), func(line engine.Line) (int, error) {
		n, err := strconv.Atoi(line.Text)
		if err != nil {
			return 0, line.Errorf("%q is not a number", line.Text)
		}
		return n, nil
	}), `numbers:70001: "x" is not a number`)
}
