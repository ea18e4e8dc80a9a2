#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <fragsight/error.hpp>

// This header reads labels, and scores any detector or classifier against them. Nothing in it needs a device.
// `fragsight eval` runs the same code, so a message names an option by that command's flag. See docs/toolkit.md.
namespace fragsight {

/// A reporter takes each line of progress and each warning, on the calling thread. It may be empty.
using Reporter = std::function<void(const std::string& message)>;

/// A role says what a labelled box means to training and to scoring.
enum class BoxRole {
  Object,   ///< The box holds an object that is learnt from, and that must be found.
  Ignored,  ///< The box holds an object that need not be found, and is no mistake if it is.
  Crowd,    ///< The box holds any number of objects that need not be found, and are no mistake if they are.
};

/// A labelled box marks where an object truly is.
struct LabelledBox {
  cv::Rect2d box{};                ///< The box is in pixels from the image's top-left corner.
  BoxRole role = BoxRole::Object;  ///< The role says whether the object must be found.
  std::string className{};         ///< The class is the label file's.
  std::string origin{};            ///< The origin names the box in messages, as in "boxes.csv, line 7".
};

/// These options choose which boxes of a label file are kept.
struct LabelOptions {
  /// Boxes of these classes, given by name or number, are kept. The list may be empty if the file has only one class.
  std::vector<std::string> classes{};
  bool allClasses = false;  ///< If this is set, the boxes of every class are kept.
  Reporter report{};        ///< The reporter learns what was dropped, and what could have been read in another way.
};

struct ParsedLabels;

/// The ground truth is the boxes of a label file or folder, by the names of their images. Copies share them.
class FRAGSIGHT_EXPORT GroundTruth {
 public:
  /// Reads a COCO, CSV or CVAT file, a YOLO data set's data.yaml, or a folder or one file of labelme, Pascal VOC or
  /// YOLO. It throws if the path is none of those, or if the boxes are of several classes and the options choose none.
  static GroundTruth load(const std::filesystem::path& path, const LabelOptions& options = {});

  /// Returns the classes of the objects that were kept, as the labels spell them, in alphabetical order. A class that
  /// has only a number is given by that. The list is empty if no box has a class.
  [[nodiscard]] std::vector<std::string> classes() const;

 private:
  friend const ParsedLabels& parsedLabelsOf(const GroundTruth& truth);
  GroundTruth() = default;
  std::shared_ptr<const ParsedLabels> labels_;
};

/// This choice says what to make of an image that the labels do not mention.
enum class UnlistedImages {
  Skip,        ///< The image is left out.
  Background,  ///< The image is taken to show no object.
};

/// A scored box is one detection, from any detector.
struct ScoredBox {
  cv::Rect2d box{};              ///< The box is in pixels from the image's top-left corner.
  double score = 0;              ///< The score is higher for a surer detection, and must be finite.
  std::string className{};       ///< The class counts only if the rule goes by class.
  std::optional<int> classId{};  ///< The id stands in for the name where the labels' classes have only numbers.
};

/// A trial is one image's true boxes, and what a detector found in it.
struct DetectionTrial {
  std::vector<LabelledBox> truth{};     ///< The truth is empty for an image without objects.
  std::vector<ScoredBox> detections{};  ///< The detections may be in any order.
};

/// A match rule says when a detection counts as finding an object.
struct MatchRule {
  double minIou = 0.5;  ///< A detection and its object need this intersection over union, which is from 0.01 to 1.
  /// If the aspect is set, every box first gets this width for its height, about its centre. Pedestrians take 0.41.
  std::optional<double> aspect{};
  bool byClass = false;  ///< If this is set, a detection can find only an object of its own class.
};

/// A point of a curve counts the detections that reach one score.
struct CurvePoint {
  double score = 0;        ///< Detections with this score or a higher one are counted.
  int truePositives = 0;   ///< This many of the counted detections found an object.
  int falsePositives = 0;  ///< This many of the counted detections found nothing, or an object that was found already.

  /// Returns the share of the counted detections that are true, or 0 if there are none.
  [[nodiscard]] double precision() const {
    return truePositives == 0 ? 0 : static_cast<double>(truePositives) / (truePositives + falsePositives);
  }
};

/// A suggestion is a threshold to detect with, and what it gave on the images that were scored.
struct ThresholdSuggestion {
  double threshold = 0;  ///< The threshold lies halfway between the point's score and the next lower one.
  CurvePoint point{};    ///< The point has the curve's best F1 score.
};

/// A detection curve gives true against false positives as the threshold falls.
class FRAGSIGHT_EXPORT DetectionCurve {
 public:
  /// Matches each trial's detections, best first, to the unmatched object that they overlap most. `missedElsewhere`
  /// adds objects that count as missed, from images that are not among the trials.
  explicit DetectionCurve(std::span<const DetectionTrial> trials, const MatchRule& rule = {}, int missedElsewhere = 0);

