#include "apps/batch/replacement.hpp"

#include <algorithm>
#include <fstream>

#include "apps/batch/progress.hpp"
#include "engine/fail.hpp"

namespace fragsight::batch {

namespace fs = std::filesystem;

fs::path backupNameFor(const fs::path& file) {
  std::string name = file.string() + ".bak";
  for (int copy = 2; fs::exists(name); ++copy) name = fmt::format("{}.bak{}", file.string(), copy);
  return name;
}

Replacement::Replacement(fs::path file) : file_(std::move(file)), backup_(backupNameFor(file_)) {
  std::error_code error;
  fs::rename(file_, backup_, error);
  if (error) fail(ErrorKind::File, "cannot set {} aside: {}", file_.string(), error.message());
}

Replacement::~Replacement() {
  using Bytes = std::istreambuf_iterator<char>;
  std::ifstream before(backup_, std::ios::binary);
  std::ifstream now(file_, std::ios::binary);
  std::error_code ignored;
  if (before && fs::is_regular_file(backup_, ignored) &&
      std::mismatch(Bytes(before), Bytes(), Bytes(now), Bytes()).first == Bytes()) {
    fs::remove(backup_, ignored);
  } else {
    say(file_.string() + " is not as a run left it, so it is kept as " + backup_.string());
  }
}

}  // namespace fragsight::batch
