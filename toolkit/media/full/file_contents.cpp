#include <fstream>
#include <opencv2/imgcodecs.hpp>

#include "toolkit/media/full/decoders.hpp"
#include "toolkit/media/full/demuxer.hpp"

namespace fragsight::media {
namespace {

bool hasSecondFrame(const std::filesystem::path& path) {
  try {
    Demuxer demuxer({Source::Kind::Video, path, {}});
    return demuxer.next() != nullptr && demuxer.next() != nullptr;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Contents contentsOf(const std::filesystem::path& path) {
  constexpr int kProbedBytes = 1 << 14;
  std::string start(kProbedBytes + AVPROBE_PADDING_SIZE, '\0');
  const auto length = static_cast<int>(std::ifstream(path, std::ios::binary).read(start.data(), kProbedBytes).gcount());
  if (length == 0) return Contents::Unknown;
  // Newer versions of FFmpeg know a playlist only together with its name.
  if (start.starts_with("#EXTM3U") && start.find("#EXT-X-") != std::string::npos) return Contents::Video;
  takeOverFfmpegLog();
  // Without the name, which is enough for FFmpeg to take a text file for a video.
  ConstSince5<AVProbeData> probe{"", reinterpret_cast<unsigned char*>(start.data()), length, nullptr};
  int score = AVPROBE_SCORE_EXTENSION;
  const AVInputFormat* format = av_probe_input_format2(&probe, 1, &score);
  const std::string_view name = format != nullptr ? format->name : "";
  if (name == "gif") return hasSecondFrame(path) ? Contents::Video : Contents::Image;
  if (name.ends_with("_pipe") || startsAsHeif(start) || cv::haveImageReader(path)) return Contents::Image;
  return name.empty() ? Contents::Unknown : Contents::Video;
}

}  // namespace fragsight::media
