#include "passes/scenes/square_stack.hpp"

#include "engine/texel_copy.hpp"
#include "passes/core/frame_texture.hpp"
#include "passes/scenes/descriptor.hpp"

namespace fragsight {
namespace {

/// For each pixel of an enlarged side, its place in the source in 256ths of a pixel. The steps are those of
/// `cv::INTER_LINEAR_EXACT`, in doubles, so that ties round the same way.
void fillTaps(int length, int* places) {
  const double scale = 1 / (static_cast<double>(kSceneSide) / length);
  for (int i = 0; i < kSceneSide; ++i) {
    const double place = std::clamp(scale * (i + 0.5) - 0.5, 0.0, length - 1.0);
    places[i] = 256 * cvFloor(place) + cvRound(256 * (place - cvFloor(place)));
  }
}

}  // namespace

SquareStack::SquareStack(engine::Workspace& workspace, int capacity)
    : capacity_(capacity),
      shrink_(workspace, "square", "scenes/shrink.glsl",
              engine::Defines().set("SIDE", kSceneSide).flag("FOLDED", false)),
      enlarge_(workspace, "square", "scenes/enlarge.glsl"),
      rows_(workspace.device()),
      shrunk_(workspace.device()),
      enlarged_(workspace.device()),
      taps_(workspace.device()),
      stack_(workspace.device()) {}

void SquareStack::add(const TextureView& picture) {
  if (stack_.size().empty()) stack_.reshape({Format::R8, {kSceneSide, kSceneSide * capacity_}});
  const TextureView& shrunk = shrink(shrink(picture, {0, 1}, rows_), {1, 0}, shrunk_);
  const bool whole = shrunk.size == cv::Size(kSceneSide, kSceneSide);
  engine::copyTexels(whole ? shrunk : enlarge(shrunk), stack_, {0, kSceneSide * count_});
  ++count_;
}

const TextureView& SquareStack::shrink(const TextureView& source, cv::Point axis, engine::Texture& target) {
  const int length = axis.dot(source.size);
  const cv::Size size = source.size - cv::Size(axis * std::max(length - kSceneSide, 0));
  shrink_.run(target.reshape({Format::R8, size}), {{"frame", source},
                                                   {"frameSize", source.size},
                                                   {"bottomUp", source.bottomUp},
                                                   {"isColour", isColour(source.format)},
                                                   {"axis", axis},
                                                   {"unit", 1 / static_cast<float>(length)}});
  return target.view();
}

const TextureView& SquareStack::enlarge(const TextureView& source) {
  if (tapsFor_ != source.size) {
    cv::Mat_<int> places(2, kSceneSide);
    fillTaps(source.size.width, places[0]);
    fillTaps(source.size.height, places[1]);
    taps_.assign(Format::R32UI, places);
    tapsFor_ = source.size;
  }
  enlarge_.run(enlarged_.reshape({Format::R8, {kSceneSide, kSceneSide}}),
               {{"source", source}, {"sourceSize", source.size}, {"places", taps_}});
  return enlarged_.view();
}

}  // namespace fragsight
