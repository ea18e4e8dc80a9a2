"""Measures every target beside its floor and its peers. Tables go to standard output, details to standard error."""

import argparse
import json
import subprocess
import sys
import tomllib
from dataclasses import asdict
from pathlib import Path

from .accuracy import Program, accuracy_rows
from .chart import chart_of
from .rows import Row
from .speed import Bench, python_rows, software_rows, speed_rows, tenfold_rows, video_rows
from .table import table_of


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the folder with fragsight-bench; ./run gives it")
    parser.add_argument("--sample", required=True, help="a picture or video to work on; ./run gives vtest.avi")
    parser.add_argument("--json", type=Path, help="write the rows, and every figure behind them, to this file")
    parser.add_argument("--chart", type=Path, help="draw the speed rows in this SVG file")
    parser.add_argument("--tenfold", action="store_true", help="also at ten times the size; needs 16 GB")
    parser.add_argument("--data", type=Path, help="also the accuracy, on the test sets in this folder")
    parser.add_argument("--seconds", default="1", help="how long to measure each figure")
    parser.add_argument("--device", help="as `fragsight info` lists them")
    parser.add_argument(
        "--python", default="python3", help="one with PyTorch, for peers and floors, and with fragsight"
    )
    arguments = parser.parse_args()
    for output in (arguments.json, arguments.chart):
        if output and (output.is_dir() or not output.parent.is_dir()):
            parser.error(f"cannot write {output}: it must be a file in a folder that exists")
    if arguments.data and not arguments.data.is_dir():
        parser.error(f"--data {arguments.data} is no folder")
    return arguments


def main() -> None:
    arguments = parse()
    targets = tomllib.loads(Path(__file__).with_name("targets.toml").read_text(encoding="utf-8"))
    device = [] if arguments.device is None else ["--device", arguments.device]
    options = ["--seconds", arguments.seconds, "--python", arguments.python, *device]
    bench = Bench([str(arguments.build.resolve() / "fragsight-bench"), arguments.sample, *options])
    ceilings = bench("ceilings")
    bench.require_success()
    bench.command += ["--executor", "fragment" if ceilings["software"] else "compute"]

    sections: dict[str, list[Row]] = {}
    if ceilings["software"]:
        print("The other speed targets are for a GPU; `./run bench all` times everything here.", file=sys.stderr)
        sections["speed"] = software_rows(targets["software"], bench)
    else:
        sections["speed"] = speed_rows(targets["speed"], bench)
        sections["python"] = python_rows(targets["python"], bench)
        sections["video"] = video_rows(targets["video"], bench)
        if arguments.tenfold:
            sections["tenfold"] = tenfold_rows(targets["tenfold"], sections["speed"], bench)
    if arguments.data:
        program = Program(arguments.build.resolve() / "fragsight", device)
        sections["accuracy"] = accuracy_rows(targets["accuracy"], program, arguments.data)

    print(ceilings["device"], *map(table_of, sections.values()), sep="\n\n")
    if arguments.json:
        rows = {name: [asdict(row) | {"verdict": row.verdict} for row in rows] for name, rows in sections.items()}
        document = {"version": 1, "device": ceilings["device"], **rows, "runs": bench.runs}
        arguments.json.write_text(json.dumps(document, indent=1) + "\n")
    if arguments.chart and any(row.value for row in sections["speed"]):
        arguments.chart.write_text(chart_of(sections["speed"]))
    bench.require_success()


try:
    main()
except (subprocess.CalledProcessError, OSError) as error:
    sys.exit(f"bench: {error}")
