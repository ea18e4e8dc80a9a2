#include <deque>
#include <vector>

#include <fragsight/texture.hpp>

#include "engine/public/checks.hpp"
#include "engine/transfer.hpp"

namespace fragsight {

class Readback::Impl {
 public:
  explicit Impl(Context owner) : context(std::move(owner)), device(deviceOf(context)) {}

  Context context;
  engine::Device& device;
  std::deque<engine::Readback> inFlight;
  std::vector<engine::Readback> spare;  ///< These keep their buffers, so that a steady stream allocates none.
};

Readback::Readback(const Context& context) : impl_(std::make_unique<Impl>(context)) {}
Readback::Readback(Readback&& other) noexcept = default;
Readback& Readback::operator=(Readback&& other) noexcept = default;
Readback::~Readback() = default;

void Readback::start(const Texture& texture) {
  requireSameContext(engineTexture(texture).device(), requireLive(impl_, "Readback").device, "the texture");
  start(texture.view());
}

void Readback::start(const TextureView& texture) {
  Impl& impl = requireLive(impl_, "Readback");
  const engine::Device::Scope scope(impl.device);
  engine::checkView(texture);
  if (impl.spare.empty()) impl.spare.emplace_back(impl.device);
  impl.spare.back().start(texture);
  impl.inFlight.push_back(std::move(impl.spare.back()));
  impl.spare.pop_back();
}

bool Readback::ready() const {
  const Impl& impl = requireLive(impl_, "Readback");
  if (impl.inFlight.empty()) return false;
  const engine::Device::Scope scope(impl.device);
  return impl.inFlight.front().ready();
}

cv::Mat Readback::collect() {
  Impl& impl = requireLive(impl_, "Readback");
  if (impl.inFlight.empty()) fail(ErrorKind::Argument, "no copy is in flight; call start() before collect()");
  const engine::Device::Scope scope(impl.device);
  impl.spare.push_back(std::move(impl.inFlight.front()));
  impl.inFlight.pop_front();
  return impl.spare.back().finish().clone();
}

int Readback::inFlight() const { return static_cast<int>(requireLive(impl_, "Readback").inFlight.size()); }

}  // namespace fragsight
