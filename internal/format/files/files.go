// Package files is the file system of Sluice's readers and writers. A plain path belongs to the operating system. A path
// with a scheme belongs to Hadoop, which a [Bridge] reaches; without one, a file: URL is read as a plain path.
//
// The functions mean what their namesakes in package os do, and fail with a *fs.PathError in which fs.ErrNotExist,
// fs.ErrExist and fs.ErrPermission can be found.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

// Reader is a file open for reading. ReadAt may be called concurrently.
type Reader interface {
	io.ReadSeekCloser
	io.ReaderAt
	Stat() (fs.FileInfo, error)
}

// Writer is a new file. Its content is safe once Sync and then Close have succeeded. Close may be repeated.
type Writer interface {
	io.WriteCloser
	Sync() error
}

// route returns the bridge that serves a path, or else nil and the operating system's name for it.
func route(op, name string) (Bridge, string, error) {
	u, ok := parse(name)
	if !ok {
		return nil, ExpandHome(name), nil
	}
	var err error
	switch bridge := currentBridge(); {
	case u.scheme == "file" && u.host != "":
		err = fmt.Errorf("a file: URL names no host, so write file:///%s%s", u.host, strings.TrimSuffix(u.path, "/"))
	case bridge != nil:
		return bridge, u.scheme + u.root[len(u.scheme):] + u.path, nil
	case u.scheme == "file":
		local, _ := OnDisk(name)
		return nil, local, nil
	default:
		err = fmt.Errorf("the embedded engine has only local files; %s: paths go through Hadoop, so use a Spark master (--master)", u.scheme)
	}
	return nil, "", &fs.PathError{Op: op, Path: name, Err: err}
}

func dispatch[T any](op, name string, local func(string) (T, error), remote func(Bridge, string) (T, error)) (none T, _ error) {
	bridge, routed, err := route(op, name)
	if err != nil {
		return none, err
	}
	var result T
	if bridge == nil {
		result, err = local(routed)
	} else if result, err = remote(bridge, routed); err != nil {
		err = &fs.PathError{Op: op, Path: name, Err: err}
	}
	if err != nil {
		return none, err
	}
	return result, nil
}

func change(op, name string, local func(string) error, code operation) error {
	_, err := dispatch(op, name,
		func(name string) (*reply, error) { return nil, local(name) },
		func(b Bridge, name string) (*reply, error) { return b.ask(code.request().text(name)) })
	return err
}

func missing(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// Bridged reports whether each operation on a path is a call to Hadoop, and so too slow to repeat freely.
func Bridged(name string) bool { return HasScheme(name) && currentBridge() != nil }

// Stat describes a file or folder.
func Stat(name string) (fs.FileInfo, error) { return dispatch("stat", name, os.Stat, Bridge.stat) }

// Lstat is Stat, but describes a symbolic link itself where the operating system has the file.
func Lstat(name string) (fs.FileInfo, error) { return dispatch("lstat", name, os.Lstat, Bridge.stat) }

// ReadDir lists a folder in the order of the names.
func ReadDir(name string) ([]fs.DirEntry, error) {
	return dispatch("open", name, os.ReadDir, Bridge.list)
}

// Open opens a file for reading.
func Open(name string) (Reader, error) {
	return dispatch("open", name, func(name string) (Reader, error) { return os.Open(name) }, Bridge.open)
}

// ReadFile returns the content of a file.
func ReadFile(name string) ([]byte, error) {
	file, err := Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	return io.ReadAll(file)
}

// Create starts a file that does not exist, in a folder that does.
func Create(name string) (Writer, error) {
	return dispatch("open", name, func(name string) (Writer, error) {
		return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}, Bridge.create)
}

// MkdirAll makes a folder and those above it.
func MkdirAll(name string) error {
	return change("mkdir", name, func(name string) error { return os.MkdirAll(name, 0o777) }, opMkdir)
}

// Remove removes a file or an empty folder.
func Remove(name string) error { return change("remove", name, os.Remove, opRemove) }

// RemoveAll removes a path with all that it holds, if it exists.
func RemoveAll(name string) error { return change("remove", name, os.RemoveAll, opRemoveAll) }

// Rename moves a file or folder within a file system. It replaces a file, but never a folder. An object store copies
// and deletes, so there it is neither quick nor atomic.
func Rename(from, to string) error {
	_, target, err := route("rename", to)
	if err != nil {
		return err
	}
	_, err = dispatch("rename", from,
		func(from string) (*reply, error) { return nil, os.Rename(from, target) },
		func(b Bridge, from string) (*reply, error) { return b.ask(opRename.request().text(from).text(target)) })
	return err
}
