package files

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const wildcards = `*?[\`

// Hidden reports whether a name in a folder is one that readers leave out: it starts with "." or "_", as the marks and
// unfinished work of writers do, or a file manager made it. A name such as "_day=3" is a key and a value.
func Hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") || Litter(name)
}

// Litter reports whether a file manager leaves a file of this name in the folders that it shows.
func Litter(name string) bool {
	return strings.HasPrefix(name, "._") || slices.Contains([]string{".DS_Store", ".directory", "Thumbs.db", "desktop.ini"}, name)
}

// Glob returns the paths that match a pattern, in order. The syntax is that of filepath.Match on every file system,
// and the element ** stands for any number of folders. A wildcard matches a hidden name only if it starts as that does.
func Glob(pattern string) ([]string, error) {
	root, rest := patternRoot(pattern)
	if _, err := path.Match(rest, ""); err != nil {
		return nil, err
	}
	found, filesOnly := []string{root}, path.Base(rest) == "**"
	if filesOnly {
		rest += "/*"
	}
	for rest != "" {
		// Names with no wildcard are passed in one step, since a user may enter folders that they may not list.
		var element string
		if wild := strings.IndexAny(rest, wildcards); wild < 0 {
			element, rest = rest, ""
		} else if slash := strings.LastIndexByte(rest[:wild], '/'); slash >= 0 {
			element, rest = rest[:slash], rest[slash+1:]
		} else {
			element, rest, _ = strings.Cut(rest, "/")
		}
		if element != "**" && strings.Contains(element, "**") {
			return nil, errors.New("** stands for whole folders, so it goes between slashes, as in data/**/*.csv")
		}
		var next []string
		for _, dir := range found {
			matches, err := match(dir, element, func(folder bool) bool { return folder && rest != "" || rest == "" && (!folder || !filesOnly) })
			if err != nil {
				return nil, err
			}
			next = append(next, matches...)
		}
		found = next
	}
	// The order is that of a walk, in which a folder's content comes before a longer name.
	key := strings.NewReplacer("/", "\x00", string(filepath.Separator), "\x00").Replace
	slices.SortFunc(found, func(a, b string) int { return strings.Compare(key(a), key(b)) })
	return slices.Compact(found), nil
}

// patternRoot returns the folder that a pattern starts from, and the rest with slashes.
func patternRoot(pattern string) (root, rest string) {
	if u, ok := parse(pattern); ok {
		return u.root + "/", u.path[1:]
	}
	root = filepath.VolumeName(pattern)
	rest = path.Clean(filepath.ToSlash(pattern[len(root):]))
	if atHome(pattern) {
		return "~", strings.TrimPrefix(rest, "~/")
	} else if rest, absolute := strings.CutPrefix(rest, "/"); absolute {
		return root + "/", rest
	}
	return root + ".", rest
}

// match returns what an element of a pattern names in a folder, of the kinds that are wanted.
func match(dir, element string, wanted func(folder bool) bool) (found []string, _ error) {
	if !strings.ContainsAny(element, wildcards) {
		info, err := Stat(Join(dir, element))
		if missing(err) || errors.Is(err, syscall.ENOTDIR) || err == nil && !wanted(info.IsDir()) {
			return nil, nil
		}
		return []string{Join(dir, element)}, err
	}
	if element == "**" {
		found = append(found, dir)
	}
	entries, err := ReadDir(dir)
	for _, entry := range entries {
		if ok, _ := path.Match(element, entry.Name()); !ok || Hidden(entry.Name()) && entry.Name()[0] != element[0] {
			continue // Glob has checked the syntax.
		}
		name, folder := Join(dir, entry.Name()), entry.IsDir()
		if entry.Type() == fs.ModeSymlink && element != "**" { // As in shells, ** follows no link, which could loop.
			info, err := Stat(name)
			folder = err == nil && info.IsDir()
		}
		if element == "**" && folder {
			below, err := match(name, element, wanted)
			if err != nil {
				return nil, err
			}
			found = append(found, below...)
		} else if wanted(folder) {
			found = append(found, name)
		}
	}
	return found, err
}
