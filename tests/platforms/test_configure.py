"""What CMake and ./run make of systems that differ from this one, which stand-ins play."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LIBRARY_ONLY = ("-DFRAGSIGHT_APPS=OFF", "-DFRAGSIGHT_LEAN=ON")


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.fixture
def configure(tmp_path):
    """Gives the messages on one line, and the build's rules if there are any."""

    def run(*options, **variables):
        build = tmp_path / "build"
        command = ["cmake", "-G", "Ninja", "-S", ROOT, "-B", build, "-DFRAGSIGHT_CUDA=OFF", *options]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        rules = (build / "build.ninja").read_text() if done.returncode == 0 else None
        return " ".join((done.stdout + done.stderr).split()), rules

    return run


def opencv(prefix, version, modules):
    """Returns the option that puts it before the system's."""
    major, minor, revision = version.split(".")
    headers = prefix / f"include/opencv{major}/opencv2"
    parts = {"MAJOR": major, "MINOR": minor, "REVISION": revision}
    write(headers / "core/version.hpp", "".join(f"#define CV_VERSION_{part} {parts[part]}\n" for part in parts))
    for module in modules.split():
        write(headers / f"{module}.hpp")
        (prefix / f"lib/libopencv_{module}.so").symlink_to(write(prefix / f"lib/libopencv_{module}.so.{version}"))
    return f"-DCMAKE_PREFIX_PATH={prefix}"


@pytest.mark.parametrize("option", ["-DCMAKE_PREFIX_PATH={}", "-DOpenCV_DIR={}/lib/cmake/opencv5"])
def test_every_module_comes_from_the_opencv_of_the_core(configure, tmp_path, option):
    opencv(tmp_path / "cv", "5.0.0", "core imgproc geometry features")
    _, rules = configure(*LIBRARY_ONLY, option.format(tmp_path / "cv"))
    assert set(re.findall(r"(\S*)/libopencv_\w+\.so", rules)) == {str(tmp_path / "cv/lib")}
    assert "opencv4" not in rules


def test_a_module_that_it_lacks_is_not_taken_from_another(configure, tmp_path):
    messages, rules = configure(*LIBRARY_ONLY, opencv(tmp_path / "cv", "4.9.0", "core imgproc features2d"))
    assert rules is None
    assert "module calib3d, which the OpenCV 4.9.0 that was found lacks" in messages


def test_a_library_of_another_version_is_refused(configure, tmp_path):
    option = opencv(tmp_path / "cv", "5.0.0", "core imgproc geometry features")
    (tmp_path / "cv/lib/libopencv_imgproc.so").unlink()
    (tmp_path / "cv/lib/libopencv_imgproc.so").symlink_to(write(tmp_path / "cv/lib/libopencv_imgproc.so.4.6.0"))
    assert "libopencv_imgproc.so.4.6.0 does not belong to the OpenCV 5.0.0" in configure(*LIBRARY_ONLY, option)[0]


def test_all_that_is_too_old_is_named_at_once(configure, tmp_path):
    prefix = tmp_path / "old"
    write(prefix / "include/stb_image.h", "/* stb_image - v2.08 - public domain image loader\n")
    write(prefix / "include/protozero/version.hpp", '#define PROTOZERO_VERSION_STRING "1.6.8"\n')
    write(prefix / "lib/cmake/fmt/fmt-config.cmake", "set(fmt_VERSION 7.1.3)\n")
    write(prefix / "lib/libexif.so")
    write(prefix / "lib/pkgconfig/libexif.pc", "Version: 0.6.20\n")
    # As on Fedora.
    write(prefix / "include/ffmpeg/libavutil/avutil.h")
    write(prefix / "include/ffmpeg/libavutil/ffversion.h", '#define FFMPEG_VERSION "n4.3.2"\n')
    messages, rules = configure(opencv(prefix, "4.2.0", "core imgproc"))
    assert rules is None
    found = dict(re.findall(r"needs (\S+) [0-9.]+ or later, and found ([0-9.]+)\.", messages))
    versions = {"OpenCV": "4.2.0", "fmt": "7.1.3", "stb": "2.08", "protozero": "1.6.8", "libexif": "0.6.20"}
    assert found == versions | {"FFmpeg": "4.3.2"}


def test_an_old_nvcc_is_passed_over_unless_cuda_is_demanded(configure, tmp_path):
    nvcc = write(tmp_path / "nvcc", "#!/bin/sh\necho 'Cuda compilation tools, release 11.5, V11.5.119'\n")
    messages, rules = configure(*LIBRARY_ONLY, "-DFRAGSIGHT_CUDA=AUTO", f"-DCMAKE_CUDA_COMPILER={nvcc}")
    assert "Building without CUDA" in messages
    assert "FRAGSIGHT_CUDA=0" in rules
    messages, rules = configure("-DFRAGSIGHT_CUDA=ON")
    assert rules is None
    assert "no nvcc 12.0 or later" in messages


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
def test_cudaarchs_chooses_the_architectures(configure):
    _, rules = configure(*LIBRARY_ONLY, "-DFRAGSIGHT_CUDA=ON", CUDAARCHS="86-real")
    assert set(re.findall(r"sm_\d+", rules)) == {"sm_86"}


def test_on_fedora_the_missing_packages_are_installed_by_dnf(tmp_path):
    for tool in ("bash", "dirname", "grep", "nproc", "sort", "tr"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    write(tmp_path / "rpm", '#!/bin/sh\n[ "$4" != fmt-devel ] && [ "$4" != stb_image-devel ]\n')
    write(tmp_path / "dnf", '#!/bin/sh\necho "dnf $*"\nexit 3\n')
    write(tmp_path / "sudo", '#!/bin/sh\nexec "$@"\n')
    done = subprocess.run([ROOT / "run", "build"], env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 3, done.stderr
    assert re.fullmatch(r"dnf install (--\S+ )+fmt-devel stb_image-devel\n", done.stdout)
