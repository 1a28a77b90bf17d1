"""Papermill and jupyter console, as their users run them."""

import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import unittest

import nbformat
from harness import PATIENCE

DEFAULTS = """\
n, name := 1, "a, b" // both
rate := 0.5 // the step
var (
	ks = []float64{
		1, // first
	}
	seed int64
)
%env QUOTE=(
const on = false
for i := 0; i < 1; i++ {}
"""


class Tools(unittest.TestCase):
    def python(self, *args, **options):
        done = subprocess.run([sys.executable, *args], capture_output=True, text=True, timeout=PATIENCE * 2, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_papermill(self):
        folder = pathlib.Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, folder)
        source = shutil.copytree(pathlib.Path(__file__).parents[2] / "install" / "papermill", folder / "source")
        self.python("-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "--target", folder / "site", source)
        options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(folder / "site")}}
        cells = [
            nbformat.v4.new_code_cell(DEFAULTS, metadata={"tags": ["parameters"]}),
            nbformat.v4.new_code_cell('fmt.Printf("%v %s %T %T %v %T %v %#v", n, name, rate, ks, ks, seed, on, extra)'),
        ]
        kernelspec = {"name": "sluice", "display_name": "Go (Sluice)", "language": "go"}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec}), folder / "in.ipynb")

        scalars = ["-p", "n", "3", "-p", "name", 'é"😀\\', "-p", "rate", "1", "-p", "seed", "7", "-p", "on", "True"]
        self.python("-m", "papermill", "in.ipynb", "out.ipynb", *scalars, "-y", "{ks: [4, 8], extra: {a: [1, 2.5]}}", **options)
        (output,) = nbformat.read(folder / "out.ipynb", 4).cells[-1].outputs
        self.assertEqual(output.text, '3 é"😀\\ float64 []float64 [4 8] int64 true map[string][]float64{"a":[]float64{1, 2.5}}')

        listing = self.python("-m", "papermill", "--help-notebook", "in.ipynb", **options)
        self.assertRegex(listing, r"rate: .*default 0.5\)\s+the step")
        self.assertNotIn(" i:", listing)

    @unittest.skipIf(os.name == "nt", "needs a pseudo-terminal")
    def test_console(self):
        import pexpect

        env = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        args = ["-m", "jupyter_console", "--kernel", "sluice", "--no-confirm-exit"]
        # By default the console stops asking whether input is complete after one slow answer.
        args.append(f"--ZMQTerminalInteractiveShell.kernel_is_complete_timeout={PATIENCE}")
        console = pexpect.spawn(sys.executable, args, env=env, timeout=PATIENCE, encoding="utf-8")
        self.addCleanup(console.close, force=True)

        def enter(keys, *expected):
            console.send(keys)
            for text in expected:
                console.expect(text)

        def prompt(n):
            return rf"In \[\S*?(?<![\d;[]){n}\x1b"

        enter("", "Sluice", prompt(1))
        enter("func twice(n int) int {\r", r"\.\.\.:")
        enter("return 2 * n }\r", prompt(2))
        enter("twice(2100) + 42\r", "4242", prompt(3))
        enter('var n int; fmt.Print("how", "many?"); fmt.Scan(&n); twice(n)\r', "howmany")
        enter("617\r", "1234", prompt(4))
        enter('fmt.Println("spin" + "ning"); for {}\r', "spinning")
        enter("\x03", prompt(5))
        enter("n * 9\r", "5553", prompt(6))
        enter("\x04", pexpect.EOF)
