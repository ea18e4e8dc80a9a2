#pragma once

#include <pybind11/numpy.h>

#include <opencv2/core/mat.hpp>

#include "engine/device.hpp"

namespace fragsight::python {

namespace py = pybind11;

constexpr double kMaxMegapixelsEver = engine::kMaxPixelsEver / 1e6;

enum class Content {
  Bytes,          ///< A grey or colour picture.
  BytesOrFloats,  ///< Likewise, for shaders.
  Numbers,        ///< Up to four channels of any real type.
  Rows,           ///< Vectors of any real type, which become floats.
};

/// `values` looks into `owner`, and must not be written to.
struct ArrayView {
  py::array owner;
  cv::Mat values;
};

/// Copies only what OpenCV cannot address in place. Throws, calling it `name`, if its type or shape does not suit, or
/// if it is broadcast to more than `maxMegapixels`.
ArrayView viewOf(py::handle object, Content content, const char* name, double maxMegapixels = kMaxMegapixelsEver);

/// Requires three or four channels.
void rgbAsBgr(const cv::Mat& rgb, cv::Mat& bgr);

/// Shares the matrix's memory.
py::array arrayOf(const cv::Mat& matrix);

}  // namespace fragsight::python
