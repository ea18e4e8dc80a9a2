#include "tests/support/shell.hpp"

using namespace fragsight;
using namespace fragsight::test;

#if FRAGSIGHT_LEAN

TEST_CASE_FIXTURE(Shell, "the lean build says what to use in place of a video") {
  writeText(folder / "v.avi", "video");
  CHECK(holds(run("people v.avi").out, "folder of frames"));
}

#else

#include <opencv2/videoio.hpp>

namespace {

std::string writeClip(const std::string& path, const char* codec) {
  cv::VideoWriter writer(path, cv::CAP_FFMPEG, cv::VideoWriter::fourcc(codec[0], codec[1], codec[2], codec[3]), 10,
                         {96, 64});
  for (int frame = 0; frame < 20; ++frame) writer.write(picture({96, 64}, 3, frame + 1));
  writer.release();
  return readText(path);
}

}  // namespace

TEST_CASE_FIXTURE(Shell, "a video gives a line for each frame, and an annotated video") {
  fs::create_symlink(samplePath(), folder / "v.avi");
  const Outcome outcome = run("people v.avi --model paper --frames 4 --draw out");
  CHECK(outcome.status == 0);
  REQUIRE(outcome.lines().size() == 4);
  const media::Video drawn = media::openVideo(folder / "out/v.avi.mp4");
  CHECK(drawn.framesPerSecond == 10);
  for (int frame = 0; frame < 4; ++frame) {
    CHECK(outcome.lines()[frame].at("frame") == frame);
    CHECK(drawn.next().size() == cv::Size(768, 576));
  }
  CHECK(drawn.next().empty());
}

TEST_CASE_FIXTURE(Shell, "a damaged frame gives an error line in its place, and so does a file cut short") {
  std::string bytes = writeClip(folder / "v.avi", "MJPG");
  writeText(folder / "cut.avi", bytes.substr(0, bytes.size() / 2));
  std::size_t start = 0;
  for (int frame = 0; frame <= 5; ++frame) start = bytes.find("\xFF\xD8\xFF", start + 1);
  std::fill_n(&bytes[start], bytes.find("\xFF\xD9", start) - start, '\0');
  writeText(folder / "holed.avi", bytes);

  const std::vector<json> whole = run("detect v.avi --model m").lines();
  const Outcome holed = run("detect holed.avi --model m");
  CHECK(holed.status == 1);
  REQUIRE(holed.lines().size() == 20);
  CHECK(holed.lines()[5].at("error") == "frame 5 is damaged");
  CHECK(holed.lines()[19].at("frame") == 19);
  CHECK(holed.lines()[19].at("detections") == whole.at(19).at("detections"));

  const Outcome cut = run("detect cut.avi --model m");
  CHECK(cut.status == 1);
  CHECK(holds(cut.lines().back().at("error"), "of the 20 frames"));
}

TEST_CASE_FIXTURE(Shell, "a rotation tag is obeyed") {
  std::string bytes = writeClip(folder / "v.mp4", "mp4v");
  const cv::Mat stored = media::openVideo(folder / "v.mp4").next();
  // The track's matrix takes (x, y) to (ax + cy, bx + dy), in big-endian 16.16 fixed point.
  const auto turned = [&](int cosine, int sine) {
    const std::size_t matrix = bytes.rfind("tkhd") + 44;
    for (const auto& [offset, value] : {std::pair(0, cosine), {4, sine}, {12, -sine}, {16, cosine}}) {
      bytes[matrix + offset] = static_cast<char>(value >> 8);
      bytes[matrix + offset + 1] = static_cast<char>(value);
    }
    writeText(folder / "v.mp4", bytes);
    return media::openVideo(folder / "v.mp4").next();
  };
  const auto rotated = [&](cv::RotateFlags turn) {
    cv::Mat image;
    cv::rotate(stored, image, turn);
    return image;
  };
  checkClose(turned(0, 1), rotated(cv::ROTATE_90_CLOCKWISE), 0);
  checkClose(turned(-1, 0), rotated(cv::ROTATE_180), 0);
  checkClose(turned(0, -1), rotated(cv::ROTATE_90_COUNTERCLOCKWISE), 0);
}

TEST_CASE_FIXTURE(Shell, "a video that cannot be finished is reported") {
  writeClip(folder / "v.avi", "MJPG");
  // The limit holds for every file, so nothing but the video may be large.
  const Outcome outcome =
      run("detect v.avi --model m --threshold 99 --draw out",
          "trap '' XFSZ && ulimit -f 16 && unset FRAGSIGHT_DUMP_SHADERS && MESA_SHADER_CACHE_DISABLE=true");
  CHECK(outcome.status == 1);
  CHECK(holds(outcome.err, "cannot finish"));
}

TEST_CASE_FIXTURE(Shell, "a run told to end leaves whole lines and a playable video") {
  fs::create_symlink(samplePath(), folder / "v.avi");
  for (const char* signal : {"INT", "TERM"}) {
    const Outcome outcome =
        run(fmt::format("people v.avi --model paper --frames 200 --draw out -o {0} & until [ -s {0} ] || ! kill -0 $!; "
                        "do sleep 0.05; done; "
                        "kill -{0} $!; wait $!; status=$?; cp {0} .out; exit $status",
                        signal));
    CHECK(outcome.status == 1);
    const media::Video drawn = media::openVideo(folder / "out/v.avi.mp4");
    std::size_t frames = 0;
    while (!drawn.next().empty()) ++frames;
    CHECK(frames == outcome.lines().size());
  }
}

#endif
