package modules

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"strings"
	"time"

	"github.com/sluice/sluice/session/internal/toolchain"
)

// trialVariable names the plugin that a copy of the executable is to load, and then exit.
const trialVariable = "SLUICE_TRIAL_PLUGIN"

// Being in init, this serves any executable that holds a session, tests included.
func init() {
	if file := os.Getenv(trialVariable); file != "" {
		_ = os.Unsetenv(trialVariable)
		if _, err := toolchain.Open(file); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		fmt.Println(trialVariable)
		os.Exit(0)
	}
}

// trial loads a plugin in another process, since an init function may exit, crash or never return.
func trial(ctx context.Context, file string) (output string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, self)
	cmd.Env, cmd.WaitDelay = append(os.Environ(), trialVariable+"="+file), time.Second
	out, err := cmd.CombinedOutput()
	switch output = string(out); {
	case strings.Contains(output, trialVariable+"\n"):
		return "", nil
	case cmd.ProcessState == nil || ctx.Err() != nil:
		return "", errors.Join(ctx.Err(), err)
	}
	if _, pkg, ok := strings.Cut(output, "built with a different version of package "); ok {
		return "", fmt.Errorf("version clash: %s compiles differently here than it did for Sluice; "+
			"install Sluice again on this machine", strings.TrimSpace(pkg))
	}
	message, _, _ := strings.Cut(output, "\ngoroutine ")
	return output, fmt.Errorf("its initialisation failed (%v): %s", cmd.ProcessState, firstLines(message, 10))
}

// initialising reports whether a traceback passes through a package's initialisation.
func initialising(trace, importPath string) bool {
	dir, last := path.Split(importPath)
	return strings.Contains(trace, "\n"+dir+strings.ReplaceAll(last, ".", "%2e")+".init")
}

// open loads a plugin that has passed its trial. It may still object to what this process has loaded, as a driver
// does that finds its name registered.
func open(ctx context.Context, file string) (tables, error) {
	var loaded tables
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if p := recover(); p != nil || err == nil && loaded == nil {
				err = fmt.Errorf("its initialisation panicked, and may succeed after a restart of the session: %v", p)
			}
			done <- err
		}()
		loaded, err = lookUpTables(file)
	}()
	select {
	case err := <-done:
		return loaded, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func lookUpTables(file string) (tables, error) {
	p, err := toolchain.Open(file)
	if err != nil {
		return nil, err
	}
	symbol, err := p.Lookup("Tables")
	if err != nil {
		return nil, err
	}
	return *symbol.(*tables), nil
}
