#pragma once

#include <opencv2/core.hpp>

#include <fragsight/hog_model.hpp>

// The formulas of docs/internals/detector.md in double precision, pixel by pixel, with none of the shaders' tricks.
// Each matrix is CV_64F, with a channel for each value at a place.
namespace fragsight::reference {

/// From grey or BGR, for all but the outermost pixels: magnitude, position in bins, pattern, red, green, blue.
cv::Mat gradients(const cv::Mat& image, const HogGeometry& geometry);
cv::Mat histograms(const cv::Mat& gradients, const HogGeometry& geometry);
cv::Mat features(const cv::Mat& histograms, const HogGeometry& geometry);

/// Channel r is the product of row r of the weights with the features from that place rightwards.
cv::Mat rowSums(const cv::Mat& features, const HogModel& model);
cv::Mat_<double> scores(const cv::Mat& features, const HogModel& model);

/// Every window's score in one level, from its pixels alone.
cv::Mat_<double> scoreLevel(const cv::Mat& level, const HogModel& model, cv::Size padding);

/// Whether no neighbour is higher, and no equal one comes earlier.
bool isPeak(const cv::Mat_<double>& scores, cv::Point at);

}  // namespace fragsight::reference
