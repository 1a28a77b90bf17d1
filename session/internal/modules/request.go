package modules

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/sluice/sluice/session/internal/toolchain"
)

// request asks for the packages at and below a path.
type request struct {
	path, version string
	// local is set if they come from a folder.
	local *local
}

const usage = "%require takes one module, such as example.com/name or example.com/name@v1.2.3, or a folder, such as ./name"

func parseRequest(argument string) (request, error) {
	argument, _, _ = strings.Cut(argument, " //")
	argument = strings.Trim(argument, "\"'` \t")
	if dir, ok := asFolder(argument); ok {
		l, err := readLocal(dir)
		if err != nil {
			return request{}, err
		}
		return request{path: l.folders[0].path, local: l}, nil
	}
	// A space before the version is how go.mod spells it.
	parts := strings.Fields(strings.Replace(strings.TrimPrefix(argument, "https://"), "@", " ", 1))
	if len(parts) == 0 || len(parts) > 2 {
		return request{}, errors.New(usage)
	}
	r := request{path: strings.TrimSuffix(strings.TrimSuffix(parts[0], "/..."), "/")}
	if len(parts) == 2 {
		r.version = parts[1]
	}
	// These checks also keep out flags, and the words and patterns that mean something else to the go command.
	host, _, _ := strings.Cut(r.path, "/")
	if module.CheckPath(host) != nil || module.CheckImportPath(r.path) != nil || strings.Contains(r.path, "...") ||
		r.version == "none" || strings.Contains(r.version, "/") && strings.Contains(r.version, ".") {
		return request{}, fmt.Errorf("%q is not a module; %s", argument, usage)
	}
	return r, nil
}

func asFolder(argument string) (string, bool) {
	if rest, ok := strings.CutPrefix(argument, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err == nil
	}
	if modfile.IsDirectoryPath(argument) {
		return argument, true
	}
	host, _, _ := strings.Cut(argument, "/")
	info, err := os.Stat(argument)
	return argument, err == nil && info.IsDir() && !strings.Contains(host, ".")
}

// builtPath is the path under which the packages are compiled.
func (r request) builtPath() string {
	if r.local != nil {
		return r.local.prefix + r.path
	}
	return r.path
}

// moving reports whether the version is a query, such as a branch, whose answer may change.
func (r request) moving() bool {
	return r.version != "" && module.CanonicalVersion(r.version) != r.version
}

func (r request) key() toolchain.Key {
	text := fmt.Sprintln(bundleFormat, hostPins(), r.builtPath(), r.version)
	if r.local != nil {
		text += r.local.fingerprint
	}
	return toolchain.KeyOf(text)
}
