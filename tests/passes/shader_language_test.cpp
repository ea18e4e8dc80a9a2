#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "engine/shader_source.hpp"
#include "passes/user/plan.hpp"
#include "tests/fuzz/pipeline_fuzzer.hpp"
#include "tests/support/pipelines.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

const std::string kBody = "vec4 pass(ivec2 p) { return vec4(1); }\n";
const std::string kPassA = "//!pass a\n" + kBody;

user::Recipe parse(const std::string& text) {
  return user::parseRecipe("p", user::plainText("p", text), [](const std::string&) { return std::nullopt; });
}

user::Plan plan(const user::Recipe& recipe, cv::Size frame) {
  std::vector<cv::Size> sizes(recipe.textures.size());
  sizes.front() = frame;
  return user::planFor(recipe, sizes, 16384, 4e9);
}

std::string repeated(const char* pattern, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

struct Mistake {
  std::string text;
  std::string place;
  std::string cure;
};

void checkMistakes(const PipelineFolder& files, const std::vector<Mistake>& mistakes,
                   Executor executor = Executor::Auto) {
  for (const Mistake& mistake : mistakes) {
    INFO(mistake.text.substr(0, 300));
    checkError([&] { std::ignore = files.load(mistake.text, {.executor = executor}); }, ErrorKind::Shader,
               {mistake.place + ": ", mistake.cure});
  }
}

struct Formula {
  std::string text;
  double value;
  int precedence;  ///< Brackets are written only where they are needed.
};

Formula randomFormula(cv::RNG& random, int depth) {
  if (depth == 0) {
    const int number = random.uniform(1, 9);
    return std::array{Formula{"frame.width", 37, 2}, Formula{"frame.height", 21, 2}, Formula{"k", 3, 2},
                      Formula{std::to_string(number), 1.0 * number, 2}}[random.uniform(0, 4)];
  }
  const Formula left = randomFormula(random, depth - 1);
  const Formula right = randomFormula(random, random.uniform(0, depth));
  const auto wrap = [](const Formula& part, int least) {
    return part.precedence < least ? "(" + part.text + ")" : part.text;
  };
  return std::array{
      Formula{wrap(left, 0) + " + " + wrap(right, 1), left.value + right.value, 0},
      Formula{wrap(left, 0) + "-" + wrap(right, 1), left.value - right.value, 0},
      Formula{wrap(left, 1) + "*" + wrap(right, 2), left.value * right.value, 1},
      Formula{wrap(left, 1) + " / 4", left.value / 4, 1},
      Formula{"-" + wrap(left, 2), -left.value, 2},
      Formula{"ceil(" + left.text + ")", std::ceil(left.value), 2},
      Formula{"min(" + left.text + "," + right.text + ")", std::min(left.value, right.value), 2}}[random.uniform(0, 7)];
}

}  // namespace

