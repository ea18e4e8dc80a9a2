#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "passes/user/preprocessor.hpp"
#include "passes/user/spec.hpp"
#include "tests/support/pipelines.hpp"
#include "toolkit/media/codecs.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

const cv::Mat kBlank(6, 8, CV_8U, 0.0);

/// Its red is the distance from the left and its green that from the bottom, at each pixel's centre.
cv::Mat fromBottomLeft(cv::Size size, cv::Vec2f unit = {1, 1}) {
  cv::Mat4f places(size);
  places.forEach([&](cv::Vec4f& place, const int* at) {
    place = {(static_cast<float>(at[1]) + 0.5F) / unit[0], (static_cast<float>(size.height - at[0]) - 0.5F) / unit[1],
             0, 1};
  });
  return {places};
}

cv::Vec4f cornerOf(const ShaderPipeline::Textures& textures) { return textures.begin()->second.at<cv::Vec4f>(0); }

void checkCorner(const ShaderPipeline::Textures& textures, const cv::Vec4f& expected) {
  checkClose(cv::Mat(cornerOf(textures)), cv::Mat(expected), 1e-5);
}

std::string toy(const std::string& colour) { return "void mainImage(out vec4 c, in vec2 p) { c = " + colour + "; }"; }

}  // namespace

TEST_CASE("a plain shader of any version has its origin at the bottom left, and sees the picture upright") {
  const std::string kColour = "vec4(gl_FragCoord.xy, 0.0, 1.0)";
  const PipelineFolder files;
  for (const std::string& text :
       {"void main() { gl_FragColor = " + kColour + "; }",
        "#version 100\nprecision lowp float;\nvoid main(void) { gl_FragData[0] = " + kColour + "; }",
        std::string("#version 120\nvoid main() { gl_FragColor = gl_Color * gl_TexCoord[0] * vec4(8, 6, 1, 1); }"),
        std::string("#version 300 es\nprecision mediump float;\nin highp vec2 v_uv;\nout vec3 colour;\n"
                    "void main() { colour = vec3(v_uv * vec2(8, 6), 0); }"),
        "#version 460 core\nlayout(location = 1) out vec4 other;\nlayout(location = 0)\nout vec4 first;\n"
        "void main() { other = vec4(9); first = " +
            kColour + "; }",
        std::string("#version 330\nlayout(origin_upper_left) in vec4 gl_FragCoord;\nout vec4 c;\n"
                    "void main() { float a, half = 6.0 - gl_FragCoord.y; c = vec4(gl_FragCoord.x, half, 0, 1); }"),
        toy("vec4(p, 0, 1)")}) {
    INFO(text);
    checkClose(files.load(text).run(kBlank).at("image"), fromBottomLeft(kBlank.size()), 1e-5);
  }
  // Each of these names has since become a word of GLSL.
  const std::string shifted =
      "#extension GL_OES_standard_derivatives : require\n#ifdef GL_OES_standard_derivatives\nvarying vec2 uv;\n#endif\n"
      "uniform sampler2D texture;\nuniform vec2 textureResolution;\n"
      "void main() { vec4 sample = texture2D(texture, uv + vec2(0.0, 0.5 / textureResolution.y + 0.5 * dFdy(uv.y)));\n"
      "  gl_FragColor = sample; }";
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline = files.load(shifted, {.executor = executor});
    for (const cv::Size size : {cv::Size(31, 22), {9, 7}}) {
      const cv::Mat image = picture(size, 3);
      cv::Mat lowered;
      cv::copyMakeBorder(asRgbaFloats(image).rowRange(0, size.height - 1).clone(), lowered, 1, 0, 0, 0,
                         cv::BORDER_REPLICATE);
      checkClose(pipeline.run(image).at("image"), lowered, 1e-6);
    }
  }
}

