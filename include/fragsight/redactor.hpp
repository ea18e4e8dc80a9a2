#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <span>

#include <fragsight/context.hpp>

namespace fragsight {

/// A RedactionStyle says what a hidden region looks like.
enum class RedactionStyle {
  Blur,      ///< The region is a smooth blend of a few mean colours.
  Pixelate,  ///< The region is a few blocks of those colours.
  Solid,     ///< The region is grey, and keeps nothing of the picture.
};

/// RedactionOptions say how a `Redactor` hides boxes.
struct RedactionOptions {
  RedactionStyle style = RedactionStyle::Blur;
  float margin = 0.3F;  ///< Each box grows on every side by this part of its shorter side.
  Executor executor = Executor::Auto;
};

struct YuvImage;

/// A Redactor hides boxes on the GPU. A large box keeps no more detail than a small one.
class FRAGSIGHT_EXPORT Redactor {
 public:
  explicit Redactor(const Context& context, const RedactionOptions& options = {});
  Redactor(Redactor&& other) noexcept;
  Redactor& operator=(Redactor&& other) noexcept;
  ~Redactor();

  /// `redact` changes an 8-bit grey, BGR or BGRA image in place. Pixels outside the grown boxes keep their values.
  void redact(cv::Mat& image, std::span<const cv::Rect2f> boxes);

 private:
  /// Batches change a video's planes in place, so that the rest of each picture keeps its very values.
  friend void redactPlanes(Redactor& redactor, YuvImage& image, std::span<const cv::Rect2f> boxes);
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
