package lda

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/internal/dataflow/op"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
	"github.com/sluice/sluice/mllib/internal/flow"
)

// ReadLibSVM reads one document from each line of the form "label index:count index:count ...". Indices count from 1,
// so index 1 is term 0. Blank lines and comments, which start at "#", are passed over.
//
// The path is as for [engine.Context.TextFile]. A bad line fails the action that reads it, with its file, line and column.
// It takes [engine.SkipBadRows] and [engine.Partitions].
func ReadLibSVM(sc *engine.Context, path string, options ...engine.Option) engine.RDD[Document] {
	return flow.Read[Document](sc, path, options, op.Reader{
		Operator: "ReadLibSVM", Row: reflect.TypeFor[Document](),
		Parser: func(textfile.Split, textfile.Format) (textfile.Parser, error) {
			return textfile.Parser{Row: batch.Into(parseLine)}, nil
		},
	})
}

func parseLine(line string) (Document, bool, error) {
	line, _, _ = strings.Cut(line, "#")
	fields := strings.Fields(line)
	if len(fields) == 0 {
		return Document{}, false, nil
	}
	doc, err := parseDocument(fields)
	return doc, err == nil, err
}

func parseDocument(fields []string) (Document, error) {
	var doc Document
	columns := len(fields)
	if !strings.Contains(fields[0], ":") {
		label, err := strconv.ParseFloat(fields[0], 64)
		if err != nil {
			return doc, textfile.InColumn(0, "", fmt.Errorf("the label %.40q is not a number: want \"label index:count ...\"", fields[0]))
		}
		doc.Label, fields = label, fields[1:]
	}
	doc.Terms, doc.Counts = make([]int, 0, len(fields)), make([]float64, 0, len(fields))
	for i, field := range fields {
		term, count, err := parseEntry(field)
		if err != nil {
			return doc, textfile.InColumn(columns-len(fields)+i, "", err)
		}
		doc.Terms, doc.Counts = append(doc.Terms, term), append(doc.Counts, count)
	}
	return doc, nil
}

func parseEntry(field string) (term int, count float64, err error) {
	indexText, countText, ok := strings.Cut(field, ":")
	if !ok {
		return 0, 0, fmt.Errorf("%.40q is not of the form index:count", field)
	}
	index, err := strconv.Atoi(indexText)
	if err != nil || index < 1 || index-1 > maxTerm {
		return 0, 0, fmt.Errorf("the index in %.40q is not a whole number from 1 to %d", field, maxTerm+1)
	}
	count, err = strconv.ParseFloat(countText, 64)
	if err != nil || !validCount(count) {
		return 0, 0, fmt.Errorf("the count in %.40q must be a finite number and not negative", field)
	}
	return index - 1, count, nil
}