TEST_CASE("a mistake in a directive is reported at its line, with the cure") {
  checkMistakes(
      {},
      {{"", "p.glsl:1", "no pass"},
       {"//!version 3\n//!novelty\n", "p.glsl:1", "version 3, and this build reads up to 2"},
       {kPassA + "//!version 1", "p.glsl:3", "move it up"},
       {"\n//!pas a", "p.glsl:2", "did you mean 'pass'?"},
       {"//!HOOK MAIN", "p.glsl:1", "choose from version, param"},
       {"//!size 4\n", "p.glsl:1", "below a //!pass"},
       {kPassA + "//!format rgb9e5", "p.glsl:3", "not a format"},
       {kPassA + "//!size 4\n//!size 4", "p.glsl:4", "already"},
       {kPassA + "//!size 256x256", "p.glsl:3", "//!size frame.width / 2, 256"},
       {kPassA + "//!size frame.widht, 2", "p.glsl:3", "did you mean 'frame.width'?"},
       {kPassA + "//!size frame, 2", "p.glsl:3", "frame.width or frame.height"},
       {kPassA + "//!size celi(2)", "p.glsl:3", "did you mean 'ceil'?"},
       {kPassA + "//!size frame.width, 0", "p.glsl:3", "height of 'a' is 0"},
       {kPassA + "//!size 1 / 0", "p.glsl:3", "width of 'a' is inf"},
       {kPassA + "//!size sqrt(-1)", "p.glsl:3", "nan"},
       {kPassA + "//!size 70000, 1", "p.glsl:3", "on this device it must be from 1 to"},
       {kPassA + "//!size 16000", "p.glsl:3", "200 megapixels"},
       {kPassA + "//!input frme", "p.glsl:3", "did you mean 'frame'?"},
       {kPassA + "//!input a", "p.glsl:3", "a needs a; read previous.a"},
       {kPassA + "//!format r8\n//!pass b\n" + kBody, "p.glsl:3", "between two passes"},
       {"//!pass a\n//!input b\n" + kBody + "//!pass b\n//!size a\n" + kBody, "p.glsl:5", "cycle: a needs b needs a"},
       {kPassA + "//!repeat 4", "p.glsl:3", "//!repeat 8 from seeds"},
       {kPassA + "//!repeat 0 from frame", "p.glsl:3", "at least 1"},
       {kPassA + "//!format r32ui\n//!repeat 2 from frame", "p.glsl:4", "one format"},
       {kPassA + kPassA, "p.glsl:3", "taken by line 1"},
       {"//!pass frame", "p.glsl:1", "fragsight's own"},
       {"//!pass smooth\n" + kBody + kPassA + "//!input smooth", "p.glsl:5", "reserves the name 'smooth'"},
       {"//!param int fragsightTurns = 1", "p.glsl:1", "reserves the name"},
       {"//!param sigma = 1", "p.glsl:1", "float, int, bool"},
       {"//!param float x = 1,5", "p.glsl:1", "= 1.5 from"},
       {"//!param float x = nan", "p.glsl:1", "expected a number"},
       {"//!param float x = 3 from 0 to 2", "p.glsl:1", "from 0 to 2"},
       {"//!param float x = 1 from 2 to 0", "p.glsl:1", "lower end first"},
       {"//!param int x = 1.5", "p.glsl:1", "whole number"},
       {"float x; //!pass a", "p.glsl:1", "a line of its own"},
       {"//!pyramid l\n", "p.glsl:1", "//!input frame"},
       {"//!pyramid l\n//!input frame\n" + kBody, "p.glsl:3", "//!pass NAME above"},
       {"//!pyramid l\n//!input frame\n" + kPassA + "//!input l", "p.glsl:5", "from l0 to l3"},
       {"//!convolve c\n//!input frame", "p.glsl:1", "//!kernel NAME"},
       {"//!pass a\n//!size 1026\n" + kBody + "//!convolve c\n//!input frame\n//!kernel a", "p.glsl:6", "1025 a side"},
       {"//!pass a\n//!format r16ui\n" + kBody + "//!pyramid l\n//!input a", "p.glsl:5", "holds integers"},
       {std::string("\xFF\xFE/\0/\0", 6), "p.glsl:1", "save it as UTF-8"}});
}

