import os
import socket
import subprocess
import sys
import tempfile
import time

import zmq
from harness import PATIENCE, KernelTest
from jupyter_client import KernelManager


class Protocol(KernelTest):
    def test_welcome(self):
        self.assertEqual(self.welcome["msg_type"], "iopub_welcome")
        self.assertEqual((self.welcome["content"], self.welcome["parent_header"]), ({"subscription": ""}, {}))

    def test_kernel_info(self):
        run = self.finish(self.client.kernel_info())
        self.assertEqual([c["execution_state"] for c in run.contents("status")], ["busy", "idle"])
        self.assertEqual((run.reply["protocol_version"], run.reply["language_info"]["name"]), ("5.5", "go"))
        self.assertEqual(self.control("kernel_info_request", {}), run.reply)

    def test_editing_replies_are_well_formed(self):
        self.assertEqual(
            self.finish(self.client.complete("😀 zz")).reply,
            {"status": "ok", "matches": [], "cursor_start": 2, "cursor_end": 4, "metadata": {}},
        )
        reply = self.finish(self.client.inspect("zz")).reply
        self.assertEqual(reply, {"status": "ok", "found": False, "data": {}, "metadata": {}})
        self.assertEqual(self.finish(self.client.history()).reply, {"status": "ok", "history": []})

    def test_comms_are_refused(self):
        self.assertEqual(self.finish(self.client.comm_info()).reply, {"status": "ok", "comms": {}})
        _, closed, _ = self.published(self.send("comm_open", {"comm_id": "c", "target_name": "t", "data": {}}))
        self.assertEqual((closed["msg_type"], closed["content"]["comm_id"]), ("comm_close", "c"))

    def test_odd_requests(self):
        self.send("novel_request", {})
        for kind in "execute_request", "complete_request":
            self.assertEqual(self.finish(self.send(kind, {"code": 5})).reply["status"], "error")

    def test_forged_and_replayed_messages_are_dropped(self):
        session, shell = self.client.session, self.client.shell_channel.socket
        message = session.msg("kernel_info_request", {})
        frames = session.serialize(message)
        shell.send_multipart(frames[:-1] + [b"{ }"])
        shell.send_multipart(frames)
        shell.send_multipart(frames)
        self.finish(message["header"]["msg_id"])
        self.finish(self.client.kernel_info())  # This fails if the next reply is to anything else.

    def test_second_client_sees_the_output_and_not_the_reply(self):
        other = self.connect()
        request = self.client.kernel_info()
        self.assertEqual(len(self.published(request, client=other)), len(self.finish(request).messages))
        self.assertFalse(other.shell_channel.msg_ready())

    def test_heartbeat(self):
        with self.manager.connect_hb() as heart:
            for beat in b"ping", b"":
                heart.send(beat)
                self.assertTrue(heart.poll(PATIENCE * 1000))
                self.assertEqual(heart.recv_multipart(), [beat])

    def test_zmtp_heartbeats_are_answered(self):
        with zmq.Context() as context, context.socket(zmq.DEALER) as dealer:
            dealer.heartbeat_ivl, dealer.heartbeat_timeout, dealer.linger = 10, 1000, 0
            with dealer.get_monitor_socket(zmq.EVENT_DISCONNECTED) as monitor:
                dealer.connect(f"tcp://{self.manager.ip}:{self.manager.shell_port}")
                self.assertFalse(monitor.poll(1500))

    def test_shutdown(self):
        request = self.send("shutdown_request", {"restart": False}, self.client.control_channel)
        self.assertEqual(self.client.get_control_msg(timeout=PATIENCE)["content"], {"status": "ok", "restart": False})
        self.assertEqual(len(self.published(request)), 2)
        self.assertEqual(self.process.wait(PATIENCE), 0)

    def test_kernel_dies_with_its_parent(self):
        manager = KernelManager(kernel_name="sluice")
        manager.write_connection_file()
        self.addCleanup(manager.cleanup_connection_file)
        parent = subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE)
        kernel = subprocess.Popen(manager.format_kernel_cmd(), env=os.environ | {"JPY_PARENT_PID": str(parent.pid)})
        self.addCleanup(kernel.kill)
        while kernel.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex((manager.ip, manager.control_port)) == 0:
                    break
            time.sleep(0.02)
        self.assertIsNone(kernel.poll())
        parent.communicate()
        self.assertEqual(kernel.wait(PATIENCE), 0)


class LocalSockets(KernelTest):
    transport = "ipc"

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        super().setUp()

    def test_restart_after_a_kill(self):
        self.manager.restart_kernel(now=True)
        self.client = self.connect()
        self.assertEqual(self.finish(self.client.kernel_info()).reply["status"], "ok")
