"""Runs fragsight as a user does, and reads its lines."""

import json
import os
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

# Only a failing test waits for so long, so it may be generous.
PATIENCE = 45
COPY = ("shader", "run", Path(__file__).with_name("copy.glsl"))
PEOPLE = ("people", "--model", "paper")
HISTORY = ("shader", "run", Path(__file__).with_name("history.glsl"))


def command(*arguments):
    return [os.environ["FRAGSIGHT"], *map(str, arguments)]


def wait_until(condition, explain=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"The wait was in vain. {explain()}"
        time.sleep(0.01)


def mean(line):
    return line["textures"]["copy"]["mean"][:3]


class Lines(list):
    def of(self, source):
        return Lines(line for line in self if line["source"] == str(source))

    @property
    def frames(self):
        return Lines(line for line in self if "error" not in line)

    @property
    def errors(self):
        return Lines(line for line in self if "error" in line)

    @property
    def since_error(self):
        """What follows the last error line, which is nothing if there is none."""
        places = [place for place, line in enumerate(self) if "error" in line]
        return Lines(self[places[-1] + 1 :] if places else [])

    def column(self, key):
        return [line[key] for line in self]


@dataclass
class Outcome:
    status: int
    output: bytes
    messages: str

    @property
    def lines(self):
        return Lines(map(json.loads, self.output.splitlines()))


def run(folder, *arguments, status=0, feed=b""):
    """With a status of None, any is accepted, so that one bad input does not fail the tests of the others."""
    done = subprocess.run(command(*arguments), cwd=folder, input=feed, capture_output=True, timeout=PATIENCE)
    assert status in (None, done.returncode), (done.returncode, done.stderr, done.stdout[-600:])
    return Outcome(done.returncode, done.stdout, done.stderr.decode())


class Running:
    """The program in the background, whose lines are taken as they come."""

    def __init__(self, folder, *arguments):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command(*arguments), cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe)
        self._lines, self._messages = [], []
        self._readers = [
            threading.Thread(target=self._collect, args=pair)
            for pair in ((self.process.stdout, self._lines), (self.process.stderr, self._messages))
        ]
        for reader in self._readers:
            reader.start()

    @staticmethod
    def _collect(stream, lines):
        with stream:
            for line in stream:
                lines.append(line)

    def _so_far(self):
        return Outcome(self.process.poll(), b"".join(self._lines), b"".join(self._messages).decode())

    @property
    def lines(self):
        return self._so_far().lines

    def _explain(self):
        return f"Status {self.process.poll()}, lines {self._lines[-3:]}, messages {self._messages}"

    def wait_for(self, condition):
        """Gives the lines that meet the condition, and fails at once if the program ends without them."""
        wait_until(lambda: not self._readers[0].is_alive() or condition(self.lines), self._explain)
        lines = self.lines
        assert condition(lines), self._explain()
        return lines

    def count(self, entries):
        """Of its descriptors (`fd`) or threads (`task`)."""
        return len(list(Path(f"/proc/{self.process.pid}/{entries}").iterdir()))

    def finish(self, signal=None):
        if signal:
            self.process.send_signal(signal)
        wait_until(lambda: self.process.poll() is not None, self._explain)
        self.close()
        return self._so_far()

    def close(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        for reader in self._readers:
            reader.join()
