#include <fmt/core.h>

#include <memory>

#include "apps/cli/commands.hpp"
#include "engine/device.hpp"
#include "passes/common/model_file.hpp"
#include "toolkit/media/codecs.hpp"

namespace fragsight::cli {
namespace {

void printInfo(std::optional<int> device) {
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

  const Context context = Context::headless(device);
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
        "\nRendering is in SOFTWARE, on the CPU. Everything works, but far more slowly than on a GPU.\n"
        "If this machine has one, install its EGL driver; docs/troubleshooting.md says how.\n");
  }
}

}  // namespace

void addInfoCommand(CLI::App& app) {
  const auto device = std::make_shared<std::optional<int>>();
  CLI::App& command = *app.add_subcommand("info", "List the devices, the one chosen and its limits");
  addDeviceFlag(command, *device);
  command.callback([device] { printInfo(*device); });
}

}  // namespace fragsight::cli
