#include "apps/bench/peer_script.hpp"

#include <fmt/format.h>

#include <sstream>

#include "apps/bench/programs.hpp"
#include "passes/common/whole_file.hpp"

namespace fragsight::bench {

void runPeerScript(const BenchSettings& settings, const std::string& module, const std::string& script,
                   std::span<const ScriptCase> cases) {
  if (!runProgram(
          {settings.python, "-c", "import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))", module})) {
    fmt::print("  Skipped: give --python an interpreter that has {}.\n", module);
    return;
  }
  std::string input;
  for (auto [header, image] : cases) {
    header["shape"] = {image.rows, image.cols, image.channels()};
    header["seconds"] = settings.seconds;
    input.append(header.dump() + '\n').append(image.ptr<char>(), image.total() * image.elemSize());
  }
  const ScratchFolder folder;
  writeWholeFile(folder / "cases", input);
  if (!runProgram({settings.python, besideThisProgram(script), folder / "cases", folder / "figures"})) {
    fmt::print("  Skipped: {} failed.\n", script);
    return;
  }
  std::istringstream lines(readWholeFile(folder / "figures", 1));
  for (std::string line; std::getline(lines, line);) {
    const auto figure = nlohmann::json::parse(line);
    settings.report.begin(figure["work"]);
    settings.report.add(
        {figure["subject"], figure["path"], figure["value"], figure["unit"], true, std::nullopt, figure["note"]});
  }
}

}  // namespace fragsight::bench
