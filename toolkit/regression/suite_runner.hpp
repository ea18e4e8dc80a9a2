#pragma once

#include <array>
#include <functional>
#include <set>

#include "passes/user/spec.hpp"
#include "toolkit/batch/bound_input.hpp"
#include "toolkit/regression/suite.hpp"

namespace fragsight::regression {

/// Runs the cases of one pipeline, each under both executors.
class SuiteRunner {
 public:
  /// Throws for every mistake in the pipeline or its tests that shows without running them.
  /// `failures` is the folder for pictures of failures.
  SuiteRunner(const Context& context, const std::filesystem::path& pipeline, std::filesystem::path failures);

  [[nodiscard]] const std::vector<Case>& cases() const { return cases_; }

  /// What is wrong with the first texture that differs from its golden, or nothing if none does.
  /// A golden that the case never reaches is wrong too, since a frame or a pass has gone.
  std::string check(const Case& test);
  /// Replaces those of the case's goldens that it would fail, and adds a line to `changes` for each file that it
  /// touches. If a texture has NaN or the executors disagree it touches none, and says why.
  std::string update(const Case& test, std::vector<std::string>& changes);

 private:
  /// One checked texture of one frame.
  struct Snapshot {
    const Case& test;
    int frame;
    std::string texture;
    std::array<cv::Mat, 2> byExecutor;
  };
  using Judge = std::function<std::string(const Snapshot&)>;

  /// It shows what the public class keeps to itself.
  struct TestedPipeline : ShaderPipeline {
    using ShaderPipeline::pipeline;
    using ShaderPipeline::ShaderPipeline;
  };

  /// A file of version 1 under tests of version 1 reads pictures as it did when its goldens were made.
  [[nodiscard]] bool takesDeepPictures(const Case& test) const;
  [[nodiscard]] std::vector<batch::BoundInput> boundInputs(const Case& test) const;
  /// Whether the golden is there, and both executors pass against it.
  [[nodiscard]] bool holds(const Snapshot& snapshot) const;
  void removeFailurePictures(const Case& test) const;
  void validate(const Case& test);
  void configure(const Case& test);
  [[nodiscard]] std::vector<std::string> checkedTextures(const Case& test) const;
  /// Stops at the first snapshot that the judge finds fault with.
  std::string run(const Case& test, const Judge& judge);
  [[nodiscard]] std::string differences(const Snapshot& snapshot, const cv::Mat& expected, int executor,
                                        std::string_view against) const;
  [[nodiscard]] std::filesystem::path goldenOf(const Snapshot& snapshot) const;
  /// The files in the case's folder that are named as goldens are.
  [[nodiscard]] std::set<std::filesystem::path> storedGoldens(const Case& test) const;

  std::filesystem::path goldens_;
  std::filesystem::path failures_;
  std::array<TestedPipeline, 2> pipelines_;
  std::vector<Case> cases_;
};

}  // namespace fragsight::regression
