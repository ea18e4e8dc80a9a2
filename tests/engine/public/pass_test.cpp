#include <fragsight/pass.hpp>

#include "tests/engine/public/formats.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// Conway's Game of Life on a torus.
constexpr const char* kLife = R"(
  uniform usampler2D cells;
  uvec4 pass(ivec2 p) {
    uint block = 0u;
    for (int i = 0; i < 9; ++i)
      block += texelFetch(cells, (p + ivec2(i % 3, i / 3) - 1 + targetSize) % targetSize, 0).r;
    return uvec4(block == 3u || (block == 4u && texelFetch(cells, p, 0).r == 1u));
  })";

cv::Mat_<ushort> nextGeneration(const cv::Mat_<ushort>& cells) {
  cv::Mat_<ushort> wrapped;
  cv::copyMakeBorder(cells, wrapped, 1, 1, 1, 1, cv::BORDER_WRAP);
  cv::Mat_<ushort> next(cells.size());
  for (int y = 0; y < cells.rows; ++y) {
    for (int x = 0; x < cells.cols; ++x) {
      const int neighbours = cv::countNonZero(wrapped(cv::Rect(x, y, 3, 3))) - cells(y, x);
      next(y, x) = neighbours == 3 || (neighbours == 2 && cells(y, x) == 1) ? 1 : 0;
    }
  }
  return next;
}

float runOnOneTexel(const ShaderCode& code, Executor executor = Executor::Auto) {
  Texture target(context(), Format::R32F, {1, 1});
  Pass(context(), code, {executor}).run(target);
  return target.read().at<float>(0);
}

}  // namespace

TEST_CASE("a pass that ping-pongs plays the Game of Life") {
  for (const Executor executor : kExecutors) {
    cv::Mat_<ushort> cells(29, 43);
    cv::RNG(1).fill(cells, cv::RNG::UNIFORM, 0, 2);
    Pass life(context(), {kLife}, {executor});
    CHECK(life.executor() == executor);
    PingPong board(context(), Format::R16UI, cells.size());
    Texture& latest = board.front();
    latest.upload(cells);
    for (int generation = 0; generation < 7; ++generation) {
      life.run(board.back(), {{"cells", board.front()}});
      board.swap();
      cells = nextGeneration(cells);
    }
    CHECK(cv::countNonZero(cells) > 100);
    checkClose(latest.read(), cells, 0);
  }
  CHECK(Pass(context(), {kLife}).executor() != Executor::Auto);
}

TEST_CASE("one pass serves targets of several sizes and formats") {
  for (const Executor executor : kExecutors) {
    Pass pass(context(), {"vec4 pass(ivec2 p) { return vec4(targetSize - p, 0, 0) / 255.0; }"}, {executor});
    Texture bytes(context(), Format::RG8, {9, 17});
    Texture words(context(), Format::R16, {131, 1});
    pass.run(bytes);
    pass.run(words);
    CHECK(bytes.read().at<cv::Vec2b>(16, 2) == cv::Vec2b(7, 1));
    CHECK(words.read().at<ushort>(1) == 130 * 257);
  }
}

TEST_CASE("a file's includes are found beside it and beside the main file, and take effect once") {
  const TemporaryFolder folder;
  writeText(folder / "main.glsl",
            "\xEF\xBB\xBF#include \"lib/a.glsl\"\r\n#include \"c.glsl\"\r\n"
            "vec4 pass(ivec2 p) { return vec4(a() + c() + EXTRA); }\r\n");
  writeText(folder / "lib/a.glsl", "#include \"b.glsl\"\n#include \"c.glsl\"\nfloat a() { return 1.0 + b() + c(); }");
  writeText(folder / "lib/b.glsl", "float b() { return 20.0; }");
  writeText(folder / "c.glsl", "float c() { return 300.0; }");
  ShaderCode code = ShaderCode::load(folder / "main.glsl");
  code.defines["EXTRA"] = "4000.0";
  for (const Executor executor : kExecutors) CHECK(runOnOneTexel(code, executor) == 4621);
  CHECK(runOnOneTexel({"#include \"c.glsl\"\nvec4 pass(ivec2 p) { return vec4(c()); }", folder / "unsaved"}) == 300);
}

