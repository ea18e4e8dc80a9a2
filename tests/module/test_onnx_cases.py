"""ONNX's own cases for every supported operator, from the release in tests/python/requirements-onnx-cases.txt."""

import os
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, numpy_helper

import fragsight

INSTALLED = Path(__file__).parents[2] / "build/venv/onnx-cases/onnx/backend/test/data/node"
CASES = Path(os.environ.get("FRAGSIGHT_ONNX_CASES", INSTALLED))
# Their files date from before opset 9. The operators have not changed since in what the cases use.
OLDEST = 9
# These are not for networks that see, and are refused when they run.
NOT_NUMBERS = ("STRING", "sequence", "optional", "_seq", "_opt", "training_dropout")
# A Cast leaves a value as it is, where these expect it to be rounded to fewer bits.
ROUNDED = ("to_FLOAT16", "BFLOAT16")
# These align the corners of a fractional length. Later releases take the whole length, as ONNX Runtime does.
REVISED = ("downsample_scales_linear_align_corners", "downsample_scales_cubic_align_corners")
LEFT_OUT = NOT_NUMBERS + ROUNDED + REVISED


def models():
    found = {}
    for file in sorted(CASES.glob("*/model.onnx")):
        name = file.parent.name.removeprefix("test_")
        model = onnx.load(file)
        for opset in model.opset_import:
            opset.version = max(opset.version, OLDEST) if not opset.domain else opset.version
        if any(word in name for word in LEFT_OUT) or not any(not o.domain for o in model.opset_import):
            continue
        ours = fragsight.NetworkModel(model.SerializeToString())
        # A function's expansion repeats the cases of its parts.
        if not ours.problems and not name.endswith("_expanded"):
            found[name] = ours
    return found


def arrays(name, side):
    files = sorted((CASES / f"test_{name}" / "test_data_set_0").glob(f"{side}_*.pb"))
    return [numpy_helper.to_array(TensorProto.FromString(file.read_bytes())) for file in files]


MODELS = models()
pytestmark = pytest.mark.skipif(not MODELS, reason="ONNX's cases are missing; ./run test installs them")


@pytest.fixture(scope="module")
def context():
    with fragsight.Context() as shared:
        yield shared


def test_few_cases_of_supported_operators_are_refused():
    supported = {operator for model in MODELS.values() for operator in model.operators}
    assert len(MODELS) > 500
    assert len(supported) > 95
    for file in CASES.glob("*/model.onnx"):
        name = file.parent.name.removeprefix("test_")
        if name in MODELS or any(word in name for word in (*LEFT_OUT, "_expanded")):
            continue
        if {node.op_type for node in onnx.load(file).graph.node} <= supported:
            assert any(word in name for word in ("3d", "training", "argmax", "mask", "crop", "_if")), name


# Nearly every case is one step, so fusion changes only whether the input is first copied.
@pytest.mark.parametrize("executor", ["fragment", "compute"])
@pytest.mark.parametrize("name", MODELS)
def test_case(context, name, executor):
    with fragsight.Network(MODELS[name], context=context, executor=executor, precision="fp32") as network:
        outputs = network(*arrays(name, "input"))
    for found, expected in zip(outputs, arrays(name, "output"), strict=True):
        assert found.shape == expected.shape
        assert found.dtype.kind == expected.dtype.kind.replace("u", "i")
        # These are the tolerances of ONNX's own runner, with room near 0 for sums of 32 bits.
        np.testing.assert_allclose(found.astype(float), expected.astype(float), rtol=1e-3, atol=1e-5)
