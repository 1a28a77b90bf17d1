package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/sluice/sluice/session"
)

const usage = `Sluice runs Go in Jupyter and in the terminal, with a dataflow engine inside.

Usage:
  sluice                                       start the REPL, or evaluate piped input
  sluice run FILE [-o OUT] [-p name=value]...  run an .ipynb notebook or a .go script
  sluice install [--prefix DIR]                add the kernel to Jupyter
  sluice uninstall [--prefix DIR]              remove it
  sluice lab [--prefix DIR] [-- ARG...]        install the kernel and start JupyterLab
  sluice kernel CONNECTION_FILE                be the kernel; Jupyter calls this

Options:
  -o, --output OUT            save the cells and their outputs as .ipynb or .html
  -p, --parameter name=value  override a default in the notebook or script
      --prefix DIR            use DIR/share/jupyter instead of your own Jupyter folder
      --strict                fail the run at the first persistence bug that sc.Diagnose finds
  -h, --help                  show this text
      --version               show the version

Settings, each with its environment variable:
      --master MASTER  SLUICE_MASTER  where jobs run: local[4], or a Spark master such as spark://host:7077
      --memory SIZE    SLUICE_MEMORY  the engine's memory, such as 512m or 4g
      --native MODE    SLUICE_NATIVE  compile dataflow functions: auto, off or always (default auto)
      --worker FILE    SLUICE_WORKER  the build of sluice for Spark's executors, if their platform differs
      --conf KEY=VALUE                a property of Spark's; may be repeated

Entered cells are kept in the file that SLUICE_HISTORY names; "off" keeps none.
`

// invocation is a parsed command line.
type invocation struct {
	command    string // empty for the REPL
	args       []string
	config     session.Config
	output     string
	parameters []string
	prefix     string
}

// syntax is what a command takes besides the settings.
type syntax struct {
	operand string // the name of its required argument
	extra   bool   // whether more may follow
	options []string
}

var commands = map[string]syntax{
	"":          {},
	"help":      {extra: true},
	"version":   {},
	"run":       {operand: "FILE", options: []string{"output", "parameter", "strict"}},
	"install":   {options: []string{"prefix"}},
	"uninstall": {options: []string{"prefix"}},
	"lab":       {extra: true, options: []string{"prefix"}},
	// Some clients, such as "jupyter run", append their own arguments.
	"kernel": {operand: "CONNECTION_FILE", extra: true},
}

type setting struct {
	name  string
	value *string
}

func (inv *invocation) settings() []setting {
	return []setting{
		{"master", &inv.config.Master}, {"memory", &inv.config.Memory}, {"native", &inv.config.Native}, {"worker", &inv.config.Worker},
	}
}

// settingFlags returns the settings that were given, in either way, as flags.
func (inv *invocation) settingFlags() (flags []string) {
	for _, s := range inv.settings() {
		if *s.value != "" {
			flags = append(flags, "--"+s.name+"="+*s.value)
		}
	}
	for _, property := range inv.config.Conf {
		flags = append(flags, "--conf="+property)
	}
	return flags
}

func parse(args []string) (*invocation, error) {
	inv := &invocation{}
	flags := pflag.NewFlagSet("sluice", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, s := range inv.settings() {
		flags.StringVar(s.value, s.name, os.Getenv("SLUICE_"+strings.ToUpper(s.name)), "")
	}
	flags.StringVarP(&inv.output, "output", "o", "", "")
	flags.StringArrayVarP(&inv.parameters, "parameter", "p", nil, "")
	flags.StringArrayVar(&inv.config.Conf, "conf", nil, "")
	flags.StringVar(&inv.prefix, "prefix", "", "")
	flags.BoolVar(&inv.config.Strict, "strict", false, "")
	help, version := flags.BoolP("help", "h", false, ""), flags.Bool("version", false, "")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	switch {
	case *help:
		return &invocation{command: "help"}, nil
	case *version:
		return &invocation{command: "version"}, nil
	case flags.NArg() > 0:
		inv.command, inv.args = flags.Arg(0), flags.Args()[1:]
	}
	if inv.config.Worker != "" { // A notebook runs in its own folder.
		worker, err := filepath.Abs(inv.config.Worker)
		if inv.config.Worker = worker; err != nil {
			return nil, err
		}
	}
	return inv, inv.check(flags)
}

func (inv *invocation) check(flags *pflag.FlagSet) error {
	want, ok := commands[inv.command]
	if !ok {
		if info, err := os.Stat(inv.command); err == nil && !info.IsDir() {
			return fmt.Errorf("unknown command %q: to run that file, use \"sluice run %s\"", inv.command, inv.command)
		}
		return fmt.Errorf("unknown command %q", inv.command)
	}
	for _, option := range []string{"output", "parameter", "prefix", "strict"} {
		if flags.Changed(option) && !slices.Contains(want.options, option) {
			return fmt.Errorf("%q does not take --%s", strings.TrimSpace("sluice "+inv.command), option)
		}
	}
	rest := inv.args
	if want.operand != "" {
		if len(rest) == 0 {
			return fmt.Errorf("%s needs a %s", inv.command, want.operand)
		}
		rest = rest[1:]
	}
	if len(rest) > 0 && !want.extra {
		return fmt.Errorf("unexpected argument %q", rest[0])
	}
	return nil
}
