#include "engine/shader_source.hpp"

#include <map>

#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::engine;
using namespace fragsight::test;

namespace {

ShaderSource assemble(const std::map<std::string, std::string>& files, const Defines& defines = {}) {
  const auto find = [&](const std::string& path) {
    return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
  };
  return {find, defines, {"dir/main.glsl"}};
}

}  // namespace

TEST_CASE("an include is looked for beside the file, then from the root") {
  const ShaderSource source = assemble({{"dir/main.glsl", "#include \"a.glsl\"\r\n  # include \"b.glsl\" // Why.\n"},
                                        {"dir/a.glsl", "near"},
                                        {"a.glsl", "far"},
                                        {"b.glsl", "root"}});
  CHECK(source.mentions("near"));
  CHECK(source.mentions("root"));
  CHECK_FALSE(source.mentions("far"));
  CHECK_FALSE(source.mentions("ear"));
}

TEST_CASE("comments hide includes and names") {
  const ShaderSource source =
      assemble({{"dir/main.glsl", "/*\n#include \"none\"\n*/ shown // hidden /*\nalsoShown / 2"}});
  CHECK(source.mentions("shown"));
  CHECK(source.mentions("alsoShown"));
  CHECK_FALSE(source.mentions("hidden"));
}

TEST_CASE("a missing include and a loop are reported where they are written") {
  checkError(
      [] {
        assemble({{"dir/main.glsl", "\n#include \"gone.glsl\""}});
      },
      ErrorKind::Shader, {"dir/main.glsl:2:", "gone.glsl"});
  checkError(
      [] {
        assemble({{"dir/main.glsl", "#include \"a.glsl\""}, {"a.glsl", "\n\n#include \"dir/main.glsl\""}});
      },
      ErrorKind::Shader, {"a.glsl:3:", "loop"});
}

TEST_CASE("a float define keeps every bit, and is a float even when whole") {
  const Defines defines = Defines().set("A", 0.1F + 1e-8F).set("B", 2.0F);
  CHECK(std::stof(defines.lines()[0].substr(10)) == 0.1F + 1e-8F);
  CHECK(defines.lines()[1] == "#define B 2.00000000e+00");
}

TEST_CASE("each vendor's log is traced to the file") {
  const ShaderSource source = assemble({{"dir/main.glsl", "fine\nwrong"}});
  const std::string before = source.text().substr(0, source.text().find("wrong"));
  const std::string line = std::to_string(std::ranges::count(before, '\n') + 1);
  CHECK(source.explain("0:" + line + "(7): error: bad") == "\ndir/main.glsl:2: error: bad\n    wrong");
  CHECK(source.explain("0(" + line + ") : error C1: bad") == "\ndir/main.glsl:2: error C1: bad\n    wrong");
  CHECK(source.explain("ERROR: 0:" + line + ": bad") == "\ndir/main.glsl:2: ERROR: bad\n    wrong");
  CHECK(source.explain("0:999(1): elsewhere") == "\n0:999(1): elsewhere");
}
