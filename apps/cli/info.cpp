#include <fmt/format.h>

#include <memory>

#include "apps/cli/commands.hpp"
#include "engine/device.hpp"
#include "passes/common/model_file.hpp"
#include "toolkit/media/codecs.hpp"
#include "toolkit/selftest/self_test.hpp"

namespace fragsight::cli {
namespace {

/// Returns the context that was chosen.
Context printInfo(std::optional<int> device) {
  const std::vector<DeviceInfo> devices = listDevices();
  fmt::print("fragsight {}\nReads {}\nHolds the models for people and scenes, {}\n\nDevices\n", FRAGSIGHT_VERSION,
             media::codecSummary(),
             isShipped("faces") ? "and those for faces, which are for non-commercial research only"
                                : "and none for faces: the non-commercial weights were left out");
  for (const DeviceInfo& listed : devices) {
    const std::string kind = listed.software ? "software" : "GPU";
    fmt::print("  {}: {}\n", listed.index,
               listed.problem.empty() ? fmt::format("{} ({})", listed.name, kind) : "unusable: " + listed.problem);
  }

  Context context = Context::headless(device);
  const DeviceInfo& info = context.info();
  const DeviceLimits& limits = context.limits();
  const auto row = [](const char* name, const auto& value) { fmt::print("  {:<22}{}\n", name, value); };
  fmt::print("\nChosen: device {}, {}\n", info.index, info.name);
  row("Vendor", info.vendor);
  row("OpenGL", info.version);
  row("Automatic executor", deviceOf(context).resolve(Executor::Auto) == Executor::Compute ? "compute" : "fragment");
  row("Texture side", limits.textureSize);
  row("Texture layers", limits.textureLayers);
  row("Draw buffers", limits.drawBuffers);
  row("Uniform block, bytes", limits.uniformBlockBytes);
  row("Shared memory, bytes", limits.sharedMemoryBytes);
  row("Work group, threads", limits.workGroupSize);
  const CudaInfo cuda = context.cuda();
  fmt::print("\nCUDA: {}\n", cuda.problem.empty() ? fmt::format("used, on {} (CUDA's device {})", cuda.name, cuda.index)
                                                  : "not used: " + cuda.problem);
  if (info.software) {
    fmt::print(
        "\nRendering is in SOFTWARE, on the CPU. That is far slower than on a GPU.\n"
        "If this machine has one, install its EGL driver; docs/troubleshooting.md says how.\n");
  }
  return context;
}

/// Returns whether every answer was right.
bool printSelfTest(const Context& context) {
  fmt::print("\nSelf-test, in milliseconds for a frame of {0}x{0}. The first run compiles every shader.\n",
             selftest::kSide);
  fmt::print("  {:<24}{:>10}{:>10}{:>10}\n", "", "fragment", "compute", "CUDA");
  std::string problems;
  selftest::run(context, [&](const selftest::Row& row) {
    const auto cell = [&](const char* way, const std::optional<selftest::Trial>& trial) {
      if (!trial) return std::string("-");
      if (trial->problem.empty()) return fmt::format("{:.2f}", trial->milliseconds);
      problems += fmt::format("  {}, {}: {}\n", row.name, way, trial->problem);
      return std::string("FAILED");
    };
    fmt::print("  {:<24}", row.name);
    if (row.skipped.empty()) {
      fmt::print("{:>10}", cell("fragment", row.fragment));
      fmt::print("{:>10}", cell("compute", row.compute));
      fmt::print("{:>10}\n", cell("CUDA", row.cuda));
    } else {
      fmt::print("skipped: {}\n", row.skipped);
    }
    std::fflush(stdout);  // A driver that hangs or crashes still leaves the rows so far.
  });
  if (problems.empty()) {
    fmt::print("\nEvery answer was right.\n");
  } else {
    fmt::print(
        "\nWrong on this device:\n{}\nPut all of this output in a bug report. Meanwhile, choose a way that "
        "passed, with --executor, --cuda or the tracker's --method.\n",
        problems);
  }
  return problems.empty();
}

}  // namespace

void addInfoCommand(CLI::App& app, ExitStatus& status) {
  const auto device = std::make_shared<std::optional<int>>();
  CLI::App& command = *app.add_subcommand("info", "List the devices, the one chosen and its limits");
  addDeviceFlag(command, *device);
  const CLI::Option* check =
      command.add_flag("--check")->description("Also test every pipeline on that device, and time both executors");
  command.callback([device, check, &status] {
    const Context context = printInfo(*device);
    if (check->count() > 0 && !printSelfTest(context)) status = ExitStatus::InputFailed;
  });
}

}  // namespace fragsight::cli
