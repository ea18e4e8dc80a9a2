#include "apps/python/arrays.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <opencv2/imgproc.hpp>

#include "apps/python/process.hpp"
#include "engine/fail.hpp"

namespace fragsight::python {
namespace {

/// NumPy's letter for each of OpenCV's depths.
constexpr std::string_view kTypeLetters = "BbHhifd";
static_assert(CV_8U == 0 && CV_32F == 5 && CV_64F == 6);

py::dtype typeOf(int depth) { return py::dtype(std::string(1, kTypeLetters.at(depth))); }

int depthFor(const py::dtype& type, Content content, const char* name) {
  const char letter = type.char_();
  if (content == Content::Bytes || content == Content::BytesOrFloats) {
    if (letter == 'B') return CV_8U;
    if (letter == 'f' && content == Content::BytesOrFloats) return CV_32F;
    if (letter == 'H' && content == Content::BytesOrFloats) return CV_16U;
    fail(ErrorKind::Argument, "{} has dtype {}; convert it to uint8 from 0 to 255{}", name, std::string(py::str(type)),
         content == Content::Bytes ? "" : ", or to uint16 or float32");
  }
  if (std::string_view("biuf").find(type.kind()) == std::string_view::npos)
    fail(ErrorKind::Argument, "{} has dtype {}; it must hold real numbers", name, std::string(py::str(type)));
  const std::size_t depth = kTypeLetters.find(letter);
  return content == Content::Rows || depth == std::string_view::npos ? CV_32F : static_cast<int>(depth);
}

int channelsOf(const py::array& array, Content content, const char* name) {
  const py::ssize_t channels = array.ndim() == 3 ? array.shape(2) : 1;
  const bool planar = array.ndim() == 2 || (array.ndim() == 3 && content != Content::Rows);
  const bool suits = planar && channels >= 1 && channels <= 4 && (channels != 2 || content == Content::Numbers);
  if (suits && std::max(array.shape(0), array.shape(1)) <= INT_MAX) return static_cast<int>(channels);
  constexpr std::array kShapes{"(height, width), or (height, width, channels) with 1, 3 or 4 channels",
                               "(height, width), or (height, width, channels) with 1, 3 or 4 channels",
                               "(height, width), or (height, width, channels) with up to 4 channels",
                               "(rows, columns)"};
  fail(ErrorKind::Argument, "{} has shape {}; it must be {}", name, std::string(py::str(array.attr("shape"))),
       kShapes.at(static_cast<int>(content)));
}

bool addressable(const py::array& array, int depth, int channels) {
  const py::dtype type = array.dtype();
  const py::ssize_t item = array.itemsize();
  return type.char_() == kTypeLetters.at(depth) && (type.byteorder() == '=' || type.byteorder() == '|') &&
         (channels == 1 || array.strides(2) == item) && array.strides(1) == item * channels &&
         array.strides(0) >= array.strides(1) * array.shape(1) && array.strides(0) % item == 0 &&
         reinterpret_cast<std::uintptr_t>(array.data()) % item == 0;
}

/// A broadcast array takes next to no memory until it is copied, so its size is judged first.
void requireCopyable(const py::array& array, Content content, const char* name, double maxMegapixels) {
  py::ssize_t span = array.itemsize();
  for (py::ssize_t axis = 0; axis < array.ndim(); ++axis)
    span += (array.shape(axis) - 1) * std::abs(array.strides(axis));
  // Some pipelines reduce a real picture on the host, so only the limit that holds everywhere is theirs.
  const bool broadcast = span < array.nbytes();
  if (!broadcast && content == Content::Rows) return;
  const double limit = broadcast ? maxMegapixels : kMaxMegapixelsEver;
  const double millions = static_cast<double>(array.shape(0)) * static_cast<double>(array.shape(1)) / 1e6;
  if (millions <= limit) return;
  fail(ErrorKind::Argument, "{0} has {1:g} {2}; the limit is {3:g} {2}, so reduce it", name, millions,
       content == Content::Rows ? "million values" : "megapixels", limit);
}

/// Pillow gives NumPy a palette's indices, or inks, as if they were levels of light.
void requireLevels(py::handle image, const char* name) {
  if (py::isinstance<py::array>(image)) return;
  const py::object mode = py::getattr(image, "mode", py::none());
  if (!py::isinstance<py::str>(mode)) return;
  constexpr std::array<std::string_view, 6> kOthers{"P", "PA", "CMYK", "YCbCr", "LAB", "HSV"};
  if (const auto text = mode.cast<std::string>(); std::ranges::find(kOthers, text) != kOthers.end())
    fail(ErrorKind::Argument, R"({} has Pillow's mode {}; give its convert("RGB"))", name, text);
}

}  // namespace

ArrayView viewOf(py::handle object, Content content, const char* name, double maxMegapixels) {
  if (object.is_none()) fail(ErrorKind::Argument, "{} is None; check that it was read", name);
  requireLevels(object, name);
  py::array array = stopHereAtExit([&] { return py::array::ensure(object); });
  if (!array || (array.ndim() == 0 && !py::isinstance<py::array>(object))) {
    fail(ErrorKind::Argument, "{} is a {} that NumPy cannot take as an array; give an array in the host's memory", name,
         Py_TYPE(object.ptr())->tp_name);
  }
  const int depth = depthFor(array.dtype(), content, name);
  const int channels = channelsOf(array, content, name);
  std::size_t rowBytes = array.strides(0);
  if (array.size() == 0 || !addressable(array, depth, channels)) {
    requireCopyable(array, content, name, maxMegapixels);
    const int letter = static_cast<unsigned char>(kTypeLetters.at(depth));
    PyObject* copy = stopHereAtExit([&] { return PyObject_CallMethod(array.ptr(), "astype", "Cs", letter, "C"); });
    if (copy == nullptr) throw py::error_already_set();
    array = py::reinterpret_steal<py::array>(copy);
    rowBytes = cv::Mat::AUTO_STEP;
  }
  return {array, cv::Mat(static_cast<int>(array.shape(0)), static_cast<int>(array.shape(1)),
                         CV_MAKETYPE(depth, channels), const_cast<void*>(array.data()), rowBytes)};
}

void rgbAsBgr(const cv::Mat& rgb, cv::Mat& bgr) {
  cv::cvtColor(rgb, bgr, rgb.channels() == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGRA);
}

py::array arrayOf(const cv::Mat& matrix) {
  std::vector<py::ssize_t> shape{matrix.rows, matrix.cols};
  std::vector<std::size_t> strides{matrix.step[0], matrix.elemSize()};
  if (matrix.channels() > 1) {
    shape.push_back(matrix.channels());
    strides.push_back(matrix.elemSize1());
  }
  const py::capsule owner(new cv::Mat(matrix), [](void* held) { delete static_cast<cv::Mat*>(held); });
  return {typeOf(matrix.depth()), shape, strides, matrix.data, owner};
}

}  // namespace fragsight::python
