#include "passes/nn/options.hpp"

#include "engine/fail.hpp"

namespace fragsight::nn {
namespace {

Value parseSize(const Names& typed) {
  const std::string& text = typed.back();
  std::optional<cv::Size> size = sizeTyped(text);
  if (!size) size = sizeTyped(text + 'x' + text);  // One number is a square.
  if (!size) fail(ErrorKind::Argument, "--input-size {} is not WIDTHxHEIGHT; write it as 640x480", text);
  return toValue(*size);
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
