package lda

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
)

// ZeroBased tells [ReadLibSVM] that the indices count from 0, as scikit-learn writes them.
var ZeroBased = algo.Flag("lda.ZeroBased")

// ReadLibSVM reads one document from each line of the form "label index:count index:count ...". Indices count from 1,
// so index 1 is term 0. Blank lines, "qid:" and comments, which start at "#", are passed over.
//
// The path is as for [engine.Context.TextFile]. A bad line fails the action that reads it, with its file, line and column.
// It takes [ZeroBased], [engine.SkipBadRows] and [engine.Partitions].
func ReadLibSVM(sc *engine.Context, path string, options ...engine.Option) engine.RDD[Document] {
	format, others := libSVM{first: 1}, slices.DeleteFunc(slices.Clone(options), func(o engine.Option) bool { return o == ZeroBased })
	if len(others) < len(options) {
		format.first = 0
	}
	return algo.Read[Document](sc, path, others, algo.Reader{Name: "ReadLibSVM", Parser: format.parser})
}

// libSVM knows the index of term 0.
type libSVM struct{ first int }

func (l libSVM) parser(textfile.Split, textfile.Format) (textfile.Parser, error) {
	return textfile.Parser{Row: batch.Into(l.parseLine)}, nil
}

func (l libSVM) parseLine(line string) (Document, bool, error) {
	line, _, _ = strings.Cut(line, "#")
	fields := strings.Fields(line)
	if len(fields) == 0 {
		return Document{}, false, nil
	}
	doc, err := l.parseDocument(fields)
	return doc, err == nil, err
}

func (l libSVM) parseDocument(fields []string) (Document, error) {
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
		if strings.HasPrefix(field, "qid:") { // It groups rows for ranking.
			continue
		}
		term, count, err := l.parseEntry(field)
		if err != nil {
			return doc, textfile.InColumn(columns-len(fields)+i, "", err)
		}
		doc.Terms, doc.Counts = append(doc.Terms, term), append(doc.Counts, count)
	}
	return doc, nil
}

func (l libSVM) parseEntry(field string) (term int, count float64, err error) {
	indexText, countText, ok := strings.Cut(field, ":")
	if !ok {
		return 0, 0, fmt.Errorf("%.40q is not of the form index:count", field)
	}
	index, err := strconv.Atoi(indexText)
	if err == nil && index == 0 && l.first == 1 {
		return 0, 0, fmt.Errorf("the index in %.40q is 0, but indices count from 1; if the file counts from 0, pass lda.ZeroBased", field)
	}
	if err != nil || index < l.first || index-l.first > maxTerm {
		return 0, 0, fmt.Errorf("the index in %.40q is not a whole number from %d to %d", field, l.first, maxTerm+l.first)
	}
	count, err = strconv.ParseFloat(countText, 64)
	if err != nil || !validCount(count) {
		return 0, 0, fmt.Errorf("the count in %.40q must be a finite number and not negative", field)
	}
	return index - l.first, count, nil
}