TEST_CASE("variables start at 0, as in WebGL") {
  const PipelineFolder files;
  checkCorner(files
                  .load("struct Ray { vec2 from, to; float far; };\nfloat total;\nvoid bump(out float x);\n"
                        "void bump(out float x) { x += 0.25; }\n"
                        "void mainImage(out vec4 c, vec2 p) {\n  mediump vec3 sum; float a = max(p.x, 1.), b,\n t;\n"
                        "  for (int i; i < 3; ++i) { float each; each += 0.1; t += each; sum += p.x; total += 1.; }\n"
                        "  bump(b); c += vec4(t, sum.x * a, total, b); }")
                  .run(kBlank),
              {0.3F, 1.5F, 3, 1.25F});
}

TEST_CASE("a picture's size is fed under its usual names") {
  for (const auto& [sampler, size] :
       {std::pair("map", "u_mapSize"), {"uMap", "mapSize"}, {"u_image", "u_textureSize"}}) {
    checkCorner(PipelineFolder()
                    .load(fmt::format("uniform sampler2D {0}; uniform vec2 {1};\n"
                                      "void main() {{ gl_FragColor = vec4({1}, 0, 0) + texture2D({0}, vec2(0)); }}",
                                      sampler, size))
                    .run(kBlank),
                {8, 6, 0, 1});
  }
}

TEST_CASE("an old shader's own functions and macros keep their names, though GLSL has since taken them") {
  checkCorner(PipelineFolder()
                  .load("#if __VERSION__ >= 130\n#define texture2D texture\n#endif\nuniform vec2 targetSize;\n"
                        "float round(float x) { return 7.0; }\nmat2 inverse(mat2 m) { return 2.0 * m; }\n"
                        "void main() { float flat = 3.0;\n"
                        "  gl_FragColor = vec4(round(0.2), inverse(mat2(1.0))[0].x, flat, targetSize.x); }")
                  .run(kBlank),
              {7, 2, 3, 0});
}

TEST_CASE("every name of a declaration counts, whatever its place and its type") {
  const PipelineFolder files;
  ShaderPipeline plain = files.load(
      "const highp int N = 2, M = N + 1;\nuniform float first[N], second[M];\nstruct Ray { float far; };\n"
      "void main() { float a = max(1.0, 0.0), precise; Ray smooth; smooth.far = 4.0;\n"
      "  gl_FragColor = vec4(a, precise + 2.0, first[1] + second[2], smooth.far); }");
  CHECK(plain.parameters().size() == 2 + 3);
  checkCorner(plain.run(kBlank), {1, 2, 0, 4});
  // After this comma `texture` is still GLSL's function.
  checkCorner(files
                  .load("uniform sampler2D iChannel0, iChannel1;\nvoid mainImage(out vec4 c, vec2 p) {\n"
                        "  vec4 a = max(vec4(0), texture(iChannel0, p)); c = a + texture(iChannel1, p); }")
                  .run(kBlank),
              {0, 0, 0, 2});
}

TEST_CASE("a shader's own version and dialect decide its branches, and what it discards is clear") {
  const std::string body =
      "\n#if defined(GL_ES) && __VERSION__ >= 300\n#define K 1\n#elif __VERSION__ < 130\n#define K 2\n"
      "#else\n#define K 3\nuniform float onlyHere;\n#endif\nout vec4 c;\n"
      "void main() { for (int i = 0; i < 2; ++i) if (gl_FragCoord.x > 1.0) discard; c = vec4(K); }";
  for (const auto& [version, k] : {std::pair("#version 300 es", 1), {"", 2}, {"#version 330", 3}}) {
    ShaderPipeline pipeline = PipelineFolder().load(version + body);
    const cv::Mat image = pipeline.run(kBlank).at("image");
    CHECK(cv::sum(image) == cv::Scalar::all(k * kBlank.rows));
    CHECK(pipeline.parameters().size() == (k == 3 ? 1 : 0));
  }
}

