#pragma once

#include <filesystem>

#include "apps/labels/pairing.hpp"
#include "apps/training/detector_trainer.hpp"
#include "apps/training/window_choice.hpp"

// From a user's folders and labels to what the trainers take.
namespace fragsight::training {

using Paths = std::vector<std::filesystem::path>;
using Report = std::function<void(const std::string&)>;

/// The images under a folder, without its videos. Throws if there are none.
Paths imagesIn(const std::string& folder);

/// Reads each picture once now, so that a bad one, or one smaller than `least`, stops the run before the slow part.
Pictures checkedPictures(const Paths& paths, cv::Size least);

struct Example {
  std::string name;
  std::function<cv::Mat()> read;  ///< Gives BGR, and may be called on any thread.
  cv::Size size;
  /// Objects are learnt from. Nothing is learnt, for or against, from labels in the other roles.
  std::vector<labels::Label> labels{};
  bool complete = true;  ///< Whether the rest of it is known to be background.
};

/// Reports each labelled image that is missing or unreadable, and each box whose place is unknown. `backgrounds` show
/// no object, except those that are also among `images` and have labels.
std::vector<Example> findExamples(
    const labels::Truth& truth, const Paths& images, labels::Unlisted unlisted, const Paths& backgrounds,
    const Report& report, const Checkpoint& checkpoint = [] {});

/// Chooses the window. Reports each box that does not suit it, and makes that an ignored one. Throws if none is left.
HogModel fitDesign(std::span<Example> examples, const HogModel& preset, const WindowWishes& wishes,
                   const Report& report);

/// Of the boxes that are learnt from.
std::vector<cv::Size2d> objectSizes(std::span<const Example> examples);

}  // namespace fragsight::training
