package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/format/files"
)

const (
	whole     = math.MaxInt64
	pageBytes = 64 << 10
	longLine  = 1 << 20
	maxLine   = 256 << 20
)

var (
	// ErrEncoding is the fault of text that must be UTF-8 and is not.
	ErrEncoding = errors.New("not UTF-8")
	// ErrFileEncoding is ErrEncoding for the text of a file.
	ErrFileEncoding = fmt.Errorf("the text is %w; save the file as UTF-8", ErrEncoding)
	errBinary       = errors.New("the file holds binary data, not text in UTF-8; if it is an archive, unpack it")
)

// Reader returns the lines of a split.
type Reader struct {
	split   Split
	origin  string
	file    files.Reader
	pages   *bufio.Scanner
	offset  int64 // Of the next page.
	partial bool  // Whether the next line began in the split before.
	lines   []Line
	// watched makes each read check that the file is unchanged.
	watched bool
	// quoted and escaped say whether the last lines have a quote and a backslash. quotedOnly passes over pages with no quote.
	quoted, escaped, quotedOnly bool
}

// Open fails if the file has changed since it was split, because its pieces might no longer fit together.
func (s Split) Open() (*Reader, error) {
	if err := s.Changed(); err != nil {
		return nil, files.Unshared(s.absolute, err)
	}
	r, err := s.open()
	if err == nil {
		r.watched = true
	}
	return r, err
}

// Raw opens the split's file as it is stored, and returns its size.
func (s Split) Raw() (files.Reader, int64, error) {
	if err := s.Changed(); err != nil {
		return nil, 0, files.Unshared(s.absolute, err)
	}
	file, err := files.OpenShared(s.absolute)
	return file, s.size, err
}

func (s Split) open() (*Reader, error) {
	file, err := files.OpenShared(s.absolute)
	if err != nil {
		return nil, err
	}
	// Starting a byte early tells whether Start is the start of a line.
	r := &Reader{split: s, origin: s.origin(), file: file, offset: max(0, s.Start-1), partial: s.Start > 0}
	text, err := s.text(file, r.offset)
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	r.pages = bufio.NewScanner(filling{text})
	r.pages.Buffer(make([]byte, min(pageBytes, 8*s.size+sniffBytes)), maxLine)
	r.pages.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end, page, err := wholeLines(data, atEOF)
		if end == 0 && len(data) >= longLine && text == io.Reader(file) && r.lineIsTooLong() {
			err = bufio.ErrTooLong
		}
		return end, page, err
	})
	return r, nil
}

// lineIsTooLong looks ahead in a plain file, so that the next line need not be held to be refused.
func (r *Reader) lineIsTooLong() bool {
	page := make([]byte, pageBytes)
	for at := r.offset; at < r.offset+maxLine; at += pageBytes {
		if _, err := r.file.ReadAt(page, at); err != nil || hasLineEnd(page) {
			return false
		}
	}
	return true
}

// insideALine reports whether the split is a piece of one long line, and so has none of its own.
func (s Split) insideALine() bool {
	if s.Start == 0 {
		return false
	}
	file, _, err := s.Raw()
	if err != nil {
		return false // The fault shows again when the split is opened.
	}
	defer func() { _ = file.Close() }() // It was only read.
	page := make([]byte, pageBytes)
	for at := s.Start - 1; at < s.End-1; at += pageBytes {
		page = page[:min(pageBytes, s.End-1-at)]
		if _, err := file.ReadAt(page, at); err != nil || hasLineEnd(page) {
			return false
		}
	}
	return true
}

func hasLineEnd(text []byte) bool {
	return bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '\r') >= 0
}

// filling reads until the buffer is full, so that a long line is searched once for each doubling of the buffer, and
// not once for each block that is decompressed.
type filling struct{ io.Reader }

func (f filling) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = f.Reader.Read(p[n:])
		n += more
	}
	return n, err
}

// wholeLines cuts text after the last line end of a page, or after one longer line, however much the buffer has grown.
// A final CR waits for the LF that may follow.
func wholeLines(data []byte, atEOF bool) (int, []byte, error) {
	end := 0
	for from := 0; end == 0 && from < len(data); from += pageBytes {
		if page := data[from:min(from+pageBytes, len(data))]; hasLineEnd(page) { // The search from the end is much slower.
			end = from + bytes.LastIndexAny(page, "\r\n") + 1
		}
	}
	switch {
	case atEOF && (end == 0 || len(data) <= pageBytes):
		end = len(data)
	case end == 0 || data[end-1] == '\n':
	case end == len(data) && !atEOF:
		end = bytes.LastIndexAny(data[:end-1], "\r\n") + 1
	case end < len(data) && data[end] == '\n':
		end++
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// Next returns some lines, or none at the end. The slice is reused.
func (r *Reader) Next() ([]Line, error) {
	r.lines = r.lines[:0]
	for len(r.lines) == 0 && r.offset < r.split.End && r.pages.Scan() && r.pages.Err() == nil {
		page := r.pages.Bytes()
		if r.quoted = bytes.IndexByte(page, '"') >= 0; r.quotedOnly && !r.quoted {
			r.offset, r.partial = r.offset+int64(len(page)), false
		} else {
			r.escaped = bytes.IndexByte(page, '\\') >= 0
			r.cut(string(page))
		}
	}
	if r.watched {
		if err := r.split.ChangedMidway(len(r.lines) == 0); err != nil {
			return nil, err
		}
	}
	switch err := r.pages.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, Line{File: r.split.Path, Offset: r.offset, Origin: r.origin}.Errorf("the line is longer than %d MB", maxLine>>20)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", r.split.Path, err)
	}
	return r.lines, nil
}

// cut makes the lines of a page, which share its memory.
func (r *Reader) cut(page string) {
	hasCR := strings.Contains(page, "\r")
	for page != "" && r.offset < r.split.End {
		var end int
		if hasCR {
			end = strings.IndexAny(page, "\r\n")
		} else {
			end = strings.IndexByte(page, '\n')
		}
		next := end + 1
		if end < 0 {
			end, next = len(page), len(page)
		} else if hasCR && strings.HasPrefix(page[end:], "\r\n") {
			next++
		}
		if !r.partial {
			line := r.addLine()
			if line.Text, line.Offset = page[:end], r.offset; r.offset == 0 {
				line.Text = strings.TrimPrefix(line.Text, "\uFEFF")
			}
		}
		page, r.offset, r.partial = page[next:], r.offset+int64(next), false
	}
}

// addLine extends the lines by one, which has its file already: setting only the rest is much quicker.
func (r *Reader) addLine() *Line {
	n := len(r.lines)
	if n == cap(r.lines) {
		r.grow()
	}
	r.lines = r.lines[:n+1]
	return &r.lines[n]
}

func (r *Reader) grow() {
	grown := slices.Repeat([]Line{{File: r.split.Path, Origin: r.origin}}, max(64, 2*len(r.lines)))
	r.lines = slices.Clip(grown)[:copy(grown, r.lines)]
}

// Close releases the file.
func (r *Reader) Close() { _ = r.file.Close() } // It was only read.
