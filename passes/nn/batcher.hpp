#pragma once

#include <deque>
#include <exception>

#include "passes/nn/inference.hpp"

namespace fragsight::nn {

/// An area of a frame that becomes one image of the network's input. It may reach outside the frame.
struct Crop {
  cv::Size size;
  cv::Rect2f area;
};

/// The outputs of a batch that has just run, for passes that list records as shaders/nn/records.glsl describes.
class BatchOutputs {
 public:
  BatchOutputs(Runner& runner, engine::Texture& scratch, engine::AppendList& list, cv::Size size, int images)
      : size(size), images(images), runner_(runner), scratch_(scratch), list_(list) {}

  /// The output's shape for one image, without the batch's axis.
  [[nodiscard]] Shape shapeOf(std::size_t output) const;
  /// Makes room for so many numbers of each image. It comes before the passes.
  void expect(std::size_t numbers) { list_.open(numbers * images); }
  /// Runs a pass that reads those outputs as `tensor0` and so on. `name` stands for the file and the defines.
  void read(Runner::Reading reading, engine::Texture& target, const std::vector<engine::Argument>& arguments);
  /// The same for a pass that lists records, and whose texels do not matter.
  void list(const Runner::Reading& reading, cv::Size texels, std::vector<engine::Argument> arguments);
  /// Lists the first output's values, each the mean of `area` in a row.
  void listMeans(int area);

  const cv::Size size;  ///< It is that of the network's input.
  const int images;

 private:
  Runner& runner_;
  engine::Texture& scratch_;
  engine::AppendList& list_;
};

/// Runs a network on crops of frames, and brings back what a decoder lists of each. A dispatch costs a GPU about as
/// much for one small image as for many, so crops wait for others of their size while an earlier batch is under way.
/// Every call requires a scope.
class Batcher {
 public:
  static constexpr int kMaxCrops = 64;

  struct Options {
    NetworkOptions network;
    std::optional<int> batch{};  ///< It is the most crops that run together. By default it suits the device.
    float fill = 0;              ///< This grey, from 0 to 1, surrounds the frame.
    bool antialias = false;      ///< Otherwise crops are sampled as `cv::INTER_LINEAR` does, however much they shrink.
  };
  using Decoder = std::function<void(BatchOutputs&)>;

  /// The crops of one frame.
  struct Job {
    std::vector<std::vector<float>> numbers;  ///< For each crop, these are its records in the order of their rows.
    std::vector<PassTime> times{};            ///< They are those of the batches that it was part of.
    std::size_t unfinished = 0;
    std::exception_ptr error{};
  };

  Batcher(engine::Workspace& workspace, const NetworkModel& model, const Options& options, Decoder decoder);

  /// Copies the crops, so that the frame may then be changed.
  std::shared_ptr<Job> add(const FrameTexture& frame, std::span<const Crop> crops);
  /// Starts whatever waits.
  void flush();
  /// Whether `wait` would return at once.
  [[nodiscard]] bool ready(const Job& job);
  /// Throws if one of the job's batches failed.
  void wait(const Job& job);

 private:
  struct Member {
    std::shared_ptr<Job> job;
    std::size_t crop;
  };
  struct Waiting {
    cv::Size size;
    engine::Texture stack;
    std::vector<Member> members{};
  };
  struct Running {
    std::vector<Member> members;
    engine::AppendList list;
    std::exception_ptr error{};
  };

  [[nodiscard]] int capacityFor(cv::Size size) const;
  Waiting& waitingFor(cv::Size size);
  void render(const FrameTexture& frame, std::span<const Crop> crops, Waiting& batch);
  void launch(Waiting& batch);
  void takeOldest();

  engine::Workspace& workspace_;
  Options options_;
  Decoder decoder_;
  int exportedBatch_;  ///< The model takes only multiples of so many images.
  Inference inference_;
  FramePass crops_;
  engine::Texture scratch_;
  std::list<Waiting> waiting_;  ///< The one that was used last comes first. An empty one keeps its texture.
  std::deque<Running> running_;
  std::vector<engine::AppendList> spareLists_;
};

}  // namespace fragsight::nn
