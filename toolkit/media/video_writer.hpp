#pragma once

#include "toolkit/media/video.hpp"

namespace fragsight::media {

struct Encoding {
  std::string codec{};           ///< It is a codec's name or an encoder's. By default it is H.264, or WebM's VP9.
  std::optional<int> quality{};  ///< It is the encoder's constant rate factor, for which less is better.
  bool lossless = false;
  std::string preset{};  ///< It trades speed for size, in x264's and x265's words.
  int threads = 0;       ///< With 0, FFmpeg chooses.
};

/// Throws unless FFmpeg here can write a file of that extension so. Returns a note if it lacks H.264, or else nothing.
std::string checkEncoding(const Encoding& encoding, const std::string& extension);

/// The extension of a container that can hold the encoding: MP4's if possible.
std::string extensionFor(const Encoding& encoding);

struct VideoTarget {
  std::filesystem::path path;  ///< Its extension chooses the container. "-" is Matroska on standard output.
  double framesPerSecond = 30;
  bool live = false;  ///< The file is then written in fragments, which take no memory and need no end.
};

/// A picture with its place in a video.
struct TimedPicture {
  VideoPicture picture;  ///< An image must be BGR.
  double time = 0;
  std::shared_ptr<Sound> sound{};
  double soundShift = 0;  ///< Added to the sound's times, it gives those of the pictures.
};

/// The first picture gives the video its size, its colours and its tracks of sound, and its time becomes 0.
class VideoWriter {
 public:
  virtual ~VideoWriter() = default;

  virtual void write(const TimedPicture& frame) = 0;
  /// Without it the file is not whole. With `allSound` the sound goes on past the last picture.
  virtual void finish(bool allSound) = 0;
};

/// Nothing is written before the first picture.
std::unique_ptr<VideoWriter> createVideo(const VideoTarget& target, const Encoding& encoding = {});

}  // namespace fragsight::media
