#pragma once

#include <map>

#include "toolkit/batch/input_frame.hpp"
#include "toolkit/media/video_writer.hpp"
#include "toolkit/outputs/output_files.hpp"

namespace fragsight::batch {

/// The annotated videos that are being written, one for each input that is being read.
class DrawnVideos {
 public:
  /// Where an input's drawing goes, and what becomes of a user's file there.
  struct Place {
    std::filesystem::path file;
    outputs::IfForeign policy;
  };

  DrawnVideos(media::Encoding encoding, outputs::OutputFiles& files, std::function<Place(std::size_t)> placeOf)
      : encoding_(std::move(encoding)), files_(files), placeOf_(std::move(placeOf)) {}
  DrawnVideos(const DrawnVideos&) = delete;
  DrawnVideos& operator=(const DrawnVideos&) = delete;
  ~DrawnVideos();

  /// After a failure, the rest of that video is not drawn.
  void append(const InputFrame& frame, const media::VideoPicture& drawing);
  /// Finishes the input's video, if it has one. `whole` if the input was read to its end.
  void close(std::size_t source, bool whole);
  /// The inputs whose videos are not closed.
  [[nodiscard]] std::vector<std::size_t> sources() const;

 private:
  struct Video {
    Place place;
    std::filesystem::path temporary{};  ///< It is empty for a pipe and for a live input.
    std::unique_ptr<media::VideoWriter> writer{};

    void drop();
    /// Runs the step, and drops the video if it fails.
    void attempt(const std::function<void()>& step);
  };

  void start(Video& video, const InputFrame& frame);

  media::Encoding encoding_;
  outputs::OutputFiles& files_;
  std::function<Place(std::size_t)> placeOf_;
  std::map<std::size_t, Video> videos_;
  bool checked_ = false;
};

/// Whether it is "-", a named pipe or a device, which are written as they are.
bool isPipe(const std::filesystem::path& file);

}  // namespace fragsight::batch
