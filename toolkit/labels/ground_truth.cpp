#include "toolkit/labels/reporting.hpp"
#include "toolkit/labels/truth.hpp"

namespace fragsight {

GroundTruth GroundTruth::load(const std::filesystem::path& path, const LabelOptions& options) {
  const Reporter report = labels::withCallbacks(options).report;
  ParsedLabels parsed{labels::withFileErrors([&] { return labels::readTruth(path); })};
  for (const std::string& note : parsed.notes) report(note);
  const std::string dropped = labels::keepClasses(parsed, options);
  if (!dropped.empty()) report(dropped);
  GroundTruth truth;
  truth.labels_ = std::make_shared<const ParsedLabels>(std::move(parsed));
  return truth;
}

std::vector<std::string> GroundTruth::classes() const { return labels::classesOf(*labels_); }

const ParsedLabels& parsedLabelsOf(const GroundTruth& truth) { return *truth.labels_; }

}  // namespace fragsight
