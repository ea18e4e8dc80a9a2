#pragma once

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"
#include "toolkit/media/codecs.hpp"

namespace fragsight::test {

using nlohmann::json;
namespace fs = std::filesystem;

inline std::vector<json> jsonLines(const std::string& text) {
  std::vector<json> records;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) records.push_back(json::parse(line));
  return records;
}

struct Outcome {
  int status;
  std::string out;
  std::string err;

  [[nodiscard]] std::vector<json> lines() const { return jsonLines(out); }
  [[nodiscard]] std::vector<std::string> sources() const {
    std::vector<std::string> names;
    for (const json& line : lines()) names.push_back(line.at("source"));
    return names;
  }
};

inline bool holds(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// An environment in which no file grows past 4 KB, so neither shaders nor their cache may be written.
inline const std::string kSmallDisk = "ulimit -f 8 && unset FRAGSIGHT_DUMP_SHADERS && MESA_SHADER_CACHE_DISABLE=true";

/// A folder to run the program in, with a model `m` and a picture `a.png`.
struct Shell {
  Shell() {
    smallModel().save(folder / "m");
    addPicture("a.png");
  }
  void addPicture(const std::string& name) const { media::writeImage(folder / name, picture({97, 75}, 3)); }
  /// Returns the copy's name.
  [[nodiscard]] std::string copyOfPicture(int number) const {
    const std::string name = fmt::format("{}.png", number);
    fs::copy_file(folder / "a.png", folder / name);
    return name;
  }

  [[nodiscard]] Outcome run(const std::string& arguments, const std::string& environment = "") const {
    const fs::path program = fs::read_symlink("/proc/self/exe").replace_filename("fragsight");
    const int status = std::system(
        fmt::format("cd '{}' || exit; {} '{}' >.out 2>.err {}", folder.path(), environment, program.string(), arguments)
            .c_str());
    REQUIRE(WIFEXITED(status));
    return {WEXITSTATUS(status), readText(folder / ".out"), readText(folder / ".err")};
  }

  void checkRefused(const std::string& arguments, const std::string& reason,
                    const std::string& environment = "") const {
    const Outcome outcome = run(arguments, environment);
    INFO(arguments, ": ", outcome.err);
    CHECK(outcome.status == 2);
    CHECK(holds(outcome.err, reason));
    CHECK(outcome.out.empty());
  }

  TemporaryFolder folder;
};

}  // namespace fragsight::test
