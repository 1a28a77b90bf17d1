package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// python finds a Python with Jupyter. One named by SLUICE_TEST_PYTHON must work: the tests fail rather than skip.
func python(t *testing.T) string {
	if path := os.Getenv("SLUICE_TEST_PYTHON"); path != "" {
		return path
	}
	path, err := exec.LookPath("python3")
	if err != nil || command(t, path, "-c", "import jupyterlab, jupyter_console, jupyter_kernel_test, papermill, setuptools").Run() != nil {
		t.Skip(`no Python with all the Jupyter tools: run "make test", or set SLUICE_TEST_PYTHON`)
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

	// Reading the files here makes a change to them void Go's cached result.
	readFile(t, "kernel/testdata/harness.py")
	readFile(t, "install/papermill/sluice_papermill.py")
	suites, _ := filepath.Glob("kernel/testdata/test_*.py")
	if len(suites) == 0 {
		t.Fatal("no suites")
	}
	for _, suite := range suites {
		t.Run(filepath.Base(suite), func(t *testing.T) {
			t.Parallel() // They mostly wait.
			readFile(t, suite)
			o := finish(t, jupyter(t, "-m", "unittest", "discover", "-v", "-s", filepath.Dir(suite), "-p", filepath.Base(suite)), 0)
			wantContains(t, o.stderr, "ok\n")
			t.Log(o.stderr)
		})
	}

	t.Run("nbconvert", func(t *testing.T) {
		t.Parallel()
		// TestRunExamples runs them all. These two have tables, charts and warnings.
		dir := filepath.Dir(examples(t)[0])
		paths := []string{filepath.Join(dir, "display.ipynb"), filepath.Join(dir, "lda-persistence.ipynb")}
		finish(t, jupyter(t, append([]string{"-m", "nbconvert", "--to", "html", "--execute"}, paths...)...), 0)
		for _, path := range paths {
			wantContains(t, readFile(t, strings.TrimSuffix(path, ".ipynb")+".html"), "jp-OutputArea-executeResult", "hl-go")
		}
	})

	t.Run("nbformat", func(t *testing.T) {
		t.Parallel()
		out := filepath.Join(t.TempDir(), "out.ipynb")
		finish(t, sluice(t, "run", "-o", out, script(t, `fmt.Println("é<")`, "display.Show(plot.New())", `display.Live(display.Markdown("a")).Update(display.HTML("<b>b</b>"))`, "1", "bad", "2")), 1)
		const rewrite = "import nbformat, sys; n = nbformat.read(sys.argv[1], 4); nbformat.validate(n); nbformat.write(n, sys.argv[1])"
		saved := readFile(t, out)
		finish(t, jupyter(t, "-W", "error", "-c", rewrite, out), 0)
		wantEqual(t, readFile(t, out), saved)
	})
}
