package matrix

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/udf"
)

// Read returns the matrix in a file, a folder of parts, or the files that match a pattern. Text may be compressed with
// gzip or zstd. The format comes from the options, or else a .mtd file beside the data, or else the data. Read looks
// only at the start of each file, and runs no job.
func Read(sc *engine.Context, path string, options ...Option) Matrix {
	s, err := settle(sc, options)
	redescribed := watch(files.Clean(path) + ".mtd")
	if err == nil {
		err = s.readMetadata(path)
	}
	if err != nil {
		return Matrix{err: err}
	}
	if s.format == Binary || s.format == "" && isBinary(path) {
		return readBinary(sc, path, s)
	}
	src, err := openText(path, s)
	if err != nil {
		return Matrix{err: err}
	}
	x, parts := Matrix{size: src.size}, algo.Dataset(numbered(sc, len(src.splits)))
	declared, placed := src.declared[0] != nil && src.declared[1] != nil, src.lacksWidth() || src.byPosition() && len(src.splits) > 1
	if placed || !declared {
		places := src.places(parts)
		if x.shape = src.surveyed(places); placed {
			parts = places
		}
	}
	if declared {
		x.shape = fixed(dims{*src.declared[0], *src.declared[1]})
	}
	return x.read(path, src.format, parts, src.parse, func() error {
		return cmp.Or(textfile.Changed(src.splits), redescribed(), src.checkParsed())
	})
}

// watch returns a function that fails once a file has been written, made or removed.
func watch(path string) (changed func() error) {
	state := func() (size, written int64) {
		if info, err := files.Stat(path); err == nil {
			return info.Size(), info.ModTime().UnixNano()
		}
		return -1, 0
	}
	size, written := state()
	return func() error {
		if nowSize, nowWritten := state(); nowSize != size || nowWritten != written {
			return fmt.Errorf("%s has changed since the matrix was defined; read it again", path)
		}
		return nil
	}
}

// parseFunc makes the blocks of a part from a slice of the rows of its partition. It must be able to travel.
type parseFunc func(t *algo.Task, rows any) ([]piece, error)

// read gives x the blocks that parse makes from each partition of parts.
func (x Matrix) read(path string, format Format, parts algo.Dataset, parse parseFunc, changed func() error) Matrix {
	parsed, n, name := &counter{}, parts.NumPartitions(), files.Base(path)
	x.blocks = reading[piece](counted{parse, parsed}.open, parts).SetName(name)
	algo.Watch(x.blocks, changed)
	label := func() string {
		return fmt.Sprintf("Read %q (%s; times parsed: %.4g)", name, format, float64(parsed.n.Load())/float64(n))
	}
	return x.planned(algo.Operation{Label: label, Candidate: true})
}

// counter counts the parts that were parsed, with every repeat, which an accumulator would leave out.
type counter struct {
	_ udf.Shared
	n atomic.Int64 `ship:"-"`
}

// Arrive counts one, on the driver.
func (c *counter) Arrive() {
	if c != nil { // The matrix may be gone.
		c.n.Add(1)
	}
}

type counted struct {
	parse  parseFunc
	parsed *counter
}

func (c counted) open(t *algo.Task, inputs []any) algo.Stream {
	t.Tell(c.parsed)
	pieces, err := c.parse(t, inputs[0])
	t.Must(err)
	return algo.Once(pieces)
}

// source is a matrix in text files.
type source struct {
	_ udf.Shared
	settings
	market
	path   string
	splits []textfile.Split
	starts map[string]int64 // The offset of each file's data.
	names  string           // A header that is made of numbers.
	width  int              // The values in a row of CSV.
	labels int              // The fields before them.

	// What the driver has been told of the splits that were parsed.
	mu      sync.Mutex     `ship:"-"`
	extents map[int]extent `ship:"-"`
}

// extent is what a split holds: its records, and the highest row and column that they name.
type extent struct {
	records int
	dims
}

func (e extent) plus(other extent) extent {
	return extent{e.records + other.records, dims{max(e.rows, other.rows), max(e.cols, other.cols)}}
}

// scan passes the lines of a split to a parser.
func (s *source) scan(ctx context.Context, part int, p *parser) error {
	r, err := s.splits[part].Open()
	if err != nil {
		return err
	}
	defer r.Close()
	start := s.starts[s.splits[part].Path]
	for {
		lines, err := r.Next()
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if len(lines) == 0 {
			return nil
		}
		for _, line := range lines {
			if line.Offset < start {
				continue
			}
			if err := p.line(line.Text); err != nil {
				return line.Errorf("%w", err)
			}
		}
	}
}

// parsedSplit tells the driver what a split held.
type parsedSplit struct {
	source *source
	part   int
	extent extent
}

func (n parsedSplit) Arrive() {
	if s := n.source; s != nil { // The matrix may be gone.
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.extents == nil {
			s.extents = map[int]extent{}
		}
		s.extents[n.part] = n.extent
	}
}

// parsed returns what all the splits hold, once each has been parsed.
func (s *source) parsed() (total extent, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.extents {
		total = total.plus(e)
	}
	return total, len(s.extents) == len(s.splits)
}

func (s *source) checkParsed() error {
	if total, known := s.parsed(); known {
		return s.checkCount(total.records)
	}
	return nil
}

// checkCount tells of a file that was cut short.
func (s *source) checkCount(records int) error {
	switch {
	case s.format.market() && records != s.entries:
		return fmt.Errorf("%s has %d entries, but declares %d", s.path, records, s.entries)
	case (s.format == CSV || s.format == LibSVM) && s.declared[0] != nil && records != *s.declared[0]:
		return fmt.Errorf("%s has %d rows, but %d are declared", s.path, records, *s.declared[0])
	}
	return nil
}

// sizeOf returns the size of the matrix, given what all the splits hold.
func (s *source) sizeOf(e extent) (dims, error) {
	d := e.dims
	switch s.format {
	case CSV:
		d = dims{e.records, s.width}
	case LibSVM:
		d = dims{e.records, e.cols + 1}
	}
	d = dims{*cmp.Or(s.declared[0], &d.rows), *cmp.Or(s.declared[1], &d.cols)}
	return d, d.check()
}

// byPosition reports whether a value's place depends on how many records come before it.
func (s *source) byPosition() bool { return s.array || s.format == CSV || s.format == LibSVM }

// lacksWidth reports whether the label's column is known only once all is read.
func (s *source) lacksWidth() bool { return s.format == LibSVM && s.declared[1] == nil }

// parse is given the split's place if it needs that.
func (s *source) parse(t *algo.Task, rows any) ([]piece, error) {
	var at place
	if placed, ok := rows.([]placement); ok {
		at = placed[0].Value
	}
	p := s.parserAt(at)
	if err := s.scan(t.Context, t.Partition, p); err != nil {
		return nil, err
	}
	t.Tell(parsedSplit{s, t.Partition, p.extent})
	return p.grid.pieces(), nil
}

// parserAt returns a parser that keeps the values of a split.
func (s *source) parserAt(at place) *parser {
	p := s.parser()
	if p.grid = newGrid(s.size); s.byPosition() {
		p.seek(at.before)
	}
	if s.lacksWidth() {
		p.limit.cols = at.size.cols
	}
	return p
}
