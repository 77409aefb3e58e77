"""The commands of the researcher's guide work as they are written."""

import http.server
import json
import os
import threading

import pytest

from harness.docs import shell_blocks
from harness.programs import copy_program


@pytest.fixture
def chat():
    """Yields a webhook's address, and the texts that are posted to it."""
    texts = []

    class Webhook(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            texts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(204)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Webhook) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/", texts
        server.shutdown()


def test_every_command_succeeds(lab, monitor, chat):
    daemon = monitor().wait_tried()
    server = daemon.grpc.address
    cancelled = lab.submit("ana", "--hold")
    lab.run("scancel", cancelled)
    daemon.http.call("WaitJob", id=cancelled)
    programs = copy_program("slurmlens", lab.folder / "work").parent
    (programs / "mail").write_text('#!/bin/sh\necho "mail to $3: $(head -1)"\n')
    (programs / "mail").chmod(0o755)
    webhook, posted = chat
    variables = [f"PATH={programs}:{os.environ['PATH']}", f"SLURMLENS_SERVER={server}", f"WEBHOOK={webhook}", "no_proxy=*"]
    # The shell's -e lets the left side of && fail.
    script = "".join(shell_blocks("guides/researcher")).replace(" && ", "\n")
    output = lab.run("env", *variables, "timeout", "120", "bash", "-eo", "pipefail", "-c", script, user="ana")
    assert "It fits now" in output and output.count("training with seed 0") == 2
    mails = [line for line in output.splitlines() if line.startswith("mail to ana: Job")]
    # Who cancelled it is there too if accounting was read first.
    assert [any(words in mail for mail in mails) for words in (" started on ", " before its start.", " completed.")] == [True, True, False]
    assert any(text.endswith(" completed.") for text in posted)
