#pragma once

#include <memory>

#include "apps/batch/journal.hpp"

// Every format is made from the JSON Lines alone, so that a resumed run can make it again from its journal.
namespace fragsight::batch {

struct FormatContext {
  const Settings& settings;
  const Inputs& inputs;
  const Pipeline& pipeline;
  std::string& text;  ///< Whole lines that are added here go to the output.
  const Journal::Progress& earlier;
};

/// Making one throws if it cannot hold the run's results, and touches nothing.
class Format {
 public:
  virtual ~Format() = default;

  virtual void begin() {}
  virtual void add(std::size_t source, const Json& line) = 0;
  /// Adds some of the text that follows the last line. True if there is more.
  virtual bool end() { return false; }
};

std::unique_ptr<Format> makeCsv(const FormatContext& context);
std::unique_ptr<Format> makeCoco(const FormatContext& context);
std::unique_ptr<Format> makeMot(const FormatContext& context);
std::unique_ptr<Format> makeYolo(const FormatContext& context);

/// On one line, and valid whatever bytes its strings hold.
std::string jsonText(const Json& value);

struct ScoredBox {
  cv::Rect2d box;
  double score = 0;
  std::optional<int> id{};  ///< Of a tracked object.
};

/// A line's detections, or its object unless that is lost. A limb gives the upright box around it.
std::vector<ScoredBox> boxesOf(const Json& line);

/// Cut to the line's frame, and without those that lie outside it.
std::vector<ScoredBox> boxesInFrame(const Json& line);

}  // namespace fragsight::batch
