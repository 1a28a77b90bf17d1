// Package install puts a kernel where Jupyter finds it: that of the sluice command, or a program of your own that
// serves a session with package kernel.
package install

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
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

// PrivateFile stands, in [Kernel.Args], for the path of the file that holds [Kernel.Private].
const PrivateFile = "{private_file}"

// Kernel says how Jupyter is to start the running executable.
type Kernel struct {
	// Name is what Jupyter calls the kernel, and DisplayName what it lists. Without a Name, they are "sluice" and
	// "Go (Sluice)".
	Name, DisplayName string
	// Prefix is an environment, such as a venv, under whose share/jupyter the kernel goes. If it is empty, the kernel
	// goes in the user's own Jupyter folder.
	Prefix string
	// Args come before the connection file on the kernel's command line, which every user of the machine can read.
	Args []string
	// Private is kept in a file that only the installing user can read. It is the place for secrets.
	Private []byte
}

// Install writes the kernelspec, in place of any earlier one, and returns its folder. The folder gets its own copy of
// the running executable, since that of "go run" is temporary and a checkout may be deleted.
func (k Kernel) Install() (dir string, err error) {
	if dir, err = k.dir(); err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	private := filepath.Join(dir, "private.conf")
	if err := k.writePrivate(private); err != nil {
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
	argv := []string{executable}
	for _, arg := range k.Args {
		argv = append(argv, strings.ReplaceAll(arg, PrivateFile, private))
	}
	spec, err := json.MarshalIndent(kernelspec{
		Argv:        append(argv, "{connection_file}"),
		DisplayName: cmp.Or(k.DisplayName, k.Name, "Go (Sluice)"),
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

func (k Kernel) writePrivate(path string) error {
	if len(k.Private) > 0 {
		return replace(path, bytes.NewReader(k.Private), 0o600)
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Uninstall removes what Install wrote for the same name and prefix, and returns the folder that held it.
func (k Kernel) Uninstall() (dir string, err error) {
	if dir, err = k.dir(); err != nil {
		return "", err
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("no kernel is installed in %s", dir)
	}
	return dir, os.RemoveAll(dir)
}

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
	return replace(path, source, 0o755)
}

// replace renames a new file over path, which works even while a kernel is running from it. Nobody else can read the
// file until it has its mode.
func replace(path string, source io.Reader, mode fs.FileMode) error {
	draft, err := os.CreateTemp(filepath.Dir(path), "sluice-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = io.Copy(draft, source)
	if err := errors.Join(err, draft.Chmod(mode), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

var validName = regexp.MustCompile(`^\w[\w.-]*$`)

func (k Kernel) dir() (string, error) {
	name := strings.ToLower(cmp.Or(k.Name, "sluice"))
	if !validName.MatchString(name) {
		return "", fmt.Errorf("a kernel's name has only letters, digits, dots, hyphens and underscores, unlike %q", k.Name)
	}
	data, err := dataDir(k.Prefix)
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(data, "kernels", name))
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
