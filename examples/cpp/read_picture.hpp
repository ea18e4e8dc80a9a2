#pragma once

#include <fstream>
#include <opencv2/core.hpp>
#include <stdexcept>
#include <string>

/// Stands in for `cv::imread`, so that the examples need no codecs. Takes a binary PGM without comments.
inline cv::Mat readPicture(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string magic;
  cv::Size size;
  int white = 0;
  (file >> magic >> size.width >> size.height >> white).get();
  if (!file || magic != "P5" || white != 255 || size.empty()) throw std::runtime_error(path + " is no 8-bit PGM");
  cv::Mat picture(size, CV_8UC1);
  if (!file.read(picture.ptr<char>(), size.area())) throw std::runtime_error(path + " is cut short");
  return picture;
}
