package complete

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/session/internal/bind"
)

func importPaths(prefix string) (matches []Match) {
	for _, importPath := range bind.Paths() {
		if strings.HasPrefix(importPath, prefix) {
			matches = append(matches, Match{Text: importPath, Kind: "package"})
		}
	}
	return matches
}

// addPackages adds the short names that need no import.
func (l *list) addPackages() {
	for _, name := range bind.Names() {
		if l.admits(name) {
			l.matches = append(l.matches, Match{Text: name, Kind: "package", Signature: bind.Named(name)[0]})
		}
	}
}

// filePaths completes the last element of a path, given as it is written in a string literal.
func filePaths(written string, raw bool) (typed string, matches []Match) {
	_, typed = filepath.Split(written)
	folder := written[:len(written)-len(typed)]
	if !raw {
		var err error
		if folder, err = strconv.Unquote(`"` + folder + `"`); err != nil {
			return "", nil
		}
	}
	// A string that names no folder is just a string.
	entries, _ := os.ReadDir(cmp.Or(folder, "."))
	for _, entry := range entries {
		text := entry.Name()
		if !raw {
			quoted := strconv.Quote(text)
			text = quoted[1 : len(quoted)-1]
		}
		if !strings.HasPrefix(text, typed) || typed == "" && text[0] == '.' || raw && !strconv.CanBackquote(text) {
			continue
		}
		if isFolder(folder, entry) {
			text += "/"
		}
		matches = append(matches, Match{Text: text, Kind: "path"})
	}
	return typed, matches
}

// Paths completes the last element of a path that has no escapes.
func Paths(path string, onlyFolders bool) []Match {
	_, matches := filePaths(path, true)
	return slices.DeleteFunc(matches, func(m Match) bool { return onlyFolders && !strings.HasSuffix(m.Text, "/") })
}

func isFolder(parent string, entry os.DirEntry) bool {
	if entry.Type()&os.ModeSymlink == 0 {
		return entry.IsDir()
	}
	target, err := os.Stat(parent + entry.Name())
	return err == nil && target.IsDir()
}
