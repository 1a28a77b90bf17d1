package install

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

// Lab installs the kernel as Install does, then runs JupyterLab with args until it exits or ctx is cancelled.
func (k Kernel) Lab(ctx context.Context, args ...string) error {
	lab, err := exec.LookPath("jupyter-lab")
	if err != nil {
		return errors.New(`jupyter-lab is not on the path: install it with "pip install jupyterlab", or run "make lab" in Sluice's checkout`)
	}
	dir, err := k.Install()
	if err != nil {
		return err
	}
	// Ctrl-C reaches JupyterLab from the terminal, and it asks before it quits.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	// The kernel just installed must outrank any other of its name.
	search := filepath.Dir(filepath.Dir(dir))
	if others := os.Getenv("JUPYTER_PATH"); others != "" {
		search += string(os.PathListSeparator) + others
	}
	cmd := exec.CommandContext(ctx, lab, args...)
	cmd.Env = append(os.Environ(), "JUPYTER_PATH="+search)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	if err := cmd.Run(); ctx.Err() == nil {
		return err
	}
	return nil
}
