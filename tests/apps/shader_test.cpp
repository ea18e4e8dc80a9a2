#include <stb_image_write.h>

#include <opencv2/imgproc.hpp>
#include <pugixml.hpp>

#include "tests/support/pipelines.hpp"
#include "tests/support/shell.hpp"
#include "toolkit/regression/junit.hpp"
#include "toolkit/regression/suite.hpp"
#include "toolkit/regression/texture_values.hpp"

using namespace fragsight;
using namespace fragsight::test;
using namespace fragsight::regression;

namespace {

/// `fault` is added to one texel of the first pass, from the second frame on.
std::string pipelineWith(const std::string& fault) {
  return "//!param float gain = 1 from 0 to 4\n//!pass sum\n//!input frame, previous.sum\n"
         "vec4 pass(ivec2 p) {\n  float fault = frameIndex > 0 && p == ivec2(5, 3) ? " +
         fault +
         " : 0.0;\n"
         "  return read(previous.sum, p) + gain * read(frame, p) + fault;\n}\n"
         "//!pass big\n//!input sum\n//!format r32ui\n"
         "uvec4 pass(ivec2 p) { return uvec4(read(sum, p).a) + 3000000000u; }\n"
         "//!pass result\n//!input sum\nvec4 pass(ivec2 p) { return read(sum, p); }\n";
}

struct Project : Shell {
  Project() {
    writeText(folder / "p.glsl", pipelineWith("0.0"));
    writeText(folder / "p.test",
              "input a.png\ninput a.png\ncase plain\ncase doubled\nset gain = 2\nskip 1\ncheck result");
  }
  void expect(const std::string& arguments, int status, std::initializer_list<std::string> words) const {
    const Outcome outcome = run(arguments);
    INFO(arguments, ": ", outcome.out, outcome.err);
    CHECK(outcome.status == status);
    for (const std::string& word : words) CHECK_MESSAGE(holds(outcome.out + outcome.err, word), word);
  }
};

}  // namespace

TEST_CASE(".npy files keep every bit, in NumPy's layout") {
  for (const int type : {CV_8UC4, CV_16UC1, CV_32SC2, CV_32FC3}) {
    cv::Mat whole(6, 7, type);
    cv::RNG(1).fill(whole, cv::RNG::UNIFORM, -1000, 70000);
    checkClose(decodeNpy(encodeNpy(whole({1, 1, 5, 3}))), whole({1, 1, 5, 3}), 0);
  }
  const std::string bytes = encodeNpy(cv::Mat(1, 2, CV_32S, -2), Signedness::Unsigned);
  // What numpy.save writes for numpy.full((1, 2), 4294967294, "uint32").
  const std::string header = "{'descr': '<u4', 'fortran_order': False, 'shape': (1, 2), }";
  CHECK(bytes == std::string("\x93NUMPY\x01\x00v\x00", 10) + header + std::string(117 - header.size(), ' ') +
                     "\n\xFE\xFF\xFF\xFF\xFE\xFF\xFF\xFF");
  for (std::size_t length = 0; length < bytes.size(); ++length)
    checkError([&] { decodeNpy(bytes.substr(0, length)); }, ErrorKind::File, {});
}

TEST_CASE("a comparison holds to both tolerances, and never passes NaN") {
  const cv::Mat2f expected(4, 5, {1, 1});
  cv::Mat2f actual = expected.clone();
  actual(2, 3)[1] = 1.5F;
  actual(0, 1)[0] = 0.75F;
  const Comparison close = compare(expected, actual, {0.5, 0.75 / 40});
  CHECK(close.passed());
  REQUIRE(close.worst.size() == 2);
  CHECK(std::tuple(close.worst[0].place, close.worst[0].channel) == std::tuple(cv::Point(3, 2), 1));
  CHECK_FALSE(compare(expected, actual, {0.49, 1}).passed());
  CHECK_FALSE(compare(expected, actual, {1, 0.018}).passed());
  CHECK_FALSE(compare(expected, actual.rowRange(0, 3), {1, 1}).passed());
  CHECK(compare(1000 * expected, 1000 * actual, {0, 0, 0.5}).passed());
  CHECK(compare(1000 * expected, 1000 * actual, {100, 100, 0.39}).maximum == doctest::Approx(110));
  actual(0, 0)[0] = INFINITY;
  CHECK_FALSE(compare(actual, expected, {1, 1, 9}).passed());
  CHECK(compare(actual, actual, {}).passed());
  actual(0, 0)[0] = NAN;
  CHECK(holds(compare(actual, actual, {INFINITY, INFINITY}).problem, "NaN"));
  CHECK(compare(cv::Mat(1, 1, CV_32S, INT_MAX), cv::Mat(1, 1, CV_32S, INT_MIN), {}, Signedness::Unsigned).maximum == 1);
}

