#pragma once

#include <map>

#include "passes/hog/scanner.hpp"
#include "tests/support/atlas.hpp"

namespace fragsight::test {

/// One frame through the scanner, with every texture left to look at.
struct HogScan {
  HogScan(const Schedule& schedule, const HogModel& model, const cv::Mat& image, const ScanRange& range, bool peaks,
          float threshold)
      : workspace(context(), {.executor = schedule.executor, .kernels = schedule.kernels}),
        scanner(workspace, model, range, peaks),
        plan(scanner.prepare(image.size())) {
    engine::AppendList list(deviceOf(context()));
    scanner.scan(FrameUploader(workspace, 1).upload(image, model.geometry.colour), threshold, list);
    for (const auto& [window, score] : readRanked(list)) CHECK(listed.emplace(window, score).second);
  }

  [[nodiscard]] cv::Mat_<double> levelScores(int index) const {
    const ScanPlan::Level& level = plan->levels()[index];
    cv::Mat_<double> scores(level.windows);
    for (int i = 0; i < level.windows.area(); ++i)
      scores(i / scores.cols, i % scores.cols) = listed.at(level.firstWindow + i);
    return scores;
  }

  engine::Device::Scope scope{deviceOf(context())};
  engine::Workspace workspace;
  HogScanner scanner;
  std::shared_ptr<const ScanPlan> plan;
  std::map<std::uint32_t, float> listed;
};

inline HogGeometry perCell(cv::Size window, cv::Size cell, int bins) {
  return {.window = window,
          .cell = cell,
          .block = cell * 2,
          .stride = cell,
          .bins = bins,
          .signedBins = true,
          .norm = HogNorm::PerCell,
          .epsilon = 10,
          .border = Border::Replicate};
}

/// The texture "gradients" unpacked and upright. Of each pixel: the magnitude, the position among the bins and, with
/// `PerCell`, the pattern, red, green and blue.
inline cv::Mat_<cv::Vec6d> readGradients(const engine::Workspace& workspace, const HogGeometry& geometry) {
  const int stride = geometry.stride.width;
  const int slots = (stride + 3) / 4 * 4;
  const bool cues = geometry.norm == HogNorm::PerCell;
  const cv::Mat words = readChannels(workspace, "gradients", CV_32S, cues ? 2 * slots : slots);
  cv::Mat_<cv::Vec6d> gradients(words.cols, words.rows * stride, cv::Vec6d());
  const int positionSteps = 65536 / (geometry.bins + 1);
  const double rootSteps = 65535 / std::pow(geometry.gamma ? 2 * 255 : 2 * 255 * 255, 0.25);
  gradients.forEach([&](cv::Vec6d& pixel, const int* at) {
    const std::uint32_t* word = words.ptr<std::uint32_t>(at[1] / stride, at[0]) + at[1] % stride;
    pixel[0] = std::pow((*word >> 16) / rootSteps, 2);
    pixel[1] = (*word & 65535) / static_cast<double>(positionSteps);
    for (int i = 0; cues && i < 4; ++i) pixel[2 + (i + 1) % 4] = (word[slots] >> (8 * i)) & 255;
  });
  return gradients;
}

}  // namespace fragsight::test
