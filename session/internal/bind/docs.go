package bind

import (
	"encoding/json"

	"github.com/sluice/sluice/session/internal/bind/table"
)

// Docs unpacks the doc comments of a package. Those of the predeclared names are under the path "builtin".
func Docs(importPath string) (docs table.Docs) {
	mu.Lock()
	p, ok := required[importPath]
	mu.Unlock()
	if ok {
		return p.Docs
	}
	name := "docs/" + table.EntryName(importPath)
	data, err := own.ReadFile("own/" + name)
	if err != nil {
		data = libraryDocs().Read(libraryDocs().Find(name+"@"+release, name))
	}
	// A package that has no entry has no comments.
	_ = json.Unmarshal(data, &docs)
	return docs
}