TEST_CASE("a texture's picture is clamped, with red as red") {
  CHECK(pictureOf(cv::Mat(1, 1, CV_32FC4, {1e30, 0.2, -1e30, 0}), Format::RGBA32F).at<cv::Vec3b>(0) ==
        cv::Vec3b(0, 51, 255));
  CHECK(pictureOf(cv::Mat(1, 1, CV_32SC2, {-1, 7}), Format::RG32UI).at<cv::Vec3b>(0) == cv::Vec3b(0, 7, 255));
  CHECK(pictureOf(cv::Mat(1, 1, CV_8U, 9), Format::R8).at<cv::Vec3b>(0) == cv::Vec3b(9, 9, 9));
}

TEST_CASE("any text stays text in a JUnit report") {
  const std::string report = junitReport({{"a&b\xFF.glsl", "one", Verdict::Kind::Failed, "<x y=\"]]>\x01\nmore"},
                                          {"a&b\xFF.glsl", "two"},
                                          {"c", "loading", Verdict::Kind::Broken, "no"}});
  CHECK_FALSE((holds(report, "\xFF") || holds(report, "\x01") || holds(report, "&#01;")));
  pugi::xml_document document;
  REQUIRE(document.load_string(report.c_str()));
  CHECK(document.select_node("/testsuites[@tests=3][@failures=1][@errors=1]/testsuite[@name='a&b.glsl'][@tests=2]"));
  CHECK(document.select_node("//failure").node().text().get() == std::string("<x y=\"]]>\uFFFD\nmore"));
}

TEST_CASE("a test file's cases inherit what stands above them, however it was saved") {
  const std::vector<Case> cases = parseCases(
      "d/p.test",
      user::plainText("",
                      "\xEF\xBB\xBF# Title\r\nINPUT\t\"a #1.png\" // Why\r\nTolerance MAX 2 for b\r\n"
                      "tolerance max 1 mean .5\r\n\r\nCase one\r\ncase two # Other\r\ninput b#2.png\r\nset on=TRUE"));
  REQUIRE(cases.size() == 2);
  CHECK(cases[0].inputs.at(0).path == "d/a #1.png");
  CHECK(cases[1].inputs.at(0).path == "d/b#2.png");
  CHECK(cases[1].settings.at(0).values == std::vector{1.0});
  CHECK(cases[1].toleranceFor("a").mean == 0.5);
  CHECK(cases[1].toleranceFor("b").maximum == 2);
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"\nversion 3", "p:2: the file has version 3"},
           {"case a\ninput a\nsize 4x4", "p:1: the case has an input and a size"},
           {"input a", "p:1: the file has no case"},
           {"\ncase a", "p:2: the case has no input"},
           {"case ../a", "p:1: a case's name"},
           {"case a\ncase a", "p:2: line 1 has"},
           {"tolerence max 1", "p:1: 'tolerence' is not a directive; did you mean 'tolerance'?"},
           {"\ninput " + std::string(16'000, 'a'), "p:2: the limit is 16 KB"},
           {"tolerance max -1", "p:1: a tolerance is negative"}}) {
    checkError([&] { parseCases("p", mistake.first); }, ErrorKind::Shader, {mistake.second});
  }
}

TEST_CASE("the examples match their goldens") {
  const Project project;
  project.expect(fmt::format("shader test '{}' --failures failures", example("")), 0, {"19 passed, 0 failed"});
}

