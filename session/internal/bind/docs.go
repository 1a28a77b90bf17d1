package bind

import (
	_ "embed"
	"encoding/json"
	"io/fs"
	"sync"

	"github.com/sluice/sluice/session/internal/bind/table"
)

var (
	// The archive holds docs/PATH for the libraries, as own does for Sluice's packages.
	//
	//go:embed docs.zip
	docsArchive []byte

	libraryDocs = sync.OnceValue(func() fs.FS { return openArchive(docsArchive) })
)

// Docs unpacks the doc comments of a package. Those of the predeclared names are under the path "builtin".
func Docs(importPath string) (docs table.Docs) {
	mu.Lock()
	p, ok := required[importPath]
	mu.Unlock()
	if ok {
		return p.Docs
	}
	data, err := own.ReadFile("own/docs/" + entryName(importPath))
	if err != nil {
		data, _ = fs.ReadFile(libraryDocs(), "docs/"+entryName(importPath))
	}
	// A package that has no entry has no comments.
	_ = json.Unmarshal(data, &docs)
	return docs
}