TEST_CASE("random conditions come out as C++ has them, and unknown ones keep both branches") {
  cv::RNG random(4);
  const std::function<std::pair<std::string, int>(int)> formula = [&](int depth) -> std::pair<std::string, int> {
    if (depth == 0) {
      return std::array<std::pair<std::string, int>, 5>{
          {{"0", 0}, {"7", 7}, {"TWO", 2}, {"defined(TWO)", 1}, {"defined NONE", 0}}}[random.uniform(0, 5)];
    }
    const auto [a, x] = formula(depth - 1);
    const auto [b, y] = formula(random.uniform(0, depth));
    const auto [c, z] = formula(0);
    const auto joined = [&, &a = a, &b = b, &c = c](const char* first, const char* second) {
      return fmt::format("({}{}{} {} {})", a, first, b, second, c);
    };
    return std::array<std::pair<std::string, int>, 5>{{{joined("+", "*"), x + y * z},
                                                       {joined(" - ", "-"), x - y - z},
                                                       {joined("||", "&&"), x != 0 || (y != 0 && z != 0)},
                                                       {joined("<=", "!="), static_cast<int>(x <= y) != z},
                                                       {"!" + a, x == 0}}}[random.uniform(0, 5)];
  };
  user::Preprocessor macros;
  macros.define("TWO", "(1 + 1)");
  macros.define("LOOP", "LOOP + LOOP");
  for (int trial = 0; trial < 300; ++trial) {
    const auto [text, value] = formula(2);
    CHECK_MESSAGE(macros.evaluate(text) == value, text);
  }
  for (const char* unknown : {"LOOP", "1 << 2", "defined GL_ARB_any", "F(1)", "1 / 0", "010", ""})
    CHECK_FALSE_MESSAGE(macros.evaluate(unknown), unknown);
  std::string kept;
  for (const engine::SourceLine& line : macros.live(
           engine::linesOf("",
                           "#if F(1)\na\n#define M\n#elif 0\nb\n#else\nc\n#endif\n#ifdef M\nd\n#else\ne\n#endif\n"
                           "#if 0\n#undef TWO\n#if 1\nf\n#endif\n#elif TWO\ng\n#else\nh\n#endif"))) {
    if (line.code.size() == 1) kept += line.code;
  }
  CHECK(kept == "acdeg");
}

TEST_CASE("a plain shader's uniforms are parameters, with their initialisers as defaults") {
  ShaderPipeline pipeline = PipelineFolder().load(
      "#version 330\n#define N 2\nconst int M = 2 * N - 1;\nuniform float gain = 2.0, bare;  // How much\n"
      "uniform mat2 turn = mat2(1.0);\nuniform vec2 taps[N] = vec2[](vec2(1, 2), vec2(3, 4));\nuniform uint[M] "
      "counts;\n"
      "uniform bool on = true;\nuniform float worked = sqrt(9.0);\nout vec4 c;\n"
      "void main() { c = vec4(gain * turn * taps[1] + bare, on ? float(counts[1]) : -1.0, worked); }");
  const std::vector<ShaderParameter>& all = pipeline.parameters();
  REQUIRE(all.size() == 2 + 4 + 4 + 3 + 1);
  CHECK(std::tuple(all[0].description, all[5].name, all[5].value) == std::tuple("How much", "turn[3]", 1));
  CHECK(cornerOf(pipeline.run(kBlank)) == cv::Vec4f(6, 8, 0, 3));
  pipeline.setValues("turn", {0, 1, -1, 0});
  pipeline.setValues("counts", {1, 4e9, 3});
  pipeline.set("taps[2]", 5);
  pipeline.set("bare", 0.5);
  checkError([&] { pipeline.setValues("turn", {1, 2, 3}); }, ErrorKind::Argument, {"turn takes 4 numbers"});
  checkError([&] { pipeline.set("turn", 1); }, ErrorKind::Argument, {"turn[0] to turn[3]"});
  checkError([&] { pipeline.setValues("counts", {9, 9, -1}); }, ErrorKind::Argument, {"counts[2] is -1"});
  CHECK(cornerOf(pipeline.run(kBlank)) == cv::Vec4f(-7.5, 10.5, 4e9, 3));
}

