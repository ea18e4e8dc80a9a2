#include "passes/nn/options.hpp"

#include <sstream>

#include "engine/fail.hpp"

namespace fragsight::nn {
namespace {

Value parseSize(const Names& typed) {
  std::istringstream words(typed.back());
  int width = 0;
  int height = 0;
  char between = 0;
  const bool square = (words >> width).eof();
  if (words.fail() || (!square && !((words >> between >> height) && words.eof())))
    fail(ErrorKind::Argument, "--input-size {} is not WIDTHxHEIGHT; write it as 640x480", typed.back());
  return toValue(cv::Size(width, square ? width : height));
}

}  // namespace

Option pixelsOption() {
  return {.name = "pixels",
          .flag = "--pixels",
          .help = "The model's values for black and white: 0 to 1, 0 to 255, -1 to 1, or ImageNet's",
          .choices = {"unit", "bytes", "signed", "imagenet"},
          .type = Option::Type::Choice};
}

Option orderOption() {
  return {.name = "order",
          .flag = "--order",
          .help = "The order of the colours that the model was trained on",
          .choices = {"rgb", "bgr"},
          .type = Option::Type::Choice};
}

Option precisionOption() {
  return {.name = "precision",
          .flag = "--precision",
          .help = "Of the weights, and of the tensors between convolutions",
          .choices = {"fp16", "fp32"},
          .type = Option::Type::Choice};
}

Option inputSizeOption(std::string help) {
  return {.name = "input_size",
          .flag = "--input-size",
          .help = std::move(help),
          .syntax = "WIDTHxHEIGHT",
          .parse = parseSize,
          .type = Option::Type::Size};
}

}  // namespace fragsight::nn
