package files

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// A scheme has two letters or more, so it is not a Windows drive, and a slash follows it, so "at:noon.csv" has none.
var urlStart = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]+):(?://([^/]*)|/)`)

// url is a path with a scheme. As in Hadoop, nothing in it is percent-encoded.
type url struct {
	scheme, host string
	root         string // The scheme and host as they were spelled.
	path         string // From the slash after root.
}

func parse(name string) (u url, ok bool) {
	if !strings.Contains(name, ":/") {
		return u, false
	}
	m := urlStart.FindStringSubmatch(name)
	if m == nil {
		return u, false
	}
	u = url{scheme: strings.ToLower(m[1]), host: m[2], root: m[0]}
	if len(m[0]) == len(m[1])+len(":/") {
		u.root = m[1] + ":"
	}
	u.path = path.Clean("/" + name[len(u.root):])
	return u, true
}

func atHome(name string) bool {
	return name == "~" || len(name) > 1 && name[0] == '~' && os.IsPathSeparator(name[1])
}

// ExpandHome replaces the "~" that starts a plain path with the user's home folder, if there is one.
func ExpandHome(name string) string {
	if atHome(name) {
		if home, err := os.UserHomeDir(); err == nil {
			return home + name[1:]
		}
	}
	return name
}

// OnDisk returns the operating system's name for a plain path or a file: URL, which each machine looks up for itself.
func OnDisk(name string) (string, bool) {
	u, ok := parse(name)
	switch {
	case !ok:
		return ExpandHome(name), true
	case u.scheme != "file" || u.host != "":
		return "", false
	case filepath.VolumeName(u.path[1:]) != "":
		return filepath.FromSlash(u.path[1:]), true
	}
	return filepath.FromSlash(u.path), true
}

// HasScheme reports whether a path is a URL.
func HasScheme(name string) bool {
	_, ok := parse(name)
	return ok
}

// Join is filepath.Join for a first element that may be a URL. The others may hold slashes on any system.
func Join(dir string, names ...string) string {
	if u, ok := parse(dir); ok {
		return u.root + path.Join(u.path, path.Join(names...))
	}
	joined := filepath.Join(dir, filepath.FromSlash(path.Join(names...)))
	if atHome(joined) && !atHome(dir) {
		return "." + string(filepath.Separator) + joined // It is a folder named "~".
	}
	return joined
}

// Clean returns the shortest spelling of a path.
func Clean(name string) string {
	if name == "" {
		return "."
	}
	return Join(name)
}

// Dir returns all but the last element. That of a root is the root.
func Dir(name string) string {
	if u, ok := parse(name); ok {
		return u.root + path.Dir(u.path)
	}
	return filepath.Dir(name)
}

// Base returns the last element.
func Base(name string) string {
	if u, ok := parse(name); ok {
		return path.Base(u.path)
	}
	return filepath.Base(name)
}

// Abs returns a name that does not depend on the working folder.
func Abs(name string) (string, error) {
	if u, ok := parse(name); ok {
		return u.root + u.path, nil
	}
	return filepath.Abs(ExpandHome(name))
}

// Resolve is Abs, and follows symbolic links if the path exists on this machine's disks.
func Resolve(name string) (string, error) {
	name, err := Abs(name)
	local, ok := OnDisk(name)
	if err != nil || !ok {
		return name, err
	}
	if resolved, err := filepath.EvalSymlinks(local); err == nil && local == name {
		return resolved, nil
	} else if err == nil {
		return "file:" + path.Clean("/"+filepath.ToSlash(resolved)), nil
	}
	return name, nil
}

// Unshared adds the likely cause to an error about a file that the machines of a cluster may not have in common.
func Unshared(name string, err error) error {
	if _, ok := OnDisk(name); !ok || currentBridge() == nil {
		return err
	}
	return fmt.Errorf("%w; on a cluster, a plain path or file: URL must name the same file for the driver and every "+
		"executor, so use a shared folder with one absolute name, or a file system such as hdfs:// or s3a://", err)
}

// OpenShared is Open for a file that the driver has seen.
func OpenShared(name string) (Reader, error) {
	file, err := Open(name)
	if missing(err) {
		err = Unshared(name, err)
	}
	return file, err
}
