package matrix

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/lineage"
	"github.com/sluice/sluice/internal/reuse"
	"github.com/sluice/sluice/internal/textfile"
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
	x := Matrix{shape: &shape{find: src.measured}, size: src.size}
	if src.declared[0] != nil && src.declared[1] != nil {
		x.shape = fixed(dims{*src.declared[0], *src.declared[1]})
	}
	x = x.reading(sc, path, src.format, len(src.splits), src.parse)
	x.node().Inputs = []*lineage.Input{{Source: x.node().ID, Changed: func() error { return textfile.Changed(src.splits) }}}
	return x
}

// reading gives x the blocks of a file's n parts.
func (x Matrix) reading(sc *engine.Context, path string, format Format, n int, parse func(context.Context, int) ([]piece, error)) Matrix {
	var parsed atomic.Int64
	parts := sc.Range(0, n, engine.Partitions(n))
	x.blocks = engine.TryMapPartitions(parts, func(ctx context.Context, part int, _ []int) ([]piece, error) {
		parsed.Add(1)
		return parse(ctx, part)
	}).SetName(filepath.Base(path))
	x.node().Operator = "matrix.Read"
	label := func() string {
		return fmt.Sprintf("Read %q (%s; times parsed: %.4g)", filepath.Base(path), format, float64(parsed.Load())/float64(n))
	}
	return x.planned(&reuse.Node{Op: reuse.PersistentRead, Format: string(format), Reblock: format != Binary, Label: label})
}

// source is a matrix in text files.
type source struct {
	settings
	market
	path   string
	splits []textfile.Split
	starts map[string]int64 // The offset of each file's data.
	names  string           // A header that is made of numbers.
	width  int              // The fields in a row of CSV.

	surveys []sync.Mutex // One for each split, so that no two tasks measure it.
	mu      sync.Mutex
	extents map[int]extent
}

// extent is what a split holds: its records, and the highest row and column that they name.
type extent struct {
	records int
	dims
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
	if s.extents[part] = e; len(s.extents) < len(s.splits) {
		return nil
	}
	records := 0
	for _, e := range s.extents {
		records += e.records
	}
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
		total = extent{total.records + e.records, dims{max(total.rows, e.rows), max(total.cols, e.cols)}}
	}
	return total, nil
}

func (s *source) measure(ctx context.Context, part int) (extent, error) {
	s.surveys[part].Lock()
	defer s.surveys[part].Unlock()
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
	d := e.dims
	switch s.format {
	case CSV:
		d = dims{e.records, s.width}
	case LibSVM:
		d = dims{e.records, e.cols + 1}
	}
	d = dims{*cmp.Or(s.declared[0], &d.rows), *cmp.Or(s.declared[1], &d.cols)}
	return d, cmp.Or(err, d.check())
}

func (s *source) parse(ctx context.Context, part int) ([]piece, error) {
	p := s.parser()
	if p.grid = newGrid(s.size); s.array || s.format == CSV || s.format == LibSVM {
		before, err := s.survey(ctx, part)
		if err != nil {
			return nil, err
		}
		p.seek(before.records)
	}
	if s.format == LibSVM && s.declared[1] == nil {
		d, err := s.measured(ctx)
		if err != nil {
			return nil, err
		}
		p.limit.cols = d.cols
	}
	if err := s.scan(ctx, part, p); err != nil {
		return nil, err
	}
	return p.grid.pieces(), nil
}
