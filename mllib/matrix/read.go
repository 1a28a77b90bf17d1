package matrix

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/reuse"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/format/files"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// Read returns the matrix in a file, a folder of parts, or the files that match a pattern. Text may be compressed with
// gzip or zstd. The format comes from the options, or else a .mtd file beside the data, or else the data. Read looks
// only at the start of each file, and runs no job.
func Read(sc *engine.Context, path string, options ...Option) Matrix {
	s, err := settle(sc, options)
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
	n := len(src.splits)
	x, parts, parse := Matrix{shape: &shape{find: src.measured}, size: src.size}, numbered(sc, n), src.parseSplit
	if (*scheduler.Runtime)(sc).OnCluster() {
		places := src.places(sc)
		if x.shape = surveyed(places); n > 1 && src.format != Text {
			parts, parse = lineage.Of(places), src.parsePlaced
		}
	}
	if src.declared[0] != nil && src.declared[1] != nil {
		x.shape = fixed(dims{*src.declared[0], *src.declared[1]})
	}
	x = x.read(path, src.format, parts, parse)
	x.node().Inputs = []*lineage.Input{{Source: x.node().ID, Changed: func() error { return textfile.Changed(src.splits) }}}
	return x
}

// read gives x the blocks that parse, which must travel, makes from each partition of parts.
func (x Matrix) read(path string, format Format, parts *lineage.Node, parse func(*lineage.Task, batch.Batch) ([]piece, error)) Matrix {
	parsed, n, name := &counter{}, parts.Partitions, files.Base(path)
	x.blocks = reading[piece](counted{parse, parsed}.open, parts).SetName(name)
	label := func() string {
		return fmt.Sprintf("Read %q (%s; times parsed: %.4g)", name, format, float64(parsed.n.Load())/float64(n))
	}
	return x.planned(&reuse.Node{Op: reuse.PersistentRead, Format: string(format), Reblock: format != Binary, Label: label})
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
	parse  func(*lineage.Task, batch.Batch) ([]piece, error)
	parsed *counter
}

func (c counted) open(t *lineage.Task, inputs []batch.Batch) lineage.Stream {
	t.Tell(c.parsed)
	pieces, err := c.parse(t, inputs[0])
	t.Must(err)
	return lineage.Once(batch.Of(pieces))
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

	// What this process has learnt of the splits.
	surveys sync.Map       `ship:"-"` // A *sync.Mutex for each split, so that no two tasks measure it.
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
			return s.record(part, p.extent)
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

// record notes what a split holds. Once all are known it checks the count, which tells of a file that was cut short.
func (s *source) record(part int, e extent) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.extents == nil {
		s.extents = map[int]extent{}
	}
	if s.extents[part] = e; len(s.extents) < len(s.splits) {
		return nil
	}
	records := 0
	for _, e := range s.extents {
		records += e.records
	}
	return s.checkCount(records)
}

func (s *source) checkCount(records int) error {
	switch {
	case s.format.market() && records != s.entries:
		return fmt.Errorf("%s has %d entries, but declares %d", s.path, records, s.entries)
	case (s.format == CSV || s.format == LibSVM) && s.declared[0] != nil && records != *s.declared[0]:
		return fmt.Errorf("%s has %d rows, but %d are declared", s.path, records, *s.declared[0])
	}
	return nil
}

// survey measures the first n splits. It scans those that are not yet known, without parsing their values.
func (s *source) survey(ctx context.Context, n int) (total extent, _ error) {
	for part := range n {
		e, err := s.measure(ctx, part)
		if err != nil {
			return total, err
		}
		total = total.plus(e)
	}
	return total, nil
}

func (s *source) measure(ctx context.Context, part int) (extent, error) {
	survey, _ := s.surveys.LoadOrStore(part, &sync.Mutex{})
	survey.(*sync.Mutex).Lock()
	defer survey.(*sync.Mutex).Unlock()
	s.mu.Lock()
	e, known := s.extents[part]
	s.mu.Unlock()
	if known {
		return e, nil
	}
	p := s.parser()
	err := s.scan(ctx, part, p)
	return p.extent, err
}

func (s *source) measured(ctx context.Context) (dims, error) {
	e, err := s.survey(ctx, len(s.splits))
	if err != nil {
		return dims{}, err
	}
	return s.sizeOf(e)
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

func (s *source) parseSplit(t *lineage.Task, _ batch.Batch) ([]piece, error) {
	return s.parse(t.Ctx, t.Partition)
}

func (s *source) parsePlaced(t *lineage.Task, own batch.Batch) ([]piece, error) {
	return s.parseAt(t.Ctx, t.Partition, batch.View[placement](own)[0].Value)
}

// byPosition reports whether a value's place depends on how many records come before it.
func (s *source) byPosition() bool { return s.array || s.format == CSV || s.format == LibSVM }

// lacksWidth reports whether the label's column is known only once all is read.
func (s *source) lacksWidth() bool { return s.format == LibSVM && s.declared[1] == nil }

// parse measures as many of the other splits as it needs.
func (s *source) parse(ctx context.Context, part int) (_ []piece, err error) {
	var at place
	if s.byPosition() {
		before, err := s.survey(ctx, part)
		if err != nil {
			return nil, err
		}
		at.before = before.records
	}
	if s.lacksWidth() {
		if at.size, err = s.measured(ctx); err != nil {
			return nil, err
		}
	}
	return s.parseAt(ctx, part, at)
}

func (s *source) parseAt(ctx context.Context, part int, at place) ([]piece, error) {
	p := s.parser()
	if p.grid = newGrid(s.size); s.byPosition() {
		p.seek(at.before)
	}
	if s.lacksWidth() {
		p.limit.cols = at.size.cols
	}
	if err := s.scan(ctx, part, p); err != nil {
		return nil, err
	}
	return p.grid.pieces(), nil
}
