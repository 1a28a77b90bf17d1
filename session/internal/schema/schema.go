// Package schema infers the row type of some files, and writes the Go that declares it and reads them.
package schema

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/format/parquet"
	"github.com/sluice/sluice/internal/format/record"
	"github.com/sluice/sluice/internal/format/textfile"
)

// Unless all rows are asked for, text is sampled from the start of a few files.
const (
	sampleFiles = 32
	sampleBytes = 8 << 20
)

// Table is a row type with its reader.
type Table struct {
	record.Inferred
	path, reader string
}

// Infer looks at a file, a folder or a pattern. The options are those of [ParseOptions].
func Infer(ctx context.Context, path string, options Options) (*Table, error) {
	files, err := textfile.Splits(path, 1)
	if err != nil {
		return nil, err
	}
	format, err := formatOf(files)
	if err != nil {
		return nil, err
	}
	sample := record.Sample{Files: files, Bytes: math.MaxInt64, Stopped: ctx.Err}
	if sample.Format, err = op.FormatOf(options.given, format == "csv"); err != nil {
		return nil, err
	}
	if !options.allRows {
		sample.Files = spread(files)
		sample.Bytes = sampleBytes / int64(len(sample.Files))
	}
	t := &Table{path: path, reader: readers[format]}
	switch format {
	case "csv":
		t.Inferred, err = sample.CSV()
	case "json":
		t.Inferred, err = sample.JSON()
	default:
		t.Fields, err = parquetFields(ctx, files)
	}
	if err != nil {
		return nil, err
	}
	t.AddFolders(format, files)
	if t.Options = options.joinedWith(t.Options); format != "parquet" {
		t.Options = append(t.Options, "Lossless")
	}
	return t, nil
}

var readers = map[string]string{"csv": "ReadCSV", "json": "ReadJSONLines", "parquet": "ReadParquet"}

// spread picks files evenly, with the first and the last.
func spread(files []textfile.Split) (picked []textfile.Split) {
	if len(files) <= sampleFiles {
		return files
	}
	for i := range sampleFiles {
		picked = append(picked, files[i*(len(files)-1)/(sampleFiles-1)])
	}
	return picked
}

// formatOf goes by the content of the first file that has any.
func formatOf(files []textfile.Split) (string, error) {
	for _, file := range files {
		raw, _, err := file.Raw()
		if err != nil {
			return "", err
		}
		var magic [5]byte
		_, _ = raw.ReadAt(magic[:], 0) // A fault shows again when the file is read.
		if _ = raw.Close(); string(magic[:4]) == "PAR1" && (magic[4] < ' ' || strings.HasSuffix(file.Path, ".parquet")) {
			return "parquet", nil
		}
		first, err := file.FirstCharacter()
		name := strings.ToLower(filepath.Base(file.Path))
		switch {
		case err != nil:
			return "", err
		case (first == "{" || first == "[") && !strings.Contains(name, ".csv") && !strings.Contains(name, ".tsv"):
			return "json", nil
		case first != "":
			return "csv", nil
		}
	}
	return "csv", nil
}

// parquetFields are those of the first file. One is optional if it is in any.
func parquetFields(ctx context.Context, files []textfile.Split) (fields []reflect.StructField, _ error) {
	for _, file := range files {
		more, err := footerFields(file)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		} else if fields == nil {
			fields = more
		}
		for _, f := range more {
			inner, optional := record.Required(f.Type)
			if i := slices.IndexFunc(fields, func(known reflect.StructField) bool { return known.Name == f.Name }); optional && i >= 0 && fields[i].Type == inner {
				fields[i].Type = f.Type
			}
		}
	}
	return fields, nil
}

func footerFields(file textfile.Split) ([]reflect.StructField, error) {
	raw, size, err := file.Raw()
	if err != nil {
		return nil, err
	}
	defer func() { _ = raw.Close() }() // It was only read.
	footer, err := parquet.Open(raw, size)
	if err != nil {
		return nil, err
	}
	row, err := footer.RowType(record.FieldNames)
	if err != nil {
		return nil, err
	}
	var fields []reflect.StructField
	for i, column := range record.Members(row, "parquet") {
		fields = append(fields, reflect.StructField{Name: column.Name, Type: row.Field(i).Type, Tag: row.Field(i).Tag})
	}
	return fields, nil
}
