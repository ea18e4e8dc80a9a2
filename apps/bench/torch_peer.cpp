#include "apps/bench/torch_peer.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <filesystem>

namespace fragsight::bench {

void runTorchPeer(const std::string& python, const std::string& script, std::span<const TorchCase> cases,
                  double seconds) {
  // Through the environment, so that the shell never parses a path.
  setenv("FRAGSIGHT_PYTHON", python.c_str(), 1);
  setenv("FRAGSIGHT_SCRIPT", std::filesystem::read_symlink("/proc/self/exe").replace_filename(script).c_str(), 1);
  std::signal(SIGPIPE, SIG_IGN);  // The script may end before it reads.
  fmt::print("\nThe same in PyTorch\n");
  std::fflush(stdout);
  std::FILE* pipe = popen(R"(exec "$FRAGSIGHT_PYTHON" "$FRAGSIGHT_SCRIPT")", "w");
  for (auto [header, image] : pipe == nullptr ? cases.first(0) : cases) {
    header["shape"] = {image.rows, image.cols, image.channels()};
    header["seconds"] = seconds;
    std::fputs((header.dump() + '\n').c_str(), pipe);
    std::fwrite(image.data, image.elemSize(), image.total(), pipe);
  }
  if (pipe == nullptr || pclose(pipe) != 0) fmt::print("  Skipped: give --python an interpreter that has PyTorch.\n");
}

}  // namespace fragsight::bench
