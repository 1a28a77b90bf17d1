package main

import (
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

	"github.com/sluice/sluice/session/internal/bind/table"
)

// output is a generated file.
type output struct {
	name    string
	content []byte
	// entries are an archive's contents. They are what is compared, since compression may differ between toolchains.
	entries map[string][]byte
	earlier table.Archives
}

func (o output) write() (err error) {
	if o.entries != nil {
		if o.content, err = o.earlier.Pack(o.entries); err != nil {
			return err
		}
	}
	if o.content == nil {
		return os.Remove(o.name)
	}
	if err := os.MkdirAll(filepath.Dir(o.name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(o.name, o.content, 0o644)
}

func (o output) current() bool {
	existing, _ := os.ReadFile(o.name)
	if o.entries == nil {
		return bytes.Equal(existing, o.content)
	}
	archives, err := o.earlier.Open(existing)
	if err != nil {
		return false
	}
	names, _ := fs.Glob(archives[len(archives)-1], "*/*")
	return len(names) == len(o.entries) &&
		!slices.ContainsFunc(names, func(name string) bool { return !bytes.Equal(archives.Read(name), o.entries[name]) })
}

// collect returns the export data, the doc comments and the generic source of a group.
func collect(g group, worlds []*world) (map[string][]byte, error) {
	entries := map[string][]byte{}
	// put stores an entry unless a search of its variants would find the same without it.
	put := func(variants []string, under int, data []byte) {
		for _, name := range variants {
			if found, ok := entries[name]; ok || g.earlier.Find(name) != "" {
				if bytes.Equal(data, found) || !ok && bytes.Equal(data, g.earlier.Read(name)) {
					return
				}
				break
			}
		}
		entries[variants[under]] = data
	}
	for name, data := range collectDocs(worlds) {
		put(table.Variants(name, g.release, platforms[0]), 1, data)
	}
	for _, w := range worlds {
		for path, pkg := range w.bound {
			// An empty file set leaves out positions, and with them the paths of this machine.
			var data bytes.Buffer
			if err := gcexportdata.Write(&data, token.NewFileSet(), pkg); err != nil {
				return nil, err
			}
			under := 0
			if w == worlds[0] {
				under = 1 // The first platform goes without its suffix.
			}
			put(table.Variants("types/"+table.EntryName(path), g.release, w.platform), under, data.Bytes())
		}
	}
	for path, files := range worlds[0].generic {
		for _, name := range files {
			source, err := interpretedPart(name)
			if err != nil {
				return nil, err
			}
			entries["source/"+table.EntryName(path)+"/"+filepath.Base(name)+".txt"] = source
		}
	}
	return entries, nil
}

// asArchives keeps the doc comments apart, since they change in releases that leave the types alone.
func asArchives(g group, entries map[string][]byte) (outputs []output, err error) {
	folders := map[string]string{"libraries.zip": "types/", "docs.zip": "docs/"}
	if g.release != "" {
		folders = map[string]string{g.release + ".zip": ""}
	}
	for name, folder := range folders {
		part := maps.Clone(entries)
		maps.DeleteFunc(part, func(entry string, _ []byte) bool { return !strings.HasPrefix(entry, folder) })
		outputs = append(outputs, output{name: name, entries: part, earlier: g.earlier})
	}
	return outputs, nil
}

// asFiles also returns, without content, each file that is no longer wanted.
func asFiles(_ group, entries map[string][]byte) (outputs []output, err error) {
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