TEST_CASE("time comes from the frame, and the mouse is in each dialect's own terms") {
  const PipelineFolder files;
  ShaderPipeline clock = files.load(toy("vec4(iTime, iTimeDelta, iFrame, iDate.w + iChannelTime[1] + iResolution.y)"));
  CHECK(clock.usesHistory());
  checkCorner(clock.run(Frame(kBlank, {2})), {2, 1.0F / 30, 0, 10});
  checkCorner(clock.run(Frame(kBlank, {2.5})), {2.5, 0.5, 1, 11});

  ShaderPipeline dragged = files.load(toy("iMouse"));
  checkCorner(dragged.run(kBlank), {0, 0, 0, 0});
  dragged.setMouse({1, 2});
  dragged.setMouse({3, 5});
  checkCorner(dragged.run(kBlank), {3, 1, 1, -4});
  dragged.setMouse({7, 0}, false);
  checkCorner(dragged.run(kBlank), {3, 1, -1, -4});

  ShaderPipeline plain = files.load(
      "uniform vec2 u_mouse, mouse, uResolution;\nuniform float time;\n"
      "void main() { gl_FragColor = vec4(u_mouse, mouse.y * uResolution.x, time); }");
  plain.setMouse({2, 3}, false);
  plain.reload();
  CHECK(plain.parameters().empty());
  checkCorner(plain.run(Frame(kBlank, {7})), {2, 3, 4, 7});
  checkError([&] { plain.set("time", 2); }, ErrorKind::Argument, {"'time' is no parameter", "--at"});
  checkError([&] { plain.setValues("u_mouse", {1, 2}); }, ErrorKind::Argument, {"'u_mouse'", "--mouse"});
  checkError([&] { plain.set("uResolution[0]", 2); }, ErrorKind::Argument, {"'uResolution'", "another name"});
}

TEST_CASE("Shadertoy's channels have mipmaps and repeat, and one that is not bound is the frame") {
  ShaderPipeline pipeline = PipelineFolder().load(
      toy("vec4(textureLod(iChannel1, vec2(0.5), 9.0).r, texture(iChannel1, vec2(1.0 + 0.25 / 4.0, 0.875)).r,"
          "texelFetch(iChannel3, ivec2(0), 0).r, iChannelResolution[3].x)"));
  cv::Mat1f image(4, 4, 0.0F);
  image.col(0) = 8;
  image(3, 0) = 4;
  // A quarter of the second value is from the opposite edge.
  checkCorner(pipeline.run(image), {1.75, 6, 4, 4});
  pipeline.bind("iChannel3", cv::Mat(2, 5, CV_16U, 13107));
  pipeline.setSampling(ShaderFilter::Nearest, ShaderWrap::Mirror);
  checkCorner(pipeline.run(image), {0, 0, 0.2F, 5});
  pipeline.setSampling(ShaderFilter::Nearest, ShaderWrap::Repeat);
  checkCorner(pipeline.run(image), {0, 8, 0.2F, 5});
  checkError([&] { pipeline.bind("iChannel1", image); }, ErrorKind::Argument, {"besides the frame", "iChannel3"});
}

