package main

import (
	"strings"
	"testing"
)

func TestFlagsOutrankVariables(t *testing.T) {
	t.Setenv("SLUICE_MASTER", "local[1]")
	t.Setenv("SLUICE_MEMORY", "1g")
	t.Setenv("SLUICE_NATIVE", "")
	inv, err := parse([]string{"--memory", "2g", "install"})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := strings.Join(inv.settingFlags(), " "), "--master=local[1] --memory=2g"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
