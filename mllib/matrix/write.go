package matrix

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/format/saved"
)

// Write saves x as one file, compressed if its name ends in .gz or .zst, or as a folder if the format is [Binary].
// It appears whole or not at all. [Text], [CSV] and [LibSVM] get a .mtd file that holds the size. If the path is taken,
// the error matches fs.ErrExist. It takes [engine.Overwrite].
func (x Matrix) Write(path string, format Format, options ...engine.SaveOption) (err error) {
	defer algo.Begin("Write").End(&err)
	if slices.ContainsFunc(options, func(o engine.SaveOption) bool { return o != engine.Overwrite }) {
		return errors.New("the only option of Write is engine.Overwrite")
	}
	rows, cols, err := x.Dims()
	d, overwrite := dims{rows, cols}, len(options) > 0
	if err = cmp.Or(err, format.apply(&settings{}), format.fits(d)); err != nil {
		return err
	}
	if format == MatrixMarketArray {
		x, d = x.T(), dims{cols, rows} // An array goes by columns.
	}
	// A .mtd file from an earlier save would otherwise describe the new data.
	name, description := files.Clean(path)+".mtd", metadata(dims{rows, cols}, format)
	_, absent := files.Stat(name)
	described := absent == nil || format != Binary && !format.market()
	if err := saved.Vacant(name, overwrite); described && err != nil {
		return err
	}
	if format == Binary {
		if err := x.writeBinary(path, d, overwrite); err != nil || !described {
			return err
		}
		return saved.WriteFile(name, description, overwrite)
	}
	file, err := saved.BeginFile(path, overwrite)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := x.writeText(file, path, &writer{format: format, dims: d, seed: maphash.MakeSeed()}); err != nil {
		return err
	}
	if described {
		return file.CommitDescribed(name, description)
	}
	return file.Commit()
}

func (f Format) fits(d dims) error {
	switch {
	case f == MatrixMarketSymmetric && d.rows != d.cols:
		return fmt.Errorf("a %v matrix is not symmetric", d)
	case (f == CSV || f == LibSVM) && d.cols == 0 && d.rows > 0:
		return fmt.Errorf("a %v matrix cannot be written as %s", d, f)
	case f == CSV || f == MatrixMarketArray:
		return d.checkDense()
	case f == LibSVM && d.rows > maxDenseCells:
		return fmt.Errorf("libsvm has a line for each row, and a %v matrix is over the limit of %d; write it as matrix.Text", d, maxDenseCells)
	}
	return nil
}

func (x Matrix) writeText(file io.Writer, path string, w *writer) error {
	// The body is drafted apart, since the heading counts its entries.
	body, err := saved.BeginFile(path, true)
	if err != nil {
		return err
	}
	defer body.Discard()
	w.out = bufio.NewWriter(body)
	if err := x.act(func() error { return x.eachByRows(w.rows, w.put) }); err != nil {
		return err
	}
	if err := w.finish(); err != nil {
		return err
	}
	entries, err := body.Reread()
	if err != nil {
		return err
	}
	defer func() { _ = entries.Close() }() // It was only read.
	return compress(file, path, io.MultiReader(strings.NewReader(w.heading()), entries))
}

func compress(file io.Writer, path string, text io.Reader) (err error) {
	var packer io.WriteCloser
	switch strings.ToLower(filepath.Ext(path)) {
	case ".gz":
		packer = gzip.NewWriter(file)
	case ".zst":
		if packer, err = zstd.NewWriter(file); err != nil {
			return err
		}
	default:
		_, err = io.Copy(file, text)
		return err
	}
	_, err = io.Copy(packer, text)
	return errors.Join(err, packer.Close())
}

type entry struct {
	r, c int
	v    float64
}

