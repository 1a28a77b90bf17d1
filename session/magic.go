package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice/sluice/session/internal/check"
	"github.com/sluice/sluice/session/internal/script"
)

// magic is one kind of directive.
type magic struct {
	usage, summary, details string
	// validate rejects an argument before anything in the cell has run.
	validate func(argument string) error
	// run is nil for a magic that only ever applies to Go.
	run func(context.Context, *cellRun, script.Directive) error
	// divides marks a magic that changes what names mean.
	divides bool
}

var magics map[string]magic

// The table is filled here because %help and %load lead back to it.
func init() {
	const repeating = "-n sets the loops in a run, and -r the runs (7). One loop comes first and is not counted, so that " +
		"compilation is left out. Variables declared in the timed code stay inside it."
	help := magic{usage: "name?", summary: "Describe a name; name?? tells more.", run: describeName}
	magics = map[string]magic{
		"%help": {usage: "%help [magic]", summary: "List the magics, or explain one.", run: showHelp},
		"%who": {
			usage: "%who [kind or type...]", summary: "List what cells have declared.", run: listNames,
			details: "A kind is variable, constant, function or type. A type is spelled as in the list, such as []int.",
		},
		"%time": {
			usage: "%time statement", summary: "Run a statement or a !command once, and show how long it took.", run: timeCommand,
		},
		"%%time": {usage: "%%time", summary: "Time the whole cell.", validate: noCellArgument},
		"%timeit": {
			usage: "%timeit [-n N] [-r R] statement", summary: "Time a statement over many loops.",
			details: repeating, validate: validPlan,
		},
		"%%timeit": {
			usage: "%%timeit [-n N] [-r R] [setup]", summary: "Time the rest of the cell over many loops.",
			details: repeating + " The setup runs once, untimed.", validate: validPlan,
		},
		"%%native": {usage: "%%native", summary: "Compile the cell with the Go toolchain.", validate: noCellArgument},
		"%require": {
			usage: "%require module[@version]", summary: "Load a third-party module, or the one in a folder.",
			run: requireModule, divides: true,
		},
		"%load": {
			usage: "%load file", summary: "Put a file's code in the cell.", run: loadFile, divides: true,
			details: "Where there is no editor, as under sluice run, the file is run.", validate: needsArgument,
		},
		"%run": {
			usage: "%run file [argument...]", summary: "Run a script or a notebook in this session.", run: runFile, divides: true,
			details: "What it declares stays. The arguments are its os.Args.", validate: needsArgument,
		},
		"%%writefile": {
			usage: "%%writefile [-a] file", summary: "Write the rest of the cell to a file.", run: writeFile,
			details: "With -a it is added at the end.", validate: needsFile,
		},
		"%%bash": {
			usage: "%%bash", summary: "Run the rest of the cell in bash.", run: runScript, validate: noCellArgument,
			details: "Go variables are not expanded. A status other than 0 fails the cell.",
		},
		"%%sh": {usage: "%%sh", summary: "Run the rest of the cell in sh.", run: runScript, validate: noCellArgument},
		"%history": {
			usage: "%history [-n] [-l count] [3-5]", summary: "Show the cells that have run.", run: showHistory,
			details: "-n numbers them, -l takes the last few, and numbers or ranges choose them.", validate: validSelection,
		},
		"%stale": {
			usage: "%stale", summary: "List what edits have left out of date, and why.", run: listStale, divides: true,
			validate: noArgument,
		},
		"%refresh": {
			usage: "%refresh", summary: "Run the cells that bring everything up to date.", run: refresh, divides: true,
			details: "Each runs as it last did, after those that it needs. The first failure stops the rest.", validate: noArgument,
		},
		"%context": {
			usage: "%context [name]", summary: "Declare sc, or another name, as the session's context.", run: nameContext,
			divides: true, validate: validName,
		},
		"%table": tableMagic(),
		"%reset": {
			usage: "%reset [-f]", summary: "Forget every name, and release all persisted data.", run: reset, divides: true,
			details: "sc stays usable. There is no question to confirm, so -f changes nothing. A running goroutine keeps the names " +
				"that it uses, but a method of a value that outlives the reset fails if it uses one.", validate: onlyForce,
		},
		"%env": {
			usage: "%env [NAME[=value]]", summary: "List, show or set environment variables.", run: environment,
			details: "A value that looks like a secret is shown only when it is asked for by name.",
		},
		"%cd": {
			usage: "%cd [folder]", summary: "Change the working folder.", run: changeFolder,
			details: "With no folder it goes home, and with - it goes back.",
		},
		"%pwd":     {usage: "%pwd", summary: "Show the working folder.", run: showFolder, validate: noArgument},
		"%storage": {usage: "%storage", summary: "Show the persisted data sets and the bytes kept.", run: showStorage, validate: noArgument},
		"%jobs":    {usage: "%jobs [count]", summary: "Show the latest jobs.", run: showJobs, validate: validJobCount},
		script.Shell: {
			usage: "!command", summary: "Run a command in the shell.", run: runCommand, validate: needsArgument,
			details: "A status other than 0 is reported, and the cell goes on. A last line that is valid Go, such as !ok, is Go. " +
				"$name and {name} stand for a Go variable, and lines := !command keeps the output.",
		},
		script.Help: help, script.DetailedHelp: help,
	}
}

