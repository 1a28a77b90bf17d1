package main

import (
	"go/types"
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/bind/table"
)

// collectDocs returns the doc comments of what cells can name, as docs/PATH.
func collectDocs(worlds []*world) map[string][]byte {
	docs := map[string]table.Docs{}
	of := func(path string) table.Docs {
		if docs[path] == nil {
			docs[path] = table.Docs{}
		}
		return docs[path]
	}
	for _, w := range worlds {
		for path, pkg := range w.bound {
			if !internal(path) {
				w.readDocs(path, of(path))
				w.readAliasedDocs(pkg, of)
			}
		}
		for _, path := range documentedOnly {
			if w.files[path] != nil {
				w.readDocs(path, of(path))
			}
		}
	}
	entries := map[string][]byte{}
	for path, d := range docs {
		entries["docs/"+table.EntryName(path)] = d.Encode()
	}
	return entries
}

func internal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

func (w *world) readDocs(path string, into table.Docs) {
	for _, name := range w.files[path] {
		into.Add(w.parse(name))
	}
}

// readAliasedDocs covers the fields and methods of the internal types to which pkg gives public names.
func (w *world) readAliasedDocs(pkg *types.Package, of func(path string) table.Docs) {
	for _, name := range pkg.Scope().Names() {
		alias, ok := pkg.Scope().Lookup(name).(*types.TypeName)
		if !ok || !alias.Exported() {
			continue
		}
		named, ok := types.Unalias(alias.Type()).(*types.Named)
		if !ok || named.Obj().Pkg() == nil || !internal(named.Obj().Pkg().Path()) {
			continue
		}
		path, all := named.Obj().Pkg().Path(), table.Docs{}
		w.readDocs(path, all)
		for key, text := range all {
			if owner, _, _ := strings.Cut(key, "."); owner == named.Obj().Name() && of(path)[key] == "" {
				of(path)[key] = text
			}
		}
	}
}
