"""The speed rows: runs fragsight-bench, picks each row's figure and peers, and works out its floor."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from .rows import Row

Table = dict[str, Any]


class Bench:
    """Runs each distinct command once, in a process of its own, so that none inherits another's memory."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.runs: dict[str, Table] = {}

    def __call__(self, arguments: str) -> Table:
        """A run that fails, as for want of memory, costs its own rows only."""
        if arguments not in self.runs:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "figures.json")
                failed = subprocess.call([*self.command, "--json", path, *arguments.split()], stdout=sys.stderr)
                self.runs[arguments] = {"failed": True, "figures": []} if failed else json.loads(path.read_text())
        return self.runs[arguments]

    def require_success(self) -> None:
        if failed := [arguments for arguments, run in self.runs.items() if run.get("failed")]:
            sys.exit(f"bench: these runs failed: {'; '.join(failed)}")


def floor_milliseconds(counts: Table, ceilings: dict[str, float]) -> float | None:
    """None if a ceiling that it needs was not measured."""
    per_millisecond = {"upload": 1e6, "download": 1e6, "memory": 1e6, "fp32": 1e9, "fp16": 1e9}  # GB/s and TFLOP/s.
    try:
        times = {name: counts[name] / ceilings[name] / unit for name, unit in per_millisecond.items() if name in counts}
        waits = [
            counts[name] * ceilings[wait]
            for name, wait in (("round_trips", "round trip"), ("switches", "crossing"))
            if name in counts
        ]
    except KeyError:
        return None
    # Memory and arithmetic proceed together, and so cost the larger of them.
    kernels = max(times.pop("memory", 0), times.pop("fp32", 0) + times.pop("fp16", 0))
    parts: list[float] = [kernels, *times.values(), *waits]
    return max(parts) if counts.get("overlapped") else sum(parts)


def measure(target: Table, bench: Bench) -> Row:
    """The path that a user gets by default: the first that fragsight-bench reports."""
    run = bench(target["run"])
    figures = [figure for figure in run["figures"] if figure["work"] == target["work"]]
    row = Row(target["name"], "ms", None, reach=target.get("reach"), aim=target.get("aim"))
    ours = [figure for figure in figures if not figure["peer"] and figure["subject"] == target.get("subject", "")]
    if not ours:
        row.note = "its run failed" if run.get("failed") else "it needs CUDA"
        return row
    row.value, row.unit, row.path, row.megabytes = (ours[0][key] for key in ("value", "unit", "path", "megabytes"))
    row.lower_is_better = row.unit == "ms"
    row.peers = {figure["path"]: figure["value"] for figure in figures if figure["peer"]}
    return row


def speed_rows(targets: list[Table], bench: Bench) -> list[Row]:
    ceilings = {figure["subject"]: figure["value"] for figure in bench("ceilings")["figures"]}
    rows = [measure(target, bench) for target in targets]
    for row, target in zip(rows, targets, strict=True):
        if floor := "floor" in target and floor_milliseconds(target["floor"], ceilings):
            row.floor = floor if row.lower_is_better else 1000 / floor
    return rows


def video_rows(targets: list[Table], bench: Bench) -> list[Row]:
    """Each has decoding alone as its peers, and its share of the GPU's or the encoder's own rate as its note."""
    rows = [measure(target, bench) for target in targets]
    for row, target in zip(rows, targets, strict=True):
        for figure in bench(target["run"])["figures"]:
            if figure["subject"] == target["subject"]:
                row.note = figure["note"]
    return rows


def python_rows(targets: list[Table], bench: Bench) -> list[Row]:
    """The microseconds that a call takes from Python beyond the same call from C++."""
    rows = []
    for target in targets:
        both = measure(target, bench)
        note = both.note or "give --python an interpreter that has fragsight"
        row = Row(both.name, "µs", None, reach=both.reach, note=note)
        if both.value is not None and (from_python := both.peers.get("from Python")):
            row.value = 1000 * (from_python - both.value)
            row.note = f"{from_python:.3f} ms against {both.value:.3f}"
        rows.append(row)
    return rows


def software_rows(targets: list[Table], bench: Bench) -> list[Row]:
    rows = [measure(target, bench) for target in targets]
    for row, target in zip(rows, targets, strict=True):
        if row.peers:
            row.reach = target["times_peer"] * min(row.peers.values())
    return rows


def tenfold_rows(targets: list[Table], usual: list[Row], bench: Bench) -> list[Row]:
    """Each may take its usual row's time, multiplied as the work is."""
    by_name = {row.name: row for row in usual}
    rows = [measure(target, bench) for target in targets]
    for row, target in zip(rows, targets, strict=True):
        base = by_name[target["of"]]
        if row.value is None or base.value is None:
            continue
        row.reach = base.value * target["times_work"]
        row.note = f"work x{target['times_work']:g}, time x{row.value / base.value:.1f}"
        if row.megabytes and base.megabytes:
            row.note += f", memory x{row.megabytes / base.megabytes:.1f}"
    return rows
