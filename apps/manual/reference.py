"""Writes the manual's reference tables, in docs/reference, from the program that is named and the Python module.

The program's help and the module's catalogue both come from the pipelines' specs, so the tables cannot drift from them.

    PYTHONPATH=build/python python apps/manual/reference.py build/fragsight
"""

import inspect
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import fragsight
from fragsight import _core

Described = dict[str, Any]  # A spec, an option or a field, as bind_specs.cpp gives it.

FOLDER = Path(__file__).resolve().parents[2] / "docs" / "reference"
NOTICE = "<!-- Do not edit: `./run reference` writes this page. -->"
MEANING_COLUMN = 28  # In the help, after the indentation. A longer usage has its meaning on the next line.
OWN_GROUPS = ("Positionals", "Options")
DEVICE_FLAGS = ("--executor", "--device")
FIELD_TYPES = {
    "Bool": "true or false",
    "Integer": "integer",
    "Number": "number",
    "Text": "text",
    "Points": "x and y of each point",
    "Rows": "a list for each point",
    "NamedNumbers": "a number for each name",
    "Textures": "[textures by name](../shaders.md#running)",
    "Stages": "[what each stage found](../stages.md#results)",
}


class Flag(NamedTuple):
    name: str
    value: str
    default: str
    meaning: str


class Command(NamedTuple):
    name: str
    summary: str
    groups: dict[str, list[Flag]]


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in [head, *rows]]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])


def code(text: str) -> str:
    return f"`{text}`" if text else ""


def page(title: str, parts: Iterable[str]) -> str:
    return "\n\n".join([NOTICE, f"# {title}", *filter(None, parts)]) + "\n"


def help_of(program: str, words: Sequence[str]) -> str:
    return subprocess.run([program, *words, "--help"], check=True, capture_output=True, text=True).stdout


def parse_flag(entry: str) -> Flag:
    """Takes one entry of the help, such as `--order TEXT:{rgb,bgr}=rgb  The order of the colours`."""
    cut = entry.index("\n") if "\n" in entry else MEANING_COLUMN
    usage, meaning = entry[:cut].strip(), " ".join(entry[cut:].split())
    usage = re.sub(r" (Needs|Excludes): .*| \.\.\.|\{false\}", "", usage)
    name, _, value = usage.removesuffix(" REQUIRED").partition(" ")
    default = "required" if usage.endswith(" REQUIRED") else ""
    if typed := re.fullmatch(r"(TEXT|U?INT|FLOAT)(?::\{?([^}=]+)\}?)?(?:=(.*))?", value):
        value = (typed[2] or typed[1]).removesuffix("(existing)").replace(",", "|")
        default = default or code(typed[3])
    if not name.startswith("-"):
        name, value = name.upper(), ""
    return Flag(name.replace(",", ", "), value, default, meaning)


def read_commands(program: str, words: Sequence[str] = ()) -> Iterator[Command]:
    """Gives each command under these words. Of the viewer's it gives the first, since all have the same own options."""
    summary, body = help_of(program, words).split("\n", 1)
    groups = {
        title: re.findall(r"^  (\S.*(?:\n {3,}.*)*)", entries, re.MULTILINE)
        for title, entries in re.findall(r"^(\S.*):\n((?:  .*\n)+)", body, re.MULTILINE)
    }
    children = [entry.split()[0] for entry in groups.pop("Subcommands", [])]
    flags = {title: [parse_flag(each) for each in entries if "--help" not in each] for title, entries in groups.items()}
    own = flags.get("Options", [])
    if any(flag.name == "--executor" for flag in own):
        flags["Options"] = [flag for flag in own if flag.name not in DEVICE_FLAGS]
        flags["Devices"] = [flag for flag in own if flag.name in DEVICE_FLAGS]
    if words and words[0] == "view":
        if "Viewer" in flags:
            summary = "Watch a pipeline live. It takes that pipeline's own options, and these"
            yield Command("view", summary, {"Options": flags["Viewer"]})
        children = children[:1]
    elif words and (not children or any(flags.values())):
        yield Command(" ".join(words), summary, flags)
    for child in children:
        yield from read_commands(program, [*words, child])


def flag_table(flags: Sequence[Flag]) -> str:
    rows = [(code(f"{flag.name} {flag.value}".strip()), flag.default, flag.meaning) for flag in flags]
    return table(("Option", "Default", "Meaning"), rows) if rows else ""


def link(title: str) -> str:
    return f"[{title}](#{title.lower().replace(' ', '-')})"


