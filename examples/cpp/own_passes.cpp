// Runs passes and a kernel of its own on a picture, with no window: own_passes PICTURE.pgm
#include <array>
#include <iostream>

#include <fragsight/pass.hpp>
#include <fragsight/timer.hpp>

#include "read_picture.hpp"

using namespace fragsight;

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: own_passes PICTURE.pgm");
  const cv::Mat picture = readPicture(argv[1]);

  const Context context = Context::headless();
  Texture input(context, Format::R8, picture.size());
  Texture mask(context, Format::R8, picture.size());
  Pass threshold(context, {R"(
    uniform sampler2D source;
    uniform float level;
    vec4 pass(ivec2 p) { return vec4(texelFetch(source, p, 0).r > level); })"});

  input.upload(picture);
  threshold.run(mask, {{"source", input}, {"level", 0.5F}});
  const cv::Mat bright = mask.read();

  std::cout << "mask pixels that differ from OpenCV's: " << cv::countNonZero(bright != (picture > 127)) << '\n';

  Pass grow(context, {R"(
    uniform sampler2D source;
    uniform ivec2 offsets[4];
    vec4 pass(ivec2 p) {
      vec4 most = texelFetch(source, p, 0);
      for (int i = 0; i < 4; ++i)
        most = max(most, texelFetch(source, clamp(p + offsets[i], ivec2(0), targetSize - 1), 0));
      return most;
    })"});
  const std::array<glm::ivec2, 4> offsets{{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
  PingPong grown(context, Format::R8, picture.size());
  grown.front().upload(bright);
  for (int step = 0; step < 10; ++step) {
    grow.run(grown.back(), {{"source", grown.front()}, {"offsets", offsets}});
    grown.swap();
  }

  std::cout << "pixels added by growing: " << cv::countNonZero(grown.front().read() > bright) << '\n';

  Kernel countRows(context, {R"(
    layout(local_size_x = 64) in;
    uniform sampler2D source;
    shared uint count;
    void main() {
      int thread = int(gl_LocalInvocationID.x), y = int(gl_WorkGroupID.y);
      if (thread == 0) count = 0u;
      barrier();
      for (int x = thread; x < textureSize(source, 0).x; x += 64)
        atomicAdd(count, uint(texelFetch(source, ivec2(x, y), 0).r));
      barrier();
      if (thread == 0) store(ivec2(0, y), uvec4(count));
    })"});
  Texture counts(context, Format::R32UI, {1, picture.rows});
  countRows.run(counts, {1, picture.rows}, {{"source", mask}});

  std::cout << "pixels that the kernel miscounted: " << cv::sum(counts.read())[0] - cv::countNonZero(bright) << '\n';

  Readback readback(context);
  Timer timer(context);
  timer.start();
  for (const float level : {0.25F, 0.5F, 0.75F}) {
    threshold.run(mask, {{"source", input}, {"level", level}});
    readback.start(mask);
  }
  timer.stop();
  while (readback.inFlight() > 0) std::cout << "bright: " << cv::countNonZero(readback.collect()) << '\n';
  std::cout << "milliseconds: " << timer.collect() << '\n';
} catch (const std::exception& error) {
  std::cerr << "own_passes: " << error.what() << '\n';
  return 1;
}