  /// Returns a point for each distinct score, the highest first.
  [[nodiscard]] const std::vector<CurvePoint>& points() const { return points_; }
  /// Returns the number of trials.
  [[nodiscard]] int images() const { return images_; }
  /// Returns the number of objects that there were to find.
  [[nodiscard]] int objects() const { return objects_; }
  /// Returns the share of the objects that are found at the point, or 0 if there are none.
  [[nodiscard]] double recall(const CurvePoint& point) const;
  /// Returns the point's false positives per image (FPPI), or 0 if there are no images.
  [[nodiscard]] double falsePositivesPerImage(const CurvePoint& point) const;

  /// Returns the average precision (AP): the area under precision against recall, with each precision raised to the
  /// best at that recall or more.
  [[nodiscard]] double averagePrecision() const;
  /// Returns the geometric mean of the miss rate at nine points from 0.01 to 1 false positives per image.
  [[nodiscard]] double logAverageMissRate() const;
  /// Returns the point of the lowest score with no more false positives than this in all the images, if there is one.
  [[nodiscard]] std::optional<CurvePoint> lastPointWithin(double falsePositives) const;
  /// Returns the threshold with the best F1 score, or nothing if no object is found. `detectedAt` is the threshold
  /// that the detector ran with; by default it is taken to lie just below the lowest score.
  [[nodiscard]] std::optional<ThresholdSuggestion> suggestThreshold(std::optional<double> detectedAt = {}) const;

  /// Returns a BGR picture of precision against recall, and of the miss rate against false positives per image.
  [[nodiscard]] cv::Mat plot() const;

 private:
  std::vector<CurvePoint> points_;
  int images_;
  int objects_;
};

/// These are COCO's average precisions, as pycocotools computes them from up to 100 detections of a class in an image.
struct CocoScores {
  double ap = 0;    ///< The AP is the mean over ten thresholds of intersection over union, from 0.5 to 0.95.
  double ap50 = 0;  ///< A detection and its object need an intersection over union of 0.5.
  double ap75 = 0;  ///< A detection and its object need an intersection over union of 0.75.
  int objects = 0;  ///< This many objects were there to find.
};

/// This record holds what a detector found in one named image, or in one frame of a video.
struct ImageDetections {
  std::string source{};  ///< The source is the file's path. It is paired with the labels by its name, then its folders.
  int frame = 0;         ///< The frame's number counts only if the source is a video.
  cv::Size size{};       ///< The image's size may be empty, unless the labels are in fractions of it, as YOLO's are.
  std::vector<ScoredBox> detections{};  ///< The detections may be in any order.
  std::string error{};                  ///< If there is an error, it is reported and the image counts as failed.
};

/// These options say how `evaluate` matches boxes, and what it makes of images that only one side has.
struct EvaluationOptions {
  MatchRule rule{};  ///< The rule says when a detection counts as finding an object.
  /// By default, an image that the labels do not mention is taken to show no object.
  UnlistedImages unlisted = UnlistedImages::Background;
  bool subset = false;  ///< If this is set, a labelled image without a result is left out, and not counted as missed.
  Reporter report{};    ///< The reporter learns of every image that does not pair up, and every unusable box.
};

/// An evaluation is a detector's curve, and the counts of the images that did not pair up.
struct Evaluation {
  DetectionCurve curve;         ///< The curve gives the figures, such as the average precision.
  int imagesWithoutResult = 0;  ///< This many labelled images have no result.
  int imagesWithoutTruth = 0;   ///< This many results are for images that the labels do not mention.
  int imagesFailed = 0;         ///< This many results have an error, or are for an image whose boxes cannot be read.
  CocoScores coco{};            ///< If the rule goes by class, these are the means over the classes: the mAP.
  std::map<std::string, CocoScores> classes{};  ///< If the rule goes by class, this has each class with objects.
};

/// Pairs the results with the labels by their images' names, and scores them. It throws if none pairs up, or if there
/// is no object to find.
FRAGSIGHT_EXPORT Evaluation evaluate(const GroundTruth& truth, std::span<const ImageDetections> results,
                                     const EvaluationOptions& options = {});

/// A confusion matrix counts how often a classifier took each category for each other.
struct FRAGSIGHT_EXPORT ConfusionMatrix {
  std::vector<std::string> categories{};  ///< The categories name the rows, and the columns in the same order.
  cv::Mat_<int> counts{};                 ///< A count's row is the true category, and its column the predicted one.

  /// Returns the share of all images that were classified rightly, or 0 if there are none.
  [[nodiscard]] double accuracy() const;
  /// Returns the counts as lines of text, with each category's accuracy.
  [[nodiscard]] std::string table() const;
  /// Returns the counts as a BGR picture, in which a cell is darker by its share of its row.
  [[nodiscard]] cv::Mat plot() const;
};

}  // namespace fragsight
