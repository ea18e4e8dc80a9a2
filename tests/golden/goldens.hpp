#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tests/support/support.hpp"
#include "toolkit/regression/comparison.hpp"

namespace fragsight::test {

enum class Units { Own, OfLargest };

/// A texture's defined texels, unpacked, and how far another device's may lie from them.
struct StageOutput {
  std::string name;
  cv::Mat values;
  regression::Tolerance tolerance{};
  Units units = Units::Own;  ///< Of the tolerance. `OfLargest` is the golden's largest magnitude.
};

/// What is wrong with the first stage that differs from NAME.npy among `goldens`, or nothing if all match.
/// That stage's expected, actual and difference pictures go into `pictures`.
std::string firstDifference(std::span<const StageOutput> stages, const std::filesystem::path& goldens,
                            const std::filesystem::path& pictures);

/// Replaces the folder's goldens by these.
void writeGoldens(std::span<const StageOutput> stages, const std::filesystem::path& goldens);

/// Fails unless every schedule gives the stages in tests/data/golden/PIPELINE. If FRAGSIGHT_UPDATE_GOLDENS is 1, the
/// first schedule rewrites them beforehand.
void checkGoldens(const std::string& pipeline, std::span<const Schedule> schedules,
                  const std::function<std::vector<StageOutput>(const Schedule&)>& run);

}  // namespace fragsight::test
