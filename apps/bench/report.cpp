#include "apps/bench/report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "passes/common/whole_file.hpp"

namespace fragsight::bench {

void Report::begin(const std::string& work) {
  if (work != work_) fmt::print("\n{}\n", work_ = work);
}

void Report::add(const Figure& figure) {
  const auto& [subject, path, value, unit, peer, megabytes, note] = figure;
  fmt::print("  {:<44}{:>10.{}f} {}{}{}\n", subject + (subject.empty() ? "" : ", ") + path, value, value < 1000 ? 3 : 0,
             unit, megabytes ? fmt::format("  {:.0f} MB", *megabytes) : "", note.empty() ? "" : "  " + note);
  figures_.emplace_back(work_, figure);
}

void Report::addPeer(const std::string& name, double milliseconds, const std::string& note) {
  add({.subject = "", .path = name, .value = milliseconds, .peer = true, .note = note});
}

void Report::saveJson(const std::filesystem::path& path, const std::string& device, bool software) const {
  nlohmann::json all{{"device", device}, {"software", software}, {"figures", nlohmann::json::array()}};
  for (const auto& [work, figure] : figures_) {
    all["figures"].push_back({{"work", work},
                              {"subject", figure.subject},
                              {"path", figure.path},
                              {"value", figure.value},
                              {"unit", figure.unit},
                              {"peer", figure.peer},
                              {"megabytes", figure.megabytes ? nlohmann::json(*figure.megabytes) : nlohmann::json()},
                              {"note", figure.note}});
  }
  writeWholeFile(path, all.dump(1) + '\n');
}

}  // namespace fragsight::bench
