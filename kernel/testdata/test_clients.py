"""Clients that misbehave must not harm one that does not."""

import socket

import zmq
from harness import PATIENCE, KernelTest


class Clients(KernelTest):
    def plain(self, port):
        connection = socket.create_connection((self.manager.ip, port), PATIENCE)
        self.addCleanup(connection.close)
        return connection

    def socket(self, kind):
        made = zmq.Context.instance().socket(kind)
        self.addCleanup(made.close, linger=0)
        return made

    def test_silent_connections_block_nobody(self):
        for channel in "shell", "control", "stdin", "iopub", "hb":
            self.plain(getattr(self.manager, channel + "_port"))
        self.client = self.connect()
        self.assertEqual(self.execute("1").value(), "1")
        self.assertEqual(self.control("kernel_info_request", {})["status"], "ok")

    def test_oversized_frame_costs_only_its_connection(self):
        self.execute("x := 7")
        dealer = self.socket(zmq.DEALER)
        with dealer.get_monitor_socket(zmq.EVENT_DISCONNECTED) as monitor:
            dealer.connect(f"tcp://{self.manager.ip}:{self.manager.shell_port}")
            dealer.send(bytes((256 << 20) + 1), copy=False)
            self.assertTrue(monitor.poll(PATIENCE * 1000))
        self.assertEqual(self.execute("x").value(), "7")

    def test_stalled_subscriber_costs_the_others_no_output(self):
        stalled = self.socket(zmq.SUB)
        stalled.rcvhwm, stalled.rcvbuf, stalled.subscribe = 1, 4096, b""
        stalled.connect(f"tcp://{self.manager.ip}:{self.manager.iopub_port}")
        self.assertTrue(stalled.poll(PATIENCE * 1000))
        # Each display sends the text before it. That is more messages and bytes than any queue or buffer holds.
        run = self.execute('for i := range 600 { fmt.Printf("%30000d", i); display.Show(i) }')
        self.assertTrue(run.text() == "".join(f"{i:30000}" for i in range(600)))
        self.assertEqual(len(run.contents("display_data")), 600)

    def test_clients_share_the_state_and_get_their_own_replies(self):
        self.execute("n := 0")
        clients = [self.connect() for _ in range(4)]
        requests = [c.execute("n++") for c in clients]
        self.assertEqual([c.get_shell_msg(timeout=PATIENCE)["parent_header"]["msg_id"] for c in clients], requests)
        self.assertEqual(self.execute("n").value(), "4")

    def test_control_and_heartbeat_while_busy(self):
        cell = self.spin()
        self.assertEqual(self.control("kernel_info_request", {})["status"], "ok")
        self.assertEqual(self.published(cell, until=lambda m: True)[0]["content"], {"execution_state": "busy"})
        with self.manager.connect_hb() as heart:
            heart.send(b"ping")
            self.assertTrue(heart.poll(PATIENCE * 1000))
