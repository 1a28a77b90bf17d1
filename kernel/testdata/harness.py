"""Starts the installed kernel and talks to it through jupyter_client. Go's TestJupyter runs these files."""

import unittest
import uuid
from dataclasses import dataclass

from jupyter_client import KernelManager

PATIENCE = 60


@dataclass
class Run:
    reply: dict
    messages: list

    def kinds(self):
        return [m["msg_type"] for m in self.messages]

    def contents(self, kind):
        return [m["content"] for m in self.messages if m["msg_type"] == kind]

    def text(self, stream="stdout"):
        return "".join(c["text"] for c in self.contents("stream") if c["name"] == stream)

    def value(self):
        (result,) = self.contents("execute_result")
        return result["data"]["text/plain"]


class KernelTest(unittest.TestCase):
    """Each test has its own kernel."""

    transport = "tcp"

    def setUp(self):
        self.manager = KernelManager(kernel_name="sluice", transport=self.transport)
        self.manager.start_kernel()
        self.process = self.manager.provisioner.process
        self.addCleanup(self.manager.shutdown_kernel, now=True)
        self.client = self.connect()

    def connect(self):
        client = self.manager.client(session=self.manager.session.clone())
        client.session.session = str(uuid.uuid4())  # the identity of its sockets
        client.start_channels(hb=False)
        self.addCleanup(client.stop_channels)
        # After the welcome, nothing that is published can be missed.
        self.welcome = client.get_iopub_msg(timeout=PATIENCE)
        return client

    def published(self, request, until=lambda m: m["content"].get("execution_state") == "idle", client=None):
        messages = []
        while not messages or not until(messages[-1]):
            message = (client or self.client).get_iopub_msg(timeout=PATIENCE)
            if message["parent_header"].get("msg_id") == request:
                messages.append(message)
        return messages

    def finish(self, request):
        messages = self.published(request)
        reply = self.client.get_shell_msg(timeout=PATIENCE)
        self.assertEqual(reply["parent_header"]["msg_id"], request)
        return Run(reply["content"], messages)

    def execute(self, code, **options):
        return self.finish(self.client.execute(code, **options))

    def spin(self):
        """Starts a cell that never ends, and waits until it is running."""
        request = self.client.execute('fmt.Println("spinning")\nfor {}')
        self.published(request, until=lambda m: m["msg_type"] == "stream")
        return request

    def send(self, kind, content, channel=None):
        message = self.client.session.msg(kind, content)
        (channel or self.client.shell_channel).send(message)
        return message["header"]["msg_id"]

    def control(self, kind, content):
        self.send(kind, content, self.client.control_channel)
        return self.client.get_control_msg(timeout=PATIENCE)["content"]
