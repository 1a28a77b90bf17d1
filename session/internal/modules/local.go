package modules

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/sluice/sluice/session/internal/bind"
)

// local is a module in a folder, with the replacements that its go.mod and its go.work ask for.
type local struct {
	// folders begins with the module's own.
	folders     []folder
	replaces    []*modfile.Replace
	fingerprint string
	// prefix goes before the folders' module paths if the process holds other code under those.
	prefix string
}

type folder struct {
	path, dir, fingerprint string
	goFiles                []string
}

func readLocal(dir string) (*local, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("there is no folder %s", dir)
	}
	file, err := readGoMod(dir)
	if err != nil {
		return nil, err
	}
	l := &local{folders: []folder{{path: file.Module.Mod.Path, dir: dir}}}
	if err := l.joinWorkspace(); err != nil {
		return nil, err
	}
	l.replace(dir, file.Replace)
	for i := range l.folders {
		if l.folders[i].path == bind.Module {
			return nil, fmt.Errorf("%s uses a copy of Sluice in a folder, which cannot be loaded beside the one that is running", dir)
		}
		if err := l.folders[i].scan(); err != nil {
			return nil, err
		}
		l.fingerprint += l.folders[i].fingerprint
	}
	for _, r := range l.replaces {
		l.fingerprint += fmt.Sprint(r.Old, r.New)
	}
	return l, nil
}

func readGoMod(dir string) (*modfile.File, error) {
	name := filepath.Join(dir, "go.mod")
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("%s is not the root of a module, which go mod init makes: %w", dir, err)
	}
	file, err := modfile.Parse(name, text, nil)
	if err != nil {
		return nil, err
	}
	if file.Module == nil {
		return nil, fmt.Errorf("%s has no module line", name)
	}
	if err := module.CheckImportPath(file.Module.Mod.Path); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

// replace takes the replace lines of a file in dir, but for modules that have been placed already.
func (l *local) replace(dir string, lines []*modfile.Replace) {
	earlier := l.replaces
	for _, r := range lines {
		switch {
		case slices.ContainsFunc(l.folders, func(f folder) bool { return f.path == r.Old.Path }):
		case slices.ContainsFunc(earlier, func(other *modfile.Replace) bool { return other.Old.Path == r.Old.Path }):
		case r.New.Version != "":
			l.replaces = append(l.replaces, r)
		default:
			l.folders = append(l.folders, folder{path: r.Old.Path, dir: resolve(dir, r.New.Path)})
		}
	}
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// workFile returns the go.work that the go command would use in dir, or "".
func workFile(dir string) string {
	switch name := os.Getenv("GOWORK"); {
	case name == "off":
		return ""
	case name != "" && name != "auto":
		return name
	}
	for previous := ""; dir != previous; previous, dir = dir, filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return filepath.Join(dir, "go.work")
		}
	}
	return ""
}

// joinWorkspace adds the other modules of the workspace that uses this one, lest their published versions be taken.
func (l *local) joinWorkspace() error {
	name, own := workFile(l.folders[0].dir), l.folders[0].dir
	if name == "" {
		return nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork(name, text, nil)
	root := filepath.Dir(name)
	if err != nil || !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool { return resolve(root, use.Path) == own }) {
		return err
	}
	var replaces []*modfile.Replace
	for _, use := range work.Use {
		dir := resolve(root, use.Path)
		if dir == own {
			continue
		}
		file, err := readGoMod(dir)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		l.folders = append(l.folders, folder{path: file.Module.Mod.Path, dir: dir})
		for _, r := range file.Replace {
			if r.New.Version == "" {
				r.New.Path = resolve(dir, r.New.Path)
			}
			replaces = append(replaces, r)
		}
	}
	l.replace(root, work.Replace)
	l.replace(root, replaces)
	return nil
}

var sourceExtensions = strings.Fields(".go .mod .s .S .c .h .cc .cpp .cxx .hh .hpp .hxx .m .f .syso")

// scan fingerprints the code. Other files count only if the code embeds some, since results are often saved beside it.
func (f *folder) scan() error {
	code, others, embeds := sha256.New(), sha256.New(), false
	err := fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		full, extension := filepath.Join(f.dir, name), filepath.Ext(name)
		switch {
		case err != nil || name == ".":
			return err
		case entry.Name()[0] == '.' && entry.IsDir():
			return fs.SkipDir
		case entry.Name()[0] == '.' || entry.IsDir() || extension == ".ipynb" || strings.HasSuffix(name, "_test.go"):
		case slices.Contains(sourceExtensions, extension):
			text, err := os.ReadFile(full)
			if extension == ".go" {
				f.goFiles, embeds = append(f.goFiles, full), embeds || bytes.Contains(text, []byte("//go:embed"))
			}
			code.Write(fmt.Appendf(nil, "%s %x\n", full, sha256.Sum256(text)))
			return err
		default:
			if info, err := entry.Info(); err == nil {
				others.Write(fmt.Appendln(nil, name, info.Size(), info.ModTime().UnixNano()))
			}
		}
		return nil
	})
	if embeds {
		code.Write(others.Sum(nil))
	}
	f.fingerprint = fmt.Sprintf("%x", code.Sum(nil))
	if err != nil {
		return fmt.Errorf("reading %s: %w", f.dir, err)
	}
	return nil
}

// avoid moves the folders to fresh module paths if theirs are taken.
func (l *local) avoid(taken pins) {
	if slices.ContainsFunc(l.folders, func(f folder) bool { return taken.clash(f.path, f.fingerprint) != nil }) {
		l.prefix = fmt.Sprintf("edit-%.4x.invalid/", sha256.Sum256([]byte(l.fingerprint)))
	}
}

// declare adds the folders to a go.mod.
func (l *local) declare(file *modfile.File) (err error) {
	for _, f := range l.folders {
		err = errors.Join(err, addFolder(file, l.prefix+f.path, f.dir))
		if l.prefix != "" {
			// The folders' own go.mod files still ask for each other by the old paths.
			err = errors.Join(err, file.AddReplace(f.path, "", "./"+emptyModule, ""))
		}
	}
	for _, r := range l.replaces {
		err = errors.Join(err, file.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version))
	}
	return err
}

const emptyModule = "empty"

func addFolder(file *modfile.File, path, dir string) error {
	version := "v0.0.0"
	if _, major, _ := module.SplitPathVersion(path); major != "" {
		version = module.PathMajorPrefix(major) + ".0.0"
	}
	return errors.Join(file.AddRequire(path, version), file.AddReplace(path, "", dir, ""))
}

// moved returns the files whose imports must follow the folders to their fresh paths.
func (l *local) moved() map[string][]byte {
	files := map[string][]byte{}
	if l.prefix == "" {
		return files
	}
	for _, f := range l.folders {
		for _, name := range f.goFiles {
			// The compiler reports a file that cannot be read or parsed.
			text, _ := os.ReadFile(name)
			syntax, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
			if err != nil {
				continue
			}
			for _, spec := range slices.Backward(syntax.Imports) {
				path, _ := strconv.Unquote(spec.Path.Value)
				if slices.ContainsFunc(l.folders, func(f folder) bool { return within(path, f.path) }) {
					text = slices.Insert(text, int(spec.Path.Pos()-syntax.FileStart)+1, []byte(l.prefix)...)
					files[name] = text
				}
			}
		}
	}
	return files
}

func within(path, parent string) bool { return path == parent || strings.HasPrefix(path, parent+"/") }
