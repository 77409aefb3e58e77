"""Runs slurmlens, in a pipe or on a pseudo-terminal."""

import contextlib
import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import unicodedata

from harness.daemon import SANITIZER_REPORT, environment
from harness.paths import BIN_DIR
from harness.waiting import PATIENCE_SECONDS, wait_until

CLIENT = BIN_DIR / "slurmlens"
COLOUR = re.compile(r"\x1b\[\d+m")


def cells(text):
    """How wide a terminal draws it."""
    plain = (c for c in COLOUR.sub("", text) if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in plain)


class Cli:
    """A client of the daemon at `server`, which is a Daemon or a gRPC address."""

    def __init__(self, server):
        self.address = server if isinstance(server, str) else server.addresses("grpc")[0]
        self.env = environment({"SLURMLENS_SERVER": self.address, "TZ": "UTC", "LANG": "C.UTF-8"})

    def run(self, *words, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        result = subprocess.run(
            [CLIENT, *words], env=self.env, encoding="utf-8", timeout=PATIENCE_SECONDS, **streams
        )
        assert not SANITIZER_REPORT.search(result.stderr), result.stderr
        return result

    def output(self, *words):
        """Of a command that must succeed."""
        result = self.run(*words)
        assert result.returncode == 0, result.stderr
        return result.stdout

    @contextlib.contextmanager
    def start(self, *words, env=None, **options):
        """Yields the running process, and kills it if it outlives the block."""
        options = options or {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
        with subprocess.Popen([CLIENT, *words], env=self.env | (env or {}), **options) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextlib.contextmanager
    def terminal(self, *words, columns=80, rows=200, **env):
        ours, theirs = os.openpty()
        terminal = Terminal(ours)
        terminal.resize(columns, rows)
        try:
            with self.start(
                *words,
                env={"TERM": "xterm"} | env,
                stdin=theirs,
                stdout=theirs,
                stderr=theirs,
                start_new_session=True,
                preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            ) as terminal.process:
                yield terminal
        finally:
            os.close(ours)
            os.close(theirs)

    def screen(self, *words, **options):
        """All that a command that must succeed sends to a terminal, but for the data's age, which depends on the test's pace."""
        with self.terminal(*words, **options) as terminal:
            assert terminal.finish() == 0, terminal.text
            return re.sub(r"(?m)^(\x1b\[2m)?As of .* ago(\x1b\[0m)?\n\Z", "", terminal.text)


def next_line(pipe):
    assert select.select([pipe], [], [], PATIENCE_SECONDS)[0], "gave up waiting for a line"
    return pipe.readline().decode()


class Terminal:
    def __init__(self, descriptor):
        self._descriptor = descriptor
        self._received = b""
        self.process = None

    @property
    def text(self):
        """All that has arrived, escape sequences included."""
        while select.select([self._descriptor], [], [], 0)[0]:
            self._received += os.read(self._descriptor, 1 << 16)
        return self._received.decode(errors="replace").replace("\r", "")

    def expect(self, wanted):
        """Waits for this text among what arrives from now on."""
        start = len(self._received.decode(errors="replace").replace("\r", ""))
        wait_until(lambda: wanted in self.text[max(start - len(wanted), 0) :], repr(wanted))

    def press(self, keys):
        os.write(self._descriptor, keys.encode())

    def resize(self, columns, rows):
        fcntl.ioctl(self._descriptor, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def echoes(self):
        return bool(termios.tcgetattr(self._descriptor)[3] & termios.ECHO)

    def finish(self):
        """Returns the exit code."""
        # Reading keeps the program from blocking on a full terminal.
        wait_until(lambda: (self.text, self.process.poll())[1] is not None, "the client to exit")
        assert not SANITIZER_REPORT.search(self.text), self.text
        return self.process.returncode
