"""What FFmpeg's own programs find in a video."""

import json
import re
import subprocess

import numpy as np
from clips import ffmpeg, number_of_luma
from program import PATIENCE


class Probe:
    def __init__(self, path):
        self.path = path
        command = ["ffprobe", "-v", "error", "-of", "json", "-show_format", "-show_streams", "-show_packets", path]
        done = subprocess.run(command, capture_output=True, timeout=PATIENCE)
        assert (done.returncode, done.stderr) == (0, b"")
        found = json.loads(done.stdout)
        self.format = found["format"]
        streams = {stream["codec_type"]: stream for stream in found["streams"]}
        self.video, self.sound = streams.get("video"), streams.get("audio")
        self.packets = [packet for packet in found["packets"] if packet["codec_type"] == "video"]
        self.sound_packets = [packet for packet in found["packets"] if packet["codec_type"] == "audio"]

    @property
    def size(self):
        return self.video["width"], self.video["height"]

    @property
    def times(self):
        """Of the frames that a player shows."""
        return sorted(float(packet["pts_time"]) for packet in self.packets if "D" not in packet["flags"])

    @property
    def duration(self):
        return float(self.format["duration"])

    @property
    def sound_span(self):
        times = [float(packet["pts_time"]) for packet in self.sound_packets]
        return times[0], times[-1] + float(self.sound_packets[-1].get("duration_time", 0))

    def raw(self, pixels):
        words = f"-i {self.path.name} -an -fps_mode passthrough -sws_flags accurate_rnd+full_chroma_int"
        return ffmpeg(self.path.parent, f"{words} -pix_fmt {pixels} -f rawvideo -")

    def rgb(self):
        return np.frombuffer(self.raw("rgb24"), np.uint8).reshape(-1, *self.size[::-1], 3).astype(int)

    def numbers(self):
        """Those that the frames of a counting clip show."""
        area = self.size[0] * self.size[1]
        frames = np.frombuffer(self.raw("yuv420p"), np.uint8).reshape(-1, area * 3 // 2)
        return [number_of_luma(frame[:area].mean()) for frame in frames]

    def beep(self):
        """The seconds from the first frame to the start of the tone."""
        command = ["ffmpeg", "-copyts", "-i", self.path, "-vn", "-af", "silencedetect=n=0.2:d=0.05", "-f", "null", "-"]
        log = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=True).stderr
        return float(re.search(r"silence_end: (\S+)", log)[1]) - self.times[0]
