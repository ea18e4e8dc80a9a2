// Includes nothing of fragsight's, so that each file shows what its one header is enough for.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <opencv2/core.hpp>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#define CHECK(...) require(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

#define CHECK_THROWS(expectedKind, ...)                                       \
  do {                                                                        \
    bool thrown = false;                                                      \
    try {                                                                     \
      static_cast<void>(__VA_ARGS__);                                         \
    } catch (const fragsight::Error& error) {                                 \
      thrown = error.kind() == fragsight::ErrorKind::expectedKind;            \
    }                                                                         \
    require(thrown, #expectedKind " from " #__VA_ARGS__, __FILE__, __LINE__); \
  } while (false)

inline void require(bool holds, const char* expectation, const char* file, int line) {
  if (!holds) throw std::logic_error(std::string(file) + ":" + std::to_string(line) + ": expected " + expectation);
}

/// The value, if it has exactly that type.
template <typename Type, typename Value>
Type as(const Value& value) {
  static_assert(std::is_same_v<Type, Value>);
  return value;
}

template <typename Type>
constexpr bool kMoves = std::is_nothrow_move_constructible_v<Type>&& std::is_nothrow_move_assignable_v<Type>;

/// The pipeline, after both kinds of move.
template <typename Pipeline>
Pipeline moved(Pipeline pipeline) {
  static_assert(kMoves<Pipeline>);
  Pipeline other(std::move(pipeline));
  pipeline = std::move(other);
  return pipeline;
}

inline bool near(double a, double b, double tolerance) { return std::abs(a - b) <= tolerance; }

inline bool near(cv::Point2f a, cv::Point2f b, double tolerance) { return cv::norm(a - b) <= tolerance; }

/// Intersection over union.
inline float overlap(cv::Rect2f a, cv::Rect2f b) { return (a & b).area() / (a.area() + b.area() - (a & b).area()); }

/// Reads inputs/NAME.pgm.
cv::Mat picture(const std::string& name);
/// A new GL texture of a grey or BGRA picture, in the context that `makeHostContext` made.
unsigned upload(const cv::Mat& image);
void makeHostContext();
/// A file in an empty folder of this run's own.
std::filesystem::path scratch(const std::string& name);

inline cv::Mat withChannels(const cv::Mat& grey, int channels) {
  cv::Mat image;
  cv::merge(std::vector(channels, grey), image);
  return image;
}

/// What every image pipeline tells of its last frame, if it has `timePasses`.
template <typename Context, typename Pipeline>
void checkInspection(const Context& context, const Pipeline& pipeline) {
  CHECK(!pipeline.passTimes().empty());
  for (const auto& [name, milliseconds] : pipeline.passTimes())
    CHECK(!as<std::string>(name).empty() && as<double>(milliseconds) >= 0);
  const auto names = as<std::vector<std::string>>(pipeline.textureNames());
  CHECK(!names.empty());
  CHECK(!context.read(pipeline.texture(names.front())).empty());
  CHECK(pipeline.texture(std::string_view(names.back())).id != 0);
}

/// Sends two frames through, as a matrix and as a texture, and gives their results.
template <typename Pipeline>
auto twoInFlight(Pipeline& pipeline, const cv::Mat& image) {
  CHECK(as<int>(std::as_const(pipeline).inFlight()) == 0);
  pipeline.submit(image);
  const cv::Size size = image.size();
  pipeline.submit({upload(image), size, decltype(pipeline.texture("").format)::R8});
  CHECK(pipeline.inFlight() == 2);
  auto first = pipeline.collect();
  return std::pair(std::move(first), pipeline.collect());
}

void checkContext();
void checkHogModel();
void checkDetector();
void checkFaces();
void checkLimbs();
void checkTracker();
void checkScenes();
void checkConvolver();
void checkCodebook();
void checkShaders();
