#pragma once

#include <any>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <fragsight/border.hpp>
#include <fragsight/shader_pipeline.hpp>

#include "engine/source_lines.hpp"
#include "passes/user/expression.hpp"
#include "passes/user/glsl_type.hpp"

namespace fragsight {
struct Spec;
}

// A pipeline file, read and checked. Nothing here needs a device.
namespace fragsight::user {

constexpr int kPipelineVersion = 2;
constexpr int kFrameTexture = 0;
/// With its row for the length, a list fits in the smallest texture that GL allows.
constexpr int kMaxListLength = 16'000;

struct Input {
  Place place;
  std::string name;  ///< As the shader spells it.
  int texture = -1;  ///< Among the recipe's.
  bool previous = false;
  bool zeros = false;  ///< The coarsest level has zeros in the place of a coarser one.
};

/// A parameter as a shader sees it, which may have several numbers.
struct UniformRecipe {
  Place place;
  std::string name;
  GlslType type{};
  int first = 0;  ///< Among the recipe's parameters.
};

struct TextureRecipe {
  enum class Role {
    Plain,
    Bound,    ///< It is a further input.
    Summary,  ///< It is a reduction's, so its size is no picture's.
    List,     ///< shaders/user/lists.glsl has its layout.
    Tensor,   ///< Its size is known only once its stage has run.
  };

  Place place;
  std::string name;
  Format format = Format::RGBA32F;
  int step = -1;                   ///< The one that makes it. The frame, further inputs and lookups have none.
  std::filesystem::path lookup{};  ///< The picture, if it is one.
  std::string lookupBytes{};       ///< Its file's, which `Files` reads.
  bool remembered = false;         ///< Whether some pass reads the previous frame's.
  Role role = Role::Plain;
};

/// A pipeline of the catalogue, as a step.
struct StageRecipe {
  struct Line {
    Place place;
    std::string name;
    std::string value{};
  };

  std::string command;
  std::optional<Line> model{};  ///< Its name is as it was typed, and its value is the path from the pipeline's folder.
  std::vector<Line> options{};
  std::vector<Line> tensors{};  ///< These follow a network's first output.
  std::vector<cv::Rect2f> boxes{};

  // `loadStages` fills in the rest.
  const Spec* spec = nullptr;
  std::any settings{};

  [[nodiscard]] bool givesTextures() const { return command == "network" || command == "shader"; }
};

struct FragmentRecipe;

struct StepRecipe {
  enum class Kind { Pass, Pyramid, Convolution, Sum, Minimum, Maximum, Histogram, List, Stage, Fragment };

  Place place;
  std::string name;
  Kind kind = Kind::Pass;
  std::vector<Input> inputs{};
  int target = 0;  ///< Its texture, or the first of several.
  int levels = 1;  ///< It has so many textures.

  // Of a pass.
  std::optional<Format> format{};
  std::optional<Expression> width{};  ///< Without a height, it gives both.
  std::optional<Expression> height{};
  std::optional<Expression> repeat{};
  std::optional<Input> start{};  ///< What a repeated pass finds under its own name the first time.
  engine::SourceLines code{};
  std::optional<int> level{};  ///< A pass under `//!over` is a step for each level.

  // Of a pyramid.
  double ratio = 2;

  // Of a convolution.
  std::optional<Input> kernel{};
  Border border = Border::Reflect;

  // Of a histogram, or for `count` also of a list.
  int count = 0;
  double low = 0;
  double high = 1;

  StageRecipe stage{};

  // Of a fragment shader's pass.
  int buffer = 0;  ///< Samplers know its result as this texture, which is the first of several that share a target.
  bool persistent = false;
};

/// What a name in an expression stands for.
struct Operand {
  enum class Kind { Parameter, Size, Width, Height };
  Kind kind;
  int index;  ///< Among the parameters, or the textures.
};

struct Recipe {
  int version = 1;
  std::vector<ShaderParameter> parameters;
  std::vector<UniformRecipe> uniforms;
  std::vector<TextureRecipe> textures;  ///< The frame, and then in the file's order.
  std::vector<StepRecipe> steps;        ///< In the file's order.
  std::vector<int> order;               ///< Of the steps, each after those that it needs.
  engine::SourceLines sharedCode;
  std::map<std::string, Operand> operands;
  std::map<std::string, int, std::less<>> levelCounts;  ///< These are of the pyramids, and of the passes over them.
  std::shared_ptr<const FragmentRecipe> fragment;       ///< A plain, Shadertoy or ISF shader has it.

  // What the fragment shader or the stages depend on.
  bool needsHistory = false;
  bool needsTime = false;
  bool needsMouse = false;

  /// Throws if there is none.
  [[nodiscard]] int textureIndex(std::string_view name) const;
  /// Those chosen, each once, or else the file's last picture, if it has one. Throws if one is unknown.
  [[nodiscard]] std::vector<std::string> outputsFor(const std::optional<std::vector<std::string>>& chosen) const;
  /// Throws unless it has one of that name.
  void requireFurtherInput(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> furtherInputNames() const;
  /// Without the parameters and outputs that do not apply to this recipe.
  [[nodiscard]] ShaderOptions optionsThatSuit(ShaderOptions options) const;

  // As `ShaderPipeline` describes them.
  [[nodiscard]] bool usesHistory() const;
  [[nodiscard]] std::vector<std::string> passNames() const;
  [[nodiscard]] std::vector<std::string> resultNames() const;
  [[nodiscard]] std::vector<std::string> textureNames() const;
};

/// Reads a pipeline, or a shader in any dialect. `text` is as `plainText` gives it, and so is what `includes` gives.
Recipe parseRecipe(const std::string& file, std::string_view text, const engine::ShaderFiles& includes);

/// Resolves every name, orders the steps, and fills in the formats and sizes that are left to their defaults.
void linkRecipe(Recipe& recipe);

}  // namespace fragsight::user
