package op

import (
	"errors"
	"io"
	"reflect"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/format/parquet"
	"github.com/sluice/sluice/internal/format/record"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/ship"
)

// KeepFormulas has WriteCSV write text that a spreadsheet would run.
const KeepFormulas Flag = "KeepFormulas"

// WriteCSV writes a table with a header.
func WriteCSV(n *lineage.Node, path string, options []Option) error {
	d, to := derive("WriteCSV", n.Type.Go, n), destinationOf(path, ".csv", ".tsv")
	flags := d.settings(options, string(Overwrite), string(KeepFormulas)).flags
	style := record.CSVStyle{Separator: ',', KeepFormulas: flags[KeepFormulas]}
	if to.extension == ".tsv" {
		style.Separator = '\t'
	}
	return d.writeTable(n, to, flags[Overwrite], textFormat{style, to.packing})
}

// WriteJSONLines writes an object on each line.
func WriteJSONLines(n *lineage.Node, path string, options []Option) error {
	d, to := derive("WriteJSONLines", n.Type.Go, n), destinationOf(path, ".jsonl", ".ndjson", ".json")
	return d.writeTable(n, to, d.overwrites(options), textFormat{packing: to.packing})
}

// WriteParquet writes times in microseconds, as Spark needs them, unless that would change one.
func WriteParquet(n *lineage.Node, path string, options []Option) error {
	ship.Sentinels(parquet.ErrNanoseconds)
	d, to := derive("WriteParquet", n.Type.Go, n), destinationOf(path, ".parquet", ".parq", ".pq")
	format := parquetFormat{codec: map[string]parquet.Codec{".gz": parquet.Gzip, ".zst": parquet.Zstd}[to.packing]}
	err := d.writeTable(n, to, d.overwrites(options), format)
	if format.nanoseconds = errors.Is(err, parquet.ErrNanoseconds); format.nanoseconds {
		return d.writeTable(n.Surveying(), to, d.overwrites(options), format)
	}
	return err
}

// textFormat is CSV, or JSON Lines if its style is zero.
type textFormat struct {
	style   record.CSVStyle
	packing string
}

func (f textFormat) lines(row reflect.Type) (record.Lines, error) {
	if f.style.Separator == 0 {
		return record.JSONLines(row)
	}
	return f.style.Lines(row)
}

func (f textFormat) encoder(row reflect.Type, to io.Writer) (func(batch.Batch) error, func() (any, error), error) {
	lines, err := f.lines(row)
	lines.Header = nil
	add, end := spellLines(lines, to)
	return add, end, err
}

func (f textFormat) part(row reflect.Type, to io.Writer) (func(batch.Batch) error, func() (any, error), error) {
	lines, err := f.lines(row)
	add, end := spellLines(lines, to)
	return add, end, err
}

func spellLines(lines record.Lines, to io.Writer) (add func(batch.Batch) error, end func() (any, error)) {
	const flushBytes = 256 << 10
	text := lines.Header
	end = func() (any, error) {
		_, err := to.Write(text)
		text = text[:0]
		return nil, err
	}
	return func(rows batch.Batch) (err error) {
		for i := 0; i < rows.Len && err == nil; i++ {
			if text, err = lines.Append(text, rows.At(i)); err == nil && len(text) >= flushBytes {
				_, err = end()
			}
		}
		return err
	}, end
}

// joiner compresses the pieces as one stream, since some readers stop after the first of several.
func (f textFormat) joiner(row reflect.Type, to io.Writer) (joiner, error) {
	lines, err := f.lines(row)
	j := textJoiner{to, io.NopCloser(nil)}
	switch {
	case err != nil:
	case f.packing == ".gz":
		packer := gzip.NewWriter(to)
		j = textJoiner{packer, packer}
	case f.packing == ".zst":
		var packer *zstd.Encoder
		packer, err = zstd.NewWriter(to, zstd.WithZeroFrames(true))
		j = textJoiner{packer, packer}
	}
	if err == nil {
		_, err = j.to.Write(lines.Header)
	}
	return j, err
}

type textJoiner struct {
	to io.Writer
	io.Closer
}

func (j textJoiner) add(content io.Reader, _ any) error {
	_, err := io.Copy(j.to, content)
	return err
}

type parquetFormat struct {
	nanoseconds bool
	codec       parquet.Codec
}

func (f parquetFormat) layout(row reflect.Type) parquet.Layout {
	return parquet.Layout{Row: row, Nanoseconds: f.nanoseconds, Deltas: true, Codec: f.codec}
}

func (f parquetFormat) encoder(row reflect.Type, to io.Writer) (func(batch.Batch) error, func() (any, error), error) {
	e, err := f.layout(row).NewPiece(to)
	return e.Write, func() (any, error) {
		err := e.Close()
		return e.Groups, err
	}, err
}

func (f parquetFormat) part(row reflect.Type, to io.Writer) (func(batch.Batch) error, func() (any, error), error) {
	e, err := f.layout(row).NewFile(to)
	return e.Write, func() (any, error) { return nil, e.Close() }, err
}

func (f parquetFormat) joiner(row reflect.Type, to io.Writer) (joiner, error) {
	w, err := f.layout(row).NewWriter(to)
	return parquetJoiner{w}, err
}

type parquetJoiner struct{ *parquet.Writer }

func (j parquetJoiner) add(content io.Reader, description any) error {
	groups, _ := description.([]parquet.RowGroup)
	return j.Append(content, groups)
}
