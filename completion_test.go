//go:build unix

package main

import (
	"io"
	"testing"

	"github.com/creack/pty"
)

func TestTabInTerminal(t *testing.T) {
	cmd := sluice(t)
	cmd.Env = append(cmd.Env, "TERM=xterm")
	device, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	term := &terminal{t: t, device: device}

	term.expect("[1]> ")
	term.press("größe := struct{ Alpha, Beta int }{4000, 5000}\r")
	term.expect("[2]> ")
	term.press("len(\"😀\")+grö\t.A\t\r")
	term.expect("4004", "[3]> ")

	term.press("1+größe.\t")
	term.expect("Alpha  int", "Beta   int")
	term.press("\t\t+1\r")
	term.expect("5002", "[4]> ")

	term.press("fmt.Printf(\"%x\\n\", `a\r\tb`)\r")
	term.expect("610a0962", "[5]> ")

	term.press("\x04")
	_, _ = io.Copy(io.Discard, device) // Linux ends the read with an error.
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
}
