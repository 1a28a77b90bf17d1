package modules

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/sluice/sluice/session/internal/bind"
)

// tables is the type of a plugin's variable Tables: for each package, what bind.Symbol returns.
type tables = map[string]map[string]any

// tableHome returns the path below which a package may be imported, or "" for anywhere. Generic code calls internal
// packages, so their tables go in small modules whose paths entitle them to the import.
func tableHome(importPath string) (parent string, ok bool) {
	if !bind.Internal(importPath) {
		return "", true
	}
	parent = importPath[:max(0, strings.LastIndex(importPath+"/", "/internal/"))]
	_, _, ok = module.SplitPathVersion(parent + "/tables")
	return parent, ok && parent != "" && !bind.Internal(parent)
}

// writePlugin writes main.go and the modules that it needs, given each package's entries.
func (w *workspace) writePlugin(packages []bind.Package, entries map[string][]string) (err error) {
	homes := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		if parent, ok := tableHome(path); ok {
			homes[parent] = append(homes[parent], path)
		}
	}
	// The key keeps these packages, and the plugin itself, apart from those of other plugins.
	key := w.key()
	var imports, merges string
	for i, parent := range slices.Sorted(maps.Keys(homes)) {
		if parent == "" {
			continue
		}
		path, dir := fmt.Sprint(parent, "/tables", key), fmt.Sprint("tables", i)
		imports += fmt.Sprintf("import %s %q\n", dir, path)
		merges += fmt.Sprintf("for path, table := range %s.Tables { Tables[path] = table }\n", dir)
		err = errors.Join(err,
			w.write(dir+"/go.mod", fmt.Appendf(nil, "module %q\n\ngo 1.26.0\n", path)),
			w.write(dir+"/tables.go", []byte("package tables\n"+tableSource(homes[parent], entries))),
			w.editGoMod(func(file *modfile.File) error { return addFolder(file, path, "./"+dir) }))
	}
	hidden, additions := hiddenVariables(packages)
	return errors.Join(err, w.write("main.go", fmt.Appendf(nil, "package main // %s\nimport _ \"unsafe\"\n%s%s%sfunc init() {\n%s%s}\n",
		key, imports, tableSource(homes[""], entries), hidden, merges, additions)))
}

func tableSource(paths []string, entries map[string][]string) string {
	var imports, body strings.Builder
	for i, path := range paths {
		name := fmt.Sprint("p", i)
		if len(entries[path]) == 0 {
			name = "_"
		}
		fmt.Fprintf(&imports, "import %s %q\n", name, path)
		fmt.Fprintf(&body, "%q: {%s},\n", path, strings.ReplaceAll(strings.Join(entries[path], ",\n"), "%", name))
	}
	return fmt.Sprintf("%svar Tables = map[string]map[string]any{\n%s}\n", &imports, &body)
}
