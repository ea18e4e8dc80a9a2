"""A virtual screen, the viewer's window on it, and a camera."""

import os
import struct
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL import ImageGrab
from Xlib import X, display, protocol

T = TypeVar("T")
WINDOW = (610, 284)
STAGE = (320, 240)  # What the panel and the bar leave of it.


def until(condition: Callable[[], T], explain: Callable[[], object] = str) -> T:
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.03)
    return result


@contextmanager
def virtual_screen(size: str = "1280x640") -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def environment(screen: str) -> dict[str, str]:
    """No run can reach a real camera."""
    return {**os.environ, "DISPLAY": screen, "WAYLAND_DISPLAY": "", "LD_PRELOAD": os.environ["FAKE_CAMERA"]}


class Viewer:
    def __init__(self, screen: str, folder: Path, *arguments: object, window: tuple[int, int] = WINDOW) -> None:
        self.screen, self.size, self.log = screen, window, folder / "messages"
        self.x = display.Display(screen)
        command = [os.environ["FRAGSIGHT"], "view", *map(str, arguments), "--window", "{}x{}".format(*window)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, env=environment(screen), stderr=log)

    def attach(self) -> "Viewer":
        found = self.until(lambda: self.xdotool("search", "--onlyvisible", "--name", "^fragsight .*:"))
        self.window = self.x.create_resource_object("window", int(found))
        self.xdotool("windowmove", found, 0, 0, "windowfocus", "--sync", found, "mousemove", 1279, 639)
        return self

    def until(self, condition: Callable[[], T]) -> T:
        def while_running() -> T:
            result = condition()
            assert result or self.process.poll() is None, self.messages()
            return result

        return until(while_running, self.messages)

    def xdotool(self, *words: object) -> str:
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env={**os.environ, "DISPLAY": self.screen}, capture_output=True).stdout.decode()

    def press(self, *keys: str) -> None:
        self.xdotool("key", *keys)

    def click(self, x: int, y: int) -> None:
        self.xdotool("mousemove", x, y, "click", 1)

    def drag(self, start: tuple[int, int], end: tuple[int, int], button: int = 1) -> None:
        self.xdotool("mousemove", *start, "mousedown", button, "mousemove", *end, "mouseup", button)

    def drop(self, path: Path) -> None:
        """As a file manager does it, by the XDND protocol."""
        atom, source = self.x.intern_atom, self.x.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        uris = atom("text/uri-list")

        def send(kind: str, *data: int) -> None:
            words = (32, [source.id, *data])
            self.window.send_event(protocol.event.ClientMessage(window=self.window, client_type=atom(kind), data=words))

        source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)
        send("XdndEnter", 5 << 24, uris, 0, 0)
        send("XdndDrop", 0, X.CurrentTime, 0, 0)
        self.x.flush()
        request = self.until(lambda: self._event(X.SelectionRequest))
        request.requestor.change_property(request.property, uris, 8, f"{path.as_uri()}\r\n".encode())
        fields = {name: getattr(request, name) for name in ("time", "requestor", "selection", "target", "property")}
        request.requestor.send_event(protocol.event.SelectionNotify(**fields))
        self.x.flush()

    def _event(self, kind: int) -> Any:
        return self.x.pending_events() and (event := self.x.next_event()).type == kind and event

    def messages(self) -> str:
        return self.log.read_text(errors="replace")

    def title(self) -> str:
        # In one request, since the title may shrink before a second.
        name = self.window.get_full_property(self.x.intern_atom("_NET_WM_NAME"), X.AnyPropertyType, sizehint=1000)
        return str(name.value.decode())

    def pixels(self, size: tuple[int, int] = STAGE) -> Any:
        return np.asarray(ImageGrab.grab((0, 0, *size), xdisplay=self.screen), dtype=int)

    def says(self, words: str, times: int = 1) -> None:
        self.until(lambda: self.messages().count(words) >= times)

    def is_titled(self, ending: str) -> None:
        self.until(lambda: self.title().endswith(ending))

    def shows(self, condition: Callable[[Any], object], size: tuple[int, int] = STAGE) -> Any:
        return self.until(lambda: condition(pixels := self.pixels(size)) and [pixels])[0]

    def quit(self) -> int:
        self.press("q")
        return self.process.wait(60)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.x.close()


class Camera:
    """The far end of fake_camera.cpp. While `level` is not None it sends frames of that grey, evenly paced."""

    def __init__(self, folder: Path, rate: float = 30) -> None:
        self.path, self.period = folder / "camera", 1 / rate
        self.level: int | None = 100
        self.lock, self.closed = threading.RLock(), threading.Event()
        self.plug()
        self.thread = threading.Thread(target=self._film)
        self.thread.start()

    def plug(self) -> None:
        os.mkfifo(self.path)

    def unplug(self) -> None:
        with self.lock:
            pipe = os.open(self.path, os.O_WRONLY)
            self.path.unlink()
            os.write(pipe, struct.pack("qq", -1, 0))
            os.close(pipe)

    def close(self) -> None:
        self.closed.set()
        self.thread.join()

    def send(self, *levels: int) -> None:
        records = b"".join(struct.pack("qq", level, time.monotonic_ns() // 1000) for level in levels)
        # It fails while nobody has the camera open.
        with self.lock, suppress(OSError), os.fdopen(os.open(self.path, os.O_WRONLY | os.O_NONBLOCK), "wb") as pipe:
            pipe.write(records)

    def _film(self) -> None:
        while not self.closed.wait(self.period - time.monotonic() % self.period):
            with self.lock:
                if (level := self.level) is not None:
                    self.send(level)
