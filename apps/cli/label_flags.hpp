#pragma once

#include <fmt/format.h>

#include <map>

#include <fragsight/evaluation.hpp>

#include "apps/cli/commands.hpp"

namespace fragsight::cli {

struct LabelFlags {
  std::string boxes;
  std::vector<std::string> classes;
  bool allClasses = false;
};

inline void reportToStderr(const std::string& message) { fmt::print(stderr, "{}\n", message); }

/// Returns `--boxes`. `unlisted` holds the command's default.
inline CLI::Option* addLabelFlags(CLI::App& command, LabelFlags& flags, UnlistedImages& unlisted) {
  static const std::map<std::string, UnlistedImages> kChoices{{"skip", UnlistedImages::Skip},
                                                              {"background", UnlistedImages::Background}};
  CLI::Option* boxes =
      command
          .add_option("--boxes", flags.boxes,
                      "A COCO, CSV or CVAT file, a data.yaml, or a folder of YOLO, VOC or labelme files")
          ->check(CLI::ExistingPath);
  CLI::Option* named = command.add_option("--class", flags.classes, "The class to use, by name or number; may repeat")
                           ->allow_extra_args(false)
                           ->needs(boxes);
  command.add_flag("--all-classes", flags.allClasses, "Take the boxes of every class as one")
      ->needs(boxes)
      ->excludes(named);
  command
      .add_option_function<std::string>(
          "--unlisted", [&unlisted](const std::string& name) { unlisted = kChoices.at(name); },
          "What to make of images that the boxes do not mention")
      ->transform(CLI::IsMember(kChoices, CLI::ignore_case))
      ->default_str(unlisted == UnlistedImages::Skip ? "skip" : "background")
      ->needs(boxes);
  return boxes;
}

}  // namespace fragsight::cli
