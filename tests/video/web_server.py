"""An HTTP server on the loopback address, with the files of a folder and cameras that send Motion JPEG."""

import io
import itertools
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from PIL import Image


class Camera:
    """Each connection takes the next of the plans, and the last one repeats.

    A plan is a number of frames and what follows them, "break" or "stall", or it is "refuse" or "flow".
    """

    def __init__(self, plans, grey, pause):
        self.plans, self.pause, self.connections = list(plans), pause, 0
        self._hung_up = None
        self.parts = [self._part(level) for level in (grey, grey + 10, grey + 20)]

    @staticmethod
    def _part(grey):
        file = io.BytesIO()
        # FFmpeg reads some kilobytes to learn a format, which is less than one frame of a real camera.
        Image.new("RGB", (64, 64), (grey,) * 3).save(file, "JPEG", quality=95, comment=b" " * 4096)
        return b"--part\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (
            file.tell(),
            file.getvalue(),
        )

    def hang_up(self):
        self._hung_up = self.connections

    def serve(self, client, closing):
        plan = self.plans.pop(0) if len(self.plans) > 1 else self.plans[0]
        self.connections += 1
        connection = self.connections
        if plan == "refuse":
            return client.send_error(503)
        count, ending = (None, "break") if plan == "flow" else plan
        client.send_response(200)
        client.send_header("Content-Type", "multipart/x-mixed-replace; boundary=part")
        client.end_headers()
        for part in itertools.islice(itertools.cycle(self.parts), count):
            client.wfile.write(part)
            if closing.wait(self.pause) or connection == self._hung_up:
                break
        if ending == "stall":
            closing.wait()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        name = urlsplit(self.path).path[1:]
        self.server.requests.append(name)
        with suppress(ConnectionError):
            if name in self.server.cameras:
                self.server.cameras[name].serve(self, self.server.closing)
            elif name == "silent":
                self.server.closing.wait()
            elif (self.server.folder / name).is_file():
                self.send_file((self.server.folder / name).read_bytes())
            else:
                self.send_error(404)

    def send_file(self, data):
        asked = re.match(r"bytes=(\d+)-", self.headers.get("Range", ""))
        start = int(asked[1]) if asked else 0
        self.send_response(206 if asked else 200)
        if asked:
            self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
        self.send_header("Content-Length", str(len(data) - start))
        self.end_headers()
        self.wfile.write(data[start:])


class WebServer(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.cameras, self.requests, self.closing = folder, {}, [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def url(self, name):
        return f"http://127.0.0.1:{self.server_port}/{name}"

    def camera(self, name, *plans, grey=100, pause=0.04):
        self.cameras[name] = Camera(plans, grey, pause)
        return self.url(name)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
