#include "passes/hog/opencv_model.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"

namespace fragsight {
namespace {

cv::FileNode field(const cv::FileNode& detector, const char* name) {
  const cv::FileNode node = detector[name];
  if (node.empty()) fail(ErrorKind::Model, "it has no {}, so cv::HOGDescriptor::save did not write it", name);
  return node;
}

double number(const cv::FileNode& node, const char* name) {
  if (!node.isInt() && !node.isReal()) fail(ErrorKind::Model, "its {} holds something other than a number", name);
  return node.real();
}

double numberField(const cv::FileNode& detector, const char* name) { return number(field(detector, name), name); }

/// OpenCV 5 writes true and false in YAML, which OpenCV 4 reads as words.
bool flagField(const cv::FileNode& detector, const char* name) {
  const std::string word = lowerCased(field(detector, name).string());
  return word == "true" || (word != "false" && numberField(detector, name) != 0);
}

cv::Size sizeField(const cv::FileNode& detector, const char* name) {
  const cv::FileNode node = field(detector, name);
  if (!node.isSeq() || node.size() != 2) fail(ErrorKind::Model, "its {} is not a width and a height", name);
  return {cvRound(number(node[0], name)), cvRound(number(node[1], name))};
}

HogModel readDetector(const cv::FileNode& detector) {
  if (!detector.isMap()) fail(ErrorKind::Model, "it holds no HOG detector");
  HogGeometry geometry{.window = sizeField(detector, "winSize"),
                       .cell = sizeField(detector, "cellSize"),
                       .block = sizeField(detector, "blockSize"),
                       .stride = sizeField(detector, "blockStride"),
                       .bins = cvRound(numberField(detector, "nbins")),
                       // Files from before OpenCV 3 have no such field.
                       .signedBins = !detector["signedGradient"].empty() && flagField(detector, "signedGradient"),
                       .clip = static_cast<float>(numberField(detector, "L2HysThreshold")),
                       .sigma = static_cast<float>(numberField(detector, "winSigma")),
                       .gamma = flagField(detector, "gammaCorrection")};
  if (geometry.sigma <= 0) geometry.sigma = static_cast<float>(geometry.block.width + geometry.block.height) / 8;

  const cv::FileNode listed = detector["SVMDetector"];
  if (!listed.isSeq()) fail(ErrorKind::Model, "it has no SVMDetector; call setSVMDetector before saving it");
  std::vector<float> coefficients;
  for (const cv::FileNode& node : listed) coefficients.push_back(static_cast<float>(number(node, "SVMDetector")));
  return HogModel::fromOpenCv(coefficients, geometry);
}

}  // namespace

cv::Rect2f personInWindow(cv::Size window) {
  const cv::Size2f whole = window;
  const cv::Size2f person(0.41F * 0.75F * whole.height, 0.75F * whole.height);
  return {cv::Point2f(whole - person) / 2, person};
}

HogModel HogModel::fromOpenCv(std::span<const float> coefficients, const HogGeometry& geometry) {
  geometry.check();
  if (geometry.norm != HogNorm::L2Hys) fail(ErrorKind::Argument, "OpenCV's detectors all have the norm L2Hys");
  const cv::Size grid = geometry.grid();
  const std::size_t count = static_cast<std::size_t>(grid.area()) * geometry.depth();
  if (coefficients.size() != count && coefficients.size() != count + 1) {
    fail(ErrorKind::Argument, "there are {} coefficients, and this geometry takes {}, or one more for the bias",
         coefficients.size(), count);
  }
  const bool people = geometry.window == cv::Size(64, 128) || geometry.window == cv::Size(48, 96);
  HogModel model{.geometry = geometry,
                 .weights = std::vector<float>(count),
                 .bias = coefficients.size() > count ? coefficients.back() : 0,
                 .object = people ? personInWindow(geometry.window) : cv::Rect2f({}, cv::Size2f(geometry.window))};

  // OpenCV goes down each column, of blocks in the window and of cells in a block; fragsight goes along rows.
  const cv::Size cells(geometry.block.width / geometry.cell.width, geometry.block.height / geometry.cell.height);
  auto next = coefficients.begin();
  for (int block = 0; block < grid.area(); ++block) {
    const int ourBlock = block % grid.height * grid.width + block / grid.height;
    for (int cell = 0; cell < cells.area(); ++cell, next += geometry.bins) {
      const std::ptrdiff_t ourCell = ourBlock * cells.area() + cell % cells.height * cells.width + cell / cells.height;
      std::copy_n(next, geometry.bins, model.weights.begin() + ourCell * geometry.bins);
    }
  }
  model.check();
  return model;
}

HogModel readOpenCvModel(const std::filesystem::path& path, const std::string& bytes) {
  try {
    // OpenCV reads a '?' in a name as the start of options, but inflates only what it opens itself.
    const cv::FileStorage file = path.extension() == ".gz" ? cv::FileStorage(path.string(), cv::FileStorage::READ)
                                                           : cv::FileStorage(bytes, cv::FileStorage::MEMORY);
    return readDetector(file.getFirstTopLevelNode());
  } catch (const cv::Exception& error) {
    const bool located = error.code == cv::Error::StsParseError;  // Then `func` holds the line and the fault.
    fail(ErrorKind::Model, "it is neither a fragsight model nor a whole file from cv::HOGDescriptor::save{}",
         located ? " (" + error.func + ")" : "");
  }
}

}  // namespace fragsight
