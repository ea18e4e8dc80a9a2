#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <fragsight/context.hpp>

namespace fragsight {

namespace nn::onnx {
struct Model;
}

/// An ElementType says what a tensor's values stand for. They are held as floats, so integers are exact up to 2^24.
enum class ElementType { Float, Integer, Bool };

/// A Tensor is an array in host memory, with its last axis running fastest.
struct Tensor {
  std::vector<int> shape;
  std::vector<float> values;
  ElementType type = ElementType::Float;  ///< An input's type is ignored, since the model states it.
};

/// A TensorInfo describes an input or an output as the model's file declares it.
struct TensorInfo {
  std::string name;
  std::optional<std::vector<int>> shape{};  ///< An axis of any length is -1. There is no shape if the file has none.
  ElementType type = ElementType::Float;
};

/// A NetworkModel is the contents of an ONNX file. It needs no device, and its copies share the weights.
class FRAGSIGHT_EXPORT NetworkModel {
 public:
  /// `load` reads a file, and any external data from the same folder. It throws if they are damaged.
  /// It also takes the name of a network that `fragsight models get` has downloaded.
  static NetworkModel load(const std::filesystem::path& pathOrName);
  /// `fromBytes` takes a file that has no external data, or what `toBytes` returned.
  static NetworkModel fromBytes(std::string_view bytes);
  /// `toBytes` returns the file with its external data inside. A choice of outputs is not kept.
  [[nodiscard]] std::string toBytes() const;

  /// `withOutputs` returns the part of the model that gives these tensors, which may be inner ones.
  [[nodiscard]] NetworkModel withOutputs(const std::vector<std::string>& names) const;

  [[nodiscard]] const std::vector<TensorInfo>& inputs() const;
  [[nodiscard]] const std::vector<TensorInfo>& outputs() const;
  [[nodiscard]] int opset() const;
  /// `operators` counts the nodes of each operator.
  [[nodiscard]] std::map<std::string, int> operators() const;
  /// `metadata` returns the properties that the exporter stored.
  [[nodiscard]] const std::map<std::string, std::string>& metadata() const;
  /// `problems` has a sentence, with the cure, for each kind of thing that keeps the model from running.
  [[nodiscard]] std::vector<std::string> problems() const;

 private:
  friend const nn::onnx::Model& contentsOf(const NetworkModel& model);
  explicit NetworkModel(std::shared_ptr<const nn::onnx::Model> contents) : contents_(std::move(contents)) {}
  std::shared_ptr<const nn::onnx::Model> contents_;
};

/// A Precision is that of the weights and of the tensors between convolutions. Sums always have 32 bits.
enum class Precision { Fp16, Fp32 };

/// A PixelRange says which values a network was trained to take for black and white.
enum class PixelRange {
  Unit,      ///< The values run from 0 to 1.
  Bytes,     ///< The values run from 0 to 255.
  Signed,    ///< The values run from -1 to 1.
  ImageNet,  ///< The values are standardised by ImageNet's mean and deviation.
};

/// A ColourOrder is the order of the channels that a network was trained on.
enum class ColourOrder { Rgb, Bgr };

/// NetworkOptions say how a `Network` runs, and how pictures become its input.
struct NetworkOptions {
  Executor executor = Executor::Auto;
  Precision precision = Precision::Fp16;
  PixelRange pixels = PixelRange::Unit;  ///< The range is the one that the model was trained on.
  ColourOrder order = ColourOrder::Rgb;  ///< The order is the one that the model was trained on.
  /// Pictures are stretched to this size. By default it is the model's, or the first picture's if the model has none.
  std::optional<cv::Size> inputSize{};
  bool fuse = true;            ///< Without fusion every step is a pass of its own, which is slower.
  bool keepTensors = false;    ///< If this is set, `texture` and `tensor` can give inner tensors too.
  double maxMegabytes = 4000;  ///< An input is refused if the tensors and weights would take more on the device.
  int framesInFlight = 3;      ///< This many runs may be submitted before one must be collected, from 1 to 64.
  bool timePasses = false;     ///< If this is set, `passTimes` gives each layer's time.
};

/// A Network runs a model as GLSL passes. It compiles them at the first input, and few more for other sizes.
class FRAGSIGHT_EXPORT Network {
 public:
  /// Regions are parts of one texture, in pixels from the picture's top left corner. They run as a batch.
  struct Regions {
    TextureView texture;
    std::vector<cv::Rect2f> regions;
  };

  /// An Input is a tensor for each of the model's inputs, or pictures for its only one. A matrix is an 8-bit grey, BGR
  /// or BGRA image. Several images run as a batch, also in a model that was exported for one. An Input refers to its
  /// tensors and pixels, which are needed only until the call returns.
  class Input {
   public:
    Input(const Tensor& tensor) : contents_(std::span(&tensor, 1)) {}
    Input(const std::vector<Tensor>& tensors) : contents_(std::span(tensors)) {}
    Input(const cv::Mat& image) : contents_(std::span(&image, 1)) {}
    Input(const std::vector<cv::Mat>& images) : contents_(std::span(images)) {}
    Input(const TextureView& texture) : contents_(Regions{texture, {cv::Rect2f({}, cv::Size2f(texture.size))}}) {}
    Input(const Regions& regions) : contents_(regions) {}

   private:
    friend class Network;
    using Contents = std::variant<std::span<const Tensor>, std::span<const cv::Mat>, Regions>;
    [[nodiscard]] const Contents& contents() const { return contents_; }

    Contents contents_;
  };

  /// This constructor throws, with all of the model's `problems`, if it has any.
  Network(const Context& context, const NetworkModel& model, const NetworkOptions& options = {});
  Network(Network&& other) noexcept;
  Network& operator=(Network&& other) noexcept;
  ~Network();

  /// `run` waits for the outputs, which come in the model's order.
  std::vector<Tensor> run(const Input& input);
  /// `render` leaves the outputs on the device, for `texture`. It does not wait.
  void render(const Input& input);

  /// `submit` starts a run, of which up to `framesInFlight` may be under way.
  void submit(const Input& input);
  /// `ready` tells whether a run is in flight, and `collect` need not wait for it.
  [[nodiscard]] bool ready();
  /// `collect` waits for the outputs of the oldest run in flight.
  std::vector<Tensor> collect();
  /// `inFlight` counts the runs that have been submitted and not yet collected.
  [[nodiscard]] int inFlight() const;

  /// `textureNames` lists the outputs of the last run, and with `keepTensors` the inner tensors that were stored.
  [[nodiscard]] std::vector<std::string> textureNames() const;
  /// `texture` returns a tensor that `textureNames` lists, as RGBA32F. Each four channels form a picture, and the
  /// pictures lie one below the other, image after image. The view is valid until the next call for that name.
  TextureView texture(std::string_view name);
  /// `tensor` waits for a tensor that `textureNames` lists, and copies it to the host.
  Tensor tensor(std::string_view name);

  /// `executor` returns the executor in use, which is never `Auto`.
  [[nodiscard]] Executor executor() const;
  /// `passTimes` returns each layer's time in the run that was collected last, if `timePasses` was set.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
