#pragma once

#include <array>
#include <opencv2/core.hpp>

// Compares patches with the window at `corner` of an image whose rows are `pitch` floats apart.
namespace fragsight {

constexpr int kPatchSide = 12;

/// Copies a square of floats into the order that the functions below read.
void arrange(const cv::Mat& patch, float* pixels);

/// Their product, over the window's norm about its mean.
float correlate(const float* corner, std::size_t pitch, const float* patch);

/// The same with three patches, for a window that lies that part of a pixel further on.
cv::Vec3f correlateBetween(const float* corner, std::size_t pitch, cv::Point2f part,
                           const std::array<const float*, 3>& patches);

}  // namespace fragsight