TEST_CASE("shader test fails without goldens, passes with them, and finds the first pass that differs") {
  const Project project;
  const TemporaryFolder& folder = project.folder;
  project.expect("shader test p.glsl", 1, {"p.golden/plain/sum.0.npy is missing", "--update"});
  CHECK_FALSE(fs::exists(folder.path() + "/p.golden"));
  project.expect("shader test . --update", 0, {"2 updated"});
  CHECK(std::distance(fs::directory_iterator(folder.path() + "/p.golden/plain"), {}) == 2 * 6);
  CHECK(std::distance(fs::directory_iterator(folder.path() + "/p.golden/doubled"), {}) == 2);
  CHECK(readNpy(folder / "p.golden/doubled/result.1.npy").at<cv::Vec4f>(0)[3] == 4);
  project.expect("shader test p.test", 0, {"2 passed"});

  const std::string golden = readText(folder / "p.golden/plain/sum.1.npy");
  writeText(folder / "p.glsl", pipelineWith("0.01"));
  project.expect("shader test p.glsl --case plain --junit report.xml", 1,
                 {"p.glsl:2: 'sum', frame 1", "at x 5, y 3", "0 passed, 1 failed"});
  CHECK(holds(readText(folder / "report.xml"), "<failure message=\"p.glsl:2: 'sum'"));
  cv::Mat difference = channelOf(media::readImage(folder / "p.failures/plain/sum.1.difference.png"), 0);
  CHECK((cv::countNonZero(difference) == 1 && difference.at<uchar>(3, 5) == 255));
  CHECK(fs::exists(folder / "p.failures/plain/sum.1.expected.png"));

  // Only a pasted name reaches an executor's macros: this one is 1 under compute.
  writeText(folder / "p.glsl", "#define PASTE(a, b) a##b\n" + pipelineWith("0.5 * PASTE(STO, RES)"));
  project.expect("shader test p.glsl --case plain", 1, {"under the compute executor alone"});
  project.expect("shader test p.glsl --update", 1, {"against the fragment one", "left as they were"});
  writeText(folder / "p.glsl", pipelineWith("uintBitsToFloat(0x7FC00000u + uint(frameIndex))"));
  project.expect("shader test p.glsl --update", 1, {"NaN", "0 updated, 2 failed"});
  CHECK(readText(folder / "p.golden/plain/sum.1.npy") == golden);
}

TEST_CASE("shader test never passes by checking nothing, and harms no other file") {
  const Project project;
  project.expect("shader test --junit p.glsl p.glsl", 2, {"not an .xml file"});
  CHECK(readText(project.folder / "p.glsl") == pipelineWith("0.0"));
  project.expect("shader test p.glsl --case plian", 2, {"no pipeline has a case 'plian'"});
  project.addPicture("p.golden/a/in.png");
  project.expect("shader test p.golden", 2, {"no .test file"});
  for (const auto& [lines, status, words] :
       {std::tuple("input a.png\nskip 1", 1, "p.test:1: the case skips all"),
        {"input a.png\ncheck sun", 2, "p.test:3: there is no texture 'sun'"},
        {"input a.png\nset gain = 5", 2, "p.test:3: gain is 5"},
        {"input gone.png", 2, "p.test:2: there is no gone.png"},
        {"input p.golden/a/in.png", 2, "p.test:2: p.golden/a/in.png lies among"}}) {
    writeText(project.folder / "p.test", std::string("case a\n") + lines);
    project.expect("shader test p.glsl --update --junit r.xml", status, {words});
    CHECK(holds(readText(project.folder / "r.xml"), words));
  }
}

TEST_CASE("a golden that is damaged or never reached fails, and an update removes only stale goldens") {
  const Project project;
  const TemporaryFolder& folder = project.folder;
  project.expect("shader test p.glsl --case plain --update", 0, {});
  for (const char* name : {"notes.txt", "mine.npy", "sum.1.old.npy", "sum.1.2.npy"})
    writeText(folder / (std::string("p.golden/plain/") + name), "mine");
  writeText(folder / "p.test", "input a.png\ncase plain");
  project.expect("shader test p.glsl", 1, {"p.test:2: nothing was compared with 3", "p.golden/plain/big.1.npy"});
  writeText(folder / "p.golden/plain/sum.0.npy", "");
  project.expect("shader test p.glsl", 1, {"p.glsl:2: 'sum', frame 0: cannot read", "--update"});
  project.expect("shader test p.glsl --update", 0, {});
  project.expect("shader test p.glsl", 0, {});
  CHECK(std::distance(fs::directory_iterator(folder.path() + "/p.golden/plain"), {}) == 2 * 3 + 4);
}

