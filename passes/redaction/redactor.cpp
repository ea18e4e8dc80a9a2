#include <fragsight/redactor.hpp>

#include <opencv2/imgproc.hpp>

#include "engine/fail.hpp"
#include "passes/core/frame_texture.hpp"
#include "passes/core/yuv.hpp"

// This folder hides regions of pictures. One pass takes the means of a few cells of each region, and a second paints
// the region from those alone. docs/guides/hide-faces.md has the measurements.
namespace fragsight {
namespace {

constexpr int kMaxRegions = 64;

/// This many lie along each side. A blur of three has a blob in its middle, which detectors can take for the object.
int cellsFor(RedactionStyle style) { return style == RedactionStyle::Blur ? 2 : 3; }

}  // namespace

class Redactor::Impl {
 public:
  Impl(const Context& context, const RedactionOptions& options)
      : workspace(context, {.executor = options.executor}),
        options_(options),
        cells_(cellsFor(options.style)),
        uploader_(workspace.device(), 2),
        readback_(workspace.device()),
        average_(workspace, "cells", "redaction/cells.glsl", defines()),
        hide_(workspace, "hide", "redaction/hide.glsl", defines()) {}

  /// The whole pixels that each grown box touches, widened to multiples of `step`. The largest come last, to lie on
  /// top.
  [[nodiscard]] std::vector<cv::Rect> regionsOf(std::span<const cv::Rect2f> boxes, cv::Size picture, int step) const {
    std::vector<cv::Rect> regions;
    for (const cv::Rect2d box : boxes) {
      for (const double number : {box.x, box.y, box.width, box.height})
        requireRange("a box's number", number, -1e8, 1e8);
      const cv::Rect2d upright(box.tl(), box.br());
      const double margin = options_.margin * std::min(upright.width, upright.height);
      const auto grown = [&](cv::Point2d corner, double by, int (*round)(double)) {
        return cv::Point(round((corner.x + by) / step), round((corner.y + by) / step)) * step;
      };
      const cv::Rect region =
          cv::Rect(grown(upright.tl(), -margin, cvFloor), grown(upright.br(), margin, cvCeil)) & cv::Rect({}, picture);
      if (!region.empty()) regions.push_back(region);
    }
    std::ranges::stable_sort(regions, {}, &cv::Rect::area);
    return regions;
  }

  /// Only the part around the regions goes to the GPU and back.
  void hide(cv::Mat& plane, std::span<const cv::Rect> regions) {
    if (regions.empty()) return;
    cv::Rect around;
    for (const cv::Rect& region : regions) around |= region;
    const int limit = std::min(workspace.device().limits().textureSize, 8192);
    if (regions.size() <= kMaxRegions && std::max(around.width, around.height) <= limit)
      return hideIn(plane(around), around.tl(), regions);
    if (regions.size() == 1) return hideHuge(plane(around));
    hide(plane, regions.first(regions.size() / 2));
    hide(plane, regions.subspan(regions.size() / 2));
  }

  engine::Workspace workspace;

 private:
  [[nodiscard]] engine::Defines defines() const {
    engine::Defines defines;
    return defines.set("CELLS", cells_).set("MAX_REGIONS", kMaxRegions).set("STYLE", static_cast<int>(options_.style));
  }

  /// So little is left of a region that a reduced copy gives the same.
  void hideHuge(cv::Mat region) {
    cv::Mat reduced;
    cv::resize(region, reduced, {1024, 1024}, 0, 0, cv::INTER_NEAREST);
    hideIn(reduced, {}, std::array{cv::Rect({}, reduced.size())});
    cv::resize(reduced, region, region.size(), 0, 0, cv::INTER_NEAREST);
  }

  void hideIn(cv::Mat part, cv::Point corner, std::span<const cv::Rect> regions) {
    const int channels = part.channels();
    constexpr std::array kFormats{Format::R8, Format::RG8, Format::RGBA8, Format::RGBA8};
    const engine::TextureShape shape{kFormats.at(channels - 1), part.size()};
    // A video's luma and chroma take turns, and one texture would be made anew for each.
    const auto named = [&](const char* role) { return fmt::format("{}_{}", role, channels); };
    engine::Texture& picture = workspace.texture(named("picture"), shape);
    uploader_.upload(picture, [&](cv::Mat& texels) {
      return channels == 3 ? cv::cvtColor(part, texels, cv::COLOR_BGR2BGRA) : part.copyTo(texels);
    });
    std::array<cv::Vec4i, kMaxRegions> corners{};
    std::ranges::transform(regions, corners.begin(), [&](const cv::Rect& region) {
      const cv::Rect own = region - corner;
      return cv::Vec4i(own.x, own.y, own.br().x, own.br().y);
    });
    const auto count = static_cast<int>(regions.size());
    const engine::UniformType& ivec4 = engine::uniformTypeOf(engine::UniformKind::Int, 4, 1);
    std::vector<engine::Argument> arguments{{"picture", picture},
                                            {"regions", engine::UniformData{&ivec4, kMaxRegions, corners.data()}}};
    if (options_.style != RedactionStyle::Solid) {
      engine::Texture& cells = workspace.texture("cells", {Format::RGBA32F, {cells_ * cells_, count}});
      average_.run(cells, arguments);
      arguments.emplace_back("cells", cells);
    }
    arguments.emplace_back("count", count);
    engine::Texture& hidden = workspace.texture(named("hidden"), shape);
    hide_.run(hidden, arguments);
    readback_.start(hidden.view());
    const cv::Mat texels = readback_.finish();
    engine::Device::checkErrors("redacting");
    return channels == 3 ? cv::cvtColor(texels, part, cv::COLOR_BGRA2BGR) : texels.copyTo(part);
  }

  RedactionOptions options_;
  int cells_;
  engine::Uploader uploader_;
  engine::Readback readback_;
  engine::Pass average_;
  engine::Pass hide_;
};

Redactor::Redactor(const Context& context, const RedactionOptions& options) {
  requireRange("the margin", options.margin, 0, 10);
  const Context::Scope scope(context);
  impl_ = std::make_unique<Impl>(context, options);
}

Redactor::Redactor(Redactor&& other) noexcept = default;
Redactor& Redactor::operator=(Redactor&& other) noexcept = default;
Redactor::~Redactor() = default;

void Redactor::redact(cv::Mat& image, std::span<const cv::Rect2f> boxes) {
  checkImage(image);
  const engine::Device::Scope scope(impl_->workspace.device());
  impl_->hide(image, impl_->regionsOf(boxes, image.size(), 1));
}

void redactPlanes(Redactor& redactor, YuvImage& image, std::span<const cv::Rect2f> boxes) {
  Redactor::Impl& impl = *redactor.impl_;
  const engine::Device::Scope scope(impl.workspace.device());
  std::vector<cv::Rect> regions = impl.regionsOf(boxes, image.evenSize(), 2);
  cv::Mat luma = image.luma();
  impl.hide(luma, regions);
  for (cv::Rect& region : regions) region = {region.tl() / 2, region.size() / 2};
  cv::Mat chroma = image.chroma();
  impl.hide(chroma, regions);
}

}  // namespace fragsight
