#pragma once

#include <cmath>
#include <nlohmann/json_fwd.hpp>

#include <fragsight/counter.hpp>

#include "passes/core/result.hpp"

namespace fragsight::batch {

using Json = nlohmann::ordered_json;

/// One line of a run's results. Every format is made from these, and a resumed run reads them back from its journal.
struct Line {
  std::string source;
  std::string error{};  ///< If it is not empty, the frame failed, and the rest is unset.
  int frame = 0;
  cv::Size size{};
  std::vector<Record> records{};               ///< They are rounded as files hold them.
  std::optional<double> time{};                ///< A video's lines have it, its errors too.
  std::optional<int> dropped{};                ///< A live input's frames have it.
  std::optional<std::vector<Event>> events{};  ///< It is set if the run has lines or zones.
  std::string className{};  ///< It names the detections of a video's frame, if they have no class of their own.
  std::string text{};       ///< It is the line as JSON, if `Results::withText` has made that.
};

inline double hundredths(double value) { return std::round(value * 100) / 100; }

/// A frame's lines, as the schema lays them out. `frame` has no records yet.
std::vector<Line> linesOf(const Line& frame, std::vector<Record> records, const Schema& schema);

Json toJson(const Line& line, const Schema& schema);
Json eventsAsJson(std::span<const Event> events);
Line lineFromJson(const Json& json, const Schema& schema);

/// On one line, and valid whatever bytes its strings hold.
std::string jsonText(const Json& value);

}  // namespace fragsight::batch
