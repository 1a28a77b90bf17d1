package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// python finds a Python with Jupyter. One named by SLUICE_TEST_PYTHON must work: the tests fail rather than skip.
func python(t *testing.T) string {
	if path := os.Getenv("SLUICE_TEST_PYTHON"); path != "" {
		return path
	}
	path, err := exec.LookPath("python3")
	if err != nil || command(t, path, "-c", "import jupyter_client, nbconvert").Run() != nil {
		t.Skip(`no Python with jupyter_client and nbconvert: run "make test", or set SLUICE_TEST_PYTHON`)
	}
	return path
}

func TestJupyter(t *testing.T) {
	python, prefix := python(t), t.TempDir()
	finish(t, sluice(t, "install", "--prefix", prefix), 0)
	jupyter := func(t *testing.T, args ...string) *exec.Cmd {
		cmd := command(t, python, args...)
		cmd.Env = append(cmd.Env, "JUPYTER_PATH="+filepath.Join(prefix, "share", "jupyter"))
		return cmd
	}

	t.Run("protocol", func(t *testing.T) {
		// Reading the files here makes a change to them void Go's cached result.
		files, _ := filepath.Glob("kernel/testdata/*.py")
		for _, file := range files {
			readFile(t, file)
		}
		o := finish(t, jupyter(t, "-m", "unittest", "discover", "-v", "-s", "kernel/testdata"), 0)
		wantContains(t, o.stderr, "test_welcome")
		t.Log(o.stderr)
	})

	t.Run("nbconvert", func(t *testing.T) {
		for _, path := range examples(t) {
			t.Run(filepath.Base(path), func(t *testing.T) {
				o := finish(t, jupyter(t, "-m", "nbconvert", "--to", "notebook", "--execute", "--stdout", path), 0)
				wantContains(t, o.stdout, `"execute_result"`, `"text/x-go"`)
			})
		}
	})

	t.Run("nbformat", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "out.ipynb")
		finish(t, sluice(t, "run", "-o", out, script(t, `fmt.Println("é<")`, "display.Show(plot.New())", "1", "bad", "2")), 1)
		const rewrite = "import nbformat, sys; n = nbformat.read(sys.argv[1], 4); nbformat.validate(n); nbformat.write(n, sys.argv[1])"
		saved := readFile(t, out)
		finish(t, jupyter(t, "-W", "error", "-c", rewrite, out), 0)
		wantEqual(t, readFile(t, out), saved)
	})
}
