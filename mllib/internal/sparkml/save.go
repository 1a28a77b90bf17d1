package sparkml

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"path"
	"strconv"
	"time"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/format/parquet"
	"github.com/sluice/sluice/internal/format/saved"
	"github.com/sluice/sluice/internal/value/udf"
)

const (
	// version is that of what Sluice adds under the metadata's key "sluice".
	version = 2
	// sparkVersion is the release whose layout is written. Spark's readers choose their code by it.
	sparkVersion = "4.1.2"
	successName  = "_SUCCESS"
)

// Params holds parameters by Spark's names. Spark refuses a name that its model does not have.
type Params = map[string]any

// Double spells a parameter with an exponent, since Spark refuses an integer where it expects a double.
func Double(x float64) json.Number { return json.Number(strconv.FormatFloat(x, 'e', -1, 64)) }

// Doubles is Double for a list.
func Doubles(values []float64) []json.Number {
	numbers := make([]json.Number, len(values))
	for i, x := range values {
		numbers[i] = Double(x)
	}
	return numbers
}

// Description is what the metadata says of a model.
type Description struct {
	Class  string
	Params Params
	Rank   int // For ALS.
	// Own is the JSON value of whatever Spark has no place for.
	Own any
}

type metadata struct {
	Class        string          `json:"class"`
	Timestamp    int64           `json:"timestamp"`
	SparkVersion string          `json:"sparkVersion"`
	UID          string          `json:"uid"`
	Params       json.RawMessage `json:"paramMap"`
	Defaults     json.RawMessage `json:"defaultParamMap"`
	Rank         int             `json:"rank,omitempty"`
	Sluice       *addition       `json:"sluice,omitempty"`
}

type addition struct {
	Version int `json:"version"`
	// Checksums holds the CRC-32 of every part, by its path in the folder.
	Checksums map[string]uint32 `json:"checksums"`
	Model     json.RawMessage   `json:"model"`
}

// Writer is a model's folder being written.
type Writer struct {
	draft     *saved.Draft
	checksums map[string]uint32
}

// Save writes a folder, whole or not at all, with the tables that write adds and the description that it returns.
func Save(dir string, options []engine.SaveOption, write func(*Writer) (Description, error)) (err error) {
	defer algo.Begin("Save").End(&err)
	for _, option := range options {
		if option != engine.Overwrite {
			return fmt.Errorf("the only option of Save is engine.Overwrite, not %T(%[1]v)", option)
		}
	}
	draft, err := saved.BeginModel(dir, len(options) > 0)
	if err != nil {
		return err
	}
	defer draft.Close()
	w := &Writer{draft, map[string]uint32{}}
	description, err := write(w)
	if err == nil {
		err = w.describe(description)
	}
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", dir, err)
	}
	return draft.Commit()
}

func (w *Writer) describe(d Description) error {
	params, err := json.Marshal(d.Params)
	if err != nil {
		return err
	}
	own, err := json.Marshal(d.Own)
	if err != nil {
		return err
	}
	line, err := json.Marshal(metadata{
		Class: d.Class, Timestamp: time.Now().UnixMilli(), SparkVersion: sparkVersion, UID: "Sluice_" + rand.Text()[:12],
		Params: params, Defaults: json.RawMessage("{}"), Rank: d.Rank, Sluice: &addition{version, w.checksums, own},
	})
	if err != nil {
		return err
	}
	return w.draft.Write("metadata/part-00000.txt", append(line, '\n'))
}

// part is a Parquet file on a desk.
type part struct {
	file     saved.Written
	checksum uint32
}

func writePart[T any](desk saved.Desk, rows iter.Seq2[T, error]) (part, error) {
	file, err := desk.Create()
	if err != nil {
		return part{}, err
	}
	defer file.Close()
	checksum := crc32.NewIEEE()
	out := bufio.NewWriter(io.MultiWriter(file, checksum))
	if err := parquet.Write(out, rows); err != nil {
		return part{}, err
	}
	if err := out.Flush(); err != nil {
		return part{}, err
	}
	written, err := file.Finish()
	return part{written, checksum.Sum32()}, err
}

func (w *Writer) keep(table string, parts []part) error {
	name := func(i int) string { return path.Join(table, fmt.Sprintf("part-%05d.snappy.parquet", i)) }
	written := make([]saved.Written, len(parts))
	for i, p := range parts {
		written[i], w.checksums[name(i)] = p.file, p.checksum
	}
	if err := w.draft.KeepAll(written, name); err != nil {
		return err
	}
	return w.draft.Write(path.Join(table, successName), nil)
}

// WriteTable adds a table of one part, which the driver writes.
func WriteTable[T any](w *Writer, table string, rows iter.Seq2[T, error]) error {
	only, err := writePart(w.draft.Desk(), rows)
	if err != nil {
		return err
	}
	return w.keep(table, []part{only})
}

// WriteRDD adds the rows of a data set as a table, in order. Each task writes a part.
func WriteRDD[T any](w *Writer, table string, rows engine.RDD[T]) error {
	if rows.NumPartitions() == 0 {
		return WriteTable(w, table, rows.Rows())
	}
	parts, err := engine.TryMapPartitions(rows, udf.Closure(partWriter[T]{w.draft.Desk()})).Collect()
	if err != nil {
		return err
	}
	return w.keep(table, parts)
}

type partWriter[T any] struct{ desk saved.Desk }

func (p partWriter[T]) Make() func(context.Context, int, []T) ([]part, error) {
	return func(ctx context.Context, _ int, rows []T) ([]part, error) {
		written, err := writePart(p.desk, func(yield func(T, error) bool) {
			for _, row := range rows {
				if !yield(row, ctx.Err()) {
					return
				}
			}
		})
		return []part{written}, err
	}
}

// WriteRow adds a table of one row.
func WriteRow[T any](w *Writer, table string, row T) error {
	return WriteTable(w, table, func(yield func(T, error) bool) { yield(row, nil) })
}
