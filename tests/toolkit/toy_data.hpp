#pragma once

#include <opencv2/imgproc.hpp>

#include <fragsight/training.hpp>

#include "tests/support/support.hpp"

// Small data sets that are learnt in seconds.
namespace fragsight::test {

/// On a white plate, and twice as wide as it is tall.
inline void drawArrow(cv::Mat& image, const cv::Rect& box, bool leftwards) {
  image(box) = cv::Scalar::all(235);
  const cv::Point left(box.x + 3, box.y + box.height / 2);
  const cv::Point right(box.br().x - 4, left.y);
  cv::arrowedLine(image, leftwards ? right : left, leftwards ? left : right, cv::Scalar::all(20), box.height / 7,
                  cv::LINE_AA, 0, 0.3);
}

/// An arrow to the left, which is labelled, and one to the right.
inline LabelledImage arrows(int seed) {
  cv::RNG random(seed);
  cv::Mat image = picture({120, 100}, 3, seed);
  std::array<cv::Rect, 2> boxes;
  for (int i = 0; i < 2; ++i) {
    const int height = random.uniform(26, 36);
    boxes.at(i) = {random.uniform(4, 44), 6 + 50 * ((seed + i) % 2), 2 * height, height};
    drawArrow(image, boxes.at(i), i == 0);
  }
  return {image, {{boxes[0]}}};
}

/// Seeded clutter, smeared so that its category is plain.
inline cv::Mat streaks(bool across, int seed) {
  cv::Mat image(96, 128, CV_8UC3);
  cv::RNG(seed).fill(image, cv::RNG::UNIFORM, 0, 256);
  cv::blur(image, image, across ? cv::Size(25, 2) : cv::Size(2, 25));
  cv::normalize(image, image, 0, 255, cv::NORM_MINMAX);
  return image;
}

/// Takes BGR. The public headers have no encoder, and this format needs none.
inline void writePpm(const std::string& path, const cv::Mat& image) {
  cv::Mat rgb;
  cv::cvtColor(image, rgb, cv::COLOR_BGR2RGB);
  writeText(path, cv::format("P6 %d %d 255\n", rgb.cols, rgb.rows) + std::string(rgb.datastart, rgb.dataend));
}

/// Writes that many images of `arrows` to `part`/, and their boxes to `part`.csv.
inline void writeArrows(const TemporaryFolder& folder, const std::string& part, int firstSeed, int count) {
  std::string table = "image,x,y,width,height\n";
  for (int seed = firstSeed; seed < firstSeed + count; ++seed) {
    const LabelledImage example = arrows(seed);
    writePpm(folder / cv::format("%s/%d.ppm", part.c_str(), seed), example.image.read());
    const cv::Rect2d box = example.boxes[0].box;
    table += cv::format("%d.ppm,%g,%g,%g,%g\n", seed, box.x, box.y, box.width, box.height);
  }
  writeText(folder / (part + ".csv"), table);
}

}  // namespace fragsight::test
