#pragma once

#include <string_view>

#include "engine/workspace.hpp"
#include "tests/support/support.hpp"

namespace fragsight::test {

/// A named texture with its layers side by side as channels, its bytes taken as values of `depth`, and only the first
/// `channels` of them kept.
inline cv::Mat readChannels(const engine::Workspace& workspace, std::string_view name, int depth, int channels) {
  const TextureView view = workspace.texture(name).view();
  const cv::Mat texels = context().read(view);
  const int each = static_cast<int>(texels.elemSize()) / CV_ELEM_SIZE(depth);
  std::vector<cv::Mat> planes;
  for (int top = 0; top < texels.rows; top += view.size.height) {
    std::vector<cv::Mat> layer;
    cv::split(cv::Mat(view.size, CV_MAKETYPE(depth, each), texels.data + top * texels.step), layer);
    planes.insert(planes.end(), layer.begin(), layer.end());
  }
  planes.resize(channels);
  cv::Mat merged;
  cv::merge(planes, merged);
  return merged;
}

/// The texture "pyramid" as a grey or BGR picture.
inline cv::Mat readAtlas(const engine::Workspace& workspace) {
  const TextureView view = workspace.texture("pyramid").view();
  const cv::Mat texels = context().read(view);
  const cv::Mat bytes(texels.rows, texels.cols * 8, CV_8U, texels.data);
  std::vector<cv::Mat> planes;
  for (int top = bytes.rows - view.size.height; top >= 0; top -= view.size.height) {
    planes.push_back(bytes.rowRange(top, top + view.size.height));
  }
  cv::Mat atlas;
  cv::merge(planes, atlas);
  return atlas;
}

}  // namespace fragsight::test
