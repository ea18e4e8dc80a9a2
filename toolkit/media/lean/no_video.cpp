#include "engine/fail.hpp"
#include "toolkit/media/video_writer.hpp"

namespace fragsight::media {
namespace {

[[noreturn]] void noVideo() {
  fail(ErrorKind::File, "the lean build has no video or cameras; give it a folder of frames, or use the full build");
}

}  // namespace

std::shared_ptr<Nvdec> openNvdec(int /*cudaDevice*/) { noVideo(); }
std::unique_ptr<Video> openVideo(const Source& source, const VideoOptions& /*options*/) {
  if (!source.problem.empty()) fail(ErrorKind::File, "{}", source.problem);
  noVideo();
}
std::string checkEncoding(const Encoding& /*encoding*/, const std::string& /*extension*/) { return {}; }
std::string extensionFor(const Encoding& /*encoding*/) { return ".mp4"; }
std::unique_ptr<VideoWriter> createVideo(const VideoTarget& /*target*/, const Encoding& /*encoding*/) { noVideo(); }

}  // namespace fragsight::media
