"""Plants each fault of faults.toml in its shader, one at a time, and checks that a test then fails.

Nothing is rebuilt: the test program holds the shaders as text, so a copy of it is patched.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

SHADERS = Path(__file__).resolve().parents[2] / "shaders"
FAULTS = Path(__file__).with_name("faults.toml")
TIME_LIMIT = 900  # Seconds for one test file.
COMMENT = re.compile(r"//.*")


class SetupError(Exception):
    """The faults cannot be judged."""


@dataclass(frozen=True)
class Fault:
    shader: str
    right: str
    wrong: str
    tests: list[str]

    def __str__(self) -> str:
        return f"{self.shader}: {self.right!r} -> {self.wrong!r}"

    def original(self) -> bytes:
        return (SHADERS / self.shader).read_bytes()

    def planted(self) -> bytes:
        """The faulty shader, as long as the original. Its comments give the room."""
        original = self.original()
        code = COMMENT.sub("", original.decode())
        if code.count(self.right) != 1:
            raise SetupError(f"{self} applies in {code.count(self.right)} places; it must in one")
        faulty = code.replace(self.right, self.wrong).encode()
        if len(faulty) > len(original):
            raise SetupError(f"{self} adds more text than the shader has comments; shorten it")
        return faulty[:-1].ljust(len(original) - 1) + faulty[-1:]


def read_faults() -> list[Fault]:
    listing = tomllib.loads(FAULTS.read_text())
    faults = [
        Fault(f"{folder}/{name}.glsl", right, wrong, entry["tests"])
        for folder, entry in listing.items()
        for name, pairs in entry["faults"].items()
        for right, wrong in pairs
    ]
    shaders = {path.relative_to(SHADERS).as_posix() for path in SHADERS.rglob("*.glsl")}
    listed = {fault.shader for fault in faults}
    if unlisted := sorted(shaders - listed):
        raise SetupError(f"{FAULTS.name} lists no fault for {', '.join(unlisted)}")
    if gone := sorted(listed - shaders):
        raise SetupError(f"{FAULTS.name} lists faults for shaders that do not exist: {', '.join(gone)}")
    return faults


def patched(program: bytes, fault: Fault) -> bytes:
    if program.count(fault.original()) != 1:
        raise SetupError(f"the test program does not hold today's {fault.shader}; build it again")
    return program.replace(fault.original(), fault.planted())


class Bench:
    """Runs variants of the test program in a folder, beside links to all that lies beside the real one."""

    def __init__(self, program: Path, folder: Path) -> None:
        for neighbour in program.parent.iterdir():
            if neighbour != program:
                (folder / neighbour.name).symlink_to(neighbour)
        self.copy = folder / program.name

    def load(self, program: bytes) -> None:
        self.copy.write_bytes(program)
        self.copy.chmod(0o700)

    def run(self, test: str) -> subprocess.CompletedProcess[str]:
        """`test` is a name that CTest knows, and after a colon may come a pattern for its cases."""
        file, _, cases = test.partition(":")
        filters = [f"--source-file=*tests/{file}_test.cpp", f"--test-case={cases or '*'}"]
        return subprocess.run(
            [self.copy, *filters, "--abort-after=1"],
            cwd=self.copy.parent,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=TIME_LIMIT,
            check=False,
        )

    def require_passing(self, test: str) -> None:
        result = self.run(test)
        if result.returncode != 0 or re.search(r"test cases: +0 ", result.stdout):
            raise SetupError(f"{test} must run and pass with no fault planted:\n{result.stdout}")

    def judge(self, tests: list[str]) -> tuple[bool, str]:
        """Whether a wrong value was noticed, and by what. A shader that is refused, or a crash, proves nothing."""
        for test in tests:
            result = self.run(test)
            if result.returncode == 0:
                continue
            if result.returncode < 0 or re.search(r"pass '\w+' does not (compile|link)", result.stdout):
                return False, f"DOES NOT RUN in {test}"
            return True, f"caught by {test}"
        return False, "SURVIVED"


def count_uncaught(program: Path, faults: list[Fault]) -> int:
    sound = program.read_bytes()
    for fault in faults:
        patched(sound, fault)  # So that a stale entry is reported at once.
    uncaught = 0
    with tempfile.TemporaryDirectory(prefix="mutants-", dir=program.parent) as folder:
        bench = Bench(program, Path(folder))
        bench.load(sound)
        for test in dict.fromkeys(test for fault in faults for test in fault.tests):
            bench.require_passing(test)
        for fault in faults:
            bench.load(patched(sound, fault))
            caught, verdict = bench.judge(fault.tests)
            uncaught += not caught
            print(f"{fault}: {verdict}", flush=True)
    return uncaught


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built fragsight-tests")
    parser.add_argument("words", nargs="*", help="plant only the faults whose shader or text holds one of these")
    arguments = parser.parse_args()
    try:
        faults = [fault for fault in read_faults() if any(word in str(fault) for word in arguments.words or [""])]
        if not faults:
            raise SetupError(f"no fault holds {' or '.join(arguments.words)}")
        uncaught = count_uncaught(arguments.program.resolve(), faults)
    except (SetupError, OSError, subprocess.TimeoutExpired, tomllib.TOMLDecodeError) as error:
        print(f"mutate: {error}", file=sys.stderr)
        return 2
    shaders = {fault.shader for fault in faults}
    print(f"{len(faults) - uncaught} of {len(faults)} faults in {len(shaders)} shaders were caught.")
    return 1 if uncaught else 0


if __name__ == "__main__":
    sys.exit(main())
