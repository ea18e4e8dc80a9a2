#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <glm/glm.hpp>
#include <ranges>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <fragsight/texture.hpp>

namespace fragsight {

/// A TextureFilter says what GLSL's `texture` returns between the centres of texels. Both kinds repeat the edge.
enum class TextureFilter {
  Nearest,  ///< The shader gets the nearest texel.
  Linear,   ///< The shader gets a blend of four texels. Integer formats do not allow this.
};

/// The names in this namespace serve the templates of the public headers, and may change.
namespace detail {

template <typename T>
concept GlslScalar =
    std::same_as<T, bool> || std::same_as<T, int> || std::same_as<T, unsigned> || std::same_as<T, float>;

template <typename T>
struct GlslShape;
template <typename T>
requires GlslScalar<T> || std::same_as<T, double>
struct GlslShape<T> {
  using Scalar = T;
  static constexpr int kRows = 1, kColumns = 1;
};
template <glm::length_t Rows, GlslScalar T, glm::qualifier Q>
struct GlslShape<glm::vec<Rows, T, Q>> {
  using Scalar = T;
  static constexpr int kRows = Rows, kColumns = 1;
};
template <glm::length_t Columns, glm::length_t Rows, glm::qualifier Q>
struct GlslShape<glm::mat<Columns, Rows, float, Q>> {
  using Scalar = float;
  static constexpr int kRows = Rows, kColumns = Columns;
};

template <typename T>
concept GlslValue = requires {
  GlslShape<T>::kRows;
};
template <typename T>
concept GlslTexture = std::convertible_to<T, const Texture&> || std::convertible_to<T, const TextureView&>;

}  // namespace detail

/// A Uniform gives a value to the GLSL uniform of that name, and is usually written as `{"gain", 2.0F}`. Its type and
/// length must be those that the shader declares. It copies numbers, but a texture must live until the shader is run.
class FRAGSIGHT_EXPORT Uniform {
 public:
  /// This constructor takes a bool, int, unsigned or float, a GLM vector of one of those, or a GLM matrix of floats.
  /// It takes a double as a float.
  template <detail::GlslValue T>
  Uniform(std::string name, const T& value) : Uniform(std::move(name), std::views::single(value)) {}

  /// This constructor fills an array from any range of such values, such as a `std::vector` or a `std::span`.
  template <std::ranges::input_range Range>
  requires detail::GlslValue<std::ranges::range_value_t<Range>> Uniform(std::string name, const Range& values)
      : name_(std::move(name)) {
    using Value = std::ranges::range_value_t<Range>;
    using Shape = detail::GlslShape<Value>;
    scalar_ = scalarOf<typename Shape::Scalar>();
    rows_ = Shape::kRows;
    columns_ = Shape::kColumns;
    for (const Value value : values) addComponents(value);
  }

  /// This constructor gives a texture to a `sampler2D`, `usampler2D` or `isampler2D`, as suits its format.
  Uniform(std::string name, const Texture& texture, TextureFilter filter = TextureFilter::Nearest);
  /// This constructor gives a host program's texture, or a pipeline's, to a sampler. The shader sees the rows as they
  /// are stored, whatever `bottomUp` says.
  Uniform(std::string name, const TextureView& texture, TextureFilter filter = TextureFilter::Nearest);

  /// This constructor fills an array of samplers from a range of textures, of references to them, or of views.
  template <std::ranges::input_range Range>
  requires detail::GlslTexture<std::ranges::range_reference_t<const Range>> Uniform(
      std::string name, const Range& textures, TextureFilter filter = TextureFilter::Nearest)
      : name_(std::move(name)), filter_(filter) {
    for (const auto& texture : textures) addTexture(texture);
  }

 private:
  friend class UniformArguments;

  enum class Scalar { Bool, Int, Unsigned, Float };
  struct Input {
    TextureView view;
    const engine::Device* owner;  ///< The owner is null for a view, which does not know its context.
  };

  template <typename T>
  static constexpr Scalar scalarOf() {
    if (std::is_same_v<T, bool>) return Scalar::Bool;
    if (std::is_floating_point_v<T>) return Scalar::Float;
    return std::is_signed_v<T> ? Scalar::Int : Scalar::Unsigned;
  }

  // The components are taken one by one, because GLM's aligned types have gaps.
  template <typename T>
  void addComponents(const T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      components_.push_back(std::bit_cast<std::uint32_t>(static_cast<float>(value)));
    } else if constexpr (std::is_integral_v<T>) {
      components_.push_back(static_cast<std::uint32_t>(value));
    } else {
      for (glm::length_t i = 0; i < T::length(); ++i) addComponents(value[i]);
    }
  }
  void addTexture(const Texture& texture);
  void addTexture(const TextureView& texture);

  std::string name_;
  Scalar scalar_ = Scalar::Float;
  int rows_ = 1;
  int columns_ = 1;
  std::vector<std::uint32_t> components_;
  std::vector<Input> textures_;
  TextureFilter filter_ = TextureFilter::Nearest;
};

}  // namespace fragsight
