#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "engine/arithmetic.hpp"
#include "engine/pass.hpp"
#include "engine/transfer.hpp"
#include "passes/tracker/keypoints.hpp"

namespace fragsight {
namespace {

using Entry = engine::AppendList::Entry;

/// A round blob reaches it with a contrast of about 10 grey levels.
constexpr float kMinResponse = 3;
constexpr int kWindows = 24;
constexpr int kListWidth = 128;

/// The peaks' places in their list, strongest first and then by key. Positive floats order as their bits do.
std::vector<int> orderOf(std::span<const Entry> peaks) {
  // A radix sort, as a processor cannot foretell the comparisons of any other.
  std::vector<int> order(peaks.size());
  std::vector<int> sorted(peaks.size());
  std::iota(order.begin(), order.end(), 0);
  for (int shift = 0; shift < 32; shift += 8) {
    const auto digitOf = [shift](Entry peak) { return (~peak.payload >> shift) & 255; };
    std::array<int, 256> starts{};
    for (const Entry peak : peaks) ++starts[digitOf(peak)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    for (const int i : order) sorted[starts[digitOf(peaks[i])]++] = i;
    std::swap(order, sorted);
  }
  for (auto first = order.begin(); first != order.end();) {
    const auto end = std::find_if(first, order.end(), [&](int i) { return peaks[i].payload != peaks[*first].payload; });
    if (end - first > 1) std::ranges::sort(first, end, {}, [&](int i) { return peaks[i].key; });
    first = end;
  }
  return order;
}

/// As shaders/tracker/atlas.glsl reads it.
struct Atlas {
  explicit Atlas(cv::Size frame) : frame(frame) {
    const auto positions = [&](int octave) {
      return cv::Size(divideUp(frame.width, 2 << octave), divideUp(frame.height, 2 << octave));
    };
    firstWidth = positions(0).width;
    tops = {0, 0, positions(1).height, positions(1).height + positions(2).height};
    size = {firstWidth + positions(1).width, std::max(positions(0).height, tops[3] + positions(3).height)};
  }

  cv::Size frame;
  int firstWidth = 0;
  cv::Vec4i tops;
  cv::Size size;
};

class HessianFinder : public KeypointFinder {
 public:
  explicit HessianFinder(engine::Workspace& workspace)
      : workspace_(&workspace),
        hessians_(workspace, "hessians", "tracker/hessians.glsl"),
        peaks_(workspace, "peaks", "tracker/peaks.glsl"),
        keypoints_(workspace, "keypoints", "tracker/keypoints.glsl",
                   engine::Defines().set("WINDOWS", kWindows).unroll("EACH_WINDOW", kWindows)),
        list_(workspace.device()),
        readback_(workspace.device()) {}

  void start(const cv::Mat& /*grey*/, const engine::Texture& integral) override {
    atlas_ = Atlas(integral.size() - cv::Size(1, 1));
    integral_ = &integral;
    listPeaks(atlas_, integral);
    // Their number is not known yet, but is seldom much more than the last frame's.
    startKeypoints(lastCount_ + lastCount_ / 4 + kListWidth);
    list_.close();
  }

  bool needsIntegralAgain() override { return list_.read().size() > room_; }

  std::vector<cv::KeyPoint> finish() override {
    const std::span<const Entry> peaks = list_.read();
    lastCount_ = peaks.size();
    if (peaks.size() > room_) {
      startKeypoints(peaks.size());
      list_.close();
    }
    std::vector<int> order = orderOf(peaks);
    const cv::Mat texels = readback_.finish();
    order.resize(std::min(order.size(), kMaxCount));
    std::vector<cv::KeyPoint> keypoints;
    keypoints.reserve(order.size());
    for (const int i : order) {
      const cv::Vec4f texel = texels.ptr<cv::Vec4f>()[i];
      const auto degrees = static_cast<float>(texel[3] * (180 / CV_PI) + (texel[3] < 0 ? 360 : 0));
      keypoints.emplace_back(texel[0], texel[1], 2 * texel[2], degrees, std::bit_cast<float>(peaks[i].payload));
    }
    return keypoints;
  }

 private:
  void listPeaks(const Atlas& atlas, const engine::Texture& integral) {
    engine::Texture& hessians = workspace_->texture("hessians", {Format::RG32F, atlas.size});
    hessians_.run(hessians, {{"integral", integral},
                             {"frameSize", atlas.frame},
                             {"octaveTops", atlas.tops},
                             {"firstOctaveWidth", atlas.firstWidth}});
    list_.open(atlas.size.area() / 4);
    peaks_.run(workspace_->texture("peaks", {Format::RG32F, atlas.size}), {{"hessians", hessians},
                                                                           {"integral", integral},
                                                                           {"frameSize", atlas.frame},
                                                                           {"octaveTops", atlas.tops},
                                                                           {"firstOctaveWidth", atlas.firstWidth},
                                                                           {"threshold", kMinResponse},
                                                                           {"ListCounter", list_.counter()},
                                                                           {"ListEntries", list_.entries()}});
  }

  /// For at least that many of the listed peaks.
  void startKeypoints(std::size_t room) {
    room_ = room;
    constexpr int kMaxRows = 8192;
    const int count = static_cast<int>(room);
    const int width = kListWidth * divideUp(count, kListWidth * kMaxRows);
    // Large at first, so that a busier frame allocates no texture.
    engine::Texture& found = workspace_->texture("keypoints", {Format::RGBA32F, {kListWidth, kMaxCount / kListWidth}})
                                 .reshape({Format::RGBA32F, {width, divideUp(count, width)}});
    keypoints_.run(found, {{"ListCounter", list_.counter()},
                           {"ListEntries", list_.entries()},
                           {"hessians", workspace_->texture("hessians")},
                           {"peaks", workspace_->texture("peaks")},
                           {"integral", *integral_},
                           {"frameSize", atlas_.frame},
                           {"octaveTops", atlas_.tops},
                           {"firstOctaveWidth", atlas_.firstWidth}});
    readback_.start(found.view());
  }

  engine::Workspace* workspace_;
  engine::Pass hessians_;
  engine::Pass peaks_;
  engine::Pass keypoints_;
  engine::AppendList list_;
  engine::Readback readback_;
  Atlas atlas_{cv::Size()};
  const engine::Texture* integral_ = nullptr;
  std::size_t lastCount_ = 0;
  std::size_t room_ = 0;
};

}  // namespace

std::unique_ptr<KeypointFinder> makeHessianFinder(engine::Workspace& workspace) {
  return std::make_unique<HessianFinder>(workspace);
}

}  // namespace fragsight
