#include <sstream>

#include "tests/support/support.hpp"

using namespace fragsight::test;

namespace {

/// Reads a file by its path from the project's root, and drops the indentation of each line.
std::string readUnindented(const std::string& path) {
  std::istringstream lines(readText(testData("../../" + path)));
  std::string text;
  for (std::string line; std::getline(lines, line);) text += line.erase(0, line.find_first_not_of(' ')) + '\n';
  return text;
}

}  // namespace

TEST_CASE("all code in the engine's manual is quoted from an example program") {
  const std::string manual = readUnindented("docs/engine.md");
  const std::string programs =
      readUnindented("examples/cpp/own_passes.cpp") + readUnindented("examples/cpp/own_context.cpp");
  const std::string opening = "```cpp";
  REQUIRE(manual.find(opening) != std::string::npos);
  for (std::size_t start = manual.find(opening); start != std::string::npos; start = manual.find(opening, start)) {
    start += opening.size();
    const std::string code = manual.substr(start, manual.find("```", start) - start);
    CHECK_MESSAGE(programs.find(code) != std::string::npos, code);
  }
}
