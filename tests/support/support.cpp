#include "tests/support/support.hpp"

#include <cstdlib>
#include <fstream>
#include <opencv2/imgproc.hpp>

#include "tests/support/strict_driver.hpp"
#include "toolkit/media/video.hpp"

namespace fragsight::test {

const Context& context() {
  static const Context kShared = [] {
    Context made = Context::headless();
    if (made.info().software) makeDriverStrict();  // Its limits are the least, and pipelines rightly use a GPU's own.
    return made;
  }();
  return kShared;
}

cv::Mat picture(cv::Size size, int channels, int seed) {
  cv::RNG random(seed);
  cv::Mat coarse(size / 12 + cv::Size(2, 2), CV_8UC(channels));
  random.fill(coarse, cv::RNG::UNIFORM, 0, 256);
  cv::Mat image;
  cv::resize(coarse, image, size, 0, 0, cv::INTER_LINEAR_EXACT);
  cv::Mat noise(size, image.type());
  random.fill(noise, cv::RNG::UNIFORM, 0, 9);
  image += noise;
  for (int shape = 0; shape < 3 + size.area() / 2500; ++shape) {
    const cv::Point centre{random.uniform(0, size.width), random.uniform(0, size.height)};
    const cv::Scalar colour{random.uniform(-60.0, 315.0), random.uniform(-60.0, 315.0), random.uniform(-60.0, 315.0)};
    const cv::Size half{random.uniform(2, 18), random.uniform(2, 18)};
    if (shape % 2 == 0) {
      cv::rectangle(image, cv::Rect(centre - cv::Point(half), half * 2), colour, cv::FILLED);
    } else {
      cv::ellipse(image, centre, half, random.uniform(0, 180), 0, 360, colour, cv::FILLED);
    }
  }
  return image;
}

HogModel randomModel(const HogGeometry& geometry, int seed) {
  HogModel model{.geometry = geometry,
                 .weights = std::vector<float>(static_cast<std::size_t>(geometry.grid().area()) * geometry.depth()),
                 .bias = 0.25F,
                 .object = {{}, cv::Size2f(geometry.window)},
                 .scaleStep = 1.3};
  cv::RNG(seed).fill(model.weights, cv::RNG::NORMAL, 0, 1 / std::sqrt(geometry.grid().area()));
  return model;
}

HogModel smallModel(int seed) { return randomModel({.window = {kSmallWidth, kSmallHeight}}, seed); }

std::string samplePath() {
  const char* path = std::getenv("FRAGSIGHT_SAMPLE");
  return path != nullptr ? path : "/usr/share/doc/opencv-doc/examples/data/vtest.avi";
}

cv::Mat sampleFrame() {
  INFO("the sample is ", samplePath());
  return samplePath().ends_with(".avi") ? media::openVideo(samplePath())->next() : media::readImage(samplePath());
}

cv::Mat footballer() { return media::readImage(std::filesystem::path(samplePath()).replace_filename("messi5.jpg")); }

std::map<std::string, std::string> unmetNeeds() {
  std::map<std::string, std::string> unmet;
  if (const std::string problem = context().cuda().problem; !problem.empty()) unmet[kNeedsCuda.data] = problem;
  if (!context().info().software) unmet[kNeedsSoftware.data] = "they need Mesa's software renderer";
  if (FRAGSIGHT_LEAN != 0 && samplePath().ends_with(".avi"))
    unmet[kNeedsSample.data] = "the lean build reads no video; set FRAGSIGHT_SAMPLE to its first frame";
  return unmet;
}

std::string testData(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("test-data") / name;
}

void checkClose(const cv::Mat& actual, const cv::Mat& expected, double tolerance) {
  REQUIRE(!actual.empty());
  REQUIRE(actual.size() == expected.size());
  REQUIRE(actual.channels() == expected.channels());
  cv::Mat ours;
  cv::Mat theirs;
  actual.clone().reshape(1).convertTo(ours, CV_64F);
  expected.clone().reshape(1).convertTo(theirs, CV_64F);
  REQUIRE(cv::checkRange(ours));
  REQUIRE(cv::checkRange(theirs));
  const cv::Mat errors = cv::abs(ours - theirs);
  double worst = 0;
  cv::Point at;
  cv::minMaxLoc(errors, nullptr, &worst, nullptr, &at);
  INFO("worst at x ", at.x / actual.channels(), ", y ", at.y, ", channel ", at.x % actual.channels(), ": ",
       ours.at<double>(at), " for ", theirs.at<double>(at), "; mean error ", cv::mean(errors)[0]);
  CHECK(worst <= tolerance);
}

void checkSignalToNoise(const cv::Mat& actual, const cv::Mat& expected, double decibels) {
  const double signal = cv::norm(expected);
  const double allowed = signal * std::pow(10, -decibels / 20);
  checkClose(actual, expected, 10 * allowed / std::sqrt(expected.total() * expected.channels()));
  cv::Mat errors;
  cv::subtract(actual, expected, errors, cv::noArray(), CV_64F);
  CHECK(20 * std::log10(signal / cv::norm(errors)) >= decibels);
}

cv::Mat channelOf(const cv::Mat& values, int channel) {
  cv::Mat plane;
  cv::extractChannel(values, plane, channel);
  return plane;
}

void checkError(const std::function<void()>& call, ErrorKind kind, std::initializer_list<std::string> words) {
  try {
    call();
    FAIL_CHECK("nothing was thrown; expected: ", *words.begin());
  } catch (const Error& error) {
    const std::string message = error.what();
    CHECK_MESSAGE(error.kind() == kind, message);
    for (const std::string& word : words) CHECK_MESSAGE(message.find(word) != std::string::npos, word, " in ", message);
  }
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "fragsight-XXXXXX";
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::operator/(const std::string& name) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  return path_ / name;
}

std::string readText(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void writeText(const std::string& path, const std::string& text) { std::ofstream(path, std::ios::binary) << text; }

}  // namespace fragsight::test
