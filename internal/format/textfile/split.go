// Package textfile finds text files, cuts them into splits for tasks, and reads their lines.
package textfile

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/sluice/sluice/internal/format/files"
)

// Split stands for the lines of a file that start at an offset from Start up to End.
type Split struct {
	Path       string // As the user spelled it.
	Start, End int64

	absolute string
	size     int64
	modified int64 // In Unix nanoseconds.
}

// Without a wish from the user, the input is cut into usualSplits pieces of a size within these limits.
const (
	usualSplits = 16
	minSplit    = 256 << 10
	maxSplit    = 32 << 20
)

// Splits cuts the files that a path or pattern names into about n pieces, or a number that suits their size if n is zero.
func Splits(pattern string, n int) ([]Split, error) {
	found, err := find(pattern, false)
	if err != nil {
		return nil, err
	}
	var total int64
	for _, file := range found {
		total += file.size
	}
	size := min(max(total/usualSplits+1, minSplit), maxSplit)
	var splits []Split
	for _, file := range found {
		pieces := (file.size + size - 1) / size
		if n > 0 {
			pieces = int64(float64(n)*float64(file.size)/float64(max(1, total)) + 0.5)
		}
		if pieces = min(pieces, file.size); pieces < 2 || !file.splittable() {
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

// Folders returns the keys and values of the key=value folders in the file's path, as Hive, Spark, Polars and DuckDB
// write them. A null is empty. Of two folders with one key, the inner counts.
func (s Split) Folders() map[string]string { return maps.Collect(s.folders) }

// FolderKeys returns the keys of Folders, from the outermost.
func (s Split) FolderKeys() (keys []string) {
	for key := range s.folders {
		keys = append(keys, key)
	}
	return keys
}

func (s Split) folders(yield func(key, value string) bool) {
	unescape := func(s string) string {
		if plain, err := url.PathUnescape(s); err == nil {
			return plain
		}
		return s // A person named it.
	}
	for folder := range strings.SplitSeq(filepath.ToSlash(files.Dir(s.Path)), "/") {
		if key, value, ok := strings.Cut(folder, "="); ok && key != "" &&
			!yield(unescape(key), unescape(strings.TrimPrefix(value, "__HIVE_DEFAULT_PARTITION__"))) {
			return
		}
	}
}

// Changed fails if the file is not as it was when it was split. That it is gone shows only when it is opened.
func (s Split) Changed() error {
	if info, err := files.Stat(s.absolute); err == nil && (info.Size() != s.size || info.ModTime().UnixNano() != s.modified) {
		return fmt.Errorf("%s has changed since the data set was defined; define it again", s.Path)
	}
	return nil
}

// ChangedMidway is Changed for a reader to call after each read. Hadoop, which is slow to ask, is asked only at the last.
func (s Split) ChangedMidway(last bool) error {
	if !last && files.Bridged(s.absolute) {
		return nil
	}
	return s.Changed()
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
func find(pattern string, deep bool) ([]Split, error) {
	paths := []string{pattern}
	if _, err := files.Stat(pattern); err != nil {
		if !strings.ContainsAny(pattern, "*?[") {
			return nil, fmt.Errorf("cannot read %q: %w", pattern, errors.Unwrap(err))
		}
		if paths, err = files.Glob(pattern); err != nil {
			return nil, fmt.Errorf("%q: %w", pattern, err)
		}
	}
	var all []Split
	for _, path := range paths {
		found, err := list(path, deep)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("no files found for %q: %w", pattern, fs.ErrNotExist)
	}
	return all, nil
}

// list returns a file, or those in a folder and in its key=value folders. If deep, it enters every folder that is
// not a link, which could loop.
func list(path string, deep bool) (found []Split, _ error) {
	info, err := files.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		file, err := wholeFile(path, info)
		return []Split{file}, err
	}
	entries, err := files.ReadDir(path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if files.Hidden(entry.Name()) {
			continue
		}
		name := files.Join(path, entry.Name())
		if entry.Type().IsRegular() {
			info, err = entry.Info() // Hadoop has already told it.
		} else {
			info, err = files.Stat(name)
		}
		if err != nil {
			return nil, err
		}
		if deep && info.IsDir() && !entry.IsDir() {
			continue
		}
		if info.IsDir() && (deep || strings.Index(entry.Name(), "=") > 0) {
			below, err := list(name, deep)
			if err != nil {
				return nil, err
			}
			found = append(found, below...)
			continue
		}
		file, err := wholeFile(name, info)
		if err != nil {
			return nil, err
		}
		found = append(found, file)
	}
	return found, nil
}

func wholeFile(path string, info fs.FileInfo) (Split, error) {
	switch {
	case info.IsDir():
		return Split{}, fmt.Errorf("%s is a folder within a folder; name the files to read with a pattern, in which ** stands for any folders", path)
	case !info.Mode().IsRegular():
		return Split{}, fmt.Errorf("%s is not a regular file, so it could not be read again", path)
	}
	absolute, err := files.Abs(path)
	return Split{Path: path, End: whole, absolute: absolute, size: info.Size(), modified: info.ModTime().UnixNano()}, err
}
