#include "passes/user/own_names.hpp"

#include <algorithm>
#include <array>

#include "passes/user/directive.hpp"

namespace fragsight::user {
namespace {

constexpr std::string_view kPrefix = "fragsight_";
constexpr auto kExecutorsNames =
    std::to_array<std::string_view>({"DRAWN_LAYERS", "EACH_DRAWN_LAYER", "EACH_LAYER", "HALF_TARGET", "LAYERED",
                                     "LAYERS", "PASS_GROUP_HEIGHT", "PASS_GROUP_WIDTH", "SRGB_TARGET", "STORES",
                                     "TARGET_FORMAT", "TARGET_IMAGE", "TEXEL", "drawnLayers", "store", "targetImage"});

}  // namespace

std::string inShader(std::string_view code) {
  std::string renamed;
  while (!code.empty()) {
    const std::string_view token = engine::firstToken(code);
    if (std::ranges::find(kExecutorsNames, token) != kExecutorsNames.end()) renamed += kPrefix;
    renamed += token;
    code.remove_prefix(token.size());
  }
  return renamed;
}

std::string asTyped(std::string message) {
  for (const std::string_view name : kExecutorsNames) {
    const std::string renamed = inShader(name);
    for (std::size_t at = message.find(renamed); at != std::string::npos; at = message.find(renamed, at))
      message.erase(at, kPrefix.size());
  }
  return message;
}

engine::SourceLines keptApart(engine::SourceLines lines) {
  engine::SourceLines ends;
  for (engine::SourceLine& line : lines) {
    line.code = inShader(line.code);
    const std::string_view word = engine::preprocessorWord(line.code);
    if (word != "define") continue;
    const std::string_view macro = engine::firstToken(trimmed({word.end(), std::string_view(line.code).end()}));
    ends.push_back({line.file, line.number, fmt::format("#undef {}", macro)});
  }
  lines.insert(lines.end(), ends.begin(), ends.end());
  return lines;
}

}  // namespace fragsight::user
