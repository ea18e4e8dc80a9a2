#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/support.hpp"
#include "toolkit/labels/pairing.hpp"

namespace fragsight::test {

/// Every picture here is this large.
inline const cv::Size kLabelledSize(200, 100);

/// Such as "a.jpg: 10,20,30,40 | b.jpg:". An ignored box ends in ?, a crowd in *, and an unreadable one is !.
inline std::string summary(const labels::Truth& truth) {
  std::string text;
  for (const labels::ImageLabels& image : truth.images) {
    if (image.stray) continue;
    text += (text.empty() ? "" : " | ") + image.name + ":";
    for (const labels::Label& label : labels::placeOn(image, kLabelledSize)) {
      const auto [x, y, width, height] = std::array{label.box.x, label.box.y, label.box.width, label.box.height};
      const char* mark = std::array{"", "?", "*"}.at(static_cast<int>(label.role));
      text += label.problem.empty() ? fmt::format(" {:g},{:g},{:g},{:g}{}", x, y, width, height, mark) : " !";
    }
  }
  return text;
}

struct LabelFiles {
  void write(const std::string& name, const std::string& text) const { writeText(folder / name, text); }

  [[nodiscard]] labels::Truth read(const std::string& name, const std::string& text) const {
    write(name, text);
    return labels::readTruth(folder / name);
  }
  [[nodiscard]] std::string csv(const std::string& text) const { return summary(read("boxes.csv", text)); }

  [[nodiscard]] std::string firstProblem(const std::string& name, const std::string& text) const {
    return read(name, text).images.at(0).labels.at(0).problem;
  }

  void checkRefused(const std::string& name, const std::string& text, std::initializer_list<std::string> words) const {
    checkError([&] { (void)read(name, text); }, ErrorKind::File, words);
  }

  TemporaryFolder folder;
};

inline std::string chosen(labels::Truth truth, const LabelOptions& choice) {
  labels::keepClasses(truth, choice);
  return summary(truth);
}

inline bool mentions(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

inline std::string allOf(const std::vector<std::string>& notes) { return fmt::format("{}", fmt::join(notes, "\n")); }

/// For each file where its labels come from, without the folders, or "-".
inline std::string originsFor(const labels::Truth& truth, const std::vector<labels::ImageFile>& files) {
  std::vector<std::string> origins;
  for (const labels::ImageLabels* image : labels::pairImages(truth.images, files).labelsOf)
    origins.push_back(image != nullptr ? std::filesystem::path(image->origin).filename().string() : "-");
  return fmt::format("{}", fmt::join(origins, " | "));
}

}  // namespace fragsight::test
