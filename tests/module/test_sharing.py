"""Contexts and frames that pipelines share."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_equal

import fragsight
from fragsight import Context, Frame

GAUSSIAN = Path(__file__).parents[2] / "assets" / "pipelines" / "gaussian.glsl"
BOX = (40, 20, 240, 170)


def uploads(frame):
    return frame._native.uploads()


def detectors(**options):
    return [
        fragsight.PeopleDetector(threshold=-1, **options),
        fragsight.LimbFinder(sizes=[(22, 13)], angles=2, **options),
        fragsight.ShaderPipeline(GAUSSIAN, **options),
    ]


@pytest.fixture(scope="module")
def expected(footballer):
    results = [pipeline(footballer) for pipeline in detectors()]
    assert all(results)
    return results


@pytest.mark.parametrize("channels", ["bgr", "rgb"])
def test_one_context_uploads_a_frame_once(footballer, expected, channels):
    context = Context()
    frame = Frame(footballer if channels == "bgr" else footballer[..., ::-1], channels, time=1.5, stream=2)
    assert (uploads(frame), frame.time, frame.stream) == (0, 1.5, 2)
    assert_equal([pipeline(frame) for pipeline in detectors(context=context, channels="rgb")], expected)
    assert fragsight.FaceDetector(threshold=0.02, context=context)(frame) != []
    assert fragsight.SceneClassifier(context=context)(frame).label == fragsight.SceneClassifier()(footballer).label
    tracker = fragsight.Tracker(context=context)
    tracker.add(frame, BOX)
    assert tracker(frame)[0].state == "tracking"
    assert uploads(frame) == 1
    assert detectors(context=Context())[0](frame) == expected[0]
    assert uploads(frame) == 2


def test_calls_that_cannot_share_upload_for_themselves(footballer, expected):
    frame, context = Frame(footballer[..., ::-1], "rgb"), Context()
    assert_equal([pipeline(frame) for pipeline in detectors()], expected)
    assert detectors(context=context)[1].find_all([frame]) == [expected[1]]
    convolver = fragsight.Convolver([[[2]]], context=context)
    assert_equal([convolver(frame), *convolver.convolve_all([frame])], [convolver(frame.image)] * 2)
    assert uploads(frame) == 6


def test_frames_may_be_dropped_while_in_flight(footballer):
    context = Context()
    first, second = (fragsight.PeopleDetector(threshold=-1, context=context) for _ in range(2))
    images = [footballer, footballer[:, ::-1], footballer[:, 50:]]
    for frame in map(Frame, images):
        first.submit(frame)
        second.submit(frame)
    results = [first.collect() for _ in images]
    assert results == [second.collect() for _ in images] == [first(image) for image in images]
    assert len(set(map(repr, results))) == len(images)


def test_closing(footballer, expected):
    with Context() as context:
        people, limbs, _ = detectors(context=context)
        frame = Frame(footballer)
        people.submit(frame)
        limbs.submit(frame)
        limbs.close()
        assert (people.in_flight, limbs.in_flight) == (1, 0)
        assert (limbs(frame), uploads(frame)) == (expected[1], 1)
    assert people.in_flight == 0
    assert ([people(frame), limbs(frame)], uploads(frame)) == (expected[:2], 2)


def test_the_last_holder_ends_the_thread(script):
    source = """
        import time
        def threads():
            time.sleep(0.1)  # A thread stays listed for a moment after it is joined.
            return len(os.listdir("/proc/self/task"))
        def uploaded():
            frame = fragsight.Frame(image)
            fragsight.PeopleDetector(context=fragsight.Context())(frame)
            return frame
        uploaded()
        before = threads()
        frame = uploaded()
        print(threads() > before)
        del frame
        print(threads() == before)
    """
    assert script(source) == ["True", "True"]


def test_threads_share_contexts_and_frames(footballer, expected):
    pipelines = [fragsight.PeopleDetector(threshold=-1, context=context) for context in [Context(), Context()] * 2]
    frame = Frame(footballer[..., ::-1], "rgb")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda pipeline: pipeline(frame), pipelines * 2)) == [expected[0]] * 8
    assert uploads(frame) == 2


def test_pipelines_that_are_pickled_together_share_a_new_context(footballer, expected):
    context, frame = Context(max_megapixels=3), Frame(footballer, time=2)
    originals = detectors(context=context)
    originals[0](frame)
    pipelines, frame = pickle.loads(pickle.dumps((originals, frame)))
    assert pipelines[0].context is pipelines[1].context is not context
    assert (pipelines[0].context.max_megapixels, frame.time, uploads(frame)) == (3, 2, 0)
    assert_equal([pipeline(frame) for pipeline in pipelines], expected)
    assert uploads(frame) == 1


def test_the_context_has_the_device_and_the_limit(footballer):
    context = Context(fragsight.LimbFinder().open().index, max_megapixels=0.01)
    detector = fragsight.PeopleDetector(context=context, device=context.device)
    assert detector.open() == context.open() == fragsight.Codebook([[1]], context=context).open()
    alone = detector.on_device(None)
    assert alone.context is None
    for pipeline in (detector, alone):
        with pytest.raises(fragsight.ArgumentError, match="megapixels"):
            pipeline(Frame(footballer))
    with pytest.raises(fragsight.DeviceError, match="no device 99"):
        fragsight.LimbFinder(context=Context(99)).open()


def test_forks(script):
    source = """
        context, frame = fragsight.Context(), fragsight.Frame(np.dstack([image] * 3), "rgb")
        detector = fragsight.PeopleDetector(threshold=-9, context=context)
        context.close()
        if (child := os.fork()) == 0:
            sys.exit(7 if detector(frame) else 1)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        before = detector(frame)
        if (child := os.fork()) == 0:
            for call in (lambda: detector(frame), context.open):
                try:
                    call()
                except fragsight.DeviceError:
                    print("refused")
            context.close()
            del detector, context, frame
            sys.exit(8)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), detector(frame) == before, frame._native.uploads())
    """
    assert script(source) == ["7", "refused", "refused", "8", "True", "1"]


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (lambda: Context("first"), "device is 'first'"),
        (lambda: fragsight.Tracker(context=0), "must be a fragsight.Context"),
        (lambda: fragsight.Tracker(context=Context(), device=0), "device is 0.*give it to Context"),
        (lambda: fragsight.Tracker(context=Context(), max_megapixels=5), "max_megapixels is 5"),
        (lambda: Frame(None), "is None"),
        (lambda: Frame(np.zeros((9, 9))), "dtype float64"),
        (lambda: Frame(np.zeros((0, 9, 3), np.uint8), "rgb"), "empty"),
        (lambda: Frame(np.zeros((9, 9), np.uint8), "gbr"), "'bgr' or 'rgb'"),
        (lambda: Frame(np.zeros((9, 9), np.uint8), time="noon"), "time is 'noon'"),
        (lambda: fragsight.PeopleDetector(context=Context())(Frame(np.zeros((9, 9), np.float32))), "8-bit"),
        (lambda: fragsight.LimbFinder().find_all(Frame(np.zeros((9, 9), np.uint8))), "is one image"),
    ],
)
def test_errors(action, words):
    with pytest.raises(fragsight.ArgumentError, match=words):
        action()
