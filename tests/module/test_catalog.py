"""The classes that are generated from the specs."""

import copy
import inspect
import runpy
from pathlib import Path

import pytest

import fragsight
from fragsight import _core

GENERATOR = runpy.run_path(str(Path(__file__).parents[2] / "apps" / "python" / "generate.py"))


def test_the_generated_file_is_up_to_date():
    cure = "run `cmake --build build --target fragsight_python_classes`"
    assert GENERATOR["TARGET"].read_text() == GENERATOR["source"](_core.catalog()), cure


@pytest.mark.parametrize("spec", [spec for spec in _core.catalog() if spec["type"]], ids=lambda spec: spec["name"])
def test_each_pipeline_is_exported_and_explains_its_options(spec):
    kind = getattr(fragsight, spec["type"])
    assert (kind.__module__, spec["type"] in fragsight.__all__) == ("fragsight", True)
    for option in spec["options"]:
        public = not option["name"].startswith("_")
        assert (option["name"] in inspect.signature(kind).parameters) == public
        assert (f"{option['name']}: " in kind.__doc__) == public


def test_a_new_spec_becomes_a_class_that_runs(footballer):
    spec = copy.deepcopy(next(spec for spec in _core.catalog() if spec["name"] == "limbs"))
    spec |= {"type": "BarFinder", "method": "search", "batch_method": "search_all", "max_batch": 1}
    next(option for option in spec["options"] if option["name"] == "sizes")["default"] = (22.0, 13.0)
    module = {"__name__": "fragsight._catalog", "__package__": "fragsight"}
    exec(GENERATOR["source"]([spec]), module)
    assert module["__all__"] == ["BarFinder", "Limb"]
    finder, expected = module["BarFinder"](angles=2), fragsight.LimbFinder(angles=2, sizes=[(22, 13)])(footballer)
    assert finder.search(footballer) == expected != []
    assert finder.search_all([footballer] * 2) == [expected] * 2