TEST_CASE("a mistake in the GLSL is reported at its file and line when the pipeline is loaded") {
  const PipelineFolder files;
  writeText(files.folder / "lib/outer.glsl", "\xEF\xBB\xBF#include \"inner.glsl\"\r\n");
  writeText(files.folder / "lib/inner.glsl", "/* Two\r\nlines */\r\nfloat f() { return unknown; }\r\n");
  writeText(files.folder / "loop.glsl", "\n#include \"lib/../loop.glsl\"");
  writeText(files.folder / "open.glsl", "\n#if 1\n");
  writeText(files.folder / "passes.glsl", "\n" + kPassA);
  for (const Executor executor : kExecutors) {
    checkMistakes(
        files,
        {{kPassA + "//!pass b\n\nvec4 pass(ivec2 p) {\n  return vec4(gain);\n}", "p.glsl:6", "gain"},
         {"#include \"lib/outer.glsl\"\n" + kPassA, "lib/inner.glsl:3", "unknown"},
         {kPassA + "//!pass b\nvec4 pass(ivec2 p) { return read(a, p); }", "p.glsl:4", "add //!input a"},
         {"//!pass a\n//!input frame\nvec4 pass(ivec2 p) { return texture(frame, vec2(0)); }", "p.glsl:3", "use read("},
         {"//!pass a\n\nvec4 pass(ivec2 p) {\n if (p.x > 0) { return vec4(0);\n}", "p.glsl:3", "never closed"},
         {kPassA + "struct Pair { int x; }", "p.glsl:3", "missing ;"},
         {kPassA + "void f() { for (int i = 0; i < 2; ++i); } struct Pair { int x; }", "p.glsl:3", "missing ;"},
         {kPassA + "float x = 2 * store;", "p.glsl:3", "x = 2 * store;"},
         {"\n//!param float length = 1\n" + kPassA + "float x = length(vec2(1));", "p.glsl:2", "hides the function"},
         {kPassA + "//!input frame\nint f() { return frame.width; }", "p.glsl:4", "frame.size.x"},
         {kPassA + "vec4 own() { return vec4(0); }\n//!pass b\nvec4 pass(ivec2 p) { return own(); }", "p.glsl:3",
          "move it above"},
         {"//!pass a\n//!param float f = 1\nfloat f() { return 1.0; }\n" + kBody, "p.glsl:3", "does not compile"}},
        executor);
  }
  checkMistakes(files,
                {{"\n//!pass a\nvec4 other(ivec2 p) { return vec4(0); }", "p.glsl:2", "write vec4 pass(ivec2 p)"},
                 {"//!pass a\n//!format r32ui\n" + kBody, "p.glsl:3", "must be uvec4 pass(ivec2 p)"},
                 {"//!pass a\nvec4 pass(vec2 p) { return vec4(0); }", "p.glsl:2", "must be vec4 pass(ivec2 p)"},
                 {kPassA + "uniform float gain;", "p.glsl:3", "//!param"},
                 {kPassA + "uvec3 f() { return gl_WorkGroupID; }", "p.glsl:3", "the argument of pass"},
                 {kPassA + "float f() { return dFdxFine(1.0); }", "p.glsl:3", "subtract"},
                 {kPassA + "shared float sum;", "p.glsl:3", "an earlier pass"},
                 {kPassA + "void f() { discard; }", "p.glsl:3", "every texel"},
                 {kPassA + "float\xC2\xA0x;", "p.glsl:3", "not ASCII"},
                 {kPassA + "/* Unfinished\n", "p.glsl:3", "never closed"},
                 {"#if 0\n" + kPassA + "#endif", "p.glsl:1", "add #endif"},
                 {kPassA + "#include \"open.glsl\"", "open.glsl:2", "add #endif"},
                 {kPassA + "#include <a.glsl>", "p.glsl:3", "#include \"file.glsl\""},
                 {kPassA + "#include \"gone.glsl\"", "p.glsl:3", "not found"},
                 {kPassA + "#include \"lib\"", "p.glsl:3", "directory"},
                 {kPassA + "#include \"loop.glsl\"", "loop.glsl:2", "makes a loop"},
                 {kPassA + "#include \"passes.glsl\"", "passes.glsl:2", "only GLSL"}});
  for (const char* name : {"gone.png", "loop.glsl"})
    checkError([&] { std::ignore = files.load(kPassA + "//!lookup l = " + name); }, ErrorKind::File,
               {"p.glsl:3: ", name});
}

