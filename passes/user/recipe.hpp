#pragma once

#include <optional>
#include <string>
#include <vector>

#include <fragsight/border.hpp>
#include <fragsight/shader_pipeline.hpp>

#include "engine/source_lines.hpp"
#include "passes/user/expression.hpp"

// A pipeline file, read and checked. Nothing here needs a device.
namespace fragsight::user {

constexpr int kPipelineVersion = 1;
constexpr int kFrameTexture = 0;

struct Input {
  Place place;
  std::string name;  ///< As the shader spells it.
  int texture = -1;  ///< Among the recipe's.
  bool previous = false;
};

struct TextureRecipe {
  Place place;
  std::string name;
  Format format = Format::RGBA32F;
  int step = -1;                   ///< The one that makes it. The frame and lookups have none.
  std::filesystem::path lookup{};  ///< The picture, if it is one.
  std::string lookupBytes{};       ///< Its file's, which `Files` reads.
  bool remembered = false;         ///< Whether some pass reads the previous frame's.
};

struct StepRecipe {
  enum class Kind { Pass, Pyramid, Convolution };

  Place place;
  std::string name;
  Kind kind = Kind::Pass;
  std::vector<Input> inputs{};
  int target = 0;  ///< Its texture, or the first of a pyramid's.
  int levels = 1;

  // Of a pass.
  std::optional<Format> format{};
  std::optional<Expression> width{};  ///< Without a height, it gives both.
  std::optional<Expression> height{};
  std::optional<Expression> repeat{};
  std::optional<Input> start{};  ///< What a repeated pass finds under its own name the first time.
  engine::SourceLines code{};

  // Of a pyramid.
  double ratio = 2;

  // Of a convolution.
  std::optional<Input> kernel{};
  Border border = Border::Reflect;
};

/// What a name in an expression stands for.
struct Operand {
  enum class Kind { Parameter, Size, Width, Height };
  Kind kind;
  int index;  ///< Among the parameters, or the textures.
};

struct Recipe {
  std::vector<ShaderParameter> parameters;
  std::vector<Place> parameterPlaces;
  std::vector<TextureRecipe> textures;  ///< The frame, and then in the file's order.
  std::vector<StepRecipe> steps;        ///< In the file's order.
  std::vector<int> order;               ///< Of the steps, each after those that it needs.
  engine::SourceLines sharedCode;
  std::map<std::string, Operand> operands;

  /// Throws if there is none.
  [[nodiscard]] int textureIndex(std::string_view name) const;
  /// Those chosen, each once, or else the file's last texture. Throws if one is unknown.
  [[nodiscard]] std::vector<std::string> outputsFor(const std::optional<std::vector<std::string>>& chosen) const;
  /// Without the parameters and outputs that do not apply to this recipe.
  [[nodiscard]] ShaderOptions optionsThatSuit(ShaderOptions options) const;

  // As `ShaderPipeline` describes them.
  [[nodiscard]] bool usesHistory() const;
  [[nodiscard]] std::vector<std::string> passNames() const;
  [[nodiscard]] std::vector<std::string> resultNames() const;
  [[nodiscard]] std::vector<std::string> textureNames() const;
};

/// `text` is as `plainText` gives it, and so is what `includes` gives.
Recipe parseRecipe(const std::string& file, std::string_view text, const engine::ShaderFiles& includes);

/// Resolves every name, orders the steps, and fills in the formats and sizes that are left to their defaults.
void linkRecipe(Recipe& recipe);

/// Throws unless there is such a parameter and the value suits it.
void setParameter(std::vector<ShaderParameter>& parameters, std::string_view name, double value);

}  // namespace fragsight::user
