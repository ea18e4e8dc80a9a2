// Compiles the shaders that it is given on the first GPU, and prints how many registers each spills to memory. Mesa's
// drivers tell that through GL's debug output. The exit status is 1 if one does not compile.
#include <fmt/format.h>

#include <regex>

#include <fragsight/context.hpp>

#include "engine/gl.hpp"
#include "passes/common/whole_file.hpp"

namespace {

/// Intel's driver reports each SIMD width that it has kept, and may run any. So the worst counts.
int spills = -1;

void noteSpills(GLenum /*source*/, GLenum /*type*/, GLuint /*id*/, GLenum /*severity*/, GLsizei /*length*/,
                const GLchar* message, const void* /*user*/) {
  static const std::regex kReport(R"((\d+):\d+ spills:fills|Spilled VGPRs: (\d+))");
  if (std::cmatch match; std::regex_search(message, match, kReport))
    spills = std::max(spills, std::stoi(match.str(1) + match.str(2)));
}

bool report(const std::string& path) {
  const std::string source = fragsight::readWholeFile(path, 100);
  const char* text = source.c_str();
  spills = -1;
  const GLuint program =
      glCreateShaderProgramv(path.ends_with(".comp") ? GL_COMPUTE_SHADER : GL_FRAGMENT_SHADER, 1, &text);
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  std::string log(1000, '\0');
  GLsizei length = 0;
  glGetProgramInfoLog(program, static_cast<GLsizei>(log.size()), &length, log.data());
  log.resize(length);
  glDeleteProgram(program);
  const bool sound = linked == GL_TRUE && spills >= 0;
  fmt::print("{} {}{}\n", sound ? std::to_string(spills) : "FAILED", path, sound ? "" : "\n" + log);
  return sound;
}

}  // namespace

int main(int argc, char** argv) try {
  const auto context = fragsight::Context::headless();
  const fragsight::Context::Scope scope(context);
  glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
  glEnable(GL_DEBUG_OUTPUT);
  glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, nullptr, GL_TRUE);
  glDebugMessageCallback(noteSpills, nullptr);
  bool allSound = true;
  for (const std::string& path : std::vector<std::string>(argv + 1, argv + argc)) allSound = report(path) && allSound;
  return allSound ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
