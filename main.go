// Sluice is a Go kernel for Jupyter, and a terminal REPL, with a dataflow engine inside.
//
// Run "sluice --help" for its commands, which docs/command.md describes in full.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/sluice/sluice/install"
	"github.com/sluice/sluice/kernel"
	"github.com/sluice/sluice/kernel/diagnose"
	"github.com/sluice/sluice/repl"
	"github.com/sluice/sluice/session"
)

func main() {
	session.ServeTasks()
	stderr := os.Stderr // A cell may replace the variable.
	inv, err := parse(os.Args[1:])
	if err != nil {
		fmt.Fprintf(stderr, "sluice: %v\nRun \"sluice --help\" for the commands.\n", err)
		os.Exit(2)
	}
	os.Args = os.Args[:1] // Sluice's own arguments are not a cell's to parse.
	if err := inv.execute(); err != nil {
		fmt.Fprintln(stderr, "sluice:", err)
		os.Exit(1)
	}
}

func (inv *invocation) execute() error {
	ctx, stop := untilSignal(context.Background(), syscall.SIGTERM)
	defer stop()
	switch inv.command {
	case "help":
		fmt.Print(usage)
		return nil
	case "version":
		fmt.Printf("sluice %s (%s, %s/%s)\n", session.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return nil
	case "run":
		ctx, stop := untilSignal(ctx, os.Interrupt)
		defer stop()
		if inv.output != "" { // The outputs are worth saving even if the terminal, or the reader of a pipe, has gone.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			if !signal.Ignored(syscall.SIGHUP) {
				ctx, stop = untilSignal(ctx, syscall.SIGHUP)
				defer stop()
			}
		}
		return kernel.RunFile(ctx, kernel.Batch{File: inv.args[0], Output: inv.output, Parameters: inv.parameters}, inv.config)
	case "diagnose":
		stop() // There is nothing to save, so a signal may end the process.
		return diagnose.Command{Logs: inv.args, Output: inv.output, JSON: inv.json, Strict: inv.config.Strict}.Run(os.Stdout)
	case "schema":
		declaration, err := session.Schema(ctx, inv.args[0], inv.args[1:]...)
		fmt.Print(declaration)
		return err
	case "kernel":
		return inv.serve(func(s *session.Session) error { return kernel.Serve(ctx, s, inv.args[0]) })
	case "install", "lab":
		return inv.install(ctx)
	case "uninstall":
		dir, err := install.Kernel{Prefix: inv.prefix}.Uninstall()
		if err == nil {
			fmt.Println("Removed the kernel from", dir)
		}
		return err
	}
	return inv.serve(func(s *session.Session) error { return repl.Run(ctx, s) })
}

// serve starts a session for a front end.
func (inv *invocation) serve(front func(*session.Session) error) error {
	s, err := session.New(inv.config)
	if err != nil {
		return err
	}
	return errors.Join(front(s), s.Close())
}

func (inv *invocation) install(ctx context.Context) error {
	k := install.Kernel{Prefix: inv.prefix, Args: []string{"kernel"}}
	for name, value := range inv.settings() {
		if *value != "" {
			k.Args = append(k.Args, "--"+name+"="+*value)
		}
	}
	// Any property may hold a secret, and a command line is public.
	for _, property := range inv.config.Conf {
		if key, _, _ := strings.Cut(property, "="); strings.ContainsAny(property, "\r\n") {
			return fmt.Errorf("conf %q cannot be stored, because it has a line break", key)
		}
		k.Private = fmt.Appendln(k.Private, property)
	}
	if k.Private != nil {
		k.Args = append(k.Args, "--conf-file="+install.PrivateFile)
	}
	if len(k.Args) > 1 {
		// A bad setting is best reported now: Jupyter would say only that the kernel died.
		if err := inv.serve(func(*session.Session) error { return nil }); err != nil {
			return err
		}
	}
	if inv.command == "lab" {
		return k.Lab(ctx, inv.args...)
	}
	dir, err := k.Install()
	if err == nil {
		fmt.Println("Installed the kernel in", dir)
	}
	return err
}

// untilSignal ends a context at the first signal, and lets a second one end the process.
func untilSignal(parent context.Context, s os.Signal) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, s)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

