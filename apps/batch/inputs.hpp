#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "apps/batch/files.hpp"
#include "apps/batch/settings.hpp"
#include "apps/media/sources.hpp"

namespace fragsight::batch {

/// Every image, video and camera of a run, those of other shards too. Each takes little more memory than its name.
class Inputs {
 public:
  /// `others` are further files that the run reads.
  Inputs(const Settings& settings, std::vector<std::filesystem::path> others);

  [[nodiscard]] std::size_t size() const { return kinds_.size(); }
  [[nodiscard]] media::Source::Kind kind(std::size_t index) const { return kinds_[index]; }
  [[nodiscard]] std::size_t count(media::Source::Kind kind) const;
  [[nodiscard]] std::string path(std::size_t index) const;
  /// Without its `relative`.
  [[nodiscard]] media::Source source(std::size_t index) const;
  /// From the deepest folder that holds all inputs.
  [[nodiscard]] std::filesystem::path relative(std::size_t index) const;

  /// Whether the run reads that file, under any name.
  [[nodiscard]] bool reads(const std::filesystem::path& file) const;

 private:
  void add(const std::string& input);

  std::deque<char> paths_;
  std::deque<std::size_t> ends_;
  std::vector<media::Source::Kind> kinds_;
  std::map<std::size_t, media::Source> unusual_;  ///< Cameras, and sources with a problem.
  std::filesystem::path here_ = std::filesystem::current_path();
  std::filesystem::path root_;
  std::vector<std::filesystem::path> others_;
  mutable std::once_flag identified_;
  mutable FileSet files_;
};

}  // namespace fragsight::batch
