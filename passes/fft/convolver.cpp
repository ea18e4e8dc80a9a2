#include <fragsight/convolver.hpp>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "passes/fft/canvas.hpp"
#include "passes/fft/filter_bank.hpp"

namespace fragsight {
namespace {

using Scope = engine::Device::Scope;

constexpr int kMaxKernelSide = 1025;
constexpr double kMaxValue = 1e36;

/// Runs `work` on bands of rows, on several threads if there are enough values to repay them.
template <typename Work>
void forBandsOf(cv::Size size, Work work) {
  constexpr int kBandValues = 32'768;
  cv::parallel_for_({0, size.height}, work, std::min(divideUp(size.area(), kBandValues), 32));
}

/// Divides by a power of two that brings the norm near 1, and returns it. Signals that share a transform share its
/// rounding errors, which would drown a faint one beside a strong one. `floats` may be `values`.
double normalise(cv::Mat values, cv::NormTypes norm, const char* what, cv::Mat& floats) {
  if (values.depth() != CV_32F && values.depth() != CV_64F) values.convertTo(values, CV_32F);
  std::vector<double> norms(values.rows);
  forBandsOf(values.size(), [&](const cv::Range& rows) {
    const cv::Mat band = values.rowRange(rows);
    norms[rows.start] = cv::checkRange(band, true, nullptr, -kMaxValue, kMaxValue) ? cv::norm(band, norm) : -1;
  });
  if (std::ranges::min(norms) < 0)
    fail(ErrorKind::Argument, "{} holds NaN, infinity or values beyond ±{:g}; replace those", what, kMaxValue);
  const double size = cv::norm(norms, norm);
  const double scale = size > 0 ? std::exp2(std::clamp(std::ilogb(size), -120, 120)) : 0;
  floats.create(values.size(), CV_32F);
  forBandsOf(values.size(), [&](const cv::Range& rows) {
    values.rowRange(rows).convertTo(floats.rowRange(rows), CV_32F, size > 0 ? 1 / scale : 0);
  });
  return scale;
}

/// Fresh memory gets its pages at the first write, which takes longer than the copy and can be done while waiting.
void touchPages(cv::Mat& fresh) {
  constexpr std::size_t kPageBytes = 4096;
  for (std::size_t i = 0; i < fresh.total() * fresh.elemSize(); i += kPageBytes) fresh.data[i] = 0;
}

/// Row by row, so that what lies between the two steps stays in the cache.
void scaleInto(const cv::Mat& values, double scale, const cv::Mat& target, int channel) {
  if (target.channels() == 1) return values.convertTo(target, CV_32F, scale);
  cv::Mat row;
  for (int y = 0; y < values.rows; ++y) {
    values.row(y).convertTo(row, CV_32F, scale);
    cv::insertChannel(row, target.row(y), channel);
  }
}

cv::Size reachOf(std::span<const cv::Mat> kernels) {
  requireRange("the number of kernels", static_cast<double>(kernels.size()), 1, kMaxKernels);
  cv::Size reach;
  for (const cv::Mat& kernel : kernels) {
    if (kernel.empty() || kernel.dims != 2 || kernel.channels() != 1) {
      fail(ErrorKind::Argument, "kernel {} must have rows, columns and one channel", &kernel - kernels.data());
    }
    requireRange("a kernel's longer side", std::max(kernel.cols, kernel.rows), 1, kMaxKernelSide);
    reach = {std::max(reach.width, kernel.cols / 2), std::max(reach.height, kernel.rows / 2)};
  }
  return reach;
}

}  // namespace

class Convolver::Impl {
 public:
  Impl(const Context& context, std::span<const cv::Mat> kernels, const ConvolverOptions& options)
      : workspace_(context, {.executor = options.executor, .timePasses = options.timePasses}),
        reach_(reachOf(kernels)),
        uploader_(workspace_, 1),
        canvas_(workspace_, {.reach = reach_, .kernels = static_cast<int>(kernels.size())}, options.border),
        wrap_(workspace_, "kernels", "fft/wrap.glsl"),
        bank_(workspace_, static_cast<int>(kernels.size()),
              [this](int round, cv::Size plane, engine::Texture& target) {
                wrap_.run(target, {{"taps", taps_[round]}, {"reach", reach_}, {"planeSize", plane}});
              }),
        readback_(workspace_.device()) {
    for (int round = 0; round < bank_.rounds(); ++round)
      addRound(kernels.subspan(kernelScales_.size(), bank_.kernelsIn(round)));
  }

