package lda

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/engine/algo"
	"github.com/sluice/sluice/internal/format/textfile"
	"github.com/sluice/sluice/internal/value/batch"
)

// ReadUCI reads the UCI bag-of-words format: the numbers of documents, words and entries on three lines, and then a
// line "document word count" for each entry, in the order of the documents. Both count from 1, so word 1 is term 0.
// The Label of a document is its number, and one with no entries gives no row.
//
// The path is as for [engine.Context.TextFile], but each file is one partition. It takes [engine.SkipBadRows].
func ReadUCI(sc *engine.Context, path string, options ...engine.Option) engine.RDD[Document] {
	return algo.Read[Document](sc, path, options, algo.Reader{
		Name: "ReadUCI", Whole: true, Parser: newUCIParser,
	})
}

// uciParser gathers entries until their document ends. What the file declares is checked, and never allocated.
type uciParser struct {
	documents, words, entries int64
	seen                      int64
	open                      Document
	fields                    []string
}

func newUCIParser(split textfile.Split, format textfile.Format) (textfile.Parser, error) {
	head, err := format.Head(split)
	if err != nil {
		return textfile.Parser{}, err
	}
	p := &uciParser{}
	declared := []struct {
		name  string
		into  *int64
		limit int64
	}{{"documents", &p.documents, 1 << 53}, {"words", &p.words, maxTerm + 1}, {"entries", &p.entries, math.MaxInt64}}
	for _, line := range head {
		fields := p.split(line.Text)
		if len(fields) == 0 {
			continue
		}
		d := declared[0]
		if *d.into, err = strconv.ParseInt(fields[0], 10, 64); err != nil || len(fields) > 1 || *d.into < 0 || *d.into > d.limit {
			return textfile.Parser{}, line.Errorf("want the number of %s, from 0 to %d; found %.40q", d.name, d.limit, line.Text)
		}
		if declared = declared[1:]; len(declared) == 0 {
			return textfile.Parser{Start: line.Offset + 1, Row: batch.Into(p.parse), End: p.end}, nil
		}
	}
	return textfile.Parser{}, fmt.Errorf("%s does not give the number of %s", split.Path, declared[0].name)
}

func (p *uciParser) split(line string) []string {
	line, _, _ = strings.Cut(line, "#")
	p.fields, _ = textfile.LooseFields(p.fields[:0], line)
	if p.fields == nil && strings.Contains(line, `"`) {
		return []string{line} // Its quotes are broken, so it is reported as it stands.
	}
	return p.fields
}

// parse returns a document when the line starts the next one.
func (p *uciParser) parse(line string) (done Document, ok bool, err error) {
	fields := p.split(line)
	if len(fields) == 0 {
		return done, false, nil
	}
	if p.seen++; len(fields) != 3 {
		return done, false, textfile.InColumn(min(len(fields), 3), "", fmt.Errorf("want \"document word count\"; found %.60q", line))
	}
	var ids [2]int64
	for i, limit := range [2]int64{p.documents, p.words} {
		if ids[i], err = strconv.ParseInt(fields[i], 10, 64); err != nil || ids[i] < 1 || ids[i] > limit {
			return done, false, textfile.InColumn(i, "", fmt.Errorf("%.40q is not a whole number from 1 to the declared %d", fields[i], limit))
		}
	}
	count, err := strconv.ParseFloat(fields[2], 64)
	if err != nil || !validCount(count) {
		return done, false, textfile.InColumn(2, "", fmt.Errorf("the count %.40q must be a finite number and not negative", fields[2]))
	}
	if label := float64(ids[0]); label < p.open.Label {
		return done, false, textfile.InColumn(0, "", fmt.Errorf("document %d follows %.0f; sort the entries by document", ids[0], p.open.Label))
	} else if label > p.open.Label {
		done, p.open = p.open, Document{Label: label}
	}
	p.open.Terms, p.open.Counts = append(p.open.Terms, int(ids[1]-1)), append(p.open.Counts, count)
	return done, done.Terms != nil, nil
}

func (p *uciParser) end(row unsafe.Pointer) (bool, error) {
	if p.seen != p.entries {
		return false, fmt.Errorf("it declares %d entries but has %d", p.entries, p.seen)
	}
	*(*Document)(row) = p.open
	return p.open.Terms != nil, nil
}
