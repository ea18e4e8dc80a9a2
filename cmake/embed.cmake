# Writes OUTPUT, a C++ file that defines embeddedFile() over FILES (paths from ROOT, separated by commas).
string(REPLACE "," ";" files "${FILES}")
set(body "")
foreach(path IN LISTS files)
  file(READ "${ROOT}/${path}" hex HEX)
  file(SIZE "${ROOT}/${path}" size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND body "  if (path == \"${path}\") return std::string_view(\"${escaped}\", ${size});\n")
endforeach()
file(WRITE "${OUTPUT}" "#include <optional>
#include <string_view>

namespace fragsight::${PART} {
std::optional<std::string_view> embeddedFile(std::string_view path) {
${body}  return std::nullopt;
}
}
")
