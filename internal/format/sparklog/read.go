package sparklog

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/format/files"
)

// longestLine bounds an event. The start of a job lists all its stages, and can take tens of megabytes.
const longestLine = 512 << 20

// Read hands on each known event of a log, which is a file, a rolling folder, or a folder with one of those. It
// reports whether Spark has compacted the log, which drops the jobs that had ended. An error of visit's is returned
// with the file and line.
func Read(path string, visit func(*Event) error) (compacted bool, err error) {
	if files.HasScheme(path) {
		local, ok := files.OnDisk(path)
		if !ok {
			return false, fmt.Errorf("%s: only local event logs can be read; copy it here first", path)
		}
		path = local
	}
	parts, err := partsOf(files.ExpandHome(path))
	if err != nil {
		return false, err
	}
	r := reader{visit: visit}
	for i, part := range parts {
		if err := r.readFile(part, i == len(parts)-1); err != nil {
			return false, err
		}
	}
	// Spark may not have flushed anything yet.
	if r.events == 0 && !strings.HasSuffix(parts[0], ".inprogress") && !strings.HasPrefix(filepath.Base(parts[0]), "events_") {
		return false, fmt.Errorf("%s: not a Spark event log: it has no event", path)
	}
	return strings.HasSuffix(parts[0], ".compact"), nil
}

// partsOf lists the files of a log in order.
func partsOf(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var rolled []part
	var others []string
	for _, entry := range entries {
		name := entry.Name()
		rest, rolling := strings.CutPrefix(name, "events_")
		number, _, _ := strings.Cut(rest, "_")
		if n, err := strconv.Atoi(number); rolling && err == nil && !strings.HasSuffix(name, ".compact.inprogress") {
			rolled = append(rolled, part{n, filepath.Join(path, name)})
		} else if !files.Hidden(name) && !files.Litter(name) && !strings.HasPrefix(name, "appstatus_") {
			others = append(others, name)
		}
	}
	switch {
	case len(rolled) > 0:
		return inOrder(path, rolled)
	case len(others) == 0:
		return nil, fmt.Errorf("%s: the folder has no event log", path)
	case len(others) > 1:
		return nil, fmt.Errorf("%s: the folder has %d entries; name one log, such as %s", path, len(others), filepath.Join(path, others[len(others)-1]))
	}
	return partsOf(filepath.Join(path, others[0]))
}

// part is a file of a rolling log.
type part struct {
	number int
	path   string
}

// inOrder starts from the last compacted file, which replaces all up to its number.
func inOrder(folder string, parts []part) (paths []string, err error) {
	slices.SortFunc(parts, func(a, b part) int { return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.path, b.path)) })
	next := 1
	for i, p := range slices.Backward(parts) {
		if strings.HasSuffix(p.path, ".compact") {
			parts, next = parts[i:], p.number
			break
		}
	}
	for _, p := range parts {
		if p.number > next {
			return nil, fmt.Errorf("%s: the file events_%d of the rolling log is missing", folder, next)
		} else if p.number < next {
			return nil, fmt.Errorf("%s: the rolling log has more than one file events_%d", folder, p.number)
		}
		paths, next = append(paths, p.path), next+1
	}
	return paths, nil
}

type reader struct {
	visit  func(*Event) error
	events int
}

// readFile lets the last file of a log end anywhere, since Spark may be writing it or have been killed.
func (r *reader) readFile(path string, last bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	text, done, err := unpack(bufio.NewReaderSize(file, 1<<16))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer done()
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 1<<20), longestLine)
	var cut error
	number := 1
	for ; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		} else if cut != nil {
			return cut
		}
		if err := r.readLine(line); errors.Is(err, errCut) {
			cut = fmt.Errorf("%s:%d: %w", path, number, err)
			number-- // A fault in the stream lies in this line.
		} else if err != nil {
			return fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("%s:%d: the line is longer than the limit of %d MiB", path, number, longestLine>>20)
	case err != nil && (!last || !errors.Is(err, io.ErrUnexpectedEOF)):
		return fmt.Errorf("%s:%d: the log is damaged: %w", path, number, err)
	case !last:
		return cut
	}
	return nil
}

var errCut = errors.New("the log is damaged: the line breaks off")

// readLine quotes nothing of a bad line, which may hold secrets.
func (r *reader) readLine(line []byte) error {
	var e Event
	err := json.Unmarshal(line, &e)
	mistyped, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch broken := err != nil && mistyped == nil; {
	case broken && line[0] == '{' && errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(struct{})), io.ErrUnexpectedEOF):
		return errCut
	case e.Kind == "" && r.events == 0:
		return errors.New(`not a Spark event log, whose lines are JSON objects with an "Event"`)
	case broken:
		return fmt.Errorf("the log is damaged: %w", err)
	case e.Kind == "":
		return errors.New("the log is damaged: the line is not an event")
	}
	if r.events++; !e.Kind.known() {
		return nil
	} else if mistyped != nil {
		return fmt.Errorf("the log is damaged: %q of %s has the wrong type", mistyped.Field, e.Kind)
	}
	return r.visit(&e)
}
