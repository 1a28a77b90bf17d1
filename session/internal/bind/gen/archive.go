package main

import (
	"archive/zip"
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
)

// output is a generated file.
type output struct {
	name    string
	content []byte
	// entries are an archive's contents. They are what is compared, since compression may differ between toolchains.
	entries map[string][]byte
}

func (o output) write() error {
	if o.content == nil {
		return os.Remove(o.name)
	}
	if err := os.MkdirAll(filepath.Dir(o.name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(o.name, o.content, 0o644)
}

func (o output) current() bool {
	existing, err := os.ReadFile(o.name)
	if err != nil || o.entries == nil {
		return bytes.Equal(existing, o.content)
	}
	archive, err := zip.NewReader(bytes.NewReader(existing), int64(len(existing)))
	if err != nil || len(archive.File) != len(o.entries) {
		return false
	}
	for name, want := range o.entries {
		if got, err := fs.ReadFile(archive, name); err != nil || !bytes.Equal(got, want) {
			return false
		}
	}
	return true
}

// collect returns the export data, the doc comments and the generic source of a group.
func collect(worlds []*world) (map[string][]byte, error) {
	entries := collectDocs(worlds)
	for _, w := range worlds {
		for path, pkg := range w.bound {
			// An empty file set leaves out positions, and with them the paths of this machine.
			var data bytes.Buffer
			if err := gcexportdata.Write(&data, token.NewFileSet(), pkg); err != nil {
				return nil, err
			}
			if name := "types/" + entryName(path); w == worlds[0] {
				entries[name] = data.Bytes()
			} else if !bytes.Equal(entries[name], data.Bytes()) {
				entries[name+"@"+w.platform] = data.Bytes()
			}
		}
	}
	for path, files := range worlds[0].generic {
		for _, name := range files {
			source, err := interpretedPart(name)
			if err != nil {
				return nil, err
			}
			entries["source/"+entryName(path)+"/"+filepath.Base(name)+".txt"] = source
		}
	}
	return entries, nil
}

// asArchives keeps the doc comments apart, since they change in releases that leave the types alone.
func asArchives(entries map[string][]byte) (outputs []output, err error) {
	for name, folder := range map[string]string{"libraries.zip": "types/", "docs.zip": "docs/"} {
		part := maps.Clone(entries)
		maps.DeleteFunc(part, func(entry string, _ []byte) bool { return !strings.HasPrefix(entry, folder) })
		content, err := compress(part)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, output{name, content, part})
	}
	return outputs, nil
}

// asFiles also returns, without content, each file that is no longer wanted.
func asFiles(entries map[string][]byte) (outputs []output, err error) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		outputs = append(outputs, output{name: "own/" + name, content: entries[name]})
	}
	existing, err := fs.Glob(os.DirFS("own"), "types/*")
	sources, _ := fs.Glob(os.DirFS("own"), "source/*/*")
	docs, _ := fs.Glob(os.DirFS("own"), "docs/*")
	for _, name := range slices.Concat(existing, sources, docs) {
		if entries[name] == nil {
			outputs = append(outputs, output{name: "own/" + name})
		}
	}
	return outputs, err
}

func entryName(importPath string) string { return strings.ReplaceAll(importPath, "/", "+") }

// interpretedPart returns a file without its comments and without the bodies that cells call compiled.
func interpretedPart(name string) ([]byte, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Name.IsExported() && fn.Type.TypeParams == nil && !hasUnboundReceiver(fn) {
			fn.Body = nil
		}
	}
	var text bytes.Buffer
	// Printing without positions keeps the text the same when only comments have moved.
	err = format.Node(&text, token.NewFileSet(), file)
	return text.Bytes(), err
}

// hasUnboundReceiver reports whether fn is a method of a generic or unexported type.
func hasUnboundReceiver(fn *ast.FuncDecl) bool {
	if fn.Recv == nil {
		return false
	}
	receiver := fn.Recv.List[0].Type
	if star, ok := receiver.(*ast.StarExpr); ok {
		receiver = star.X
	}
	name, plain := receiver.(*ast.Ident)
	return !plain || !name.IsExported()
}

func compress(entries map[string][]byte) ([]byte, error) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry, err := archive.Create(name)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(entries[name]); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return content.Bytes(), err
}
