#pragma once

#include <fragsight/frame.hpp>

#include "toolkit/following/follower.hpp"
#include "toolkit/media/video.hpp"

namespace fragsight::batch {

/// A picture, or why there is none, or the mark that an input has ended.
struct InputFrame {
  std::size_t source = 0;
  int index = 0;
  std::optional<double> time{};  ///< A still picture has none.
  std::optional<int> dropped{};  ///< A live input counts the frames that it has dropped so far.
  double share = 1;              ///< Of its source, that is done with this frame.
  cv::Size size{};
  std::optional<Frame> prepared{};  ///< This is what the pipeline takes.
  std::string error{};
  Names problems{};           ///< Each gives an error line, and the frame still has its results.
  std::string fingerprint{};  ///< It is that of the source, from before it was read.
  bool last = false;          ///< Whether nothing more of its source follows.
  bool isMark = false;        ///< Whether it says no more than that.
  std::size_t stream = 0;     ///< It is the source, or for a frame in a folder the first source of that folder.
  bool endsStream = false;
  bool reported = true;  ///< Otherwise it lies between two strides, and is read only to be redacted.
  std::optional<following::Followed> followed{};

  // These are set only if the frame is to be drawn, cropped or redacted.
  media::VideoPicture picture{};
  media::VideoPicture redacted{};
  double framesPerSecond = 0;
  std::shared_ptr<media::Sound> sound{};
  double soundShift = 0;
  bool wholeVideo = false;  ///< A mark has this if its video was read to the end.
};

/// Whatever goes wrong with an input, lack of memory too, fails that input alone. Gives the message, or nothing.
template <typename Step>
std::string errorOf(Step step) {
  try {
    step();
    return {};
  } catch (const std::bad_alloc&) {
    return "there is not enough memory to decode it";
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace fragsight::batch
