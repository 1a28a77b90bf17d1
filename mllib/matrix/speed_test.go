package matrix

import (
	"os"
	"path/filepath"
	"testing"
)

func BenchmarkRead(b *testing.B) {
	sc := open(b)
	x := FromGonum(sc, random(1, 4000, 200, 1))
	for _, format := range []Format{CSV, MatrixMarket, LibSVM, Binary} {
		path := filepath.Join(b.TempDir(), "x")
		must(b, x.Write(path, format))
		if format == CSV || format == LibSVM {
			must(b, os.Remove(path+".mtd")) // As other programs write them.
		}
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				_, err := Read(sc, path).Sum()
				must(b, err)
			}
		})
	}
}