TEST_CASE("an ISF file has its inputs, imported pictures, passes and persistent buffers") {
  const PipelineFolder files;
  const cv::Mat stamp = picture({3, 2}, 3);
  media::writeImage(files.folder / "stamp.png", stamp);
  writeText(files.folder / "p.fs", R"(// A remark.
/*{ "INPUTS": [
    {"NAME": "other", "TYPE": "image"}, {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "filter", "TYPE": "float", "DEFAULT": 3, "MIN": 0, "MAX": "2", "LABEL": "Gain"},
    {"NAME": "divisor", "TYPE": "long", "VALUES": [2, 4]}, {"NAME": "kick", "TYPE": "event"},
    {"NAME": "tint", "TYPE": "color", "DEFAULT": [0.5, 0, 0]}, {"NAME": "spot", "TYPE": "point2D", "DEFAULT": [0.5, 5.5]}],
  "IMPORTED": {"stamp": {"PATH": "stamp.png"}},
  "PASSES": [
    {"TARGET": "total", "PERSISTENT": true, "FLOAT": true, "WIDTH": "$WIDTH / $divisor", "HEIGHT": 1},
    {"TARGET": "bytes"}, {"TARGET": "bytes"}, {}] }*/
void main() {
  if (PASSINDEX == 0) gl_FragColor = IMG_THIS_PIXEL(total) + filter * IMG_PIXEL(inputImage, spot) + float(kick);
  if (PASSINDEX == 1) gl_FragColor = IMG_THIS_PIXEL(bytes) + vec4(2.0, 0.2, 0.0, 0.0);
  if (PASSINDEX == 2) gl_FragColor = 2.0 * IMG_THIS_NORM_PIXEL(bytes);
  if (PASSINDEX == 3) {
    gl_FragColor = vec4(IMG_NORM_PIXEL(total, vec2(0.5)).r, dot(IMG_THIS_PIXEL(bytes).rg, vec2(1)),
                        IMG_SIZE(total).x + RENDERSIZE.x + tint.r + tint.a + _other_imgRect.z, IMG_PIXEL(stamp, vec2(2.5, 1.5)).g);
  }
})");
  cv::Mat1f image(kBlank.size(), 0.0F);
  image(0, 0) = 1;
  const std::unique_ptr<Pipeline> pipeline =
      makePipeline(shaderSpec(), context(), ShaderSettings{{}, files.folder / "p.fs"});
  const auto check = [&](float total, float sizes) {
    const Result result = pipeline->run(Frame(image));
    const cv::Mat texels = result.items<ShaderFrameItem>().front().textures.front().texels;
    checkCorner({{"", texels}}, {total, 1.4F, sizes, asRgbaFloats(stamp).at<cv::Vec4f>(0, 2)[1]});
  };
  CHECK(pipeline->textureNames() == Names{"frame", "other", "stamp", "total", "bytes", "bytes_", "image"});
  check(3, 21.5);
  check(6, 21.5);
  pipeline->rewind();
  pipeline->set("filter", 1);
  pipeline->bind("other", Frame(stamp));
  check(4, 16.5);
  pipeline->reset();
  pipeline->set("divisor", 4);
  pipeline->set("kick", 1);
  check(2, 14.5);
  checkError([&] { pipeline->set("filter", 4); }, ErrorKind::Argument, {"from 0 to 3"});
}

TEST_CASE("an ISF file's vertex shader moves its corners and feeds it, in either version of the format") {
  const PipelineFolder files;
  writeText(files.folder / "p.vs",
            "varying vec2 scaled;\nvoid main() { vv_vertShaderInit(); scaled = vv_FragNormCoord * RENDERSIZE;\n"
            "  gl_Position.y = 0.5 * gl_Position.y + lift; }");
  ShaderPipeline pipeline = files.load(
      R"(/*{"INPUTS": [{"NAME": "lift", "TYPE": "float", "DEFAULT": 0.5}], "PERSISTENT_BUFFERS": {"kept": {"FLOAT": true}},
            "PASSES": [{"TARGET": "kept"}]}*/
#if __VERSION__ <= 120
varying vec2 scaled;
#else
in vec2 scaled;
#endif
void main() { gl_FragColor = vec4(scaled, 0.0, 1.0) + 0.0 * IMG_THIS_PIXEL(kept); })");
  cv::Mat expected = cv::Mat::zeros(kBlank.size(), CV_32FC4);
  fromBottomLeft({8, 3}, {1, 0.5}).copyTo(expected.rowRange(0, 3));
  checkClose(pipeline.run(kBlank).at("kept"), expected, 1e-5);
  CHECK(pipeline.usesHistory());
  writeText(files.folder / "p.vs", "void main() {\n  oops();\n}");
  checkError([&] { pipeline.reload(); }, ErrorKind::Shader, {"p.vs:2: ", "oops"});
}

