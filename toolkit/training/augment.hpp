#pragma once

#include <opencv2/core.hpp>

// All of these take and give BGR.
namespace fragsight::training {

/// The middle of the crop. Its edges are repeated if it is smaller than the tile.
cv::Mat centreTile(const cv::Mat& crop, cv::Size tile);

/// The same as a detector might meet it: a little off in place, size and angle; sometimes blurred or faint.
/// It moves by up to a quarter of `cell`, which is in pixels.
cv::Mat jitteredTile(const cv::Mat& crop, cv::Size tile, int cell, cv::RNG& random);

/// Grey three times in ten, so that a colour model also serves grey cameras.
cv::Mat sometimesGrey(const cv::Mat& image, cv::RNG& random);

/// Bit 0 of `flips` mirrors left and right, and bit 1 top and bottom.
cv::Mat flipped(const cv::Mat& image, int flips);

}  // namespace fragsight::training
