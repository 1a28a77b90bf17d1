package textfile

import (
	"math"
	"strings"
)

// Head returns the first n lines of the split's file, wherever the split itself starts.
func (s Split) Head(n int) ([]Line, error) { return s.headAfter(0, n, math.MaxInt) }

// headAfter stops early at a second line once the lines with any text hold so many bytes.
func (s Split) headAfter(skip, n, bytes int) ([]Line, error) {
	s.Start, s.End = 0, whole
	r, err := s.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var head []Line
	for len(head) < n && (bytes > 0 || len(head) < 2) {
		lines, err := r.Next()
		if err != nil || len(lines) == 0 {
			return head, err
		}
		skipped := min(skip, len(lines))
		lines, skip = lines[skipped:], skip-skipped
		for _, line := range lines[:min(len(lines), n-len(head))] {
			if head = append(head, line); !Blank(line.Text) {
				bytes -= len(line.Text)
			}
		}
	}
	return head, nil
}

// Blank reports whether a line has nothing but spaces and separators. One with too many fields is a fault instead.
func Blank(line string) bool { return len(line) < MaxFields && strings.Trim(line, " \t,;|") == "" }
