from harness import PATIENCE, KernelTest

READ = 'var word string\n_, err := fmt.Scanln(&word)\nfmt.Print(word, "/", err)'


class Input(KernelTest):
    def question(self, client=None):
        return (client or self.client).get_stdin_msg(timeout=PATIENCE)

    def test_lines_are_asked_for_one_by_one(self):
        request = self.client.execute('fmt.Print("Two.\\nn? ")\nvar a, b int\nfmt.Scan(&a, &b)\na * b')
        prompts = ""
        for line in "6", "7":
            question = self.question()
            prompts += question["content"]["prompt"]
            self.assertIs(question["content"]["password"], False)
            self.assertEqual(question["parent_header"]["msg_id"], request)
            self.client.input(line)
        run = self.finish(request)
        self.assertEqual((run.text() + prompts, run.value()), ("Two.\nn? ", "42"))

    def test_no_input_is_the_end_of_the_file(self):
        self.assertEqual(self.execute(READ, allow_stdin=False).text(), "/EOF")
        request = self.client.execute(READ)
        self.question()
        self.client.input("\x04")
        self.assertEqual(self.finish(request).text(), "/EOF")

    def test_interrupted_question_costs_no_later_line(self):
        request = self.client.execute(READ)
        old = self.question()
        self.manager.interrupt_kernel()
        self.assertEqual(self.finish(request).reply["ename"], "Interrupt")
        request = self.client.execute(READ)
        new = self.question()
        for question, value in (old, "stale"), (new, "é😀"):
            self.client.stdin_channel.send(self.client.session.msg("input_reply", {"value": value}, parent=question))
        self.assertEqual(self.finish(request).text(), "é😀/<nil>")

    def test_only_the_sender_is_asked(self):
        other = self.connect()
        request = self.client.execute(READ)
        self.question()
        other.input("theirs")
        other.complete("x")
        other.get_shell_msg(timeout=PATIENCE)
        self.client.input("mine")
        self.assertEqual(self.finish(request).text(), "mine/<nil>")
        self.assertFalse(other.stdin_channel.msg_ready())
