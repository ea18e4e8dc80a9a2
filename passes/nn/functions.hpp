#pragma once

#include <string_view>

namespace fragsight::nn {

/// An elementwise function of up to three operands, as shaders and the folding of constants each compute it.
struct Function {
  std::string_view name;
  std::string_view glsl;  ///< An expression in the `vec4`s a, b and c, which may use shaders/nn/functions.glsl.
  float (*host)(float a, float b, float c);
};

const Function& functionNamed(std::string_view name);

}  // namespace fragsight::nn
