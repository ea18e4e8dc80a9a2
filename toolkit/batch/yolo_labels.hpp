#pragma once

#include "toolkit/batch/line.hpp"
#include "toolkit/batch/output_tree.hpp"
#include "toolkit/batch/task.hpp"
#include "toolkit/batch/yolo_classes.hpp"
#include "toolkit/outputs/output_files.hpp"

namespace fragsight::batch {

/// A folder with a text file for each frame, as YOLO's trainers and the labelling tools read it. A run writes the rows
/// of its own classes, and keeps the others.
class YoloLabels {
 public:
  /// Throws if two inputs would share a file, or a file would replace an input. Touches nothing.
  YoloLabels(const Settings& settings, const Inputs& inputs, const Task& task, outputs::OutputFiles& files);

  [[nodiscard]] bool exist(std::size_t source, const Line& line) const;
  /// Finds the classes in classes.txt, or adds them at the end.
  void open();
  /// Takes all lines of one frame.
  void write(std::size_t source, std::span<const Line> lines);

 private:
  [[nodiscard]] std::filesystem::path classesFile() const { return tree_.folder() / "classes.txt"; }
  [[nodiscard]] std::filesystem::path fileOf(std::size_t source, int frame) const;
  void requireDistinctNames() const;
  /// Runs for other classes may be adding to the same files.
  [[nodiscard]] outputs::Descriptor lockFolder() const;
  /// One class's rows in a file.
  struct Rows {
    const YoloClass* of = nullptr;
    std::string before{};
    std::string now{};
  };
  /// The keys are the classes' numbers. The first class is always there, since it stands for the run in the ledger.
  [[nodiscard]] std::map<std::size_t, Rows> rowsOf(std::span<const Line> lines) const;
  /// Whether this run may change those rows in a file that is there.
  [[nodiscard]] bool mayChange(const std::filesystem::path& file, const Rows& rows) const;

  const Settings& settings_;
  const Inputs& inputs_;
  const Task& task_;
  outputs::OutputFiles& files_;
  OutputTree tree_;
  Names names_;
  std::vector<YoloClass> classes_;
};

}  // namespace fragsight::batch
