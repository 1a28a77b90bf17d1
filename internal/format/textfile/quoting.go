package textfile

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/format/files"
)

// Quoting is what the quotes in a table mean.
type Quoting int

// The ways of quoting.
const (
	Unsettled Quoting = iota
	Doubled           // A quote inside a quoted field is "", as in RFC 4180.
	Backslash         // It is \", and a backslash is \\, as Spark writes by default.
	Unquoted          // A quote is plain text.
)

// closingQuote returns the place of the first quote that is not escaped, or -1.
func (q Quoting) closingQuote(text string) int {
	for at := 0; ; at++ {
		i := strings.IndexByte(text[at:], '"')
		if i < 0 {
			return -1
		}
		switch at += i; {
		case q == Backslash && (at-len(strings.TrimRight(text[:at], `\`)))%2 == 1:
		case q != Backslash && strings.HasPrefix(text[at:], `""`):
			at++
		default:
			return at
		}
	}
}

var backslashes = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

func (q Quoting) unescape(field string) string {
	if q != Backslash {
		return strings.ReplaceAll(field, `""`, `"`)
	} else if strings.Contains(field, `\`) {
		return backslashes.Replace(field)
	}
	return field
}

func (d Dialect) with(q Quoting) Dialect {
	d.Quoting = q
	return d
}

// mayBeUnquoted is true of the separators that are rare enough in text for a writer to do without quotes.
func (d Dialect) mayBeUnquoted() bool {
	return !slices.Contains([]string{"", ",", ";", Spaces}, d.Separator)
}

// swallows reports whether the lines of one record could each be a row, so that its quotes may be plain text.
func (d Dialect) swallows(record string) bool {
	for line := range strings.SplitSeq(record, "\n") {
		if line != "" && strings.Count(line, d.Separator)+1 != d.Width {
			return false
		}
	}
	return d.mayBeUnquoted() && d.Width > 1
}

const (
	doubtQuotes = "a quote joins lines that could each be a row: pass engine.NoQuotes if quotes are plain text in this file, " +
		"or else engine.DoubledQuotes"
	doubtEscapes = "the backslashes are ambiguous: pass engine.BackslashQuotes if they are escapes, as Spark writes by default, " +
		"or else engine.DoubledQuotes"
)

// verdict is what a file shows of its quoting: the first record that only one way can read decides. If there is none,
// doubt is about the first that two ways read differently.
type verdict struct {
	quoting Quoting
	doubt   error
}

// trial looks for a verdict in a file.
type trial struct {
	verdict
	Dialect
	reader *Reader
	ahead  []Line
	err    error
	quoted int // How many records so far have well-formed quotes.
}

const (
	// After so many records with well-formed quotes, a broken one is a fault and no sign that quotes are text.
	enoughQuoted = 100
	// A record whose reading is in doubt is followed for so many bytes.
	trialBytes = 16 << 20
)

func (s Split) tryQuoting(d Dialect, start int64, check func()) (verdict, error) {
	s.Start, s.End = 0, whole
	r, err := s.Open()
	if err != nil {
		return verdict{}, err
	}
	defer r.Close()
	t := trial{Dialect: d, reader: r}
	for t.quoting == Unsettled && t.has(0) {
		check()
		n := 1
		if line := t.ahead[0]; line.Offset >= start && strings.Contains(line.Text, `"`) && (d.Comment == nil || !d.Comment(line.Text)) {
			n = t.judge()
		}
		t.ahead = t.ahead[n:]
	}
	return t.verdict, t.err
}

// has reads ahead to line i, if there is one.
func (t *trial) has(i int) bool {
	if i == len(t.ahead) && t.err == nil {
		var lines []Line
		lines, t.err = t.reader.Next()
		t.ahead = append(t.ahead, lines...)
	}
	return i < len(t.ahead)
}

// read returns the record at a line ahead as one way of quoting has it, its number of lines, and its fields if it is sound.
func (t *trial) read(q Quoting, from int) (text string, lines int, fields []string) {
	d, parts, size := t.with(q), []string(nil), 0
	for open := false; lines == 0 || open && size < trialBytes && t.has(from+lines); lines++ {
		line := t.ahead[from+lines].Text
		parts, size, open = append(parts, line), size+len(line)+1, d.endsInQuotes(line, open)
	}
	text = strings.Join(parts, "\n")
	if fields, _ = d.Fields(nil, text); t.Width > 0 && len(fields) != t.Width {
		fields = nil
	}
	return text, lines, fields
}

// judge weighs the next record, and returns how many lines it has.
func (t *trial) judge() int {
	text, lines, doubled := t.read(Doubled, 0)
	escaped, escapedLines := doubled, lines
	if strings.Contains(text, `\`) || strings.Contains(text, `""`) {
		_, escapedLines, escaped = t.read(Backslash, 0)
	}
	// With so many separators just where rows would have them, chance is ruled out.
	const pastChance = 4
	switch suspect := t.mayBeUnquoted() && t.quoted < enoughQuoted; {
	case doubled == nil && escaped != nil:
		t.quoting = Backslash
	case doubled == nil && suspect && t.swallows(t.ahead[0].Text):
		t.quoting = Unquoted
	case doubled == nil:
		return lines // It is a bad row.
	case escaped == nil:
		t.quoting = Doubled
	case suspect && lines > 1 && t.swallows(text):
		if t.suspect(doubtQuotes); (lines-1)*(t.Width-1) >= pastChance {
			t.quoting = Unquoted
		}
	case slices.Equal(doubled, escaped):
		if suspect && !t.swallows(text) {
			t.quoted = enoughQuoted // The quotes were needed.
		} else if strings.HasPrefix(text, `"`) || strings.Contains(text, t.Separator+`"`) {
			t.quoted++
		}
	case escapedLines != lines && t.faults(Backslash) != t.faults(Doubled):
		if t.quoting = Doubled; t.faults(Backslash) < t.faults(Doubled) {
			t.quoting = Backslash
		}
	case hasLoneBackslash(doubled, escaped):
		t.quoting = Doubled
	case strings.Contains(text, `\"`) || strings.HasPrefix(files.Base(t.ahead[0].File), "part-"):
		// A pair of backslashes is ordinary text, except in a file that is named as Spark names them.
		t.suspect(doubtEscapes)
	}
	return lines
}

// faults counts the unsound records in the lines ahead. Where two ways part, the wrong one is soon out of step.
func (t *trial) faults(q Quoting) (n int) {
	for at := 0; at < HeadLines && t.has(at); {
		_, lines, fields := t.read(q, at)
		if at += lines; fields == nil {
			n++
		}
	}
	return n
}

func (t *trial) suspect(doubt string) {
	if t.doubt == nil {
		t.doubt = t.ahead[0].Errorf("%s", doubt)
	}
}

// hasLoneBackslash reports whether a quoted field has a backslash that a writer of escapes would have doubled.
func hasLoneBackslash(doubled, escaped []string) bool {
	for i, field := range doubled[:min(len(doubled), len(escaped))] {
		if rest := strings.NewReplacer(`\\`, "", `\"`, "").Replace(field + `"`); field != escaped[i] && strings.Contains(rest, `\`) {
			return true
		}
	}
	return false
}