def options_page(program: str) -> str:
    """A group that several commands have is listed once, and each command says how its own differs."""
    commands = list(read_commands(program))
    shared: dict[str, list[Flag]] = {}
    for command in commands:
        for title, flags in command.groups.items():
            if title not in OWN_GROUPS and sum(title in other.groups for other in commands) > 1:
                shared.setdefault(title, flags)

    parts = [
        "Every command's `--help`, as tables. [Commands](../commands.md) says what each is for.",
        " · ".join(link(command.name) for command in commands),
    ]
    for command in commands:
        own = [flag for title, flags in command.groups.items() for flag in flags if flag not in shared.get(title, [])]
        names = {flag.name for flags in command.groups.values() for flag in flags}
        titles = [title for title in command.groups if title in shared]
        lacking = [code(flag.name) for title in titles for flag in shared[title] if flag.name not in names]
        parts += [f"## {command.name}", f"{command.summary}.", flag_table(own)]
        if titles:
            exceptions = f", but not {', '.join(lacking)}" if lacking else ""
            parts.append(f"It also takes the options under {', '.join(map(link, titles))}{exceptions}.")
    for title, flags in shared.items():
        parts += [f"## {title}", flag_table(flags)]
    return page("Options", parts)


def field_row(field: Described) -> tuple[str, str]:
    if field["choices"]:
        holds = " or ".join(map(code, field["choices"]))
    else:
        holds = f"[{', '.join(field['parts'])}]" if field["parts"] else FIELD_TYPES[field["type"]]
    return code(field["name"]), holds + (", if there is any" if field["optional"] else "")


def results_page(specs: Sequence[Described]) -> str:
    users: dict[str, list[Described]] = {}
    for spec in specs:
        users.setdefault(spec["schema"]["type"] or spec["type"], []).append(spec)
    parts = [
        "The fields of each pipeline's results, in JSON and in Python's named tuples. In Python, `class` is "
        "`class_name`. [Commands](../commands.md#results) describes the line of JSON around them."
    ]
    for title, sharing in users.items():
        schema = sharing[0]["schema"]
        commands = ", ".join(code(spec["name"]).replace("-network`", "` with a network") for spec in sharing)
        fields = table(("Field", "Holds"), map(field_row, schema["fields"]))
        parts += [f"## {title}", f"From {commands}. {schema['help']}".strip(), fields]
    return page("Results", parts)


def default_of(parameter: inspect.Parameter) -> str:
    plain = isinstance(parameter.default, str | int | float | tuple)
    return code(repr(parameter.default).replace("'", '"')) if plain else ""


def python_entry(name: str, specs: Sequence[Described]) -> list[str]:
    """A docstring's lines of the form `keyword: meaning` become a table, and so do the public methods."""
    item = getattr(fragsight, name)
    spec = next((spec for spec in specs if spec["type"] == name), None)
    if spec and spec["base"]:
        return [f"## {name}", f"{spec['help']}. It has the keywords and methods of {link(spec['base'])}."]
    text, *keywords = re.split(r"^([a-z_]+(?:, [a-z_]+)*): ", inspect.getdoc(item) or "", flags=re.MULTILINE)
    parts = [f"## {name}", text.strip()]
    if keywords:
        parameters = inspect.signature(item).parameters
        options = spec["options"] if spec else []
        choices = {option["name"]: ", ".join(map(code, option["choices"])) for option in options}
        rows = []
        for keyword, rest in zip(keywords[::2], keywords[1::2], strict=True):
            meaning = " ".join(rest.split("\n\n")[0].split())
            meaning += f" One of {choices[keyword]}." if choices.get(keyword) else ""
            rows.append((code(keyword), default_of(parameters[keyword]) if keyword in parameters else "", meaning))
        parts.append(table(("Keyword", "Default", "Meaning"), rows))
    if inspect.isclass(item) and issubclass(item, tuple):
        parts.append(f"A named tuple of {', '.join(map(code, inspect.signature(item).parameters))}.")
    elif inspect.isclass(item) and issubclass(item, Exception):
        parts.append(f"It derives from {' and '.join(code(base.__name__) for base in item.__bases__)}.")
    elif inspect.isclass(item):
        inherited = [] if item is fragsight.Pipeline else dir(fragsight.Pipeline)
        members = [
            (code(member), " ".join(about.split()))
            for member, value in inspect.getmembers(item, lambda each: callable(each) or isinstance(each, property))
            if not member.startswith("_") and member not in inherited and (about := inspect.getdoc(value))
        ]
        parts.append(table(("Method or property", "Meaning"), members) if members else "")
    return parts


def python_page(specs: Sequence[Described]) -> str:
    results = {spec["schema"]["type"] for spec in specs}
    names = sorted(name for name in vars(fragsight)["__all__"] if not name.startswith("_") and name not in results)
    introduction = (
        "Every class and function of the module. [Python](../python.md) shows how to use them, and "
        "[Results](results.md) has the tuples that pipelines return. Every pipeline also has the keywords and methods "
        "of [Pipeline](#pipeline)."
    )
    entries = (part for name in names for part in python_entry(name, specs))
    return page("Python reference", [introduction, " · ".join(map(link, names)), *entries])


def module_pages() -> dict[str, str]:
    specs = _core.catalog()
    return {"results.md": results_page(specs), "python.md": python_page(specs)}


if __name__ == "__main__":
    for file, content in (module_pages() | {"options.md": options_page(sys.argv[1])}).items():
        (FOLDER / file).write_text(content)