func magicNames() []string {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(magics)), func(name string) bool { return name[0] != '%' })
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(sortKey(a), sortKey(b)) })
	return names
}

// sortKey puts a cell magic after the line magic of its name.
func sortKey(name string) string {
	return strings.TrimLeft(name, "%") + name[:strings.Count(name, "%")]
}

var errNoArgument = errors.New("takes no argument")

func noArgument(argument string) error {
	if argument != "" {
		return errNoArgument
	}
	return nil
}

func noCellArgument(argument string) error {
	if argument != "" {
		return fmt.Errorf("%w; the code goes on the lines below it", errNoArgument)
	}
	return nil
}

func needsArgument(argument string) error {
	if argument == "" {
		return errors.New("needs an argument")
	}
	return nil
}

// validate finds the misuse of any directive, so that the cell fails before it has changed anything.
func (r *cellRun) validate(directives []script.Directive, code string) *Error {
	for i, d := range directives {
		m, known := magics[d.Name]
		if !known {
			return r.errorAt(d, unknownMagic(d.Name))
		}
		err := misplaced(d, directives[:i], code)
		if err == nil && m.validate != nil {
			if err = m.validate(d.Argument); err != nil && !errors.Is(err, errNoArgument) {
				err = fmt.Errorf("%w; usage: %s", err, m.usage)
			}
		}
		if err != nil {
			return r.errorAt(d, fmt.Errorf("%s %w", d.Name, err))
		}
	}
	return nil
}

// strayOption matches what no Go statement can begin with.
var strayOption = regexp.MustCompile(`^\s*--?\pL+\s+[\pL\pN]`)

func misplaced(d script.Directive, earlier []script.Directive, code string) error {
	line, below, _ := strings.Cut(code[d.End:], "\n")
	switch {
	case d.Name == "%%native":
	case slices.ContainsFunc(earlier, named("%%timeit")):
		return errors.New("cannot be repeated by %%timeit; put it in a cell of its own")
	case d.ForCell() && (!check.Empty(code[:d.Start]) || slices.ContainsFunc(earlier, forLine)):
		return errors.New("must come first in its cell")
	case strings.HasSuffix(d.Name, "%timeit") && strayOption.MatchString(line):
		return errors.New("takes only the options -n and -r, each with a number")
	case d.Name == "%%timeit" && check.Empty(below):
		return errors.New("needs code on the lines below it")
	case d.Wraps && !d.ForCell() && check.Empty(line):
		return fmt.Errorf("needs a statement on its line; %%%s is for a whole cell", d.Name)
	}
	return nil
}

func unknownMagic(name string) error {
	bare := strings.ToLower(strings.TrimLeft(name, "%"))
	for _, other := range []string{"%" + bare, "%%" + bare, "%" + strings.TrimSuffix(bare, "s")} {
		if _, known := magics[other]; known {
			return fmt.Errorf("unknown magic %s; did you mean %s?", name, other)
		}
	}
	return fmt.Errorf("unknown magic %s; %%help lists them", name)
}
