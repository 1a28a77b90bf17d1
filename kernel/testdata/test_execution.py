import base64
import signal

from harness import PATIENCE, KernelTest


class Execution(KernelTest):
    def test_result(self):
        self.execute("x := 40")
        run = self.execute("x + 2")
        self.assertEqual(run.kinds(), ["status", "execute_input", "execute_result", "status"])
        self.assertEqual(run.value(), "42")
        self.assertEqual(run.reply, {"status": "ok", "execution_count": 2, "user_expressions": {}, "payload": []})

    def test_streams_keep_their_order_with_displays(self):
        run = self.execute('fmt.Print("a")\ndisplay.Show(1)\nfmt.Fprint(os.Stderr, "b")\n2')
        self.assertEqual(run.kinds()[2:-1], ["stream", "display_data", "stream", "execute_result"])
        self.assertEqual((run.text(), run.text("stderr")), ("a", "b"))

    def test_many_lines_arrive_whole_in_few_messages(self):
        run = self.execute('for i := 0; i < 200000; i++ { fmt.Println(i, "é😀") }')
        self.assertTrue(run.text() == "".join(f"{i} é😀\n" for i in range(200000)))
        self.assertLess(len(run.messages), 2000)

    def test_closed_stdout_comes_back(self):
        self.execute("os.Stdout.Close()")
        self.assertEqual(self.execute('fmt.Print("back")').text(), "back")

    def test_chart(self):
        (result,) = self.execute("plot.New()").contents("execute_result")
        self.assertEqual(base64.b64decode(result["data"]["image/png"])[:4], b"\x89PNG")
        self.assertIn("<svg", result["data"]["image/svg+xml"])
        self.assertGreater(result["metadata"]["image/png"]["width"], 0)

    def test_error(self):
        run = self.execute("\nmissing")
        (error,) = run.contents("error")
        self.assertEqual(error["ename"], "CompileError")
        self.assertIn("missing", "\n".join(error["traceback"]))
        self.assertEqual(run.reply, run.reply | error | {"status": "error", "execution_count": 1})
        self.assertEqual(self.execute("1").value(), "1")

    def test_failure_aborts_only_queued_cells(self):
        self.execute("x := 1")
        requests = [self.spin(), self.client.execute("x = 2"), self.client.kernel_info(), self.client.execute("x = 3")]
        self.manager.interrupt_kernel()
        self.assertEqual([self.finish(r).reply["status"] for r in requests], ["error", "aborted", "ok", "aborted"])
        self.assertEqual(self.execute("x").value(), "1")

    def test_failure_without_stop_on_error(self):
        requests = [self.client.execute("missing", stop_on_error=False), self.client.execute("1")]
        self.assertEqual([self.finish(r).reply["status"] for r in requests], ["error", "ok"])

    def test_silent_and_store_history(self):
        self.execute("1")
        run = self.execute('x := 5\nfmt.Println("hush")\ndisplay.Show(x)\nx', silent=True)
        self.assertEqual((run.kinds(), run.reply["execution_count"]), (["status", "status"], 1))
        run = self.execute("x", store_history=False)
        self.assertEqual((run.value(), run.reply["execution_count"]), ("5", 1))
        self.assertEqual(self.execute("", silent=True).reply["execution_count"], 1)

    def test_user_expressions(self):
        values = self.execute("x := 3", user_expressions={"good": "x * x", "bad": "y", "statement": "x = 0"}).reply["user_expressions"]
        self.assertEqual(values["good"], {"status": "ok", "data": {"text/plain": "9"}, "metadata": {}})
        self.assertEqual((values["bad"]["status"], values["bad"]["ename"]), ("error", "CompileError"))
        self.assertEqual((values["statement"]["status"], self.execute("x").value()), ("error", "3"))

    def test_interrupts_keep_the_state(self):
        self.execute("x := 7\nf := func() int { return x }")
        for interrupt in self.manager.interrupt_kernel, lambda: self.process.send_signal(signal.SIGINT):
            request = self.spin()
            self.assertEqual(self.control("kernel_info_request", {})["status"], "ok")
            interrupt()
            self.assertEqual(self.finish(request).reply["ename"], "Interrupt")
            self.assertEqual(self.execute("f()").value(), "7")

    def test_idle_interrupt_is_harmless(self):
        self.assertEqual(self.control("interrupt_request", {}), {"status": "ok"})
        self.assertEqual(self.execute("1").value(), "1")

    def test_shutdown_while_busy(self):
        self.spin()
        self.assertEqual(self.control("shutdown_request", {"restart": True}), {"status": "ok", "restart": True})
        self.assertEqual(self.process.wait(PATIENCE), 0)

    def test_is_complete(self):
        self.assertEqual(self.finish(self.client.is_complete("x := 1")).reply, {"status": "complete"})
        reply = self.finish(self.client.is_complete("for {\n  if x {")).reply
        self.assertEqual((reply["status"], set(reply["indent"])), ("incomplete", {" "}))
        self.assertEqual(self.finish(self.client.is_complete("x := )")).reply, {"status": "invalid"})

    def test_display_is_updated_from_a_later_cell(self):
        (shown,) = self.execute("h := display.Live(-1)").contents("display_data")
        run = self.execute("for i := range 5000 { h.Update(i) }")
        updates = run.contents("update_display_data")
        self.assertEqual(updates[-1], shown | {"data": {"text/plain": "4999"}})
        self.assertTrue(shown["transient"]["display_id"])
        self.assertLess(len(updates), 1000)
        self.assertNotIn("display_data", run.kinds())
