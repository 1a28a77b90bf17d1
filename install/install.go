// Package install puts the kernel where Jupyter finds it.
package install

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

const specFile = "kernel.json"

//go:embed logo-svg.svg
var logo []byte

type kernelspec struct {
	Argv            []string `json:"argv"`
	DisplayName     string   `json:"display_name"`
	Language        string   `json:"language"`
	InterruptMode   string   `json:"interrupt_mode"`
	ProtocolVersion string   `json:"kernel_protocol_version"`
}

// Install writes the kernelspec "sluice" under prefix/share/jupyter, or for the user if prefix is empty, and returns
// its folder. The kernel is started with the given flags. The folder gets its own copy of the running executable,
// since that of "go run" is temporary and a checkout may be deleted.
func Install(prefix string, flags []string) (dir string, err error) {
	if dir, err = specDir(prefix); err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	executable := filepath.Join(dir, "sluice")
	if runtime.GOOS == "windows" {
		executable += ".exe"
	}
	if err := copySelf(executable); err != nil {
		return "", fmt.Errorf("copy the executable: %w", err)
	}
	if err := os.WriteFile(filepath.Join(dir, "logo-svg.svg"), logo, 0o644); err != nil {
		return "", err
	}
	spec, err := json.MarshalIndent(kernelspec{
		Argv:        slices.Concat([]string{executable, "kernel"}, flags, []string{"{connection_file}"}),
		DisplayName: "Go (Sluice)",
		Language:    "go",
		// A signal would go to the whole process group, and so to the kernel's children.
		InterruptMode:   "message",
		ProtocolVersion: "5.5",
	}, "", " ")
	if err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, specFile), append(spec, '\n'), 0o644)
}

// Uninstall removes what Install wrote for the same prefix, and returns the folder that held it.
func Uninstall(prefix string) (dir string, err error) {
	if dir, err = specDir(prefix); err != nil {
		return "", err
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("no kernel is installed in %s", dir)
	}
	return dir, os.RemoveAll(dir)
}

// copySelf replaces path by renaming, which works even while a kernel is running from it.
func copySelf(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	source, err := os.Open(self)
	if err != nil {
		return err
	}
	defer source.Close()
	draft, err := os.CreateTemp(filepath.Dir(path), "sluice-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = io.Copy(draft, source)
	if err := errors.Join(err, draft.Chmod(0o755), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func specDir(prefix string) (string, error) {
	data, err := dataDir(prefix)
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(data, "kernels", "sluice"))
}

// dataDir follows Jupyter's rules.
func dataDir(prefix string) (string, error) {
	if prefix != "" {
		return filepath.Join(prefix, "share", "jupyter"), nil
	}
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	variable, inHome := "XDG_DATA_HOME", ".local/share/jupyter"
	switch runtime.GOOS {
	case "darwin":
		variable, inHome = "", "Library/Jupyter"
	case "windows":
		variable, inHome = "APPDATA", ".jupyter/data"
	}
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Join(dir, "jupyter"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, filepath.FromSlash(inHome)), err
}
