#pragma once

#include <algorithm>

#include <fragsight/context.hpp>

#include "passes/core/option.hpp"
#include "passes/core/result.hpp"

namespace fragsight {

/// The one item of a pipeline whose results are textures.
struct TexturesItem {
  TextureValues textures;
  std::vector<PassTime> times;
};

/// Such a pipeline's results hold its times, so a batch has a flag that asks for them.
inline void addTimeFlag(std::vector<Option>& options) {
  Option& timePasses = *std::ranges::find(options, "time_passes", &Option::name);
  timePasses.flag = "--time";
  timePasses.batchOnly = true;
}

inline Schema texturesSchema() {
  const auto milliseconds = [](const TexturesItem& item) {
    NamedNumbers times;
    for (const PassTime& time : item.times) times.emplace_back(time.name, time.milliseconds);
    return times.empty() ? std::nullopt : std::optional(times);
  };
  return described<TexturesItem>(
      {.layout = Schema::Layout::Single},
      {{{"textures", Field::Type::Textures}, &TexturesItem::textures},
       {{.name = "milliseconds", .type = Field::Type::NamedNumbers, .decimals = 4, .optional = true}, milliseconds}});
}

}  // namespace fragsight
