#include <array>

#include "passes/user/dialects/shader_builder.hpp"

namespace fragsight::user {
namespace {

using HostSource = HostUniform::Source;

struct Convention {
  std::string_view names;  ///< Each stands between spaces.
  std::string_view types;
  HostSource source;
};

constexpr std::array<Convention, 8> kConventions{{
    {" time globaltime elapsedtime ", " float ", HostSource::Time},
    {" timedelta deltatime delta ", " float ", HostSource::TimeDelta},
    {" framerate ", " float ", HostSource::FrameRate},
    {" frame frameindex framecount ", " float int uint ", HostSource::FrameIndex},
    {" date ", " vec4 ", HostSource::Date},
    {" resolution rendersize screensize viewportsize ", " vec2 vec3 ivec2 uvec2 ", HostSource::Resolution},
    {" texelsize ", " vec2 ", HostSource::TexelSize},
    {" mouse ", " vec2 vec4 ", HostSource::Pointer},
}};

std::string squeezed(std::string_view name) {
  std::string plain = lowerCased(name);
  std::erase(plain, '_');
  return plain;
}

/// Whether they are the same, but for a leading `u` or `i`.
bool alike(const std::string& first, const std::string& second) {
  return first == second || std::ranges::any_of(std::string_view("ui"), [&](char prefix) {
           return first == prefix + second || second == prefix + first;
         });
}

}  // namespace

std::optional<HostUniform> hostUniformFor(const std::string& name, const GlslType& type,
                                          const std::vector<SamplerRecipe>& samplers) {
  const std::string plain = squeezed(name);
  for (const SamplerRecipe& sampler : samplers) {
    const std::string stem = squeezed(sampler.name);
    if ((alike(plain, stem + "resolution") || alike(plain, stem + "size")) && lists(" vec2 ivec2 ", type.text()))
      return HostUniform{name, type, HostSource::PictureSizes, {sampler.texture}};
  }
  const auto isNamed = [&](const char* usual) { return alike(plain, usual); };
  if (!samplers.empty() && lists(" vec2 ivec2 ", type.text()) &&
      std::ranges::any_of(std::array{"texturesize", "texsize", "imagesize"}, isNamed))
    return HostUniform{name, type, HostSource::PictureSizes, {samplers.front().texture}};
  const bool prefixed = plain.starts_with('u') || plain.starts_with('i');
  for (const auto& [names, types, source] : kConventions) {
    if (!lists(types, type.text()) || !(lists(names, plain) || (prefixed && lists(names, plain.substr(1))))) continue;
    // A bare `delta` is more often a blur's step.
    if (plain == "delta") continue;
    if (source == HostSource::Pointer && type.rows == 4) return HostUniform{name, type, HostSource::Drag};
    // GLSL Sandbox has this spelling.
    return HostUniform{name, type, name == "mouse" ? HostSource::UnitPointer : source};
  }
  return std::nullopt;
}

void offerShadertoyUniforms(ShaderBuilder& builder) {
  using enum engine::UniformKind;
  builder.shader().filter = ShaderFilter::Mipmap;
  builder.shader().wrap = ShaderWrap::Repeat;
  std::vector<int> channels(4, -1);
  for (std::size_t index = 0; index < channels.size(); ++index) {
    const std::string name = fmt::format("iChannel{}", index);
    if (!builder.uses(name)) continue;
    if (!builder.text().declared.contains(name))
      builder.addLine(builder.start(), fmt::format("uniform sampler2D {};", name));
    channels[index] = builder.addPicture(builder.start(), name);
  }
  builder.offer({"iResolution", {Float, 3}, HostSource::Resolution});
  builder.offer({"iTime", {}, HostSource::Time});
  builder.offer({"iGlobalTime", {}, HostSource::Time});
  builder.offer({"iTimeDelta", {}, HostSource::TimeDelta});
  builder.offer({"iFrameRate", {}, HostSource::FrameRate});
  builder.offer({"iFrame", {Int}, HostSource::FrameIndex});
  builder.offer({"iMouse", {Float, 4}, HostSource::Drag});
  builder.offer({"iDate", {Float, 4}, HostSource::Date});
  builder.offer({"iSampleRate", {}, HostSource::SampleRate});
  builder.offer({"iChannelTime", {Float, 1, 1, 4}, HostSource::PictureTimes});
  builder.offer({"iChannelResolution", {Float, 3, 1, 4}, HostSource::PictureSizes, channels});
  if (builder.uses("HW_PERFORMANCE")) builder.addLine(builder.start(), "#define HW_PERFORMANCE 1");
}

}  // namespace fragsight::user
