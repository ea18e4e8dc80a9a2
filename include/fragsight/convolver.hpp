#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/border.hpp>
#include <fragsight/context.hpp>

namespace fragsight {

/// ConvolverOptions say how a `Convolver` runs, and what it finds beyond the edges of an image.
struct ConvolverOptions {
  Executor executor = Executor::Auto;
  Border border = Border::Reflect;
  bool timePasses = false;
};

/// A Convolver convolves images with a bank of kernels by FFT. For a kernel `k` of `w` x `h`, in each channel,
///
///     result(x, y) = sum of k(i, j) * image(x + w / 2 - i, y + h / 2 - j)
///
/// so an impulse gives the kernel back; `cv::filter2D` does not flip it. Nothing wraps around. The kernels' spectra
/// are kept for the latest sizes of transform.
class FRAGSIGHT_EXPORT Convolver {
 public:
  /// This constructor takes from 1 to 4,096 kernels, each with one channel of values within ±1e36 and up to 1,025 a
  /// side. Their sizes may differ.
  Convolver(const Context& context, std::span<const cv::Mat> kernels, const ConvolverOptions& options = {});
  Convolver(Convolver&& other) noexcept;
  Convolver& operator=(Convolver&& other) noexcept;
  ~Convolver();

  /// `convolve` returns for each kernel a CV_32F matrix with the image's size and channels. The image has 1 to 4
  /// channels of values within ±1e36 at any depth, and up to 200 megapixels.
  std::vector<cv::Mat> convolve(const cv::Mat& image);
  /// This overload of `convolve` takes a texture's values as a shader reads them, so from 0 to 1 in an 8-bit texture.
  /// The values must be finite.
  std::vector<cv::Mat> convolve(const TextureView& texture);
  /// `convolveAll` returns what `convolve` would for each image. Small images share one transform. The images may have
  /// up to 200 megapixels in all.
  std::vector<std::vector<cv::Mat>> convolveAll(std::span<const cv::Mat> images);

  /// `executor` returns the executor in use, which is never `Auto`.
  [[nodiscard]] Executor executor() const;
  /// `passTimes` returns the times of the last convolution. The list is empty unless `timePasses` was set.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const;

  /// `textureNames` lists the intermediate textures of the last convolution; docs/internals/limbs.md describes them.
  [[nodiscard]] std::vector<std::string> textureNames() const;
  /// `texture` returns the intermediate texture of that name. The view is valid until the next convolution.
  [[nodiscard]] TextureView texture(std::string_view name) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
