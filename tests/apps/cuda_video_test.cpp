#include <opencv2/imgproc.hpp>

#include "tests/support/shell.hpp"
#include "toolkit/media/video_writer.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// Lean builds have no video, and some containers no NVDEC.
bool hasNvdec() {
  try {
    return media::openNvdec(context().cuda().index) != nullptr;
  } catch (const Error& error) {
    MESSAGE("Skipped: ", std::string(error.what()));
    return false;
  }
}

void writeStreet(const std::string& path, cv::Size size, const media::Encoding& encoding = {}) {
  const auto street = media::openVideo(samplePath());
  const auto writer = media::createVideo({path, 10}, encoding);
  for (int frame = 0; frame < 40; ++frame) {
    cv::Mat picture;
    cv::resize(street->next(), picture, size);
    writer->write({{picture}, frame / 10.0});
  }
  writer->finish(true);
}

}  // namespace

TEST_CASE_FIXTURE(Shell, "the GPU's decoder gives the same lines and drawings as the software one" * kNeedsCuda) {
  if (!hasNvdec()) return;
  writeStreet(folder / "a.mp4", {1280, 720});
  writeStreet(folder / "b.mkv", {770, 578});
  writeStreet(folder / "c.mp4", {1024, 768}, {.codec = "hevc"});
  writeText(folder / "copy.glsl", "//!pass a\n//!input frame\nvec4 pass(ivec2 p) { return read(frame, p); }");
  for (const char* command :
       {"people a.mp4 b.mkv c.mp4 --min-size 64", "people a.mp4 b.mkv --model paper --threshold -1",
        "faces a.mp4 b.mkv c.mp4 --threshold 0.05", "faces b.mkv --cuda off --threshold 0.05",
        "scenes a.mp4 b.mkv a.png c.mp4", "limbs a.mp4 b.mkv --stride 7", "track b.mkv --box 300,100,200,120",
        "shader run copy.glsl b.mkv a.mp4 --start 2.5", "people a.mp4 --draw DECODER"}) {
    const auto with = [&](const std::string& decoder) {
      std::string arguments = fmt::format("{} --decoder {}", command, decoder);
      if (const std::size_t at = arguments.find("DECODER"); at != std::string::npos) arguments.replace(at, 7, decoder);
      const Outcome outcome = run(arguments);
      CHECK_MESSAGE(outcome.status == 0, arguments, ": ", outcome.err);
      return outcome.lines();
    };
    const std::vector<json> expected = with("software");
    CHECK_MESSAGE(json::diff(expected, with("hardware")).dump().substr(0, 500) == "[]", std::string(command));
  }
  CHECK((readText(folder / "hardware/a.mp4") == readText(folder / "software/a.mp4")));
}

TEST_CASE_FIXTURE(Shell,
                  "video that the GPU cannot decode is an error if it is demanded, and otherwise not" * kNeedsCuda) {
  if (!hasNvdec()) return;
  writeStreet(folder / "codec.mkv", {1280, 720}, {.codec = "ffv1"});
  // H.264 on the GPU is at most 4,096 pixels wide.
  writeStreet(folder / "size.mkv", {8400, 128});
  for (const char* name : {"codec.mkv", "size.mkv"}) {
    const std::string command = fmt::format("scenes {} --threads 2 --decoder ", name);
    CHECK(holds(run(command + "hardware").out, "the GPU cannot decode"));
    CHECK(run(command + "auto").out == run(command + "software").out);
  }
}
