"""Threads, forks, the interpreter's exit, and what the extension brings into a process."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import fragsight
from fragsight import _core


def test_threads_share_a_pipeline_or_have_their_own(footballer):
    images = [footballer[:150, left : left + 90] for left in range(0, 240, 20)]
    shared = fragsight.PeopleDetector(threshold=-3)
    expected = [shared(image) for image in images]
    assert len({repr(found) for found in expected}) == len(images)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shared, images * 2)) == expected * 2
        assert list(pool.map(lambda image: fragsight.PeopleDetector(threshold=-3)(image), images[:4])) == expected[:4]
        closed = pool.map(lambda image: (shared(image), shared.close())[0], images[:4])
        assert list(closed) == expected[:4]


def test_any_thread_may_destroy_a_pipeline(script):
    source = """
        def threads():
            return len(os.listdir("/proc/self/task"))
        def cycle():
            held = [fragsight.FaceDetector()]
            for job in (lambda: held[0](image), lambda: held[0].submit(image), held.clear):
                thread = threading.Thread(target=job)
                thread.start()
                thread.join()
        cycle()
        before = threads()
        for _ in range(4):
            cycle()
        print(threads() - before < 4)
    """
    assert script(source) == ["True"]


def test_other_threads_run_during_a_call(footballer):
    detector, calls, stop = fragsight.PeopleDetector(), [], threading.Event()
    detector(footballer)

    def work():
        while not stop.is_set() and len(calls) < 200:
            calls.append(detector(footballer))

    # With so long an interval, this thread gets the GIL back only if the call gives it up.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=work)
        thread.start()
        stop.set()
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert len(calls) < 200


@pytest.mark.parametrize("call", ["detector(image)", "fragsight.k_means(image, 3)", "fragsight.LimbFinder().open()"])
def test_exit_with_frames_in_flight_and_daemons_at_work(script, call):
    source = f"""
        detector, idle, started = fragsight.PeopleDetector(), fragsight.FaceDetector(), threading.Barrier(3)
        idle.submit(image)
        def work():
            {call}
            started.wait()
            while True:
                {call}
        for _ in range(2):
            threading.Thread(target=work, daemon=True).start()
        started.wait()
        print("done")
    """
    assert script(source) == ["done"]


def test_a_child_forked_after_use_gets_an_error_and_can_exit(script):
    source = """
        detector, stop = fragsight.FaceDetector(), threading.Event()
        before = detector(image)
        def work():
            while not stop.is_set():
                detector(image)
        thread = threading.Thread(target=work)
        thread.start()
        if (child := os.fork()) == 0:
            for call in (lambda: detector(image), lambda: fragsight.LimbFinder()(image), fragsight.list_devices):
                try:
                    call()
                except fragsight.DeviceError as error:
                    print("spawn" in str(error))
            pickle.loads(pickle.dumps(detector))
            detector.close()
            sys.exit(7)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        stop.set()
        thread.join()
        sys.stdout.flush()
        if (child := os.fork()) == 0:
            del detector
            sys.exit(8)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), detector(image) == before)
    """
    assert script(source) == ["True", "True", "True", "7", "8", "True"]


def test_a_child_forked_before_use_works(script):
    source = """
        import multiprocessing
        detector = fragsight.PeopleDetector()
        detector.set_threshold(-9)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            found = pool.apply(detector, [image])
        print(found == detector(image) != [])
    """
    assert script(source) == ["True"]


def test_no_codecs_are_linked_and_one_symbol_is_exported(script):
    needed = subprocess.check_output(["ldd", _core.__file__], text=True)
    assert "opencv_core" in needed
    assert not [name for name in ("imgcodecs", "videoio", "avcodec", "avformat") if name in needed]
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", _core.__file__], text=True)
    assert symbols.split() == ["PyInit__core"]
    assert script("print('torch' in sys.modules, 'cv2' in sys.modules)") == ["False", "False"]


def test_the_stub_names_all_that_the_extension_has():
    stub = {}
    source = Path(_core.__file__).with_name("_core.pyi").read_text()
    exec("from __future__ import annotations\n" + source.replace("from ._", "from fragsight._"), stub)

    def public(names):
        return {name for name in names if not name.startswith("_")}

    defined = public(name for name, value in stub.items() if callable(value) and value.__module__ in (None, "builtins"))
    assert defined == public(vars(_core))
    for name in defined:
        assert public(dir(stub[name])) == public(dir(getattr(_core, name))), name