TEST_CASE("an update touches and names only what changed, and a pass removes the pictures of a failure") {
  const Project project;
  const TemporaryFolder& folder = project.folder;
  const auto write = [&](const char* first, const char* alpha) {
    writeText(folder / "p.glsl", fmt::format("//!pass a\nvec4 pass(ivec2 p) {{ return vec4({}); }}\n"
                                             "//!pass b\nvec4 pass(ivec2 p) {{ return vec4(1, 0.2, 0, {}); }}",
                                             first, alpha));
  };
  write("1000.0", "1");
  writeText(folder / "p.test", "size 3, 2\ntolerance relative 0.01\ncase one");
  project.expect("shader test p.glsl --update", 0, {"added   p.golden/one/a.0.npy", "1 updated"});
  checkClose(media::readImage(folder / "p.golden/one/b.0.png"), cv::Mat(2, 3, CV_8UC3, {0, 51, 255}), 0);
  const std::string golden = readText(folder / "p.golden/one/a.0.npy");

  write("1009.0", "1");
  CHECK(project.run("shader test p.glsl --update")
            .out.starts_with("0 updated, 0 failed, 0 could not start, 1 unchanged"));
  write("1009.0", "0.4");
  project.expect("shader test p.glsl", 1, {"'b'", "after 0.01 of each expected value"});
  for (const auto& [name, alpha] : {std::pair("expected", 255), {"actual", 102}}) {
    const cv::Mat shown = media::readImage(folder / fmt::format("p.failures/one/b.0.{}.png", name));
    REQUIRE(shown.cols == 6);
    checkClose(shown.colRange(3, 6), cv::Mat(2, 3, CV_8UC3, cv::Scalar::all(alpha)), 0);
  }
  CHECK(project.run("shader test p.glsl --update")
            .out.starts_with("updated p.glsl one\n  changed p.golden/one/b.0.npy\n1 updated"));
  CHECK(readText(folder / "p.golden/one/a.0.npy") == golden);
  CHECK(media::readImage(folder / "p.golden/one/b.0.png").cols == 6);
  CHECK_FALSE(fs::exists(folder.path() + "/p.failures"));

  write("1011.0", "0.4");
  project.expect("shader test p.glsl", 1, {"'a'"});
  writeText(folder / "p.failures/one/mine.png", "mine");
  write("1000.0", "0.4");
  project.expect("shader test p.glsl", 0, {});
  CHECK((fs::exists(folder / "p.failures/one/mine.png") && !fs::exists(folder / "p.failures/one/a.0.actual.png")));

  fs::remove_all(folder.path() + "/p.failures");
  writeText(folder / "p.test", "input .\ncase one");
  project.expect("shader test p.glsl --update", 0, {});
  project.expect("shader test p.glsl", 0, {});
}

TEST_CASE("a case fixes a shader's time, mouse, vectors and further inputs, and leaves none to the next") {
  const Project project;
  writeNpy(project.folder / "b.npy", cv::Mat(1, 1, CV_32F, 7));
  writeText(project.folder / "toy/t.frag",
            "uniform vec2 v;\nvoid mainImage(out vec4 c, vec2 p) {\n"
            "  c = vec4(iTime, iMouse.x, v.y, texture(iChannel0, p).r + texture(iChannel1, p).r);\n}");
  writeText(
      project.folder / "toy/t.test",
      "size 4x2\ncase set\ntime 2\nfps 4\nskip 1\nmouse 3, 1\nset v = 1, 5\nbind iChannel1 = ../b.npy\ncase plain");
  project.expect("shader test toy --update", 0, {"updated toy/t.frag set"});
  CHECK(readNpy(project.folder / "toy/t.golden/set/image.1.npy").at<cv::Vec4f>(0) == cv::Vec4f(2.25, 3.5, 5, 7));
  checkClose(readNpy(project.folder / "toy/t.golden/plain/image.0.npy"), cv::Mat::zeros(2, 4, CV_32FC4), 0);
  project.expect("shader test toy/t.test", 0, {"2 passed"});
}

TEST_CASE("tests of version 1 read a picture as their goldens have it, and those of version 2 in full") {
  const Project project;
  const std::array<uchar, 4> pixel{10, 20, 30, 51};
  REQUIRE(stbi_write_png((project.folder / "clear.png").c_str(), 1, 1, 4, pixel.data(), 4) != 0);
  for (const auto& [version, alpha] : {std::pair("1", 1.0), {"2", 0.2}}) {
    writeText(project.folder / "p.test", fmt::format("version {}\ncase a\ninput clear.png\ncheck result", version));
    project.expect("shader test p.glsl --update", 0, {});
    CHECK(readNpy(project.folder / "p.golden/a/result.0.npy").at<cv::Vec4f>(0)[3] == doctest::Approx(alpha));
  }
}

