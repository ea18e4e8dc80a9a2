#include "engine/pass.hpp"

#include <map>
#include <set>

#include "engine/transfer.hpp"
#include "tests/support/atlas.hpp"

using namespace fragsight;
using namespace fragsight::engine;
using namespace fragsight::test;

namespace {

std::optional<std::string> shaderFile(const std::string& path) {
  static const std::map<std::string, std::string> kFiles{
      {"ramp.glsl", "uniform float gain;\nvec4 pass(ivec2 p) { return vec4(gain * (p.x + STEP * p.y)); }"},
      {"double.glsl", "uniform sampler2D source;\nvec4 pass(ivec2 p) { return 2 * texelFetch(source, p, 0); }"},
      {"layers.glsl", "void pass(ivec2 p, out ivec4 v[LAYERS]) { EACH_LAYER(i, v[i] = ivec4(p, i, targetSize.x)) }"},
      {"uniforms.glsl",
       "uniform bool flag; uniform int whole; uniform ivec2 two; uniform ivec4 four; uniform float unused;\n"
       "layout(std140) uniform Block { ivec4 held; };\n"
       "ivec4 pass(ivec2 p) { return ivec4(flag ? whole : 0, two.y, four.w, held.z); }"},
      {"volume.glsl", "uniform sampler3D volume;\nvec4 pass(ivec2 p) { return texture(volume, vec3(p, 0)); }"},
      {"list.glsl",
       "#include \"engine/append.glsl\"\nuniform int every;\n"
       "vec4 pass(ivec2 p) { if (p.x % every == 0) append(uint(p.y * 100 + p.x), uint(3 * p.x)); return vec4(0); }"},
      {"mirror.glsl",
       "layout(local_size_x = 8) in; shared float row[8];\n"
       "void main() { uint i = gl_LocalInvocationIndex; row[i] = float(gl_GlobalInvocationID.x); barrier();\n"
       "  store(ivec2(gl_GlobalInvocationID.xy), 0, vec4(row[7 - i])); }"},
      {"lib/broken.glsl", "// A comment.\n\nfloat broken() { return undeclared; }"},
      {"lib/user.glsl", "/* Two\nlines. */\n#include \"broken.glsl\"\nvec4 pass(ivec2 p) { return vec4(broken()); }"},
      {"late.glsl", "#include \"double.glsl\"\n\n\n\nfloat late() { return missingToo; }"}};
  const auto found = kFiles.find(path);
  return found == kFiles.end() ? std::nullopt : std::optional(found->second);
}

struct Bench {
  explicit Bench(Executor executor, bool timed = false)
      : workspace(context(), {.executor = executor, .timePasses = timed, .files = shaderFile}) {}
  Device::Scope scope{deviceOf(context())};
  Workspace workspace;
  Pass ramp{workspace, "ramp", "ramp.glsl", Defines().set("STEP", 100)};
  Pass twice{workspace, "twice", "double.glsl"};
  Texture& a = workspace.texture("a", {Format::R32F, {37, 21}});
  Texture& b = workspace.texture("b", {Format::R32F, {37, 21}});
};

cv::Mat ramp(cv::Size size, float gain) {
  cv::Mat_<float> values(size);
  values.forEach([&](float& value, const int* at) { value = gain * static_cast<float>(at[1] + 100 * at[0]); });
  return {values};
}

}  // namespace

TEST_CASE("a pass writes every texel of any size") {
  for (const Executor executor : kExecutors) {
    Bench bench(executor);
    for (const cv::Size size : {cv::Size(1, 1), {131, 67}, {3, 300}, {16, 16}}) {
      bench.ramp.run(bench.a.reshape({Format::R32F, size}), {{"gain", 0.5F}});
      checkClose(context().read(bench.a.view()), ramp(size, 0.5), 0);
    }
  }
}

TEST_CASE("ping-pong leaves the latest result under the front texture's name") {
  for (const Executor executor : kExecutors) {
    Bench bench(executor);
    const PingPong pair(bench.a, bench.b);
    bench.ramp.run(pair.front(), {{"gain", 1.0F}});
    for (int i = 0; i < 5; ++i) {
      bench.twice.run(pair.back(), {{"source", pair.front()}});
      pair.swap();
    }
    checkClose(context().read(bench.workspace.texture("a").view()), ramp({37, 21}, 32), 0);
  }
}

TEST_CASE("a pass fills more layers than the device has draw buffers") {
  for (const Executor executor : kExecutors) {
    Bench bench(executor);
    Pass pass(bench.workspace, "layers", "layers.glsl");
    const int drawn = context().limits().drawBuffers;
    for (const int layers : {1, drawn, drawn + 1, drawn + 3}) {
      pass.run(bench.a.reshape({Format::RGBA32I, {5, 3}, layers}), {});
      cv::Mat_<cv::Vec4i> expected(3 * layers, 5);
      expected.forEach([](cv::Vec4i& texel, const int* at) { texel = {at[1], at[0] % 3, at[0] / 3, 5}; });
      checkClose(context().read(bench.a.view()), expected, 0);
    }
  }
}

TEST_CASE("each kind of argument reaches the shader") {
  for (const Executor executor : kExecutors) {
    Bench bench(executor);
    Buffer block(deviceOf(context()), Buffer::Kind::Device, 16);
    const std::array<int, 4> held{0, 0, 44, 0};
    block.write(std::as_bytes(std::span(held)));
    Pass(bench.workspace, "uniforms", "uniforms.glsl")
        .run(bench.a.reshape({Format::RGBA32I, {1, 1}}), {{"flag", true},
                                                          {"whole", -11},
                                                          {"two", cv::Point(0, 22)},
                                                          {"four", cv::Vec4i(0, 0, 0, 33)},
                                                          {"unused", 1.0F},
                                                          {"Block", block.whole()}});
    CHECK(context().read(bench.a.view()).at<cv::Vec4i>(0) == cv::Vec4i(-11, 22, 33, 44));
  }
}

