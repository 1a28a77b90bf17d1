// Package textfile finds text files, cuts them into splits for tasks, and reads their lines.
package textfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Split stands for the lines of a file that start at an offset from Start up to End.
type Split struct {
	Path       string // As the user spelled it.
	Start, End int64

	absolute string
	size     int64
	modified time.Time
}

// Without a wish from the user, the input is cut into usualSplits pieces of a size within these limits.
const (
	usualSplits = 16
	minSplit    = 256 << 10
	maxSplit    = 32 << 20
)

// Splits cuts the files that a path or pattern names into about n pieces, or a number that suits their size if n is zero.
func Splits(pattern string, n int) ([]Split, error) {
	files, err := find(pattern)
	if err != nil {
		return nil, err
	}
	var total int64
	for _, file := range files {
		total += file.size
	}
	size := min(max(total/usualSplits+1, minSplit), maxSplit)
	var splits []Split
	for _, file := range files {
		pieces := (file.size + size - 1) / size
		if n > 0 {
			pieces = int64(float64(n)*float64(file.size)/float64(max(1, total)) + 0.5)
		}
		if pieces = min(pieces, file.size); pieces < 2 || !splittable(file.absolute) {
			splits = append(splits, file)
			continue
		}
		for i := range pieces {
			piece := file
			piece.Start, piece.End = file.size*i/pieces, file.size*(i+1)/pieces
			splits = append(splits, piece)
		}
	}
	return splits, nil
}

// Changed fails if the file is not as it was when it was split. That it is gone shows only when it is opened.
func (s Split) Changed() error {
	if info, err := os.Stat(s.absolute); err == nil && (info.Size() != s.size || !info.ModTime().Equal(s.modified)) {
		return fmt.Errorf("%s has changed since the data set was defined; define it again", s.Path)
	}
	return nil
}

// Changed checks each file of some splits.
func Changed(splits []Split) error {
	for _, s := range splits {
		if s.Start > 0 {
			continue
		}
		if err := s.Changed(); err != nil {
			return err
		}
	}
	return nil
}

// find returns a whole split for each file. A name that exists is never taken for a pattern.
func find(pattern string) ([]Split, error) {
	paths := []string{pattern}
	if _, err := os.Stat(pattern); err != nil {
		if !strings.ContainsAny(pattern, "*?[") {
			return nil, fmt.Errorf("cannot read %q: %w", pattern, errors.Unwrap(err))
		}
		if paths, err = filepath.Glob(pattern); err != nil {
			return nil, fmt.Errorf("%q: %w", pattern, err)
		}
	}
	var files []Split
	for _, path := range paths {
		if path != pattern && hidden(path) && !hidden(pattern) {
			continue
		}
		found, err := list(path, true)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no files found for %q: %w", pattern, fs.ErrNotExist)
	}
	return files, nil
}

func hidden(path string) bool { return strings.IndexAny(filepath.Base(path), "._") == 0 }

func list(path string, enter bool) ([]Split, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		absolute, err := filepath.Abs(path)
		return []Split{{Path: path, End: whole, absolute: absolute, size: info.Size(), modified: info.ModTime()}}, err
	case !info.IsDir():
		return nil, fmt.Errorf("%s is not a regular file, so it could not be read again", path)
	case !enter:
		return nil, fmt.Errorf("%s is a folder within a folder; name the files to read with a pattern", path)
	}
	entries, err := os.ReadDir(path)
	var files []Split
	for i := 0; i < len(entries) && err == nil; i++ {
		if !hidden(entries[i].Name()) {
			var found []Split
			found, err = list(filepath.Join(path, entries[i].Name()), false)
			files = append(files, found...)
		}
	}
	return files, err
}
