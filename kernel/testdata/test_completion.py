from harness import PATIENCE, KernelTest


class Completion(KernelTest):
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
