#pragma once

#include <doctest/doctest.h>

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <opencv2/core.hpp>
#include <string>

#include <fragsight/context.hpp>
#include <fragsight/hog_model.hpp>

namespace fragsight::test {

inline constexpr std::array<Executor, 2> kExecutors{Executor::Fragment, Executor::Compute};

struct Schedule {
  const char* name;
  Executor executor;
  bool kernels;
};

inline constexpr std::array<Schedule, 3> kSchedules{{{"fragment passes", Executor::Fragment, false},
                                                     {"compute passes", Executor::Compute, false},
                                                     {"kernels", Executor::Compute, true}}};

/// Shared by the tests that need none of their own.
const Context& context();

/// Seeded shapes, shading and noise, with flat and saturated parts. Grey or BGR.
cv::Mat picture(cv::Size size, int channels, int seed = 1);

/// Seeded weights, which give scores of about ±1. The object is the whole window.
HogModel randomModel(const HogGeometry& geometry, int seed = 1);

/// A small window of OpenCV's kind, which compiles quickly.
constexpr int kSmallWidth = 24;
constexpr int kSmallHeight = 32;
HogModel smallModel(int seed = 1);

/// OpenCV's vtest.avi, or a picture of its first frame, as FRAGSIGHT_SAMPLE names it.
std::string samplePath();
cv::Mat sampleFrame();
/// OpenCV's messi5.jpg, which lies beside the sample video.
cv::Mat footballer();

/// A case that cannot run everywhere is marked with what it needs, as in `TEST_CASE("..." * kNeedsCuda)`. Where that is
/// lacking it counts as skipped, never as passed.
inline const doctest::test_suite kNeedsCuda("needs CUDA");
inline const doctest::test_suite kNeedsSample("needs the sample");
inline const doctest::test_suite kNeedsSoftware("needs software");
/// Those suites that cannot run here, each with the reason.
std::map<std::string, std::string> unmetNeeds();

/// A file of tests/data.
std::string testData(const std::string& name);

/// Fails, naming the worst element, if any differs by more than the tolerance or is NaN.
void checkClose(const cv::Mat& actual, const cv::Mat& expected, double tolerance);

/// Fails unless the error's RMS lies that many decibels below the signal's, and its worst element within 20 of that.
void checkSignalToNoise(const cv::Mat& actual, const cv::Mat& expected, double decibels);

cv::Mat channelOf(const cv::Mat& values, int channel);

/// Fails unless the call throws an `Error` of that kind whose message holds every one of the words.
void checkError(const std::function<void()>& call, ErrorKind kind, std::initializer_list<std::string> words);

/// Removed with all in it when destroyed.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  /// Makes the folders on the way.
  std::string operator/(const std::string& name) const;
  [[nodiscard]] std::string path() const { return path_; }

 private:
  std::filesystem::path path_;
};

std::string readText(const std::string& path);
void writeText(const std::string& path, const std::string& text);

}  // namespace fragsight::test
