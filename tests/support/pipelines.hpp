#pragma once

#include <opencv2/imgproc.hpp>

#include <fragsight/shader_pipeline.hpp>

#include "tests/support/support.hpp"

namespace fragsight::test {

/// A file of assets/pipelines, from the working folder if that is the checkout, else from the one that was built.
inline std::string example(const std::string& name) {
  namespace fs = std::filesystem;
  const fs::path folder = "assets/pipelines";
  const fs::path root =
      fs::exists(folder) ? fs::current_path() : fs::canonical(testData("")).parent_path().parent_path();
  return root / folder / name;
}

/// An 8-bit grey or BGR image as a shader sees it.
inline cv::Mat asRgbaFloats(const cv::Mat& image) {
  cv::Mat rgba;
  cv::cvtColor(image, rgba, image.channels() == 1 ? cv::COLOR_GRAY2RGBA : cv::COLOR_BGR2RGBA);
  rgba.convertTo(rgba, CV_32F, 1.0 / 255);
  return rgba;
}

/// A folder whose pipeline is p.glsl.
struct PipelineFolder {
  [[nodiscard]] ShaderPipeline load(const std::string& text, const ShaderOptions& options = {}) const {
    writeText(folder / "p.glsl", text);
    return {context(), folder / "p.glsl", options};
  }

  TemporaryFolder folder;
};

}  // namespace fragsight::test
