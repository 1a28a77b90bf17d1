// Package notebook reads notebooks and scripts, sets their parameters, and writes them with their outputs.
package notebook

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice/sluice/kernel/internal/wire"
)

// The kinds of cell.
const (
	Code     = "code"
	Markdown = "markdown"
	Raw      = "raw"
)

// Notebook is a list of cells. Its metadata is free-form JSON, kept as it was read.
type Notebook struct {
	Title string
	// Dir is the folder against which its Markdown names pictures.
	Dir      string
	Cells    []*Cell
	Metadata map[string]any
	// Warnings say what was ambiguous in the file.
	Warnings []string
	// InPlace says that the notebook will be saved over its own file, which must lose nothing that the run does not
	// replace.
	InPlace bool
}

// Cell is a piece of code or prose.
type Cell struct {
	ID, Kind, Source string
	// Line is where the cell starts in its script, or zero in a notebook.
	Line int
	// Count is its execution count, or zero if it has not run.
	Count       int
	Outputs     []wire.Content
	Metadata    map[string]any
	Attachments map[string]map[string]any

	saved savedRun
}

// HasTag reports whether the cell carries a tag.
func (c *Cell) HasTag(tag string) bool {
	tags, _ := c.Metadata["tags"].([]any)
	return slices.Contains(tags, any(tag))
}

// Runs reports whether the cell has code that is not to be skipped.
func (c *Cell) Runs() bool {
	return c.Kind == Code && strings.TrimSpace(c.Source) != "" && !c.HasTag("skip-execution")
}

// IsScript reports whether a path names a script rather than a notebook.
func IsScript(path string) bool { return extension(path) == ".go" }

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Read reads an .ipynb or a .go file.
func Read(path string) (*Notebook, error) {
	if !IsScript(path) && extension(path) != ".ipynb" {
		return nil, fmt.Errorf("%s: the file to run must end in .ipynb or .go", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var nb *Notebook
	if IsScript(path) {
		nb, err = parseScript(string(data))
	} else {
		nb, err = parseIPYNB(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	nb.Title = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	nb.Dir, err = filepath.Abs(filepath.Dir(path))
	return nb, err
}

var encoders = map[string]func(*Notebook) ([]byte, error){".ipynb": encodeIPYNB, ".html": encodeHTML}

// Target is a place to which a notebook can be saved.
type Target struct {
	path   string
	encode func(*Notebook) ([]byte, error)
}

// NewTarget checks a path before any work is done for it. A later change of folder does not affect it.
func NewTarget(path string) (*Target, error) {
	encode, ok := encoders[extension(path)]
	if !ok {
		return nil, fmt.Errorf("%s: the output must end in .ipynb or .html", path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s: the output is a folder", path)
	}
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	t := &Target{path: path, encode: encode}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	if err := os.WriteFile(t.draft(), nil, 0o666); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	return t, os.Remove(t.draft())
}

// Is reports whether path names the target's file.
func (t *Target) Is(path string) bool {
	own, err := os.Stat(t.path)
	other, otherErr := os.Stat(path)
	return err == nil && otherErr == nil && os.SameFile(own, other)
}

func (t *Target) draft() string { return fmt.Sprintf("%s.%d.tmp", t.path, os.Getpid()) }

// Save replaces the file in one step, since it may be the only copy of the input.
func (t *Target) Save(nb *Notebook) error {
	data, err := t.encode(nb)
	if err != nil {
		return err
	}
	mode := os.FileMode(0o666)
	if info, err := os.Stat(t.path); err == nil {
		mode = info.Mode().Perm()
	}
	defer os.Remove(t.draft())
	if err := os.WriteFile(t.draft(), data, mode); err != nil {
		return err
	}
	return os.Rename(t.draft(), t.path)
}
