// Sluice is a Go kernel for Jupyter, and a terminal REPL, with a dataflow engine inside.
//
// Run "sluice --help" for its commands, which docs/command.md describes in full.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/sluice/sluice/install"
	"github.com/sluice/sluice/kernel"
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
		fmt.Printf("sluice %s (%s, %s/%s)\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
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
	case "kernel":
		return kernel.Serve(ctx, inv.args[0], inv.config, version())
	case "install", "lab":
		return inv.install(ctx)
	case "uninstall":
		dir, err := install.Uninstall(inv.prefix)
		if err == nil {
			fmt.Println("Removed the kernel from", dir)
		}
		return err
	}
	return repl.Run(ctx, inv.config)
}

func (inv *invocation) install(ctx context.Context) error {
	flags := inv.settingFlags()
	if len(flags) > 0 {
		// A bad setting is best reported now: Jupyter would say only that the kernel died.
		s, err := session.New(inv.config)
		if err != nil {
			return err
		}
		if err := s.Close(); err != nil {
			return err
		}
	}
	if inv.command == "lab" {
		return install.Lab(ctx, inv.prefix, flags, inv.args)
	}
	dir, err := install.Install(inv.prefix, flags)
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

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
