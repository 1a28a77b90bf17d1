import pathlib
import tempfile

from harness import PATIENCE, KernelTest


class Editing(KernelTest):
    def test_offsets_count_code_points(self):
        self.execute("type P struct{ Größe int }\np := P{}")
        before = 'fmt.Println("😀", p.Grö'
        reply = self.finish(self.client.complete(before + ")", len(before))).reply
        start, end = len(before) - 3, len(before)
        self.assertEqual((reply["matches"], reply["cursor_start"], reply["cursor_end"]), (["Größe"], start, end))
        self.assertEqual(
            reply["metadata"]["_jupyter_types_experimental"],
            [{"start": start, "end": end, "text": "Größe", "type": "property", "signature": "int"}],
        )

    def test_cursor_out_of_range(self):
        self.assertEqual(self.finish(self.client.complete("strco", 99)).reply["matches"], ["strconv"])
        self.assertEqual(self.finish(self.client.complete("strco", -1)).reply["cursor_end"], 0)

    def test_answers_while_a_cell_runs(self):
        cell = self.spin()
        self.assertEqual(self.finish(self.client.complete("strings.Repe")).reply["matches"], ["Repeat"])
        status = self.client.get_iopub_msg(timeout=PATIENCE)
        self.assertEqual((status["parent_header"]["msg_id"], status["content"]), (cell, {"execution_state": "busy"}))

    def test_inspection_while_a_cell_runs(self):
        self.spin()
        code = '_ = "😀😀😀😀" + strings.Repeat + zz'
        reply = self.finish(self.client.inspect(code, code.index("Repeat") + 1)).reply
        self.assertIn("Repeat(s string, count int) string", reply["data"]["text/plain"])

    def test_load_replaces_the_cell(self):
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "loaded.go")
            path.write_text("x := 6 * 7\n")
            (payload,) = self.execute(f"%load {path}").reply["payload"]
        self.assertEqual((payload["source"], payload["replace"]), ("set_next_input", True))
        self.assertIn("x := 6 * 7", payload["text"])

    def test_history_survives_a_restart(self):
        def history(**request):
            return self.finish(self.client.history(**request)).reply["history"]

        self.execute("old := 1")
        self.execute("hidden := 1", silent=True)
        self.execute("unstored := 1", store_history=False)
        self.execute("old + missing")
        self.manager.restart_kernel()
        self.client = self.connect()
        self.execute("young := 2")
        ((now, _, _),) = history()
        before = [[now - 1, 1, "old := 1"], [now - 1, 2, "old + missing"]]
        self.assertEqual(history(hist_access_type="tail", n=3), before + [[now, 1, "young := 2"]])
        self.assertEqual(history(session=-1), before)
        self.assertEqual(history(hist_access_type="search", pattern="old :*", output=True), [[now - 1, 1, ["old := 1", None]]])