// eachByRows visits the values other than zero in order. It holds one row of blocks at a time.
func (x Matrix) eachByRows(rows int, visit func(entry)) error {
	n, size := max(1, x.blocks.NumPartitions()), x.size
	var strip []entry
	flush := func() {
		slices.SortFunc(strip, func(a, b entry) int { return cmp.Or(a.r-b.r, a.c-b.c) })
		for _, e := range strip {
			visit(e)
		}
		strip = strip[:0]
	}
	for p, err := range engine.MapPartitions(route(x.blocks, n, strips{rows/size + 1, n}.partition), merged).Rows() {
		if err != nil {
			return err
		}
		if len(strip) > 0 && strip[0].r/size != p.Value.I {
			flush()
		}
		p.Value.each(func(r, c int, v float64) { strip = append(strip, entry{p.Value.I*size + r, p.Value.J*size + c, v}) })
	}
	flush()
	return nil
}

// strips deals rows of blocks to partitions in order.
type strips struct{ count, partitions int }

func (s strips) partition(b block) int { return b.I * s.partitions / s.count }

// writer formats entries that come by rows.
type writer struct {
	dims
	format  Format
	out     *bufio.Writer
	entries int
	row     int     // The next to write.
	pending []entry // Its entries.
	err     error

	// The hashes of the entries above the diagonal cancel those below if the matrix is symmetric.
	seed    maphash.Seed
	balance uint64
}

func (w *writer) print(texts ...string) {
	for _, text := range texts {
		_, _ = w.out.WriteString(text) // An error stays for Flush.
	}
}

func decimal(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }

func (w *writer) byRows() bool {
	return w.format == CSV || w.format == LibSVM || w.format == MatrixMarketArray
}

func (w *writer) put(e entry) {
	if w.byRows() {
		w.writeRowsBefore(e.r)
		w.pending = append(w.pending, e)
		return
	}
	if w.format == MatrixMarketSymmetric && e.r != e.c {
		w.balance ^= maphash.Comparable(w.seed, [3]uint64{uint64(min(e.r, e.c)), uint64(max(e.r, e.c)), math.Float64bits(e.v)})
		if e.r < e.c {
			return
		}
	}
	w.entries++
	if w.print(strconv.Itoa(e.r+1), " ", strconv.Itoa(e.c+1)); w.format != MatrixMarketPattern {
		w.print(" ", decimal(e.v))
	} else if e.v != 1 && w.err == nil {
		w.err = fmt.Errorf("a pattern holds only zeros and ones, but row %d, column %d is %g", e.r+1, e.c+1, e.v)
	}
	w.print("\n")
}

func (w *writer) writeRowsBefore(end int) {
	for ; w.row < end; w.row, w.pending = w.row+1, w.pending[:0] {
		if w.format == LibSVM {
			w.sparseRow(w.pending)
		} else {
			w.denseRow(w.pending)
		}
		w.print("\n")
	}
}

func (w *writer) sparseRow(entries []entry) {
	label := 0.0
	if last := len(entries) - 1; last >= 0 && entries[last].c == w.cols-1 {
		label, entries = entries[last].v, entries[:last]
	}
	w.print(decimal(label))
	for _, e := range entries {
		w.print(" ", strconv.Itoa(e.c+1), ":", decimal(e.v))
	}
}

func (w *writer) denseRow(entries []entry) {
	separator := ","
	if w.format == MatrixMarketArray {
		separator = "\n"
	}
	for c := range w.cols {
		if c > 0 {
			w.print(separator)
		}
		if len(entries) > 0 && entries[0].c == c {
			w.print(decimal(entries[0].v))
			entries = entries[1:]
		} else {
			w.print("0")
		}
	}
}

func (w *writer) finish() error {
	if w.byRows() {
		w.writeRowsBefore(w.rows)
	}
	if w.balance != 0 {
		return errors.New("the matrix is not symmetric; write it as matrix.MatrixMarket")
	}
	return cmp.Or(w.err, w.out.Flush())
}

func (w *writer) heading() string {
	const banner = "%%MatrixMarket matrix "
	kinds := map[Format]string{MatrixMarket: "real general", MatrixMarketSymmetric: "real symmetric", MatrixMarketPattern: "pattern general"}
	switch {
	case w.format == MatrixMarketArray:
		return fmt.Sprintf("%sarray real general\n%d %d\n", banner, w.cols, w.rows)
	case w.format.market():
		return fmt.Sprintf("%scoordinate %s\n%d %d %d\n", banner, kinds[w.format], w.rows, w.cols, w.entries)
	}
	return ""
}
