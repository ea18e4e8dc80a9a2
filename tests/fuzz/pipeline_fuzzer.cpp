#include "tests/fuzz/pipeline_fuzzer.hpp"

#include <algorithm>
#include <cstdint>
#include <stdexcept>

#include "engine/shader_source.hpp"
#include "passes/user/code_checks.hpp"
#include "passes/user/dialects/dialects.hpp"
#include "passes/user/plan.hpp"
#include "toolkit/regression/suite.hpp"

#ifdef FRAGSIGHT_FUZZING
// No shader is compiled here, so the engine's own files may be empty.
std::optional<std::string> fragsight::engine::embeddedShader(const std::string& /*path*/) { return ""; }
#endif

namespace fragsight::test {
namespace {

constexpr int kMaxSide = 4096;

void require(bool holds, const std::string& promise) {
  if (!holds) throw std::logic_error(promise);
}

void requireSound(const user::Recipe& recipe, const user::Plan& plan) {
  std::vector<int> done{-1};
  for (const int index : recipe.order) {
    const user::StepRecipe& step = recipe.steps[index];
    for (const user::Input& input : step.inputs) {
      const int maker = recipe.textures.at(input.texture).step;
      const bool ready = std::ranges::count(done, maker) == 1 || ((step.repeat || input.zeros) && maker == index);
      require(ready || input.previous, "an input is made before it is read");
    }
    require(plan.repeats[index] >= 1, "a pass runs");
    done.push_back(index);
    user::compileHints(recipe, step, "\n`frame'");
  }
  require(recipe.order.size() == recipe.steps.size(), "every step is in the order");
  for (const user::UniformRecipe& uniform : recipe.uniforms)
    require(uniform.first + uniform.type.numbers() <= std::ssize(recipe.parameters), "a uniform has its numbers");
  if (recipe.fragment) {
    for (const user::SamplerRecipe& sampler : recipe.fragment->samplers)
      require(sampler.texture >= 0 && sampler.texture < std::ssize(recipe.textures), "a sampler has a texture");
    std::ignore = recipe.fragment->asTyped(recipe.fragment->fragment.back().code);
  }
  std::ignore = recipe.outputsFor({});
  for (const cv::Size& size : plan.sizes)
    require(!size.empty() && std::max(size.width, size.height) <= kMaxSide, "a size is in range");
}

void readPipeline(std::string_view bytes) {
  const std::size_t split = std::min(bytes.find('\f'), bytes.size());
  const auto includes = [&](const std::string& path) -> std::optional<std::string> {
    if (split == bytes.size() || path.find_first_not_of("abcdefghijklmnopqrstuvwxyz./") != std::string::npos) return {};
    return user::plainText(path, bytes.substr(split + 1));
  };
  const user::Recipe recipe = user::parseRecipe("p", user::plainText("p", bytes.substr(0, split)), includes);
  std::vector<cv::Size> sizes;
  sizes.reserve(recipe.textures.size());
  for (const user::TextureRecipe& texture : recipe.textures)
    sizes.push_back(texture.lookup.empty() ? cv::Size() : cv::Size(5, 3));
  sizes = user::planFor(recipe, sizes, kMaxSide, 4e9).sizes;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    using Role = user::TextureRecipe::Role;
    const Role role = recipe.textures[i].role;
    if (i == user::kFrameTexture || role == Role::Bound || role == Role::Tensor) sizes[i] = {64, 48};
  }
  requireSound(recipe, user::planFor(recipe, sizes, kMaxSide, 4e9));
}

void readTests(std::string_view bytes) {
  for (const regression::Case& test : regression::parseCases("p", user::plainText("p", bytes)))
    require(test.inputs.empty() == test.size.has_value() && test.name.find_first_of("./") == std::string::npos,
            "a case can be run safely");
}

bool accepts(void (*read)(std::string_view), std::string_view bytes) {
  try {
    read(bytes);
    return true;
  } catch (const Error& error) {
    const std::string message = error.what();
    const std::size_t line = message.find(':') + 1;
    const std::size_t end = message.find_first_not_of("0123456789", line);
    require(line > 1 && end > line && message[line] != '0' && message.substr(end, 2) == ": ",
            "a message starts with a file and a line: " + message);
    return false;
  }
}

}  // namespace

bool fuzzReaders(std::string_view bytes) {
  const bool pipeline = accepts(readPipeline, bytes);
  return accepts(readTests, bytes) || pipeline;
}

}  // namespace fragsight::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  fragsight::test::fuzzReaders({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
