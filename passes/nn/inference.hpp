#pragma once

#include "passes/core/texture_layout.hpp"
#include "passes/nn/pictures.hpp"
#include "passes/nn/runner.hpp"

namespace fragsight::nn {

/// How a model's only input takes pictures.
struct PictureInput {
  /// Throws unless it takes images of one or three channels.
  explicit PictureInput(const NetworkModel& model);

  int channels = 3;
  bool channelsLast = false;
  std::optional<cv::Size> size{};  ///< It is empty if the model takes any size.
  std::optional<int> images{};     ///< It is empty if the model takes a batch of any length.
};

/// Throws, with all of the model's problems, if it has any.
void requireRunnable(const NetworkModel& model);

/// The shapes of a model's outputs for one picture of that size. It needs no device.
std::vector<Shape> outputShapesFor(const NetworkModel& model, cv::Size size);

/// How `Inference::texture` lays out a tensor.
struct ChannelPictures {
  ChannelPictures(const Node& node, int batch);
  /// Has the inspector show the channels one by one.
  void describe(TextureLayout& layout) const;

  cv::Vec4i lengths;  ///< These are of the columns, the rows, the channels and the images.
  cv::Vec4i strides;
};

/// Runs a model for whatever it is given. Every call requires a scope.
class Inference {
 public:
  /// Throws if the model cannot run, or if the options are out of range.
  Inference(engine::Workspace& workspace, NetworkModel model, const NetworkOptions& options);

  void run(std::span<const Tensor> tensors, Download* download);
  /// Scales each region to `size`.
  void run(const TextureView& texture, std::span<const PictureSource::Region> regions, cv::Size size,
           Download* download);
  /// The size to which a picture is stretched, by the options and the model.
  [[nodiscard]] cv::Size sizeFor(cv::Size picture) const;

  [[nodiscard]] std::vector<std::string> tensorNames() const;
  /// These give tensors of the last run.
  const engine::Texture& texture(std::string_view name);
  [[nodiscard]] ChannelPictures picturesOf(std::string_view name) const;
  Tensor tensor(std::string_view name);
  /// Through it a pass can read the outputs of the last run.
  [[nodiscard]] Runner& runner() { return runner_; }

 private:
  engine::Workspace* workspace_;
  NetworkModel model_;
  std::optional<cv::Size> inputSize_;
  Runner runner_;
  PictureSource pictures_;
  std::map<std::string, engine::Texture, std::less<>> textures_;
};

}  // namespace fragsight::nn
