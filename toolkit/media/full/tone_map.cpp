#include "toolkit/media/full/tone_map.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <vector>

namespace fragsight::media {
namespace {

/// ITU-R BT.2408 puts a white sheet of paper at this many nits.
constexpr double kReferenceWhite = 203;
/// Light up to this part of white stays as it is.
constexpr float kKnee = 0.75F;
constexpr int kTableBits = 12;
constexpr int kTableSize = 1 << kTableBits;

/// It gives nits, as ITU-R BT.2100 defines them.
double lightOfPq(double signal) {
  const double power = std::pow(signal, 1 / 78.84375);
  return 10000 * std::pow(std::max(power - 0.8359375, 0.0) / (18.8515625 - 18.6875 * power), 1 / 0.1593017578125);
}

/// It gives the light of the scene, from 0 to 1.
double sceneOfHlg(double signal) {
  return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

int placeOf(float value) { return std::min(cvRound(value * (kTableSize - 1)), kTableSize - 1); }

template <typename Value, typename Function>
std::vector<Value> tableOf(Function function) {
  std::vector<Value> table(kTableSize);
  for (int i = 0; i < kTableSize; ++i) table[i] = cv::saturate_cast<Value>(function(i / (kTableSize - 1.0)));
  return table;
}

}  // namespace

cv::Mat toneMapped(const cv::Mat_<cv::Vec3w>& hdr, HdrTransfer transfer) {
  static const auto kPq = tableOf<float>([](double signal) { return lightOfPq(signal) / kReferenceWhite; });
  static const auto kHlg = tableOf<float>(sceneOfHlg);
  // On a screen of 1,000 nits, HLG has a gamma of 1.2 in luminance. This and the next are indexed by a square root,
  // which keeps the dark levels apart.
  static const auto kHlgGains =
      tableOf<float>([](double root) { return 1000 / kReferenceWhite * std::pow(root, 0.4); });
  static const auto kLevels = tableOf<uchar>([](double root) { return 255 * std::pow(root, 2 / 2.4); });
  const cv::Matx33f toBt709(1.1187F, -0.1006F, -0.0182F, -0.0083F, 1.1329F, -0.1246F, -0.0728F, -0.5876F, 1.6605F);
  const std::vector<float>& lightOf = transfer == HdrTransfer::Pq ? kPq : kHlg;
  cv::Mat3b picture(hdr.size());
  picture.forEach([&](cv::Vec3b& pixel, const int* place) {
    cv::Vec3f light;
    for (int i = 0; i < 3; ++i) light[i] = lightOf[placeOf(static_cast<float>(hdr(place[0], place[1])[i]) / kHdrPeak)];
    if (transfer == HdrTransfer::Hlg) light *= kHlgGains[placeOf(std::sqrt(light.dot({0.0593F, 0.678F, 0.2627F})))];
    light = toBt709 * light;
    // All channels are dimmed alike, so that a highlight keeps its hue.
    if (const float peak = std::max({light[0], light[1], light[2]}); peak > kKnee) {
      const float over = (peak - kKnee) / (1 - kKnee);
      light *= (kKnee + (1 - kKnee) * over / (over + 1)) / peak;
    }
    for (int i = 0; i < 3; ++i) pixel[i] = kLevels[placeOf(std::sqrt(std::max(light[i], 0.F)))];
  });
  return picture;
}

}  // namespace fragsight::media
