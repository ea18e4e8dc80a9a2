#include "toolkit/drawing/crops.hpp"

#include <array>
#include <complex>
#include <numeric>
#include <opencv2/imgproc.hpp>

namespace fragsight {
namespace {

using Complex = std::complex<double>;

/// ArcFace and SFace were trained on faces with their landmarks here, in pixels from the first one's centre.
constexpr int kFaceSide = 112;
constexpr std::array<Complex, 5> kFaceTemplate{
    {{38.2946, 51.6963}, {73.5318, 51.5014}, {56.0252, 71.7366}, {41.5493, 92.3655}, {70.7299, 92.2041}}};

/// The `turn` and `shift` for which `turn * from + shift` is nearest `to`, by least squares.
std::pair<Complex, Complex> similarityFor(const std::array<Complex, 5>& from, const std::array<Complex, 5>& to) {
  const Complex fromMean = std::reduce(from.begin(), from.end()) / 5.0;
  const Complex toMean = std::reduce(to.begin(), to.end()) / 5.0;
  Complex products;
  double squares = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    products += (to[i] - toMean) * std::conj(from[i] - fromMean);
    squares += std::norm(from[i] - fromMean);
  }
  return {products / squares, toMean - (products / squares * fromMean)};
}

cv::Mat withLongerSide(const cv::Mat& picture, int side) {
  const double scale = 1.0 * side / std::max(picture.cols, picture.rows);
  const cv::Size size(std::max(cvRound(picture.cols * scale), 1), std::max(cvRound(picture.rows * scale), 1));
  cv::Mat scaled;
  cv::resize(picture, scaled, size, 0, 0, scale < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
  return scaled;
}

cv::Rect pixelsUnder(const cv::Rect2d& box, cv::Size picture) {
  const cv::Rect2d inside = box & cv::Rect2d({}, cv::Size2d(picture));
  if (inside.empty()) return {};
  // A corner that was rounded to hundredths may lie just past a whole pixel.
  constexpr double kSlack = 1e-3;
  return {cv::Point(cvFloor(inside.x + kSlack), cvFloor(inside.y + kSlack)),
          cv::Point(cvCeil(inside.br().x - kSlack), cvCeil(inside.br().y - kSlack))};
}

}  // namespace

cv::Mat cropOf(const cv::Mat& picture, cv::Rect2d box, const CropStyle& style) {
  const cv::Point2d margin(box.width * style.margin, box.height * style.margin);
  box = {box.tl() - margin, box.br() + margin};
  const cv::Mat crop = picture(pixelsUnder(box, picture.size()));
  return style.size && !crop.empty() ? withLongerSide(crop, *style.size) : crop;
}

cv::Mat alignedFace(const cv::Mat& picture, std::span<const cv::Point2d, 5> landmarks, const CropStyle& style) {
  // Here every place is measured from a picture's corner, and the template's square has sides of 1.
  const Complex half(0.5, 0.5);
  std::array<Complex, 5> found;
  std::array<Complex, 5> wanted;
  for (std::size_t i = 0; i < found.size(); ++i) {
    found[i] = {landmarks[i].x, landmarks[i].y};
    wanted[i] = (((kFaceTemplate[i] + half) / double{kFaceSide} - half) / (1 + (2 * style.margin))) + half;
  }
  const auto [turn, shift] = similarityFor(found, wanted);
  const double extent = 1 / std::abs(turn);
  if (std::isnan(extent) || extent <= 1e-3 || extent >= 1e7) return {};
  const Complex centre = (half - shift) / turn;
  const cv::Rect near = pixelsUnder(
      {centre.real() - extent - 2, centre.imag() - extent - 2, (2 * extent) + 4, (2 * extent) + 4}, picture.size());
  if (near.empty()) return {};
  // A warp samples without averaging, so a large face is reduced first.
  const int side = style.size.value_or(kFaceSide);
  cv::Mat source = picture(near);
  if (extent > 2 * side) source = withLongerSide(source, cvCeil(std::max(near.width, near.height) * side / extent));
  const cv::Point2d pixel(1.0 * near.width / source.cols, 1.0 * near.height / source.rows);
  const Complex step = turn * static_cast<double>(side);
  const Complex first =
      (step * Complex(near.x + (pixel.x / 2), near.y + (pixel.y / 2))) + (shift * static_cast<double>(side)) - half;
  const cv::Matx23d warp(step.real() * pixel.x, -step.imag() * pixel.y, first.real(), step.imag() * pixel.x,
                         step.real() * pixel.y, first.imag());
  cv::Mat face;
  cv::warpAffine(source, face, warp, {side, side});
  return face;
}

}  // namespace fragsight