TEST_CASE("a mistake in a user's code is reported at its file and line") {
  const TemporaryFolder folder;
  writeText(folder / "main.glsl", "// One.\n#include \"lib/bad.glsl\"\nvec4 pass(ivec2 p) { return vec4(bad()); }");
  writeText(folder / "lib/bad.glsl", "/* One,\ntwo. */\nfloat bad() { return undeclared; }");
  for (const Executor executor : kExecutors) {
    const auto refused = [&](const ShaderCode& code, std::initializer_list<std::string> words) {
      checkError([&] { runOnOneTexel(code, executor); }, ErrorKind::Shader, words);
    };
    refused(ShaderCode::load(folder / "main.glsl"), {"'main.glsl'", folder / "lib/bad.glsl:3:", "return undeclared;"});
    refused({.text = "\nvec4 pass(ivec2 p) { return typo; }", .defines = {{"A", "1"}}}, {"<string>:2:", "typo"});
    refused({"\n\n#include \"absent.glsl\"", "mine"}, {"mine:3:", "absent.glsl", "not found"});
    refused({"#version 330\n"}, {"<string>:1:", "remove #version"});
    refused({""}, {"r32f", "`vec4 pass(ivec2 p)`"});
    refused({.text = "", .defines = {{"A B", "1"}}}, {"'A B'", "macro"});
    refused({.text = "", .defines = {{"A", "1\n2"}}}, {"line break"});
    Texture integers(context(), Format::R32UI, {1, 1});
    Pass floats(context(), {"vec4 pass(ivec2 p) { return vec4(1); }"}, {executor});
    checkError([&] { floats.run(integers); }, ErrorKind::Shader, {"`uvec4 pass(ivec2 p)`"});
  }
  checkError([&] { ShaderCode::load(folder / "absent.glsl"); }, ErrorKind::File, {"absent.glsl"});
  checkError([&] { ShaderCode::load(folder.path()); }, ErrorKind::File, {"directory"});
}

TEST_CASE("a kernel shares memory, and changes only the texels that it stores") {
  Kernel reverse(context(), {R"(
    layout(local_size_x = 4) in;
    uniform int first;
    shared int row[4];
    void main() {
      row[gl_LocalInvocationID.x] = first + int(gl_GlobalInvocationID.x);
      barrier();
      store(ivec2(gl_GlobalInvocationID.xy), vec4(row[3u - gl_LocalInvocationID.x] + targetSize.y));
    })"});
  Texture target(context(), Format::R32F, {6, 2});
  target.upload(cv::Mat(2, 6, CV_32F, -1));
  reverse.run(target, {2, 1}, {{"first", 8}});
  checkClose(target.read(), cv::Mat_<float>({2, 6}, {13, 12, 11, 10, 17, 16, -1, -1, -1, -1, -1, -1}), 0);

  checkError([&] { reverse.run(target, {0, 1}); }, ErrorKind::Argument, {"groups along x"});
  checkError([&] { reverse.run(target, {1, 65536}); }, ErrorKind::Argument, {"groups along y", "65535"});
  checkError(
      [&] {
        Kernel(context(), {"\nvoid main() { typo; }", "sum"}).run(target, {1, 1});
      },
      ErrorKind::Shader, {"sum:2:"});
  moveAway(reverse);
  checkError([&] { reverse.run(target, {1, 1}); }, ErrorKind::Argument, {"Kernel was moved from"});
}

TEST_CASE("a pass refuses textures that it cannot use, and works on afterwards") {
  for (const Executor executor : kExecutors) {
    Pass life(context(), {kLife}, {executor});
    PingPong board(context(), Format::R16UI, {3, 3});
    Texture foreign(Context::headless(), Format::R16UI, {3, 3});
    Texture moved(context(), Format::R16UI, {3, 3});
    const TextureView dead = moved.view();
    moveAway(moved);
    const auto refused = [&](Texture& target, const auto& input, ErrorKind kind,
                             std::initializer_list<std::string> words) {
      checkError([&] { life.run(target, {{"cells", input}}); }, kind, words);
    };
    refused(board.back(), dead, ErrorKind::Argument, {"'cells'", "not a texture"});
    refused(board.back(), board.back(), ErrorKind::Shader, {"own target", "'cells'", "ping-pong"});
    refused(board.back(), board.back().view(), ErrorKind::Shader, {"own target"});
    refused(board.back(), foreign, ErrorKind::Argument, {"'cells'", "another context"});
    refused(foreign, board.front(), ErrorKind::Argument, {"the target", "another context"});
    refused(board.back(), moved, ErrorKind::Argument, {"Texture was moved from"});
    refused(moved, board.front(), ErrorKind::Argument, {"Texture was moved from"});

    board.front().upload(cv::Mat::eye(3, 3, CV_16U));
    life.run(board.back(), {{"cells", board.front()}});
    CHECK(cv::countNonZero(board.back().read()) == 9);
    moveAway(life);
    refused(board.back(), board.front(), ErrorKind::Argument, {"Pass was moved from"});
  }
}
