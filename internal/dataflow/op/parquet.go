package op

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/sluice/sluice/internal/dataflow/lineage"
	"github.com/sluice/sluice/internal/dataflow/scheduler"
	"github.com/sluice/sluice/internal/format/parquet"
	"github.com/sluice/sluice/internal/format/record"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/internal/value/udf"
)

// rowGroup is a partition of a Parquet source.
type rowGroup struct {
	file  *parquetFile
	index int
}

type parquetFile struct {
	textfile.Split
	footer *parquet.File
}

// ReadParquet makes structs from Parquet files, with a partition for each row group.
func ReadParquet(rt *scheduler.Runtime, path string, row reflect.Type, options []Option) *lineage.Node {
	d := root(rt, "ReadParquet", row)
	s := d.settings(options, skipOption, DateOption)
	_, err := record.ParquetFields(row, nil)
	d.check(err)
	source := &parquetSource{row: d.Type, format: s.format, skipping: skipping{s.badRows, d.ID}}
	for _, split := range d.splits(path, 1) {
		file := &parquetFile{Split: split}
		if d.Err == nil {
			d.check(source.readFooter(file))
		}
		if d.Err != nil {
			break
		}
		for i := range file.footer.Groups() {
			source.groups = append(source.groups, rowGroup{file, i})
		}
	}
	d.Partitions = len(source.groups)
	return d.reads(rt, source.open)
}

// parquetSource is what the tasks of ReadParquet need.
type parquetSource struct {
	_        udf.Shared
	groups   []rowGroup
	row      *batch.Type
	format   textfile.Format
	skipping skipping
}

func (s *parquetSource) readFooter(file *parquetFile) error {
	raw, size, err := file.Raw()
	if err != nil {
		return err
	}
	defer func() { _ = raw.Close() }() // It was only read.
	if file.footer, err = parquet.Open(raw, size); err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	target, _, err := s.target(file)
	if err != nil {
		return err
	}
	if err := file.footer.Select(target); err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	return nil
}

// folderField is a field that a key=value folder fills.
type folderField struct {
	offset uintptr
	set    func(unsafe.Pointer)
}

// target divides the fields of a row between a file's columns and its folders.
func (s *parquetSource) target(file *parquetFile) (target parquet.Target, constants []folderField, _ error) {
	target = parquet.Target{Row: s.row, Format: s.format}
	fields, err := file.footer.Fields(s.row.Go)
	for i := 0; i < len(fields) && err == nil; i++ {
		f, constant := fields[i], folderField{offset: fields[i].Offset}
		if !file.footer.Has(f.Name) {
			constant.set, err = record.FromFolder(file.Split, f.Name, f.Type, s.format)
		}
		if constant.set != nil {
			constants = append(constants, constant)
		} else {
			target.Fields = append(target.Fields, f)
		}
	}
	return target, constants, err
}

// checkEvery is how many batches pass between looks at whether the file has changed. One is over too soon to pay for that.
const checkEvery = 64

func (s *parquetSource) open(t *lineage.Task) lineage.Stream {
	file, skipper := s.groups[t.Partition].file, s.skipping.begin(t)
	must := func(err error) {
		if err != nil {
			t.Must(file.Changed())
			t.Must(fmt.Errorf("%s: %w", file.Path, err))
		}
	}
	skip := func(fault error) error {
		t.Must(skipper.skip(fmt.Errorf("%s: %w", file.Path, fault)))
		return nil
	}
	raw, _, err := file.Raw()
	t.Must(err)
	t.Defer(func() { _ = raw.Close() }) // It was only read.
	target, constants, err := s.target(file)
	t.Must(err)
	reader, err := file.footer.NewReader(raw, s.groups[t.Partition].index, target)
	must(err)
	more, batches := true, 0
	return func() (rows batch.Batch) {
		for rows.Len == 0 && more {
			t.Check()
			rows, more, err = reader.Next(skip)
			if must(err); batches%checkEvery == 0 {
				t.Must(file.ChangedMidway(false))
			}
			batches++
		}
		if rows.Len == 0 {
			t.Must(file.Changed())
			return batch.Batch{Type: s.row}
		}
		for _, c := range constants {
			for i := range rows.Len {
				c.set(unsafe.Add(rows.At(i), c.offset))
			}
		}
		return rows
	}
}
