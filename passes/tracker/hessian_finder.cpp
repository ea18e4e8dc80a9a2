#include <algorithm>
#include <bit>

#include "engine/arithmetic.hpp"
#include "engine/pass.hpp"
#include "engine/transfer.hpp"
#include "passes/tracker/keypoints.hpp"

namespace fragsight {
namespace {

using Entry = engine::AppendList::Entry;

/// A round blob reaches it with a contrast of about 10 grey levels.
constexpr float kLeastResponse = 3;
constexpr int kWindows = 24;
constexpr int kListWidth = 128;

/// The strongest is least. Positive floats order as their bits do.
std::uint64_t rankOf(Entry peak) { return std::uint64_t{~peak.payload} << 32 | peak.key; }

/// As shaders/tracker/atlas.glsl reads it.
struct Atlas {
  explicit Atlas(cv::Size frame) : frame(frame) {
    const auto sites = [&](int octave) {
      return cv::Size(divideUp(frame.width, 2 << octave), divideUp(frame.height, 2 << octave));
    };
    firstWidth = sites(0).width;
    tops = {0, 0, sites(1).height, sites(1).height + sites(2).height};
    size = {firstWidth + sites(1).width, std::max(sites(0).height, tops[3] + sites(3).height)};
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
        uploader_(workspace.device(), 1),
        readback_(workspace.device()) {}

  std::vector<cv::KeyPoint> find(const cv::Mat& grey, const engine::Texture& integral) override {
    const Atlas atlas(grey.size());
    const std::span<const Entry> listed = listPeaks(atlas, integral);
    if (listed.empty()) return {};
    std::vector<Entry> peaks(listed.begin(), listed.end());
    if (peaks.size() > kMost) {
      std::ranges::nth_element(peaks, peaks.begin() + kMost, {}, rankOf);
      peaks.resize(kMost);
    }
    startKeypoints(atlas, integral, peaks);

    // While the GPU works.
    std::vector<std::pair<std::uint64_t, int>> order(peaks.size());
    for (int i = 0; i < std::ssize(peaks); ++i) order[i] = {rankOf(peaks[i]), i};
    std::ranges::sort(order, {}, &std::pair<std::uint64_t, int>::first);

    const cv::Mat texels = readback_.finish();
    std::vector<cv::KeyPoint> keypoints;
    keypoints.reserve(peaks.size());
    for (const auto& [rank, i] : order) {
      const cv::Vec4f texel = texels.ptr<cv::Vec4f>()[i];
      const auto degrees = static_cast<float>(texel[3] * (180 / CV_PI) + (texel[3] < 0 ? 360 : 0));
      keypoints.emplace_back(texel[0], texel[1], 2 * texel[2], degrees, std::bit_cast<float>(peaks[i].payload));
    }
    return keypoints;
  }

 private:
  std::span<const Entry> listPeaks(const Atlas& atlas, const engine::Texture& integral) {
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
                                                                           {"threshold", kLeastResponse},
                                                                           {"ListCounter", list_.counter()},
                                                                           {"ListEntries", list_.entries()}});
    list_.close();
    return list_.read();
  }

  void startKeypoints(const Atlas& atlas, const engine::Texture& integral, std::span<const Entry> peaks) {
    const int count = static_cast<int>(peaks.size());
    // At their largest first, so that a busier frame allocates no texture.
    const auto listTexture = [&](const char* name, Format format) -> engine::Texture& {
      return workspace_->texture(name, {format, {kListWidth, kMost / kListWidth}})
          .reshape({format, {kListWidth, divideUp(count, kListWidth)}});
    };
    engine::Texture& peakList = listTexture("peak_list", Format::R32UI);
    uploader_.upload(peakList,
                     [&](cv::Mat& keys) { std::ranges::transform(peaks, keys.ptr<std::uint32_t>(), &Entry::key); });
    engine::Texture& found = listTexture("keypoints", Format::RGBA32F);
    keypoints_.run(found, {{"peakList", peakList},
                           {"count", count},
                           {"hessians", workspace_->texture("hessians")},
                           {"peaks", workspace_->texture("peaks")},
                           {"integral", integral},
                           {"frameSize", atlas.frame},
                           {"octaveTops", atlas.tops},
                           {"firstOctaveWidth", atlas.firstWidth}});
    readback_.start(found.view());
  }

  engine::Workspace* workspace_;
  engine::Pass hessians_;
  engine::Pass peaks_;
  engine::Pass keypoints_;
  engine::AppendList list_;
  engine::Uploader uploader_;
  engine::Readback readback_;
};

}  // namespace

std::unique_ptr<KeypointFinder> makeHessianFinder(engine::Workspace& workspace) {
  return std::make_unique<HessianFinder>(workspace);
}

}  // namespace fragsight
