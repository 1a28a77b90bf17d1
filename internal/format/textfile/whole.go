package textfile

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/format/files"
)

// WholeFiles returns a split for each file that a path or pattern names, and for those in all folders below.
func WholeFiles(pattern string) ([]Split, error) {
	found, err := find(pattern, true)
	seen := map[string]bool{} // A pattern may match both a folder and what is in it.
	return slices.DeleteFunc(found, func(s Split) bool {
		again := seen[s.absolute]
		seen[s.absolute] = true
		return again
	}), err
}

// Files returns the splits of a partition.
func (t *Table) Files(partition int) []Split {
	from, to := t.span(partition)
	return t.splits[from:to]
}

// Text returns all of a file, unpacked and without a byte order mark. It calls check now and then.
func (s Split) Text(check func()) (string, error) {
	file, _, err := s.Raw()
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // It was only read.
	text, err := s.readAll(file, check)
	if err != nil {
		return "", fmt.Errorf("%s: %w", s.Path, err)
	}
	return strings.TrimPrefix(text, "\uFEFF"), s.ChangedMidway(true)
}

func (s Split) readAll(file files.Reader, check func()) (string, error) {
	tooLong := fmt.Errorf("the text is longer than %d MB; read its lines with TextFile", maxLine>>20)
	if s.size > maxLine {
		return "", tooLong
	}
	source, err := s.text(file, 0)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	text.Grow(int(s.size))
	for page := make([]byte, min(pageBytes, 8*s.size+1)); text.Len() <= maxLine; check() {
		n, err := source.Read(page)
		if text.Write(page[:n]); err == io.EOF {
			return text.String(), nil
		} else if err != nil {
			return "", err
		}
	}
	return "", tooLong
}
