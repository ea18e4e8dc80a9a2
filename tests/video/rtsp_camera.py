"""Starts and stops the RTSP server."""

import signal
import subprocess
from pathlib import Path


class RtspCamera:
    def __init__(self, password=None):
        self.port, self.password = 0, password
        self.start()

    def start(self):
        """A later start takes the same port."""
        # GStreamer's bindings are installed for the system's Python alone.
        command = ["/usr/bin/python3", Path(__file__).with_name("rtsp_server.py"), str(self.port)]
        self.process = subprocess.Popen(command + ([self.password] if self.password else []), stdout=subprocess.PIPE)
        port = self.process.stdout.readline()
        assert port, "The RTSP server did not start. It needs python3-gi and gir1.2-gst-rtsp-server-1.0."
        self.port = int(port)

    def url(self, password=None):
        return f"rtsp://{f'admin:{password}@' if password else ''}127.0.0.1:{self.port}/camera"

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def close(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
