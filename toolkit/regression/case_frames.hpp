#pragma once

#include "toolkit/media/video.hpp"
#include "toolkit/regression/suite.hpp"

namespace fragsight::regression {

/// A case's inputs as one sequence: pictures, .npy files, videos, and the folders of pictures and videos.
class CaseFrames {
 public:
  /// Throws if an input is missing. The case must outlive this. Without `deep`, pictures have 8 bits and no alpha.
  CaseFrames(const Case& test, bool deep);

  /// As `ShaderPipeline` takes it, or empty at the end. Throws at the line of an input that cannot be read.
  cv::Mat next();
  [[nodiscard]] const std::vector<Case::Input>& files() const { return files_; }

 private:
  cv::Mat nextOfAll();
  cv::Mat nextOf(const std::filesystem::path& file);

  const Case& case_;
  bool deep_;
  std::vector<Case::Input> files_;
  std::size_t file_ = 0;
  std::unique_ptr<media::Video> video_;
  int given_ = 0;
};

}  // namespace fragsight::regression
