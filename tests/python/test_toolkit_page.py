"""The code in docs/toolkit.md is code that is compiled and run."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def squeezed(text):
    return "".join(text.split())


def test_every_example_is_quoted_from_a_test():
    examples = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/toolkit.md").read_text(), re.DOTALL)
    compiled = squeezed("".join(file.read_text() for file in (ROOT / "tests/toolkit").glob("*.cpp")))
    assert examples
    assert [example for example in examples if squeezed(example) not in compiled] == []
