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

/// `Item` is a `TexturesItem`, and `further` describes what it has besides.
template <typename Item = TexturesItem>
Schema texturesSchema(const std::vector<Member<Item>>& further = {}) {
  const auto milliseconds = [](const Item& item) {
    NamedNumbers times;
    for (const PassTime& time : item.times) times.emplace_back(time.name, time.milliseconds);
    return times.empty() ? std::nullopt : std::optional(times);
  };
  std::vector<Member<Item>> members{
      {{"textures", Field::Type::Textures}, &Item::textures},
      {{.name = "milliseconds", .type = Field::Type::NamedNumbers, .decimals = 4, .optional = true}, milliseconds}};
  members.insert(members.end(), further.begin(), further.end());
  return described<Item>({.layout = Schema::Layout::Single}, members);
}

}  // namespace fragsight
