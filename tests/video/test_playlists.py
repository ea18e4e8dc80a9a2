"""Only a playlist that the user names may lead to the network."""

import select
import socket
from itertools import pairwise

import pytest
from clips import COUNT, FFMPEG_4, H264, counting, facts, shown, true_facts
from program import COPY

SEGMENTS = 8


@pytest.fixture
def playlist(tmp_path, web):
    """Gives the text of a playlist with so many of the server's segments."""
    counting(tmp_path, {"part%d.ts": f"{H264} -f segment -segment_frames 10,20,30,40,50,60,70"})

    def text(count=SEGMENTS, ended=True):
        parts = "".join(f"#EXTINF:0.4,\n{web.url(f'part{n}.ts')}\n" for n in range(count))
        return f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n{parts}" + "#EXT-X-ENDLIST\n" * ended

    return text


def test_a_named_playlist_is_followed(fragsight, tmp_path, web, playlist):
    (tmp_path / "list.m3u8").write_text(playlist())
    names = ["list.m3u8", web.url("list.m3u8")]
    lines = fragsight(*COPY, *names).lines
    for name in names:
        assert facts(lines.of(name)) == true_facts(), name


def test_nothing_that_is_found_in_a_folder_opens_the_network(fragsight, tmp_path, web, playlist):
    found = tmp_path / "found"
    found.mkdir()
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        port = receiver.getsockname()[1]
        texts = {
            "m3u8": playlist(),
            "ffconcat": f"ffconcat version 1.0\nfile {web.url('part0.ts')}\n",
            "nested.ffconcat": "ffconcat version 1.0\nfile list.m3u8\n",
            "sdp": f"v=0\nc=IN IP4 127.0.0.1\nm=video {port} RTP/AVP 96\na=rtpmap:96 H264/90000\n",
        }
        for kind, text in texts.items():
            for disguise in ("", ".mp4", ".ts", ".avi"):
                (found / f"list.{kind}{disguise}").write_text(text)
        (found / "real.ts").write_bytes((tmp_path / "part0.ts").read_bytes())
        lines = fragsight(*COPY, "found", status=1).lines
        assert not select.select([receiver], [], [], 0)[0]
    assert web.requests == []
    assert lines.frames.column("source") == ["found/real.ts"] * 10


@pytest.mark.skipif(FFMPEG_4, reason="FFmpeg 4 waits for more of a live playlist than this one has")
def test_a_live_playlist_ends_cleanly_when_it_is_complete(start, tmp_path, web, playlist):
    def publish(text):
        (tmp_path / "next").write_text(text)
        (tmp_path / "next").replace(tmp_path / "live.m3u8")

    publish(playlist(3, ended=False))
    program = start(*COPY, web.url("live.m3u8"))
    program.wait_for(lambda lines: lines.frames)
    publish(playlist())
    outcome = program.finish()
    assert (outcome.status, outcome.lines.errors) == (0, [])
    assert set(facts(outcome.lines)) <= set(true_facts())
    assert all(before < after for before, after in pairwise(shown(outcome.lines)))
    assert len(outcome.lines) + outcome.lines[-1]["dropped"] == COUNT
