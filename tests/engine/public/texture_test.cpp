#include <fragsight/texture.hpp>

#include "tests/engine/public/formats.hpp"

using namespace fragsight;
using namespace fragsight::test;

TEST_CASE("a texture of every format starts as zeros, takes its own size in memory, and gives back what was uploaded") {
  for (const FormatCase& format : kFormatCases) {
    CAPTURE(format.name);
    const cv::Size size(37, 21);
    const std::size_t before = context().allocatedBytes();
    Texture texture(context(), format.format, size);
    CHECK(context().allocatedBytes() - before == static_cast<std::size_t>(size.area() * format.texelBytes));
    CHECK(texture.view().size == size);
    CHECK(texture.view().format == format.format);
    CHECK(texture.read().type() == format.matType);
    checkClose(texture.read(), cv::Mat::zeros(size, format.matType), 0);

    const cv::Mat withGaps = randomTexels(format, {50, 30})(cv::Rect({3, 2}, size));
    texture.upload(withGaps);
    checkClose(texture.read(), withGaps, 0);
    CHECK(context().wrap(texture.view().id).format == format.format);
  }
}

TEST_CASE("read-backs come in order, each with the texels of its own moment") {
  Readback readback(context());
  for (const int frames : {7, 2}) {
    CHECK_FALSE(readback.ready());
    std::vector<cv::Mat> sent;
    {
      Texture texture(context(), Format::RGB8, {33 + frames, 9});
      cv::Mat reused;
      for (int frame = 0; frame < frames; ++frame) {
        sent.push_back(picture(texture.view().size, 3, frame + 1));
        sent.back().copyTo(reused);
        texture.upload(reused);
        reused = 0;
        readback.start(texture);
      }
    }
    CHECK(readback.inFlight() == frames);
    while (!readback.ready()) {
    }
    std::vector<cv::Mat> received;
    while (readback.inFlight() > 0) received.push_back(readback.collect());
    for (int frame = 0; frame < frames; ++frame) checkClose(received.at(frame), sent[frame], 0);
  }
}

TEST_CASE("a steady stream of uploads and read-backs stops allocating, and frees everything in the end") {
  const std::size_t before = context().allocatedBytes();
  {
    Texture texture(context(), Format::R8, {16, 16});
    Readback readback(context());
    std::size_t steady = 0;
    for (int frame = 0; frame < 12; ++frame) {
      texture.upload(picture({16, 16}, 1));
      readback.start(texture.view());
      if (readback.inFlight() == 2) readback.collect();
      if (frame == 5) steady = context().allocatedBytes();
    }
    CHECK(context().allocatedBytes() == steady);
  }
  CHECK(context().allocatedBytes() == before);
}

TEST_CASE("a texture keeps its context alive") {
  Texture texture(Context::headless(), Format::R8, {8, 8});
  texture.upload(picture({8, 8}, 1));
  checkClose(texture.read(), picture({8, 8}, 1), 0);
}

TEST_CASE("a misused texture or read-back says what is wrong") {
  Texture texture(context(), Format::RGBA16F, {4, 3});
  Readback readback(context());
  const auto refused = [](const std::function<void()>& call, std::initializer_list<std::string> words) {
    checkError(call, ErrorKind::Argument, words);
  };
  refused([] { Texture(context(), Format::R8, {0, 3}); }, {"0x3"});
  refused([] { Texture(context(), Format::R8, {-1, 3}); }, {"-1x3"});
  refused([&] { texture.upload(cv::Mat(3, 4, CV_8UC4)); }, {"CV_8UC4", "rgba16f", "CV_32FC4"});
  refused([&] { texture.upload(cv::Mat(4, 3, CV_32FC4)); }, {"3x4", "4x3"});
  refused([&] { texture.upload({}); }, {"0x0"});
  refused([&] { texture.upload(cv::Mat(std::vector{3, 4, 2}, CV_32FC4)); }, {"3 dimensions"});
  refused([&] { readback.collect(); }, {"no copy", "start()"});
  refused([&] { readback.start(TextureView{}); }, {"not a texture"});
  refused([&] { readback.start(Texture(Context::headless(), Format::R8, {1, 1})); }, {"another context"});
  CHECK(readback.inFlight() == 0);

  moveAway(texture);
  moveAway(readback);
  refused([&] { (void)texture.read(); }, {"Texture was moved from"});
  refused([&] { (void)texture.view(); }, {"Texture was moved from"});
  refused([&] { texture.upload({}); }, {"Texture was moved from"});
  refused([&] { readback.collect(); }, {"Readback was moved from"});
  Context moved = context();
  moveAway(moved);
  refused([&] { Texture(moved, Format::R8, {1, 1}); }, {"Context was moved from"});
  texture = Texture(context(), Format::R8, {2, 2});
  CHECK(texture.read().size() == cv::Size(2, 2));
}
