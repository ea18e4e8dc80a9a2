#pragma once

#include <filesystem>
#include <opencv2/core/types.hpp>
#include <span>
#include <string>
#include <vector>

// Boxes that people drew, from whichever tool they used. docs/boxes.md describes the formats.
namespace fragsight::labels {

enum class Role {
  Object,
  Ignored,  ///< An object that need not be found, and is no mistake if it is.
  Crowd,    ///< An area of such objects.
};

struct Label {
  std::string origin;  ///< For messages, such as "boxes.csv, line 7".
  cv::Rect2d box{};
  Role role = Role::Object;
  std::string className{};
  std::string classNumber{};  ///< Where the format has both.
  std::string problem{};      ///< Set if the box could not be read, so that the object's place is unknown.
  bool polygon = false;       ///< The box is the one around an outline.
};

struct ImageLabels {
  std::string name;
  std::string origin;
  std::string otherName{};  ///< To try if no image has the first.
  int frame = 0;            ///< Counts only in a video.
  cv::Size recordedSize{};  ///< Empty if the file does not say.
  bool fractions = false;   ///< The boxes are in parts of the image's sides, not pixels.
  bool stray = false;       ///< Unless an image has its name, this is just some text file among the labels.
  std::vector<Label> labels{};
};

struct Truth {
  std::vector<ImageLabels> images;
  std::vector<std::filesystem::path> files{};  ///< All that were read.
  std::vector<std::string> notes{};            ///< For the user: how that was read which could be read otherwise.
};

/// From a COCO, CSV, VOC or YOLO file, or a folder of VOC or YOLO files. Throws if it is none of those, or ambiguous.
Truth readTruth(const std::filesystem::path& path);

struct ClassChoice {
  std::vector<std::string> names;  ///< Or numbers.
  bool all = false;
};

/// Drops the boxes of other classes. Throws, listing the classes, if the choice names none of them or is needed and
/// missing. Returns a message that lists those dropped, where a misspelt one shows, or nothing.
std::string keepClasses(Truth& truth, const ClassChoice& choice);

/// The labels in the pixels of the image as it really is. If it is a resized copy they are scaled, and if its shape is
/// not the recorded one each gets a problem.
std::vector<Label> placeOn(const ImageLabels& image, cv::Size size);

/// Why no detector could match this box, or nothing.
std::string flawOf(const cv::Rect2d& box, cv::Size image);

/// The first few, and how many more there are.
std::string listSome(std::span<const std::string> names, std::size_t most = 3);

/// "1 image", "2 images", "2 boxes".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace fragsight::labels
