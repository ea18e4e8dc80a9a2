#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/core.hpp>
#include <vector>

#include "passes/cnn/network.hpp"

// The network of docs/internals/faces.md applied to one window, in double precision.
namespace fragsight::reference {

using Channels = std::vector<cv::Mat_<double>>;

inline double activated(Activation activation, double sum) {
  if (activation == Activation::Tanh) return std::tanh(sum);
  return activation == Activation::Relu && sum < 0 ? 0 : sum;
}

inline cv::Mat_<double> convolved(const Channels& inputs, const NetworkLayer& layer, int channel) {
  const int side = inputs.front().rows - layer.kernel + 1;
  const int taps = layer.kernel * layer.kernel;
  cv::Mat_<double> result(side, side, layer.bias[channel]);
  for (int i = 0; i < layer.inputs * taps; ++i) {
    const double weight = layer.weights[channel * layer.inputs * taps + i];
    const cv::Mat_<double>& input = inputs[i / taps];
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) result(y, x) += weight * input(y + i % taps / layer.kernel, x + i % layer.kernel);
    }
  }
  for (double& value : result) value = activated(layer.activation, value);
  return result;
}

inline cv::Mat_<double> pooledChannel(const cv::Mat_<double>& input, const NetworkLayer& layer, int channel) {
  cv::Mat_<double> result(input.size() / 2);
  for (int y = 0; y < result.rows; ++y) {
    for (int x = 0; x < result.cols; ++x) {
      const std::initializer_list<double> four{input(2 * y, 2 * x), input(2 * y, 2 * x + 1), input(2 * y + 1, 2 * x),
                                               input(2 * y + 1, 2 * x + 1)};
      const double pooled =
          layer.pooling == Pooling::Max ? std::max(four) : std::accumulate(four.begin(), four.end(), 0.0) / 4;
      result(y, x) = activated(layer.activation, pooled * layer.poolingGain[channel] + layer.poolingBias[channel]);
    }
  }
  return result;
}

inline std::vector<double> networkOutputs(const FaceNetwork& network, const cv::Mat& window) {
  Channels channels{(cv::Mat_<double>(window) - 128) / 64};
  for (const NetworkLayer& layer : network.layers) {
    Channels next;
    for (int channel = 0; channel < layer.channels; ++channel) {
      next.push_back(convolved(channels, layer, channel));
      if (layer.pooling != Pooling::None) next.back() = pooledChannel(next.back(), layer, channel);
    }
    channels = next;
  }
  std::vector<double> outputs;
  for (const cv::Mat_<double>& channel : channels) {
    CV_Assert(channel.total() == 1);
    outputs.push_back(channel(0));
  }
  return outputs;
}

struct NearestPose {
  double yaw;
  double roll;
  double distance;
};

/// By trying every whole degree.
inline NearestPose nearestOnManifold(const std::vector<double>& outputs) {
  NearestPose best{0, 0, INFINITY};
  const auto wave = [](int degrees, int i) { return std::cos((degrees - 60 * (i - 1)) * CV_PI / 180); };
  for (int yaw = -180; yaw < 180; ++yaw) {
    for (int roll = -90; roll < 90; ++roll) {
      double squared = 0;
      for (int i = 0; i < 9; ++i) squared += std::pow(outputs[i] - wave(yaw, i / 3) * wave(roll, i % 3), 2);
      if (std::sqrt(squared) < best.distance) best = {1.0 * yaw, 1.0 * roll, std::sqrt(squared)};
    }
  }
  return best;
}

}  // namespace fragsight::reference