TEST_CASE("each limit is refused by name") {
  const PipelineFolder files;
  for (int i = 0; i < 40; ++i) {
    writeText(files.folder / fmt::format("deep{}", i), fmt::format("#include \"deep{}\"", i + 1));
    writeText(files.folder / fmt::format("wide{}", i),
              i == 30 ? "" : fmt::format("#include \"wide{0}\"\n#include \"wide{0}\"", i + 1));
  }
  checkMistakes(files, {{repeated("//!pass p{}\n", 257), "p.glsl:257", "256 passes"},
                        {repeated("//!param int p{} = 0\n", 257), "p.glsl:257", "256 parameters"},
                        {kPassA + "//!input " + repeated("p{} ", 17), "p.glsl:3", "16 inputs"},
                        {kPassA + "//!repeat 1e9 from frame", "p.glsl:3", "100000 repeats"},
                        {kPassA + "//!size " + repeated("(", 100'000), "p.glsl:3", "32 deep"},
                        {kPassA + "//!size " + repeated("1+", 100'000), "p.glsl:3", "1000 terms"},
                        {kPassA + "#include " + repeated("x", 200'000), "p.glsl:3", "write an include as"},
                        {kPassA + "#include \"deep0\"", "deep31:1", "32 deep"},
                        {kPassA + "#include \"wide0\"", "p.glsl:3", "100000 lines"}});
  checkError([&] { std::ignore = files.load(std::string(1'000'001, ' ')); }, ErrorKind::File, {"1 MB"});
}

TEST_CASE("a file as people save it gives the same result as a clean one") {
  const PipelineFolder files;
  const std::string untidy =
      "\xEF\xBB\xBF#version 450\r\n#extension GL_GOOGLE_include_directive : require\r\n// Gr\xC3\xB6\xC3\x9F"
      "e\r\n"
      "\t//!PARAM\tFloat  gain=+2.5F From 0 TO 1e1;\t// How much \r\n/*\r\n//!pass hidden\r\n*/\r\n"
      "//! Pass a // The only one\r\r//!INPUT frame frame,\r\n//!Format R32F\r\n//!size frame.size.x/2 ,3\r\n"
      "vec4\tpass (const in ivec2 p)\r\n{ return gain * read(frame, p); }";
  ShaderPipeline pipeline = files.load(untidy);
  checkClose(pipeline.run(cv::Mat(4, 9, CV_8U, 255)).at("a"), cv::Mat(3, 4, CV_32F, 2.5), 0);
  const ShaderParameter& gain = pipeline.parameters().at(0);
  CHECK(std::tuple(gain.defaultValue, gain.lowest, gain.highest, gain.description) ==
        std::tuple(2.5, 0, 10, "How much"));
}

TEST_CASE("a pipeline may enable an extension, and name things after GLSL's functions") {
  const std::string text =
      "#extension GL_ARB_gpu_shader_int64 : enable\n//!param float step = 2\n//!pass distance\n" + kBody +
      "//!pass output\n//!input distance\nvec4 pass(ivec2 p) { return step * read(distance, p) * float(int64_t(3)); }";
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline = PipelineFolder().load(text, {.executor = executor});
    CHECK(pipeline.run(cv::Mat(1, 1, CV_8U, 1)).at("output").at<float>(0) == 6);
  }
}

TEST_CASE("an extension that the driver lacks is refused, unless the code asks for it under a condition") {
  const std::string required = "#extension GL_EXT_of_another_vendor : require\n";
  const std::string guarded = "#ifdef GL_EXT_of_another_vendor\n" + required + "#endif\n";
  const PipelineFolder files;
  for (const char* code : {"//!pass image\n//!format r32f\nvec4 pass(ivec2 p) { return vec4(3); }",
                           "void main() { gl_FragColor = vec4(3); }"}) {
    CHECK(*files.load(guarded + code).run(cv::Mat(1, 1, CV_8U, 1)).at("image").ptr<float>() == 3);
    checkError([&] { std::ignore = files.load(guarded + required + code); }, ErrorKind::Shader,
               {"p.glsl:4: ", "GL_EXT_of_another_vendor"});
  }
}

TEST_CASE("code that the preprocessor skips is not judged, and an `out` variable is a plain one") {
  const std::string text =
      "#define OLD 0\n#if OLD\nuniform float gone;\n#endif\n//!pass a\n#ifdef GL_ES\nvoid main() {}\n#endif\n"
      "layout(location = 0) out vec4 colour;\nin vec2 unused;\nvoid twice(out vec4 v) { v = vec4(2); }\n"
      "vec4 pass(ivec2 p) { twice(colour); return colour; }";
  const PipelineFolder files;
  for (const Executor executor : kExecutors)
    CHECK(files.load(text, {.executor = executor}).run(cv::Mat(1, 1, CV_8U, 1)).at("a").at<float>(0) == 2);
  checkMistakes(files, {{"#if 0\n#else\nuniform float x;\n#endif\n" + kPassA, "p.glsl:3", "//!param"},
                        {kPassA + "in vec2 uv;\nvec2 f() { return uv; }", "p.glsl:3", "nothing gives 'uv'"}});
}

TEST_CASE("a wrong call is reported without its function's overloads") {
  try {
    std::ignore =
        PipelineFolder().load("//!pass a\n//!input frame\nvec4 pass(ivec2 p) { return texture(frame, vec2(0)); }");
    FAIL("it compiled");
  } catch (const Error& error) {
    CHECK_MESSAGE(std::ranges::count(std::string_view(error.what()), '\n') < 6, std::string(error.what()));
  }
}

TEST_CASE("textures that are too large together are refused before any is made") {
  const std::size_t before = context().allocatedBytes();
  checkError([&] { std::ignore = PipelineFolder().load(kBody + repeated("//!pass p{}\n//!size 8000\n", 70)); },
             ErrorKind::Shader, {"the textures up to", "GB"});
  CHECK(context().allocatedBytes() == before);
}

TEST_CASE("the executors' names are free for a pipeline's own use") {
  std::set<std::string> macros{"p", "x", "thread", "drawnLayers", "targetImage"};
  for (const char* file : {"engine/target.glsl", "engine/fragment.glsl", "engine/compute.glsl"}) {
    for (const engine::SourceLine& line : engine::linesOf(file, engine::embeddedShader(file).value_or(""))) {
      for (std::string_view rest = line.code; !rest.empty(); rest.remove_prefix(engine::firstToken(rest).size())) {
        if (rest[0] >= 'A' && rest[0] <= 'Z') macros.emplace(engine::firstToken(rest));
      }
    }
  }
  REQUIRE(macros.contains("TEXEL"));
  std::string text = "//!param int store = 2\n//!pass a\n";
  for (const std::string& macro : macros) text += fmt::format("#define {} 1\n", macro);
  text += fmt::format("vec4 pass(ivec2 q) {{ return vec4(store * ({})); }}", fmt::join(macros, " + "));
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline = PipelineFolder().load(text, {.executor = executor});
    CHECK(pipeline.run(cv::Mat(1, 1, CV_8U, 1)).at("a").at<float>(0) == 2 * macros.size());
  }
}

TEST_CASE("comments, continued lines and quoted paths mean what they do elsewhere") {
  const PipelineFolder files;
  writeText(files.folder / "lib.glsl", "//! Pass a value in.\n//!\nfloat twice(float v) { return 2 * v; }");
  ShaderPipeline pipeline =
      files.load(fmt::format("//!!!!!!!!\n//!lookup l = \"{}//palette.png\"  // Why\n", example("pictures")) +
                 "#include \"lib.glsl\"\n#define THREE \\\n  3 \\\n\nconst float k = THREE;  //!< A constant\n"
                 "//!pass a\nvec4 pass(ivec2 p) { return vec4(twice(k)); }");
  CHECK(pipeline.run(cv::Mat(1, 1, CV_8U, 1)).at("a").at<float>(0) == 6);
}

TEST_CASE("a long loop runs to its end or fails at its pass, and is never cut short in silence") {
  const std::string text =
      "//!param int turns = 1\n//!pass count\n//!input frame\nvec4 pass(ivec2 p) {\n  vec4 sum = vec4(0);\n"
      "  for (int i = 0; i < turns; ++i) sum += read(frame, ivec2(i, 0));\n  return sum;\n}";
  for (const Executor executor : kExecutors) {
    ShaderPipeline pipeline = PipelineFolder().load(text, {.executor = executor});
    for (const int turns : {65'000, 90'000, 3}) {
      pipeline.set("turns", turns);
      try {
        const cv::Mat count = pipeline.run(cv::Mat(5, 9, CV_8U, 255)).at("count");
        CHECK(count.at<cv::Vec4f>(4, 8)[0] == turns);
      } catch (const Error& error) {
        CHECK((turns == 90'000 && error.kind() == ErrorKind::Argument && context().info().software));
        CHECK(std::string(error.what()).find("p.glsl:2: the loops of 'count'") != std::string::npos);
      }
    }
  }
}

TEST_CASE("sizes and formats follow their defaults") {
  const user::Recipe recipe =
      parse("//!pass half_\n//!size frame / 2\n//!format rg32f\n" + kBody +
            "//!pass next\n//!input previous.frame, half_, frame\n" + kBody +
            "//!pass again\n//!input frame\n//!repeat 0.29 * 100 from half_\n" + kBody + kPassA);
  const user::Plan planned = plan(recipe, {37, 21});
  CHECK(planned.sizes == std::vector<cv::Size>{{37, 21}, {18, 10}, {18, 10}, {18, 10}, {37, 21}});
  CHECK(planned.repeats == std::vector{1, 1, 29, 1});
  CHECK(recipe.textures[2].format == Format::RGBA32F);
  CHECK(recipe.textures[3].format == Format::RG32F);
}

TEST_CASE("random arithmetic comes to what C++ makes of it") {
  cv::RNG random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const Formula formula = randomFormula(random, 4);
    // Quarters are exact, and this brings any of them into range without losing a bit.
    const std::string size = fmt::format("(({}) - ({})) * 256 + 100", formula.text, formula.value);
    INFO(size);
    CHECK(plan(parse(fmt::format("//!param int k = 3\n{}//!size {}", kPassA, size)), {37, 21}).sizes[1] ==
          cv::Size(100, 100));
  }
}

TEST_CASE("passes in any order run after their inputs, unless they form a cycle") {
  constexpr int kPasses = 7;
  cv::RNG random(2);
  int cycles = 0;
  for (int trial = 0; trial < 300; ++trial) {
    cv::Mat1f needs(kPasses, kPasses, 0.0F);
    std::string text = kBody;
    for (int pass = 0; pass < kPasses; ++pass) {
      text += fmt::format("//!pass p{}\n", pass);
      const int input = random.uniform(0, 2 * kPasses);
      if (input >= kPasses) continue;
      needs(pass, input) = 1;
      text += fmt::format("//!input p{}, previous.p{}\n", input, random.uniform(0, kPasses));
    }
    cv::Mat1f walks = needs.clone();
    for (int length = 1; length < kPasses; ++length) walks = walks * needs;
    INFO(text);
    if (cv::countNonZero(walks) > 0) {
      ++cycles;
      checkError([&] { parse(text); }, ErrorKind::Shader, {"cycle"});
      continue;
    }
    const std::vector<int> order = parse(text).order;
    REQUIRE(order.size() == kPasses);
    for (int early = 0; early < kPasses; ++early) {
      for (int late = early; late < kPasses; ++late) REQUIRE(needs(order[early], order[late]) == 0);
    }
  }
  CHECK((cycles > 50 && cycles < 250));
}

TEST_CASE("damaged examples are read soundly, or refused at a line") {
  cv::RNG random(3);
  const std::string included = "\f" + readText(example("grey.glsl"));
  int accepted = 0;
  for (const char* name :
       {"canny.glsl", "distance.glsl", "background.glsl", "glow.glsl", "canny.test", "glow.test", "flow.glsl",
        "corners.glsl", "undistort.glsl", "ripple.frag", "vignette.frag", "trails.fs", "ripple.test"}) {
    const std::string whole = readText(example(name));
    const std::string tail = std::string(name).ends_with(".glsl") ? included : "";
    REQUIRE(fuzzReaders(whole + tail));
    for (int trial = 0; trial < 200; ++trial) {
      std::string text = whole;
      for (int edit = random.uniform(1, 4); edit > 0; --edit) {
        const auto place = [&] { return random.uniform(0, static_cast<int>(text.size())); };
        const std::string piece = random.uniform(0, 3) == 0 ? std::string(1, static_cast<char>(random.next()))
                                                            : text.substr(place(), random.uniform(0, 30));
        const int start = place();
        text.replace(start, random.uniform(0, 8), piece);
      }
      INFO(text);
      accepted += fuzzReaders(text + tail) ? 1 : 0;
    }
  }
  CHECK((accepted > 200 && accepted < 2400));
}