  std::vector<std::vector<cv::Mat>> convolve(std::span<const cv::Mat> images) {
    for (const cv::Mat& image : images) {
      checkShape(image);
      requireRange("the image's number of channels", image.channels(), 1, 4);
    }
    if (images.empty()) return {};
    const Scope scope(workspace_.device());
    workspace_.timer().beginFrame();
    std::vector<ScaledImage> inputs;
    const bool grey = std::ranges::all_of(images, [](const cv::Mat& image) { return image.channels() == 1; });
    const auto fill = [&](const cv::Mat& image, cv::Mat& pixels) {
      ScaledImage& input = inputs.emplace_back(ScaledImage{pixels.size(), {}});
      if (grey) return input.scales.push_back(normalise(image, cv::NORM_INF, "the image", pixels));
      std::vector<cv::Mat> planes;
      cv::split(image, planes);
      for (cv::Mat& plane : planes) input.scales.push_back(normalise(plane, cv::NORM_INF, "the image", plane));
      planes.resize(pixels.channels(), cv::Mat::zeros(pixels.size(), CV_32F));
      cv::merge(planes, pixels);
    };
    const TextureView frames = uploader_.upload(images, grey ? Format::R32F : Format::RGBA32F, fill);
    return run(frames, inputs);
  }

  std::vector<cv::Mat> convolve(const TextureView& texture) {
    const Scope scope(workspace_.device());
    checkTexture(texture);
    const FrameTexture frame = uploader_.textureOf(texture);
    workspace_.timer().beginFrame();
    const int channels = CV_MAT_CN(engine::traitsOf(texture.format).matType);
    return run(frame.texture, {{frame.size, std::vector(channels, 1.0)}}).front();
  }

  [[nodiscard]] const engine::Workspace& workspace() const { return workspace_; }
  [[nodiscard]] const std::vector<PassTime>& passTimes() const { return passTimes_; }

 private:
  struct ScaledImage {
    cv::Size size;
    std::vector<double> scales;  ///< What each channel was divided by.
  };

  void addRound(std::span<const cv::Mat> kernels) {
    const cv::Size box = reach_ * 2 + cv::Size(1, 1);
    const int count = static_cast<int>(kernels.size());
    cv::Mat taps(box.height * divideUp(count, kKernelsPerPlane), box.width, CV_32FC4, cv::Scalar());
    for (int index = 0; index < count; ++index) {
      cv::Mat kernel;
      kernelScales_.push_back(normalise(kernels[index], cv::NORM_L2, "a kernel", kernel));
      const cv::Point corner(reach_.width - kernel.cols / 2,
                             reach_.height - kernel.rows / 2 + index / kKernelsPerPlane * box.height);
      cv::insertChannel(kernel, taps(cv::Rect(corner, kernel.size())), index % kKernelsPerPlane);
    }
    taps_.emplace_back(workspace_.device()).assign(Format::RGBA32F, taps);
  }

