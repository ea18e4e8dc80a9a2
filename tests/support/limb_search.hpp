#pragma once

#include "passes/limbs/search.hpp"
#include "passes/limbs/selection.hpp"
#include "tests/reference/limbs.hpp"
#include "tests/support/support.hpp"

namespace fragsight::test {

/// One image through one round of the search, with every texture left to look at.
struct Search {
  static constexpr int kMinRank = 100;

  Search(const Schedule& schedule, const cv::Mat& image, int reduction)
      : workspace(context(), {.executor = schedule.executor, .kernels = schedule.kernels}) {
    engine::AppendList list(deviceOf(context()));
    const TextureView frames = FrameUploader(workspace, 1).upload(image, true).texture;
    const auto plan = LimbSearch(workspace, shapes).run(frames, {{image.size(), reduction}}, kMinRank / 4080.0F, list);
    limbs = selectLimbs(list.read(), *plan, shapes, options).front();
    plane = plan->plane();
    area = {CanvasPlan::offsetOf(plan->pages().front().tiles.front()), plan->images().front().reducedSize()};

    cv::Mat values;
    image.convertTo(values, CV_64F, 1 / 255.0);
    for (int channel = image.channels() - 1; channel >= 0; --channel) channels.emplace_back(channelOf(values, channel));
  }

  [[nodiscard]] cv::Mat read(const char* name) const { return context().read(workspace.texture(name).view()); }

  [[nodiscard]] reference::Bar bar(int shape) const {
    return {options.sizes[shape / 5].length, options.sizes[shape / 5].width, shape % 5 * 36.0};
  }

  /// So much of "kernels", with the mask's centre in the middle.
  [[nodiscard]] cv::Mat mask(int shape, cv::Size size) const {
    const cv::Mat wrapped = channelOf(read("kernels")(cv::Rect({0, shape / 4 * plane.height}, plane)), shape % 4);
    return cv::repeat(wrapped, 2, 2)(cv::Rect(cv::Point(plane - size / 2), size));
  }

  /// Within the image.
  [[nodiscard]] cv::Mat response(int shape, int channel) const {
    return read("responses")(area + cv::Point(channel * plane.width, (shape % 4 * 3 + shape / 4) * plane.height));
  }

  /// Of "ranks" or "row_maxima", without the mark of a dark limb.
  [[nodiscard]] cv::Mat_<int> words(const char* name, int shape) const {
    const cv::Mat layer = read(name)(cv::Rect({0, shape / 4 * plane.height}, plane));
    return channelOf(cv::Mat(plane, CV_16UC4, layer.data) & cv::Scalar::all(0x7FFF), shape % 4);
  }

  engine::Device::Scope scope{deviceOf(context())};
  engine::Workspace workspace;
  LimbOptions options{.sizes = {{22, 13}, {9.5F, 4}}, .angles = 5, .separation = 0, .maxLimbs = {}};
  std::vector<LimbShape> shapes = shapesFor(options);
  std::vector<Limb> limbs;
  cv::Size plane;
  cv::Rect area;
  std::vector<cv::Mat_<double>> channels;  ///< Red first.
};

}  // namespace fragsight::test
