package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
)

const jsonSpace = " \t\r\n\uFEFF"

// StartsArray reports whether the text of the split's file begins with "[".
func (s Split) StartsArray() (bool, error) {
	first, err := s.FirstCharacter()
	return first == "[", err
}

// FirstCharacter returns the first in the text of the split's file that is not space, or "" if there is none.
func (s Split) FirstCharacter() (string, error) {
	s.Start = 0
	r, err := s.Open()
	if err != nil {
		return "", err
	}
	defer r.Close()
	r.pages.Split(bufio.ScanRunes)
	for r.pages.Scan() {
		if !bytes.ContainsAny(r.pages.Bytes(), jsonSpace) {
			return r.pages.Text(), nil
		}
	}
	return "", nil // A fault shows again when the file is read.
}

// elements returns the elements of the JSON arrays in a file, one at a time in memory, however the lines fall. Nothing
// marks where one starts, so the file's first split has them all.
type elements struct {
	*Reader
	inside bool  // Whether an array is open.
	at     int64 // The offset of the last token.
}

func (s Split) elements() (*elements, error) {
	r, err := s.Open()
	if err != nil {
		return nil, err
	}
	e := &elements{Reader: r}
	r.pages.Split(e.cut)
	return e, nil
}

func (e *elements) Next() ([]Line, error) {
	e.lines = e.lines[:0]
	for size := 0; e.split.Start == 0 && size < pageBytes && e.pages.Scan(); size += len(e.pages.Bytes()) {
		if len(e.pages.Bytes()) > 0 {
			line := e.addLine()
			line.Text, line.Offset = e.pages.Text(), e.at
		}
	}
	err := e.pages.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		err = fmt.Errorf("an element of the array is longer than %d MB", maxLine>>20)
	}
	if changed := e.split.ChangedMidway(len(e.lines) == 0); changed != nil || err == nil {
		return e.lines, changed
	}
	return nil, Line{File: e.split.Path, Offset: e.offset, Origin: e.origin}.Errorf("%w", err)
}

// cut is a bufio.SplitFunc. Its token is empty where it only passes a bracket or space.
func (e *elements) cut(data []byte, atEOF bool) (advance int, token []byte, _ error) {
	rest := bytes.TrimLeft(data, jsonSpace)
	advance = len(data) - len(rest)
	switch {
	case len(data) == 0 && !e.inside:
		return 0, nil, nil
	case advance > 0:
		token = data[:0]
	case !e.inside && rest[0] != '[':
		return 0, nil, errors.New("there is text after the JSON array")
	case !e.inside:
		e.inside, advance, token = true, 1, data[:0]
	default:
		if end := elementEnd(rest); end >= 0 {
			e.inside, e.at, advance, token = rest[end] == ',', e.offset, end+1, rest[:end]
		} else if atEOF {
			return 0, nil, errors.New("the JSON array is never closed")
		}
	}
	e.offset += int64(advance)
	return advance, token, nil
}

// elementEnd returns the place of the comma or bracket after the value that text starts with, or -1.
func elementEnd(text []byte) int {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case depth <= 0 && (c == ',' || c == ']'):
			return i
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return -1
}
