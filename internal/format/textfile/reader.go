package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/sluice/sluice/internal/format/files"
)

const (
	whole     = math.MaxInt64
	pageBytes = 64 << 10
	longLine  = 1 << 20
	maxLine   = 256 << 20

	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"
)

// Reader returns the lines of a split.
type Reader struct {
	split   Split
	origin  string
	file    files.Reader
	zstd    *zstd.Decoder
	pages   *bufio.Scanner
	offset  int64 // Of the next page.
	partial bool  // Whether the next line began in the split before.
	lines   []Line
	// watched makes each read check that the file is unchanged.
	watched bool
	// quoted says whether the last lines have a quote, and quotedOnly passes over pages that have none.
	quoted, quotedOnly bool
}

func magic(file io.ReaderAt) string {
	var start [4]byte
	n, _ := file.ReadAt(start[:], 0) // A fault shows again when the file is read.
	return string(start[:n])
}

func splittable(path string) bool {
	file, err := files.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start := magic(file)
	return !strings.HasPrefix(start, gzipMagic) && start != zstdMagic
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
	var text io.Reader = file
	switch start := magic(file); {
	case strings.HasPrefix(start, gzipMagic):
		text, err = gzip.NewReader(file)
	case start == zstdMagic:
		r.zstd, err = zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
		text = r.zstd
	case strings.HasPrefix(start, "\xff\xfe"), strings.HasPrefix(start, "\xfe\xff"):
		err = errors.New("the file is in UTF-16; save it as UTF-8")
	default:
		_, err = file.Seek(r.offset, io.SeekStart)
	}
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	r.pages = bufio.NewScanner(filling{text})
	r.pages.Buffer(make([]byte, pageBytes), maxLine)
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

// wholeLines cuts text after its last line end. A final CR waits for the LF that may follow.
func wholeLines(data []byte, atEOF bool) (int, []byte, error) {
	if !atEOF && !hasLineEnd(data) {
		return 0, nil, nil // The search from the end is many times slower.
	}
	end := len(data)
	if !atEOF {
		end = bytes.LastIndexAny(bytes.TrimSuffix(data, []byte("\r")), "\r\n") + 1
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
func (r *Reader) Close() {
	if r.zstd != nil {
		r.zstd.Close()
	}
	_ = r.file.Close() // It was only read.
}
