#pragma once

#include <fmt/core.h>

#include <map>

#include "apps/cli/commands.hpp"
#include "apps/labels/pairing.hpp"

namespace fragsight::cli {

struct LabelFlags {
  std::string boxes;
  labels::ClassChoice classes;

  [[nodiscard]] labels::Truth read() const {
    labels::Truth truth = labels::readTruth(boxes);
    for (const std::string& note : truth.notes) fmt::print(stderr, "{}\n", note);
    const std::string dropped = labels::keepClasses(truth, classes);
    if (!dropped.empty()) fmt::print(stderr, "{}\n", dropped);
    return truth;
  }
};

/// Returns `--boxes`. `unlisted` holds the command's default.
inline CLI::Option* addLabelFlags(CLI::App& command, LabelFlags& flags, labels::Unlisted& unlisted) {
  static const std::map<std::string, labels::Unlisted> kChoices{{"skip", labels::Unlisted::Skip},
                                                                {"background", labels::Unlisted::Background}};
  CLI::Option* boxes =
      command.add_option("--boxes", flags.boxes, "A COCO or CSV file, or a folder of YOLO or Pascal VOC files")
          ->check(CLI::ExistingPath);
  CLI::Option* named =
      command.add_option("--class", flags.classes.names, "The class to use, by name or number; may repeat")
          ->allow_extra_args(false)
          ->needs(boxes);
  command.add_flag("--all-classes", flags.classes.all, "Take the boxes of every class as one")
      ->needs(boxes)
      ->excludes(named);
  command
      .add_option_function<std::string>(
          "--unlisted", [&unlisted](const std::string& name) { unlisted = kChoices.at(name); },
          "What to make of images that the boxes do not mention")
      ->transform(CLI::IsMember(kChoices, CLI::ignore_case))
      ->default_str(unlisted == labels::Unlisted::Skip ? "skip" : "background")
      ->needs(boxes);
  return boxes;
}

}  // namespace fragsight::cli