TEST_CASE("a kernel has shared memory") {
  Bench bench(Executor::Compute);
  Kernel(bench.workspace, "mirror", "mirror.glsl").run(bench.a.reshape({Format::R32F, {16, 1}}), {2, 1}, {});
  const std::vector<float> values = context().read(bench.a.view());
  CHECK(values == std::vector<float>{7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8});
}

TEST_CASE("an append list holds each entry once, forgets the last round, and never overflows") {
  for (const Executor executor : kExecutors) {
    Bench bench(executor);
    Pass pass(bench.workspace, "list", "list.glsl");
    const auto collect = [&](AppendList& list, int every, std::size_t capacity) {
      list.open(capacity);
      pass.run(bench.a, {{"every", every}, {"ListCounter", list.counter()}, {"ListEntries", list.entries()}});
      list.close();
      std::set<std::uint32_t> keys;
      for (const auto& [key, value] : list.read()) {
        CHECK((keys.insert(key).second && key % 100 % every == 0 && value == 3 * (key % 100)));
      }
      return keys.size();
    };
    AppendList list(deviceOf(context()));
    CHECK(collect(list, 1, 10) == 10);
    CHECK(collect(list, 1, 1000) == 37 * 21);
    CHECK(collect(list, 20, 1000) == 2 * 21);
  }
}

TEST_CASE("uploads and read-backs under way do not disturb each other") {
  Bench bench(Executor::Auto);
  Uploader uploader(deviceOf(context()), 2);
  std::vector<Readback> readbacks;
  for (int frame = 0; frame < 7; ++frame) {
    uploader.upload(bench.a, [&](cv::Mat& texels) { ramp(texels.size(), static_cast<float>(frame)).copyTo(texels); });
    bench.twice.run(bench.b, {{"source", bench.a}});
    readbacks.emplace_back(deviceOf(context())).start(bench.b.view());
  }
  for (int frame = 0; frame < 7; ++frame) {
    checkClose(readbacks[frame].finish(), ramp({37, 21}, static_cast<float>(2 * frame)), 0);
  }
}

TEST_CASE("times come by frame and by name") {
  for (const Executor executor : kExecutors) {
    Bench bench(executor, true);
    PassTimer& timer = bench.workspace.timer();
    bench.ramp.run(bench.a, {{"gain", 1.0F}});
    bench.twice.run(bench.b, {{"source", bench.a}});
    bench.ramp.run(bench.a, {{"gain", 2.0F}});
    timer.endFrame();
    bench.twice.run(bench.b, {{"source", bench.a}});
    timer.endFrame();
    for (const auto& expected : {std::vector<std::string>{"ramp", "twice"}, {"twice"}, {}}) {
      std::vector<std::string> names;
      for (const auto& [name, milliseconds] : timer.collect()) {
        names.push_back(name);
        CHECK(milliseconds > 0);
      }
      CHECK(names == expected);
    }
  }
}

TEST_CASE("a shader error names its own file and line") {
  for (const Executor executor : kExecutors) {
    Bench bench(executor);
    const auto run = [&](const char* file) {
      return [&bench, file] { Pass(bench.workspace, "mine", file).run(bench.a, {}); };
    };
    checkError(run("lib/user.glsl"), ErrorKind::Shader, {"'mine'", "lib/broken.glsl:3:", "return undeclared;"});
    checkError(run("late.glsl"), ErrorKind::Shader, {"late.glsl:5:", "missingToo"});
    checkError(run("absent.glsl"), ErrorKind::Shader, {"absent.glsl", "not found"});
    checkError(run("volume.glsl"), ErrorKind::Shader, {"'volume'", "cannot be set"});
  }
}

TEST_CASE("wrong arguments are refused with the cure") {
  for (const Executor executor : kExecutors) {
    Bench bench(executor);
    const auto refused = [&](Arguments arguments, std::initializer_list<std::string> words) {
      checkError([&] { bench.twice.run(bench.a, arguments); }, ErrorKind::Shader, words);
    };
    refused({}, {"'twice'", "missing", "'source'"});
    refused({{"source", bench.a}}, {"own target", "ping-pong"});
    refused({{"source", bench.b}, {"sauce", 1}}, {"no input 'sauce'"});
    refused({{"source", 1}}, {"sampler2D", "int"});
    refused({{"source", Texture(deviceOf(context()))}}, {"empty"});
    refused({{"source", bench.b.reshape({Format::R32UI, {2, 2}})}}, {"usampler2D"});
    checkError([&] { (void)bench.workspace.texture("c"); }, ErrorKind::Argument, {"'c'", "a, b"});
  }
}

TEST_CASE("a texture that cannot be had is an error, and the device works on") {
  Bench bench(Executor::Auto);
  const int side = context().limits().textureSize;
  const std::size_t before = context().allocatedBytes();
  const auto make = [](TextureShape shape) { return [shape] { const Texture texture(deviceOf(context()), shape); }; };
  checkError(make({Format::R8, {side + 1, 1}}), ErrorKind::Argument, {std::to_string(side)});
  checkError(make({Format::R8, {0, 4}}), ErrorKind::Argument, {"0x4"});
  checkError(make({Format::RGBA32F, {side, side}, 256}), ErrorKind::OutOfMemory, {"out of memory", "smaller image"});
  CHECK(context().allocatedBytes() == before);
  bench.ramp.run(bench.a, {{"gain", 1.0F}});
  checkClose(context().read(bench.a.view()), ramp({37, 21}, 1), 0);
}
