package modules

import (
	"fmt"
	"path"
	"runtime/debug"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/sluice/sluice/session/internal/bind"
)

// pins maps a module to its version or, for a folder, to a fingerprint. Plugins share packages with the executable
// and with each other, so a process has room for one version of each.
type pins map[string]string

// failed pins a module whose initialisation stopped half way. The runtime would end the process on a second attempt.
const failed = "failed"

var hostPins = sync.OnceValue(func() pins {
	p := pins{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range info.Deps {
			p[m.Path] = m.Version
		}
		p[info.Main.Path] = info.Main.Version
	}
	return p
})

// clash returns an error if the process has another version of the module.
func (p pins) clash(path, version string) error {
	have := p[path]
	switch {
	case have == "" || have == version:
		return nil
	case have == failed:
		return fmt.Errorf("%s failed while it was being loaded; restart the session to try again", path)
	case path == bind.Module && !semver.IsValid(have):
		return fmt.Errorf("version clash: it imports %s, which needs an executable installed from a release", path)
	case hostPins()[path] != "":
		return fmt.Errorf("version clash: this needs %s %s, but Sluice itself contains %s and a process can hold only one; "+
			"require a version that agrees with it", path, describe(version), have)
	}
	return fmt.Errorf("version clash: this needs %s %s, but the session has loaded it as %s; restart the session to change it",
		path, describe(version), describe(have))
}

func describe(version string) string {
	if semver.IsValid(version) {
		return version
	}
	return "(a local folder)"
}

func (p pins) admit(modules pins) error {
	for path, version := range modules {
		if err := p.clash(path, version); err != nil {
			return err
		}
	}
	return nil
}

// versionFor returns the version of the pinned module that is likeliest to hold a package, or "".
func (p pins) versionFor(importPath string) string {
	for ; importPath != "."; importPath = path.Dir(importPath) {
		if semver.IsValid(p[importPath]) {
			return p[importPath]
		}
	}
	return ""
}