const usage = `Sluice runs Go in Jupyter and in the terminal, with a dataflow engine inside.

Usage:
  sluice                                       start the REPL, or evaluate piped input
  sluice run FILE [-o OUT] [-p name=value]...  run an .ipynb notebook or a .go script
  sluice diagnose LOG [LATER_LOG] [-o OUT]     find caching mistakes in a Spark event log, or what a fix saved
  sluice schema PATH [OPTION]...               print the struct for CSV, JSON Lines or Parquet files
  sluice install [--prefix DIR]                add the kernel to Jupyter
  sluice uninstall [--prefix DIR]              remove it
  sluice lab [--prefix DIR] [-- ARG...]        install the kernel and start JupyterLab
  sluice kernel CONNECTION_FILE                be the kernel; Jupyter calls this

Options:
  -o, --output OUT            save the cells and their outputs, or the report, as .ipynb or .html
  -p, --parameter name=value  override a default in the notebook or script
      --prefix DIR            use DIR/share/jupyter instead of your own Jupyter folder
      --strict                fail at the first persistence bug that sc.Diagnose finds, or if the log has one
      --json                  print the report on a log as JSON
  -h, --help                  show this text
      --version               show the version

Settings, each with its environment variable:
      --master MASTER  SLUICE_MASTER  where jobs run: local[4], or a Spark master such as spark://host:7077
      --memory SIZE    SLUICE_MEMORY  the engine's memory, such as 512m or 4g
      --native MODE    SLUICE_NATIVE  compile hot code: auto, off or always (default auto)
      --worker FILE    SLUICE_WORKER  the build of sluice for Spark's executors, if their platform differs
      --conf KEY=VALUE                a property of Spark's; may be repeated
      --conf-file FILE                such properties, one a line; use it for secrets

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
	json       bool
}

// syntax is what a command takes besides the settings.
type syntax struct {
	operand string // the name of its required argument
	extra   bool   // whether more may follow
	second  bool   // whether one more may
	options []string
}

var commands = map[string]syntax{
	"":          {},
	"help":      {extra: true},
	"version":   {},
	"run":       {operand: "FILE", options: []string{"output", "parameter", "strict"}},
	"diagnose":  {operand: "LOG", second: true, options: []string{"output", "json", "strict"}},
	"schema":    {operand: "PATH", extra: true},
	"install":   {options: []string{"prefix"}},
	"uninstall": {options: []string{"prefix"}},
	"lab":       {extra: true, options: []string{"prefix"}},
	// Some clients, such as "jupyter run", append their own arguments.
	"kernel": {operand: "CONNECTION_FILE", extra: true},
}

// settings yields the name and the place of each setting that has an environment variable.
func (inv *invocation) settings() iter.Seq2[string, *string] {
	return func(yield func(string, *string) bool) {
		c := &inv.config
		_ = yield("master", &c.Master) && yield("memory", &c.Memory) && yield("native", &c.Native) && yield("worker", &c.Worker)
	}
}

// readConf returns the properties in a file, which has a key=value on each line that is not blank or a # comment.
func readConf(path string) (properties []string, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--conf-file: %w", err)
	}
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if line = strings.TrimRight(strings.TrimLeft(line, " \t"), "\r\n"); line != "" && line[0] != '#' {
			properties = append(properties, line)
		}
	}
	return properties, nil
}

func parse(args []string) (*invocation, error) {
	inv := &invocation{}
	flags := pflag.NewFlagSet("sluice", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for name, value := range inv.settings() {
		flags.StringVar(value, name, os.Getenv("SLUICE_"+strings.ToUpper(name)), "")
	}
	flags.StringVarP(&inv.output, "output", "o", "", "")
	flags.StringArrayVarP(&inv.parameters, "parameter", "p", nil, "")
	flags.StringArrayVar(&inv.config.Conf, "conf", nil, "")
	confFile := flags.String("conf-file", "", "")
	flags.StringVar(&inv.prefix, "prefix", "", "")
	flags.BoolVar(&inv.config.Strict, "strict", false, "")
	flags.BoolVar(&inv.json, "json", false, "")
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
	if *confFile != "" {
		properties, err := readConf(*confFile)
		if err != nil {
			return nil, err
		}
		inv.config.Conf = append(properties, inv.config.Conf...)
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
	for _, option := range []string{"output", "parameter", "prefix", "strict", "json"} {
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
	if len(rest) > 0 && want.second {
		rest = rest[1:]
	}
	if len(rest) > 0 && !want.extra {
		return fmt.Errorf("unexpected argument %q", rest[0])
	}
	return nil
}
