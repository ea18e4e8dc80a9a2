#include "passes/tracker/integral.hpp"

#include <opencv2/imgproc.hpp>

namespace fragsight {
namespace {

engine::Defines definesOf(bool fromFrame, int radix) {
  return engine::Defines().flag("FROM_FRAME", fromFrame).set("RADIX", radix).unroll("EACH_TERM", radix);
}

}  // namespace

IntegralImage::Passes::Passes(engine::Workspace& workspace, bool fromFrame, int radix)
    : totals(workspace, "integral", "tracker/totals.glsl", definesOf(fromFrame, radix)),
      sums(workspace, "integral", "tracker/running_sums.glsl", definesOf(fromFrame, radix).flag("HAS_RUNS", true)),
      shortSums(workspace, "integral", "tracker/running_sums.glsl",
                definesOf(fromFrame, radix).flag("HAS_RUNS", false)) {}

// Software pays for each fetch, and a GPU for each pass.
IntegralImage::IntegralImage(engine::Workspace& workspace)
    : IntegralImage(workspace, workspace.device().info().software ? 4 : 32) {}

IntegralImage::IntegralImage(engine::Workspace& workspace, int radix)
    : workspace_(&workspace),
      radix_(radix),
      ofFrame_(workspace, true, radix),
      ofIntegers_(workspace, false, radix),
      uploader_(workspace.device(), 1) {}

const engine::Texture& IntegralImage::run(const TextureView& grey) {
  scratchInUse_ = 0;
  engine::Texture& rows = workspace_->texture("row_sums", {Format::R32UI, grey.size + cv::Size(1, 0)});
  engine::Texture& integral = workspace_->texture("integral", {Format::R32UI, grey.size + cv::Size(1, 1)});
  sumAlong({1, 0}, grey, rows);
  sumAlong({0, 1}, rows.view(), integral);
  return integral;
}

const engine::Texture& IntegralImage::upload(const cv::Mat& grey) {
  engine::Texture& integral = workspace_->texture("integral", {Format::R32UI, grey.size() + cv::Size(1, 1)});
  const engine::PassTimer::Span span(workspace_->timer(), "integral");
  uploader_.upload(integral, [&](cv::Mat& sums) { cv::integral(grey, sums, CV_32S); });
  return integral;
}

/// The running sums of the terms follow from those of their runs' totals, which are `radix_` times fewer.
void IntegralImage::sumAlong(cv::Point axis, const TextureView& terms, engine::Texture& target) {
  Passes& passes = terms.format == Format::R8 ? ofFrame_ : ofIntegers_;
  const int length = axis.dot(cv::Point(terms.size));
  if (length < radix_) {
    passes.shortSums.run(target, {{"terms", terms}, {"axis", axis}});
    return;
  }
  engine::Texture& totals = scratch(terms.size + cv::Size(axis * (length / radix_ - length)));
  engine::Texture& runSums = scratch(totals.size() + cv::Size(axis));
  passes.totals.run(totals, {{"terms", terms}, {"axis", axis}});
  sumAlong(axis, totals.view(), runSums);
  passes.sums.run(target, {{"terms", terms}, {"axis", axis}, {"runSums", runSums}});
}

engine::Texture& IntegralImage::scratch(cv::Size size) {
  if (scratchInUse_ == scratch_.size()) scratch_.emplace_back(workspace_->device());
  return scratch_[scratchInUse_++].reshape({Format::R32UI, size});
}

}  // namespace fragsight
