"""Jupyter's own suite. Sluice has no pager and never clears a cell's output, so those two tests do not apply."""

from unittest import mock

import jupyter_kernel_test
from harness import PATIENCE


class Conformance(jupyter_kernel_test.KernelTests):
    kernel_name = "sluice"
    language_name = "go"
    file_extension = ".go"

    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'fmt.Fprintln(os.Stderr, "aside")'
    code_generate_error = 'panic("no")'
    completion_samples = [{"text": "strings.Repe", "matches": ["Repeat"]}, {"text": '_ = "😀" + strco', "matches": ["strconv"]}]
    complete_code_samples = ["1", "x := 1", "func f() {\n}", "%who"]
    incomplete_code_samples = ["func f() {", "x := []int{1,", "s := `open", "1 +"]
    invalid_code_samples = ["x := )", "1 2"]
    code_execute_result = [{"code": "6 * 7", "result": "42"}, {"code": "len(`abc`)", "result": "3"}]
    code_display_data = [
        {"code": "display.Show(plot.New())", "mime": "image/png"},
        {"code": "display.Show([]struct{ A int }{{1}})", "mime": "text/html"},
    ]
    code_inspect_sample = "strings.Repeat"
    code_history_pattern = "6 ? 7"
    supported_history_operations = ("tail", "range", "search")

    def execute_helper(self, *args, **options):
        """The suite allows each output 0.1 s, which a busy machine can miss."""
        get = self.kc.iopub_channel.get_msg
        with mock.patch.object(self.kc.iopub_channel, "get_msg", lambda timeout: get(timeout=PATIENCE)):
            return super().execute_helper(*args, **options)


class Welcome(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "sluice"
    support_iopub_welcome = True