  std::vector<std::vector<cv::Mat>> run(const TextureView& frames, const std::vector<ScaledImage>& inputs) {
    std::vector<CanvasImage> images;
    std::vector<std::vector<cv::Mat>> results;
    int channels = 1;
    for (const auto& [size, scales] : inputs) {
      const int own = static_cast<int>(scales.size());
      images.push_back({size});
      for (cv::Mat& result : results.emplace_back(kernelScales_.size())) result.create(size, CV_32FC(own));
      channels = std::max(channels, own);
    }
    const CanvasPlan& plan = *canvas_.prepare(std::move(images));
    for (int page = 0; page < std::ssize(plan.pages()); ++page) {
      bank_.load(canvas_.paint(frames, channels, page));
      for (int round = 0; round < bank_.rounds(); ++round) {
        readback_.start(bank_.respond(round, channels).view());
        if (page == 0) touchResults(round, results);
        const cv::Mat responses = readback_.finish();
        for (const AtlasTile& tile : plan.pages()[page].tiles) {
          const int image = plan.regionOf(tile).image;
          copyOut(responses, round, plan, tile, inputs[image].scales, results[image]);
        }
      }
    }
    workspace_.timer().endFrame();
    passTimes_ = workspace_.timer().collect();
    return results;
  }

  void touchResults(int round, std::vector<std::vector<cv::Mat>>& results) const {
    const int first = round * kKernelsPerRound;
    cv::parallel_for_({first, first + bank_.kernelsIn(round)}, [&](const cv::Range& kernels) {
      for (std::vector<cv::Mat>& ofImage : results) {
        for (int kernel = kernels.start; kernel < kernels.end; ++kernel) touchPages(ofImage[kernel]);
      }
    });
  }

  void copyOut(const cv::Mat& responses, int round, const CanvasPlan& plan, const AtlasTile& tile,
               const std::vector<double>& scales, std::vector<cv::Mat>& results) const {
    const cv::Rect whole = plan.regionOf(tile).reported;
    forBandsOf({whole.width * bank_.kernelsIn(round), whole.height}, [&](const cv::Range& rows) {
      const cv::Rect area(whole.x, whole.y + rows.start, whole.width, rows.size());
      for (int index = 0; index < bank_.kernelsIn(round); ++index) {
        const int row = index % kKernelsPerPlane * bank_.planesIn(round) + index / kKernelsPerPlane;
        const int kernel = round * kKernelsPerRound + index;
        for (int channel = 0; channel < std::ssize(scales); ++channel) {
          const cv::Point plane(channel * plan.plane().width, row * plan.plane().height);
          scaleInto(responses(area + CanvasPlan::offsetOf(tile) + plane), kernelScales_[kernel] * scales[channel],
                    results[kernel](area), channel);
        }
      }
    });
  }

  engine::Workspace workspace_;
  cv::Size reach_;
  std::vector<engine::Texture> taps_;
  std::vector<double> kernelScales_;
  FrameUploader uploader_;
  Canvas canvas_;
  engine::Pass wrap_;
  FilterBank bank_;
  engine::Readback readback_;
  std::vector<PassTime> passTimes_;
};

Convolver::Convolver(const Context& context, std::span<const cv::Mat> kernels, const ConvolverOptions& options) {
  const Scope scope(deviceOf(context));
  impl_ = std::make_unique<Impl>(context, kernels, options);
}

Convolver::Convolver(Convolver&&) noexcept = default;
Convolver& Convolver::operator=(Convolver&&) noexcept = default;
Convolver::~Convolver() = default;

std::vector<cv::Mat> Convolver::convolve(const cv::Mat& image) { return convolveAll({&image, 1}).front(); }
std::vector<cv::Mat> Convolver::convolve(const TextureView& texture) { return impl_->convolve(texture); }
std::vector<std::vector<cv::Mat>> Convolver::convolveAll(std::span<const cv::Mat> images) {
  return impl_->convolve(images);
}
Executor Convolver::executor() const { return impl_->workspace().executor(); }
const std::vector<PassTime>& Convolver::passTimes() const { return impl_->passTimes(); }
std::vector<std::string> Convolver::textureNames() const { return impl_->workspace().textureNames(); }
TextureView Convolver::texture(std::string_view name) const { return impl_->workspace().texture(name).view(); }

}  // namespace fragsight