TEST_CASE("pipelines of one name keep their failures apart") {
  const Project project;
  for (const std::string name : {"x/p", "y/p"}) {
    writeText(project.folder / (name + ".glsl"), pipelineWith("0.0"));
    writeText(project.folder / (name + ".test"), "input ../a.png\ncase a");
    fs::create_directories(project.folder / (name + ".golden/a"));
    writeNpy(project.folder / (name + ".golden/a/sum.0.npy"), cv::Mat(1, 1, CV_32F, 0.0));
  }
  project.expect("shader test x y --failures f", 1, {"See f/p/a/sum.0", "See f/p-2/a/sum.0"});
}

TEST_CASE("shader run writes results with an include from the pipeline's folder, and draws without saving") {
  const Project project;
  writeText(project.folder / "lib/outer.glsl", "#include \"inner.glsl\"");
  writeText(project.folder / "inner.glsl", "const float fault0 = 0.0;");
  writeText(project.folder / "p.glsl", "#include \"lib/outer.glsl\"\n" + pipelineWith("fault0"));
  project.expect("shader run p.glsl a.png -o r.jsonl --resume --png big --draw drawn", 0, {});
  CHECK(media::readImage(project.folder / "drawn/a.png").data[0] == 255);
}

TEST_CASE("a test's .npy input is in the shader's order") {
  const Project project;
  writeNpy(project.folder / "in.npy", cv::Mat(2, 2, CV_64FC3, {-1, 2, 30}));
  writeText(project.folder / "p.test", "case a\ninput in.npy\ninput a.png\nframes 1\ncheck result");
  project.expect("shader test p.glsl --update", 0, {});
  CHECK(readNpy(project.folder / "p.golden/a/result.0.npy").at<cv::Vec4f>(0) == cv::Vec4f(-1, 2, 30, 1));
  CHECK_FALSE(fs::exists(project.folder / "p.golden/a/result.1.npy"));
}

TEST_CASE("shader run saves textures as RGB, and starts each input afresh unless they are one sequence") {
  const Project project;
  const cv::Mat image = media::readImage(project.folder / "a.png");
  REQUIRE(project.run("shader run p.glsl a.png --save out --draw drawn").status == 0);
  checkClose(media::readImage(project.folder / "out/a.png.result.png"), image, 0);
  checkClose(media::readImage(project.folder / "drawn/a.png"), image, 0);

  project.addPicture("b.png");
  const Outcome apart =
      project.run("shader run p.glsl --set gain=2 a.png gone.png b.png --save out --npy sum,big --time");
  CHECK(apart.status == 1);
  const json last = apart.lines().at(2);
  CHECK(last["textures"]["big"]["mean"] == json::array({3000000002.0}));
  CHECK(last["milliseconds"].size() == 4);
  const cv::Mat sum = readNpy(project.folder / last["textures"]["sum"]["npy"].get<std::string>());
  cv::Mat red;
  channelOf(image, 2).convertTo(red, CV_32F, 2.0 / 255);
  checkClose(channelOf(sum, 0), red, 1e-6);

  const Outcome together = project.run("shader run p.glsl a.png b.png a.png --sequence --format csv");
  CHECK(holds(together.out, "result_r,result_g,result_b,result_a,error\n"));
  CHECK(together.out.ends_with(",3.0,\n"));
}

TEST_CASE("shader run does not start on a mistake that needs no image") {
  const Project project;
  project.expect("shader run --help", 0, {"--format TEXT:{jsonl,csv} "});
  project.checkRefused("shader run p.glsl a.png --set gain", "NAME=VALUE");
  project.checkRefused("shader run p.glsl a.png --set gain=1,5", "such as 2.5");
  project.checkRefused("shader run p.glsl a.png --set gian=1", "did you mean 'gain'?");
  project.checkRefused("shader run p.glsl a.png --png sum", "--save");
  project.checkRefused("shader run p.glsl a.png --save out --png sun", "did you mean 'sum'?");
  project.checkRefused("shader run p.glsl a.png -o p.glsl", "input");
  writeText(project.folder / "p.glsl", pipelineWith("oops"));
  project.checkRefused("shader run p.glsl a.png", "p.glsl:5: ");
}
