#pragma once

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "apps/media/codecs.hpp"
#include "tests/support/support.hpp"

namespace fragsight::test {

using nlohmann::json;
namespace fs = std::filesystem;

struct Outcome {
  int status;
  std::string out;
  std::string err;

  [[nodiscard]] std::vector<json> lines() const {
    std::vector<json> records;
    std::istringstream stream(out);
    for (std::string line; std::getline(stream, line);) records.push_back(json::parse(line));
    return records;
  }
  [[nodiscard]] std::vector<std::string> sources() const {
    std::vector<std::string> names;
    for (const json& line : lines()) names.push_back(line.at("source"));
    return names;
  }
};

inline bool holds(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// A folder to run the program in, with a model `m` and a picture `a.png`.
struct Shell {
  Shell() {
    smallModel().save(folder / "m");
    addPicture("a.png");
  }
  void addPicture(const std::string& name) const { media::writeImage(folder / name, picture({97, 75}, 3)); }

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
