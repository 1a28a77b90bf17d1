package matrix

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/format/saved"
	"github.com/sluice/sluice/internal/value/batch"
)

const binaryVersion = 1

// record is a row of the saved data set that is the binary format, version 1. Each part starts with one whose block is empty.
type record struct {
	Version, Rows, Cols, BlockSize int
	Block                          block
}

func manifestOf(path string) string { return files.Join(path, "_MANIFEST.json") }

func isBinary(path string) bool {
	_, err := files.Stat(manifestOf(path))
	return err == nil
}

func (x Matrix) writeBinary(path string, d dims, overwrite bool) error {
	layout, err := saved.LayoutOf(reflect.TypeFor[record]())
	if err != nil {
		return err
	}
	folder, err := saved.Begin(path, overwrite)
	if err != nil {
		return err
	}
	defer folder.Close()
	w := partWriter{folder.Desk(), layout, record{binaryVersion, d.rows, d.cols, x.size, block{}}}
	var parts []saved.WrittenPart
	err = x.act(func() (err error) {
		parts, err = algo.Fetch("Write", engine.MapPartitionsSeq(x.wholeBlocks(), w.write))
		return err
	})
	if err != nil {
		return err
	}
	if err := folder.KeepParts(layout, parts); err != nil {
		return err
	}
	return folder.Commit()
}

// partWriter is what the tasks of writeBinary need.
type partWriter struct {
	desk   saved.Desk
	layout *saved.Layout
	first  record
}

// write writes the first record, and then one like it for each piece.
func (p partWriter) write(_ int, pieces iter.Seq[piece], yield func(saved.WrittenPart) bool) error {
	file, err := p.desk.Create()
	if err != nil {
		return err
	}
	defer file.Close()
	w, records := saved.NewWriter(file, p.layout), []record{p.first}
	if err := w.Append(batch.Of(records)); err != nil {
		return err
	}
	for piece := range pieces {
		records[0].Block = piece.Value
		if err := w.Append(batch.Of(records)); err != nil {
			return err
		}
	}
	var part saved.WrittenPart
	if part.Part, err = w.Finish(); err != nil {
		return err
	}
	if part.File, err = file.Finish(); err == nil {
		yield(part)
	}
	return err
}

// records passes those of a part to visit until it returns false.
func records(folder *saved.Folder, part int, visit func(record) bool) error {
	r, err := folder.Read(part)
	if err != nil {
		return err
	}
	defer r.Close()
	for {
		rows, err := r.Next()
		if err != nil || rows.Len == 0 {
			return err
		}
		for _, rec := range batch.View[record](rows) {
			if !visit(rec) {
				return nil
			}
		}
	}
}

func openBinary(path string) (folder *saved.Folder, first record, err error) {
	layout, err := saved.LayoutOf(reflect.TypeFor[record]())
	if err == nil {
		folder, err = saved.Open(path, layout)
	}
	if err == nil && folder.Partitions() > 0 {
		err = records(folder, 0, func(r record) bool { first = r; return false })
	}
	switch {
	case err != nil:
		err = fmt.Errorf("%s is not a matrix in Sluice's binary format: %w", path, err)
	case first.Version > binaryVersion:
		err = fmt.Errorf("%s has format version %d, and this Sluice reads up to %d; upgrade Sluice", path, first.Version, binaryVersion)
	case !first.valid(first):
		err = fmt.Errorf("%s is damaged: its version, size or block size is impossible", path)
	}
	return folder, first, err
}

func readBinary(sc *engine.Context, path string, s settings) Matrix {
	changed := watch(manifestOf(path))
	folder, first, err := openBinary(path)
	d := dims{first.Rows, first.Cols}
	if err == nil && s.dims != nil && *s.dims != d {
		err = fmt.Errorf("the size of %s is %v, but is given as %v", path, d, *s.dims)
	}
	if err != nil {
		return Matrix{err: err}
	}
	x := Matrix{shape: fixed(d), size: first.BlockSize, whole: true}
	x = x.read(path, Binary, numbered(sc, folder.Partitions()), binarySource{path, folder, first}.parse, changed)
	if s.size != 0 && s.size != first.BlockSize {
		return x.Reblock(s.size)
	}
	return x
}

// binarySource is what the tasks of readBinary need.
type binarySource struct {
	path   string
	folder *saved.Folder
	first  record
}

func (b binarySource) parse(t *algo.Task, _ any) (pieces []piece, damage error) {
	err := records(b.folder, t.Partition, func(r record) bool {
		if !r.valid(b.first) {
			damage = fmt.Errorf("%s is damaged: a block does not fit the matrix", b.path)
		} else if len(r.Block.Values) > 0 {
			pieces = append(pieces, piece{Value: r.Block})
		}
		return damage == nil && t.Context.Err() == nil
	})
	return pieces, cmp.Or(err, damage, t.Context.Err())
}

// valid reports whether r is a sound part of the matrix that first describes.
func (r record) valid(first record) bool {
	b, size := r.Block, r.BlockSize
	if r.Version != binaryVersion || r.Rows != first.Rows || r.Cols != first.Cols || size != first.BlockSize ||
		size < 1 || size > maxBlockSize || (dims{r.Rows, r.Cols}).check() != nil ||
		min(b.I, b.J, b.Width) < 0 || b.I > r.Rows/size || b.J > r.Cols/size {
		return false
	}
	rows, cols := min(size, r.Rows-b.I*size), min(size, r.Cols-b.J*size)
	if b.Width > 0 {
		return len(b.Cells) == 0 && len(b.Values)%b.Width == 0 && b.Width <= cols && b.height() <= rows
	}
	for k, at := range b.Cells {
		if int(at>>16) >= rows || int(at&0xffff) >= cols || k > 0 && b.Cells[k-1] >= at {
			return false
		}
	}
	return len(b.Cells) == len(b.Values)
}
