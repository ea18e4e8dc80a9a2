#pragma once

#include <array>
#include <bitset>
#include <filesystem>
#include <opencv2/core/types.hpp>
#include <span>
#include <string>
#include <vector>

#include <fragsight/evaluation.hpp>

// This folder reads the boxes that people drew, from whichever program they used; docs/boxes.md has the formats.
// formats.hpp has a reader for each, which gives the types of this file. pairing.hpp finds the image that each name
// stands for. The public `GroundTruth` is the way in.
namespace fragsight::labels {

/// A box as its file gives it, which may be in fractions of the image, or unreadable.
struct Label : LabelledBox {
  Label() = default;
  explicit Label(std::string place, std::string whyUnreadable = {})
      : LabelledBox{.origin = std::move(place)}, problem(std::move(whyUnreadable)) {}

  std::string classNumber;  ///< Set where the format has both names and numbers.
  std::string problem;      ///< Set if the box could not be read, so that the object's place is unknown.
  bool polygon = false;     ///< The box is the one around an outline.
  bool open = false;        ///< The shape is points or a line, and has no box.
  std::string group;        ///< Set if the shape may be one part of its object.
};

/// The parts of a data set, as indices.
enum Split : std::size_t { kTrain, kVal, kTest, kSplitCount };
constexpr std::array<std::string_view, kSplitCount> kSplitNames{"train", "val", "test"};
using Splits = std::bitset<kSplitCount>;

struct ImageLabels {
  std::string name;
  std::string origin;
  std::string otherName{};  ///< To try if no image has the first.
  int frame = 0;            ///< Counts only in a video.
  cv::Size recordedSize{};  ///< Empty if the file does not say.
  bool fractions = false;   ///< The boxes are in parts of the image's sides, not pixels.
  bool stray = false;       ///< Unless an image has its name, this is just some text file among the labels.
  std::vector<Label> labels{};
  bool ofUnnamedVideo = false;  ///< Unless an image has its name, this is a frame of whichever video is scored.
  Splits splits{};              ///< Those of a data.yaml that hold the image.
};

struct Truth {
  std::vector<ImageLabels> images;
  std::vector<std::filesystem::path> files{};  ///< All that were read.
  std::vector<std::string> notes{};            ///< For the user: how that was read which could be read otherwise.
  std::array<std::vector<std::string>, kSplitCount> splitPlaces{};  ///< The folders and lists that a data.yaml names.
};

/// From a file of any format, or a folder with a file for each image. Throws if it is neither, or ambiguous.
Truth readTruth(const std::filesystem::path& path);

/// Drops the boxes of other classes. Throws, listing the classes, if the choice names none of them or is needed and
/// missing. Returns a message that lists those dropped, where a misspelt one shows, or nothing.
std::string keepClasses(Truth& truth, const LabelOptions& choice);

/// The classes of the boxes to be found, each as it is first spelt, in alphabetical order.
std::vector<std::string> classesOf(const Truth& truth);

/// The labels in the pixels of the image as it really is. If it is a resized copy they are scaled, and if its shape is
/// not the recorded one each gets a problem.
std::vector<Label> placeOn(const ImageLabels& image, cv::Size size);

/// Why no detector could match this box, or nothing.
std::string flawOf(const cv::Rect2d& box, cv::Size image);

/// The first few, and how many more there are.
std::string listSome(std::span<const std::string> names, std::size_t maxNames = 3);

}  // namespace fragsight::labels

namespace fragsight {

struct ParsedLabels : labels::Truth {};

const ParsedLabels& parsedLabelsOf(const GroundTruth& truth);

}  // namespace fragsight
