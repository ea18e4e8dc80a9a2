#pragma once

#include <list>
#include <map>
#include <unordered_map>

#include "engine/pass.hpp"
#include "passes/nn/plan.hpp"
#include "passes/nn/storage.hpp"

namespace fragsight::nn {

/// The outputs of one run, on their way to the host.
class Download {
 public:
  [[nodiscard]] bool ready() const { return done_.passed(); }
  /// Waits for them.
  std::vector<Tensor> finish();

 private:
  friend class Runner;
  std::vector<Tensor> tensors_;  ///< They lack their values.
  std::vector<Storage> storage_;
  bool buffers_ = false;
  engine::Fence done_;
};

/// Runs graphs in a workspace. They share their shaders, their weights and the memory of their tensors, so that another
/// size of input costs little. Every call requires a scope.
class Runner {
 public:
  struct Options {
    Precision precision = Precision::Fp16;
    bool fuse = true;
    bool keepTensors = false;
    double maxMegabytes = NetworkOptions().maxMegabytes;
  };

  /// What a run is given.
  struct Inputs {
    std::span<const Tensor> tensors{};
    std::span<const engine::Argument> source{};  ///< These are the arguments of the source's shader file.
  };

  Runner(engine::Workspace& workspace, const Options& options);
  ~Runner();

  /// Makes current the graph that the key stands for. `build` is called unless that is one of the latest few.
  void select(const std::string& key, const std::function<Graph()>& build);
  /// Requires a graph to be current.
  [[nodiscard]] const Plan& plan() const;

  /// With a `download`, all outputs must be `Output` nodes, and it takes them.
  void run(const Inputs& inputs, Download* download = nullptr);

  /// The tensors of the last run that `read` can reach, by name.
  [[nodiscard]] std::vector<std::pair<std::string, Id>> keptTensors() const;
  /// Throws unless the name is one of those.
  [[nodiscard]] Id keptTensor(std::string_view name) const;

  /// A pass of the caller's, which reads tensors of the last run as `codeForReading` describes.
  struct Reading {
    std::string name;  ///< It stands for the file and the defines.
    std::string file;
    std::vector<Id> tensors;
    engine::Defines defines{};
  };
  void read(const Reading& reading, engine::Texture& target, const std::vector<engine::Argument>& arguments);

 private:
  struct Shaders;
  struct Loaded;
  struct Bound;

  Bound bind(const Code& code, const Plan& plan, const std::string& name, const engine::Defines& defines);
  std::shared_ptr<Storage> tableFor(const Code::Binding& binding, const Plan& plan);
  void gatherArguments(const Code& code, const Bound& bound);
  void runStep(const Plan::Step& step, const Bound& bound, std::span<const engine::Argument> source);
  void prepareDownload(Download& download);

  engine::Workspace* workspace_;
  Options options_;
  std::list<Loaded> loaded_;  ///< The first is current.
  std::unordered_map<std::string, std::unique_ptr<Shaders>> shaders_;
  std::map<std::tuple<const void*, const void*, std::string>, std::weak_ptr<Storage>> tables_;
  std::map<std::tuple<bool, Plan::Slot::Kind, int>, Storage> slots_;
  std::vector<Storage*> tensors_;  ///< It says by node where the last run has put each.
  std::vector<engine::Argument> arguments_;
};

}  // namespace fragsight::nn
