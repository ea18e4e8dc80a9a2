#include "apps/bench/ceilings.hpp"

#include <array>

#include "apps/bench/peer_script.hpp"
#include "apps/bench/timing.hpp"
#include "engine/device.hpp"
#include "engine/texture.hpp"
#include "engine/transfer.hpp"
#if FRAGSIGHT_CUDA
#include "engine/cuda/interop.hpp"
#endif

namespace fragsight::bench {

void measureCeilings(const BenchSettings& settings) {
  const Context context = Context::headless(settings.device);
  engine::Device& device = deviceOf(context);
  const engine::Device::Scope scope(device);
  const cv::Mat pixels(8, 8, CV_8UC1, 1);
  engine::Texture texture(device);
  texture.assign(Format::R8, pixels);
  engine::Readback readback(device);
  const auto read = [&] {
    readback.start(texture.view());
    readback.finish();
  };
  settings.report.begin("Ceilings");
  const double roundTrip = median(timeCalls(settings.seconds, read));
  settings.report.add({"round trip", "GL", roundTrip});
#if FRAGSIGHT_CUDA
  if (const CudaInfo cuda = context.cuda(); cuda.problem.empty()) {
    const engine::CudaScope cudaScope(cuda.index);
    const engine::CudaStream stream(device);
    const engine::CudaRegistration registration(device, texture);
    const double withMapping = median(timeCalls(settings.seconds, [&] {
      { const engine::CudaMapping mapping(stream, std::array{&registration}); }
      read();
    }));
    settings.report.add({"crossing", "GL and CUDA", withMapping - roundTrip});
  }
#endif
  const ScriptCase all{{{"work", "Ceilings"}}, pixels};
  if (settings.peers) runPeerScript(settings, "torch", "ceilings_torch.py", {&all, 1});
}

}  // namespace fragsight::bench
