package modules

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A plugin reaches globals through R15, so assembly that keeps a value there across a use of one is refused. Such a
// package is assembled from copies that save the register. Its Go is then unchanged, as it must be if Sluice contains
// the package too. Failing that, the tag by which many modules select their pure Go is tried.

// export compiles the packages. A failure hides those of the packages that import it, so it may take several rounds.
func (w *workspace) export(ctx context.Context) error {
	const pureGo = "-tags=noasm"
	for mended, again := map[string]bool{}, true; again; {
		if err := w.list(ctx, "-export"); err != nil {
			return err
		}
		again = false
		for _, p := range w.packages {
			switch {
			case p.Error == nil || !strings.Contains(p.Error.Err, "when dynamic linking"):
			case !mended[p.ImportPath]:
				if err := w.mend(p); err != nil {
					return err
				}
				mended[p.ImportPath], again = true, true
			case !slices.Contains(w.assembly, pureGo):
				w.assembly, again = append(w.assembly, pureGo), true
			}
		}
	}
	return nil
}

// redirect gives a tool the mended copy of a file. An overlay cannot, for a file in the module cache.
const redirect = `mended="${0%/*}/mended/$TOOLEXEC_IMPORTPATH"
for word do
	shift
	if [ -f "$mended/${word##*/}" ]; then word="$mended/${word##*/}"; fi
	set -- "$@" "$word"
done
exec "$@"
`

func (w *workspace) mend(p *listed) error {
	if flag := "-toolexec=/bin/sh '" + filepath.Join(w.dir, "redirect") + "'"; !slices.Contains(w.assembly, flag) {
		w.assembly = append(w.assembly, flag)
	}
	err := w.write("redirect", []byte(redirect))
	for _, name := range p.SFiles {
		text, fault := os.ReadFile(filepath.Join(p.Dir, name))
		err = errors.Join(err, fault, w.write(filepath.Join("mended", p.ImportPath, name), []byte(saveR15(string(text)))))
	}
	return err
}

var (
	usesGlobal = regexp.MustCompile(`(?m)(^|[;:])([ \t]*[A-Z][\w.]*[ \t][^;/\\\n]*\(SB\)[^;/\\\n]*)`)
	// These need no register, or would be changed by the push.
	asItIs = regexp.MustCompile(`\b(TEXT|DATA|GLOBL|FUNCDATA|CALL|JMP|R15|SP)\b|<>`)
)

func saveR15(assembly string) string {
	return usesGlobal.ReplaceAllStringFunc(assembly, func(statement string) string {
		if asItIs.MatchString(statement) {
			return statement
		}
		return usesGlobal.ReplaceAllString(statement, "${1} PUSHQ R15; ${2}; POPQ R15 ")
	})
}
