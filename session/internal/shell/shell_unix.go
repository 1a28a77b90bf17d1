//go:build unix

package shell

import (
	"cmp"
	"os/exec"
	"syscall"
	"time"
)

// grace is how long an interrupted command has to clean up.
const grace = 200 * time.Millisecond

// command gives the shell a session of its own, so that one signal reaches all that it starts. A command that shares
// the terminal must stay in its foreground group, where Ctrl-C does the same.
func command(program, line string, interactive bool) *exec.Cmd {
	for _, name := range []string{cmp.Or(program, "bash"), "/bin/" + cmp.Or(program, "sh")} {
		if path, err := exec.LookPath(name); err == nil {
			program = path
			break
		}
	}
	cmd := exec.Command(program, "-c", "--", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !interactive}
	return cmd
}

func stop(cmd *exec.Cmd, ended <-chan struct{}) {
	target := cmd.Process.Pid
	if cmd.SysProcAttr.Setsid {
		target = -target
	}
	// A signal fails only if its target has already gone.
	_ = syscall.Kill(target, syscall.SIGINT)
	select {
	case <-ended:
	case <-time.After(grace):
	}
	if cmd.SysProcAttr.Setsid {
		_ = syscall.Kill(target, syscall.SIGKILL)
	}
	_ = cmd.Process.Kill()
}

// refer spells the value of an environment variable as one word, in any kind of quotes. The shell never parses the value.
func refer(name, _ string, quote byte) (string, error) {
	word := "${" + name + `+"$` + name + `"}`
	if quote == '\'' {
		word = "'" + word + "'"
	}
	return word, nil
}

// quotes are the marks that group words, and escapes says whether a backslash takes the next character as it is.
const quotes, escapes = `'"`, true