TEST_CASE("a plain shader's backbuffer is its last picture, clamped") {
  ShaderPipeline pipeline = PipelineFolder().load(
      "uniform sampler2D backbuffer;\nvoid main() { gl_FragColor = texture2D(backbuffer, vec2(0.5)) + 0.4; }");
  for (const int level : {102, 204, 255}) CHECK(pipeline.run(kBlank).at("image").at<cv::Vec4b>(0)[0] == level);
}

TEST_CASE("a mistake in a shader of any dialect is reported at its own line, in its own words") {
  const PipelineFolder files;
  const std::string kMain = "\nvoid main() {}";
  const auto isf = [&](const std::string& json) { return "\n/*{\n" + json + "\n}*/" + kMain; };
  for (const auto& [text, place, cure] : std::vector<std::array<std::string, 3>>{
           {"#version 100\n\nvoid main() { gl_FragColor = texture2D(gone, 1); }", "p.glsl:3",
            "gl_FragColor = texture2D(gone"},
           {"\n" + toy("vec3(1)"), "p.glsl:2", "the shader does not compile"},
           {"\nvoid main() {\n", "p.glsl:2", "syntax"},
           {"\nuniform Block { float x; };" + kMain, "p.glsl:2", "each member"},
           {"\nuniform samplerCube sky;" + kMain, "p.glsl:2", "sampler2D"},
           {"\nuniform float x[N];" + kMain, "p.glsl:2", "a number or a constant"},
           {"\nvarying float depth;" + kMain, "p.glsl:2", "vertex shader"},
           {"\n#if 1" + kMain, "p.glsl:2", "add #endif"},
           {isf("\"INPUTS\": [,]"), "p.glsl:3", "not valid JSON"},
           {isf(R"("INPUTS": [{"NAME": "beat", "TYPE": "audioFFT"}])"), "p.glsl:3", "sound"},
           {isf(R"("INPUTS": [{"NAME": "a b", "TYPE": "float"}])"), "p.glsl:3", "cannot be a name"},
           {isf(R"("INPUTS": [{"NAME": "a", "TYPE": "vec9"}])"), "p.glsl:3", "choose from"},
           {isf(R"("PASSES": [{"TARGET": "a", "WIDTH": "$WIDHT"}])"), "p.glsl:3", "no parameter or size 'WIDHT'"},
           {isf("") + "\nfloat x = TIEM;", "p.glsl:6", "TIEM"}}) {
    INFO(text);
    checkError([&, &text = text] { std::ignore = files.load(text); }, ErrorKind::Shader, {place + ": ", cure});
  }
}

TEST_CASE("a loop that the driver cuts short fails its frame" * kNeedsSoftware) {
  const PipelineFolder files;
  try {
    const cv::Mat turns = files
                              .load(
                                  "//!pass a\n//!format r32f\nvec4 pass(ivec2 p) { float v = 0.0; "
                                  "for (int i = p.x; i < p.x + 70000; ++i) v = abs(v) + 1.0; return vec4(v); }")
                              .run(kBlank)
                              .at("a");
    checkClose(turns, cv::Mat(turns.size(), CV_32F, 70000), 0);
    MESSAGE("Skipped for endless loops: this Mesa runs every loop to its end");
    return;
  } catch (const Error& error) {
    REQUIRE_MESSAGE(std::string_view(error.what()).find("65,535") != std::string_view::npos, std::string(error.what()));
  }
  const std::string kLoop = "vec4 v = vec4(0); for (int i = 0; i < 2;) v += 1.0; ";
  for (const std::string& text :
       {"//!pass a\nvec4 pass(ivec2 p) { " + kLoop + "return v; }", "void main() { " + kLoop + "gl_FragColor = v; }"}) {
    for (const Executor executor : kExecutors)
      checkError([&] { files.load(text, {.executor = executor}).run(kBlank); }, ErrorKind::Argument, {"never end"});
  }
}
