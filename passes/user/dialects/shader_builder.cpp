#include "passes/user/dialects/shader_builder.hpp"

#include <array>
#include <charconv>
#include <span>

#include "engine/shader_source.hpp"
#include "passes/user/code_checks.hpp"
#include "passes/user/parameters.hpp"

namespace fragsight::user {
namespace {

using engine::SourceLine;
using engine::SourceLines;

/// Older GLSL leaves these free for names, and no shader that runs here has another use for them. The last two are
/// the engine's.
constexpr std::string_view kLaterWords =
    " active buffer coherent common filter fixed half input output partition patch readonly resource restrict sample "
    "shared subroutine superp writeonly targetSize targetImage ";

/// These are names only in a shader that declares them.
constexpr std::string_view kAmbiguousWords = " flat noperspective precise smooth texture ";

/// GLSL 4.50 has all that these add.
constexpr std::string_view kAbsorbedExtensions =
    " GL_OES_standard_derivatives GL_EXT_shader_texture_lod GL_EXT_draw_buffers GL_OES_EGL_image_external "
    "GL_OES_EGL_image_external_essl3 GL_OES_texture_3D GL_EXT_gpu_shader4 GL_ARB_shader_texture_lod "
    "GL_GOOGLE_include_directive ";

/// What GLSL 4.50 calls the words of older versions.
constexpr auto kOlderWords =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"texture2D", "texture"},
                                                                  {"texture2DProj", "textureProj"},
                                                                  {"texture2DLod", "textureLod"},
                                                                  {"texture2DLodEXT", "textureLod"},
                                                                  {"texture2DProjLod", "textureProjLod"},
                                                                  {"texture2DGrad", "textureGrad"},
                                                                  {"texture2DGradARB", "textureGrad"},
                                                                  {"texture2DGradEXT", "textureGrad"},
                                                                  {"samplerExternalOES", "sampler2D"}});

/// Each is a macro or a variable in the lines that are put above the code.
constexpr std::array kAlwaysRenamed{"main",         "varying",     "GL_ES",       "GL_FRAGMENT_PRECISION_HIGH",
                                    "gl_FragColor", "gl_FragData", "gl_TexCoord", "gl_Color"};

bool isSampler(std::string_view type) { return type == "sampler2D" || type == "samplerExternalOES"; }

bool mayBeType(std::string_view word) { return GlslType::named(word) || isSampler(word) || word == "void"; }

/// A name that is being declared.
struct Declarator {
  std::size_t at;  ///< This is its index among the tokens.
  bool isConstant;
};

/// Finds each name that follows a type, and the further names of its list.
std::vector<Declarator> declaratorsIn(std::span<const Token> tokens) {
  std::vector<Declarator> declarators;
  std::set<std::string_view> structures;
  bool inDeclaration = false;
  bool isConstant = false;
  int depth = 0;  // Brackets are counted from the declaration's first name.
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const std::string_view before = tokens[at - 1].text;
    depth += static_cast<int>(lists(" ( [ ", before)) - static_cast<int>(lists(" ) ] ", before));
    if (lists(" ; { ", before)) inDeclaration = isConstant = false;
    if (before == "const") isConstant = true;
    if (!engine::isWordCharacter(tokens[at].text.front())) continue;
    if (before == "struct") structures.insert(tokens[at].text);
    const bool followsType = mayBeType(before) || structures.contains(before);
    if (followsType && !inDeclaration) depth = 0;
    inDeclaration |= followsType;
    if (followsType || (inDeclaration && depth == 0 && before == ",")) declarators.push_back({at, isConstant});
  }
  return declarators;
}

/// What follows a preprocessor line's first word.
std::string_view afterDirective(const SourceLine& line) {
  return trimmed({engine::preprocessorWord(line.code).end(), std::string_view(line.code).end()});
}

/// An array's length may be a constant, which is then evaluated as a macro is. The tokens start with its name.
void defineConstant(std::span<const Token> tokens, Preprocessor& preprocessor) {
  constexpr std::size_t kMaxTokens = 32;
  const std::string name(tokens.front().text);
  if (tokens.size() < 2 || tokens[1].text != "=" || preprocessor.mayDefine(name)) return;
  std::string value;
  for (const Token& token : tokens.subspan(2, std::min(tokens.size() - 2, kMaxTokens))) {
    if (lists(" ; , ", token.text)) return preprocessor.define(name, '(' + value + ')');
    value += token.text;
  }
}

/// The value of a varying, by what a host's vertex shader commonly puts under such a name.
std::string varyingValue(const GlobalVariable& variable) {
  const std::string name = lowerCased(variable.name.text);
  if (variable.isBlock || variable.length || !lists(" vec2 vec3 vec4 ", variable.type)) {
    placeOf(*variable.name.line)
        .fail("without its vertex shader '{}' has no value; only a vector can be a coordinate or a colour",
              variable.name.text);
  }
  if (name.find("colo") != std::string::npos) return "vec4(1)";
  const bool isPosition = name.find("pos") != std::string::npos && name.find("tex") == std::string::npos;
  return isPosition ? "vec4(2.0 * isf_FragNormCoord - 1.0, 0, 1)" : "vec4(isf_FragNormCoord, 0, 1)";
}

std::string asColour(const GlobalVariable& output, const std::string& name) {
  const std::optional<GlslType> type = GlslType::named(output.type);
  if (!type || type->columns > 1 || output.isBlock)
    placeOf(*output.name.line).fail("the output '{}' is no colour; declare it as out vec4", output.name.text);
  constexpr std::array kRests{", 0, 0, 1", ", 0, 1", ", 1", ""};
  return fmt::format("vec4({}{}{})", name, output.length ? "[0]" : "", kRests.at(type->rows - 1));
}

/// The one at location 0, or else the first.
const GlobalVariable* firstOutput(const std::vector<GlobalVariable>& variables) {
  const GlobalVariable* first = nullptr;
  for (const GlobalVariable& variable : variables) {
    const bool atZero = std::ranges::count(variable.qualifiers, "0", &Token::text) > 0;
    if (variable.storage == "out" && (first == nullptr || atZero)) first = &variable;
  }
  return first;
}

}  // namespace

ShaderText::ShaderText(const SourceLines& own, const engine::ShaderFiles& includes, const std::string& folder,
                       int version)
    : lines(engine::Includer(includes, folder).expand(own)) {
  const SourceLine first = own.empty() ? SourceLine{folder, 1} : own.front();
  const auto define = [&](std::string_view name, std::string_view value) {
    macros.push_back({first.file, first.number, fmt::format("#define {} {}", name, value)});
  };
  for (SourceLine& line : lines) {
    const std::string_view word = engine::preprocessorWord(line.code);
    if (word.empty()) continue;
    const std::string_view subject = engine::firstToken(afterDirective(line));
    if (word == "version") std::from_chars(subject.data(), subject.data() + subject.size(), version);
    if (word == "version" || word == "line" || (word == "extension" && lists(kAbsorbedExtensions, subject)))
      line.code.clear();
  }
  define("__VERSION__", std::to_string(version));
  define("GL_FRAGMENT_PRECISION_HIGH", "1");
  if (version == 100 || (version >= 300 && version <= 320)) define("GL_ES", "1");
  for (const Token& token : tokensOf(lines)) {
    if (token.text.starts_with("GL_") && lists(kAbsorbedExtensions, token.text)) define(token.text, "1");
  }
  requireClosedConditions(lines);
  preprocessor.live(macros);
  live = preprocessor.live(lines);
  requireAscii(live);
  const std::vector<Token> tokens = tokensOf(live);
  for (const Token& token : tokens) words.insert(token.text);
  for (const auto& [at, isConstant] : declaratorsIn(tokens)) {
    declared.insert(tokens[at].text);
    if (isConstant) defineConstant(std::span(tokens).subspan(at), preprocessor);
  }
  variables = globalVariables(live);
}

ShaderBuilder::ShaderBuilder(const std::string& file, const SourceLines& lines, const engine::ShaderFiles& includes,
                             int version)
    : includes_(includes),
      start_{file, 1},
      version_(version),
      text_(lines, includes, std::filesystem::path(file).parent_path(), version) {
  recipe_.version = kPipelineVersion;
  recipe_.textures.push_back({start_, "frame", Format::RGBA8});
  for (const std::string_view word : text_.words) {
    const bool choosesLevel = word.find("Lod") != std::string_view::npos || word.find("Grad") != std::string_view::npos;
    if (word.starts_with("texture") && choosesLevel) shader_.filter = ShaderFilter::Mipmap;
  }
}

bool ShaderBuilder::readVertexShader(const std::string& file) {
  const std::optional<std::string> text = start_.answerFor([&] { return includes_(file); });
  if (text)
    vertex_.emplace(engine::linesOf(file, *text), includes_, std::filesystem::path(file).parent_path(), version_);
  return text.has_value();
}

bool ShaderBuilder::uses(std::string_view word) const { return text_.uses(word) || (vertex_ && vertex_->uses(word)); }

void ShaderBuilder::addLine(const Place& place, std::string code) {
  above_.push_back({place.file, place.line, std::move(code)});
}

void ShaderBuilder::addFile(const std::string& file) {
  std::ranges::move(engine::Includer(engine::embeddedShader).expand(file), std::back_inserter(engineCode_));
}

void ShaderBuilder::offer(HostUniform uniform) {
  if (!uses(uniform.name)) return;
  const auto own =
      std::ranges::find(text_.variables, uniform.name, [](const GlobalVariable& one) { return one.name.text; });
  if (own != text_.variables.end()) {
    uniform.type = typeOf(*own);
  } else {
    addLine(start_, fmt::format("uniform {} {};", uniform.type.text(), uniform.name));
  }
  shader_.hostUniforms.push_back(std::move(uniform));
}

int ShaderBuilder::addTexture(TextureRecipe texture) {
  constexpr std::size_t kMaxTextures = 256;
  if (recipe_.textures.size() > kMaxTextures) texture.place.fail("the limit is {} passes and pictures", kMaxTextures);
  while (std::ranges::count(recipe_.textures, texture.name, &TextureRecipe::name) > 0) texture.name += '_';
  recipe_.textures.push_back(std::move(texture));
  return static_cast<int>(recipe_.textures.size()) - 1;
}

int ShaderBuilder::addPicture(const Place& place, const std::string& name) {
  const int texture = std::exchange(hasFrame_, true)
                          ? addTexture({.place = place, .name = name, .role = TextureRecipe::Role::Bound})
                          : kFrameTexture;
  shader_.samplers.push_back({name, texture});
  return texture;
}

int ShaderBuilder::addLookup(const Place& place, const std::string& name, const std::filesystem::path& file) {
  shader_.samplers.push_back({name, addTexture({.place = place, .name = name, .lookup = file})});
  return shader_.samplers.back().texture;
}

StepRecipe& ShaderBuilder::addPass(const Place& place, const std::string& name, Format format) {
  const int texture = addTexture({place, name, format, static_cast<int>(recipe_.steps.size())});
  return recipe_.steps.emplace_back(StepRecipe{.place = place,
                                               .name = recipe_.textures[texture].name,
                                               .kind = StepRecipe::Kind::Fragment,
                                               .target = texture,
                                               .format = format,
                                               .buffer = texture});
}

GlslType ShaderBuilder::typeOf(const GlobalVariable& variable) const {
  const Place place = placeOf(*variable.name.line);
  std::optional<GlslType> type = GlslType::named(variable.type);
  if (variable.isBlock) place.fail("a uniform block or structure cannot be set; declare each member as a uniform");
  if (!type) {
    place.fail("the uniform '{}' is a {}, which cannot be set; use a number, a vector, a matrix or a sampler2D",
               variable.name.text, variable.type);
  }
  if (!variable.length) return *type;
  const double length = text_.preprocessor.evaluate(*variable.length).value_or(0);
  if (length < 1 || length > 4096)
    place.fail("the length of '{}' must be a number or a constant, from 1 to 4096", variable.name.text);
  type->length = static_cast<int>(length);
  return *type;
}

void ShaderBuilder::takeUniform(const GlobalVariable& variable) {
  const std::string name(variable.name.text);
  const Place place = placeOf(*variable.name.line);
  // Both branches of an #if may declare it.
  if (std::ranges::count(shader_.samplers, name, &SamplerRecipe::name) > 0 ||
      std::ranges::count(shader_.hostUniforms, name, &HostUniform::name) > 0 ||
      std::ranges::count(recipe_.uniforms, name, &UniformRecipe::name) > 0)
    return;
  if (isSampler(variable.type)) {
    if (variable.length) place.fail("an array of samplers cannot be set; declare each on its own");
    if (name != "backbuffer") return static_cast<void>(addPicture(place, name));
    recipe_.steps.back().persistent = true;
    return shader_.samplers.push_back({name, recipe_.steps.back().target});
  }
  const GlslType type = typeOf(variable);
  const bool hasDefault = !variable.initialiser.empty();
  if (auto host = hostUniformFor(name, type, shader_.samplers)) return shader_.hostUniforms.push_back(std::move(*host));
  if (!hasDefault) shader_.withoutDefault.push_back(name);
  std::vector<double> values{0};
  try {
    if (hasDefault) values = parseValues(variable.initialiser);
  } catch (const Error&) {
    values.clear();
  }
  // Only the compiler can work out such a default, so it stays a constant.
  if (values.size() != 1 && std::ssize(values) != type.numbers())
    return dropQualifiers(variable, text_.live, text_.lines);
  addParameter(recipe_, {place, name, type}, values, {{}}, std::string(trimmed(variable.name.line->comment)));
}

std::string ShaderBuilder::shadingFunction(std::string_view entry) {
  std::string body;
  for (const GlobalVariable& variable : text_.variables) {
    if (variable.storage == "uniform" || (vertex_ && variable.storage != "out") || variable.name.text == "gl_FragCoord")
      continue;
    dropQualifiers(variable, text_.live, text_.lines);
    if (variable.storage != "out")
      body += fmt::format("{} = {}({}); ", variable.name.text, variable.type, varyingValue(variable));
  }
  if (entry == "mainImage")
    return body +
           "vec4 fragsightColour = vec4(0, 0, 0, 1); mainImage(fragsightColour, gl_FragCoord.xy); return "
           "fragsightColour;";
  if (text_.uses("gl_TexCoord")) body += "gl_TexCoord[0] = vec4(isf_FragNormCoord, 0, 1); ";
  const GlobalVariable* output = firstOutput(text_.variables);
  const char* builtIn = text_.uses("gl_FragData") ? "gl_FragData[0]" : "gl_FragColor";
  if (output == nullptr) return fmt::format("{0}{1} = vec4(0); main(); return {1};", body, builtIn);
  const std::string name(output->name.text);
  return fmt::format("{}{}{} = {}(0); main(); return {};", body, name, output->length ? "[0]" : "", output->type,
                     asColour(*output, name));
}

SourceLines ShaderBuilder::translated(SourceLines lines) const {
  for (SourceLine& line : lines) {
    std::string code;
    for (std::string_view rest = line.code; !rest.empty();) {
      const std::string_view token = engine::firstToken(rest);
      code += shader_.spelled(token);
      rest.remove_prefix(token.size());
    }
    line.code = std::move(code);
  }
  return lines;
}

void ShaderBuilder::chooseRenamedWords() {
  shader_.renamed.insert(kAlwaysRenamed.begin(), kAlwaysRenamed.end());
  shader_.renamed.emplace("__VERSION__");
  std::set<std::string_view> names = text_.declared;
  if (vertex_) names.insert(vertex_->declared.begin(), vertex_->declared.end());
  for (const GlobalVariable& variable : text_.variables) names.insert(variable.name.text);
  for (const UniformRecipe& uniform : recipe_.uniforms) names.insert(uniform.name);
  for (const SamplerRecipe& sampler : shader_.samplers) names.insert(sampler.name);
  for (const std::string_view name : names) {
    if (lists(kLaterWords, name) || lists(kAmbiguousWords, name)) shader_.renamed.emplace(name);
  }
  for (const std::string_view word : text_.words) {
    if (lists(kLaterWords, word)) shader_.renamed.emplace(word);
  }
  for (const auto& [older, newer] : kOlderWords) {
    if (!uses(older)) continue;
    shader_.renamed.emplace(older);
    // A shader that serves several versions may define the word itself.
    if (!text_.defines(std::string(older)) && !names.contains(older))
      engineCode_.push_back({start_.file, start_.line, fmt::format("#define {} {}", shader_.spelled(older), newer)});
  }
  for (const Token& token : tokensOf(text_.macros)) {
    if (token.text.starts_with("GL_")) shader_.renamed.emplace(token.text);
  }
}

SourceLines ShaderBuilder::whole(SourceLines first, const ShaderText* text, const std::string& own,
                                 const std::string& last) const {
  const auto add = [&](const SourceLines& lines) { first.insert(first.end(), lines.begin(), lines.end()); };
  const auto generated = [&](const std::string& code) {
    SourceLines lines = translated(engine::linesOf(start_.file, code));
    for (SourceLine& line : lines) line.number = start_.line;
    return lines;
  };
  add(engineCode_);
  add(generated(own));
  add(translated(above_));
  if (text != nullptr) add(translated(text->macros));
  if (text != nullptr) add(translated(text->zeroed()));
  // The compiler finds unfinished code only here, so this stands at the file's end.
  SourceLines end = generated(last);
  if (text != nullptr && !text->lines.empty())
    end.front() = {text->lines.back().file, text->lines.back().number, end.front().code};
  add(end);
  return first;
}

Recipe ShaderBuilder::finish(std::string_view entry) {
  // The samplers come first, since other uniforms may be named after them.
  for (const bool samplers : {true, false}) {
    for (const GlobalVariable& variable : text_.variables) {
      if (variable.storage == "uniform" && isSampler(variable.type) == samplers) takeUniform(variable);
    }
  }
  const std::string shading = fmt::format("vec4 fragsightShade() {{ {} }}", shadingFunction(entry));
  chooseRenamedWords();
  std::string builtIns = "#define varying in\nvec4 gl_FragData[8], gl_TexCoord[8], gl_Color = vec4(1);";
  const auto isOwnColour = [](const GlobalVariable& one) { return one.name.text == "gl_FragColor"; };
  if (std::ranges::none_of(text_.variables, isOwnColour)) builtIns += "\nvec4 gl_FragColor;";
  shader_.fragment = whole({{start_.file, start_.line, "in vec2 isf_FragNormCoord;"}}, &text_, builtIns, shading);
  shader_.vertex = whole(engine::Includer(engine::embeddedShader).expand("user/quad.glsl"),
                         vertex_ ? &*vertex_ : nullptr, "#define varying out",
                         fmt::format("void fragsightPlace() {{ isf_vertShaderInit(); {} }}", vertex_ ? "main();" : ""));
  shader_.vertex.push_back({start_.file, start_.line, "void main() { fragsightPlace(); }"});

  for (const HostUniform& uniform : shader_.hostUniforms) {
    using enum HostUniform::Source;
    recipe_.needsTime |= uniform.followsTime();
    recipe_.needsMouse |= uniform.followsMouse();
    recipe_.needsHistory |= uniform.isFrom(FrameIndex, TimeDelta, FrameRate);
  }
  recipe_.needsHistory |= std::ranges::any_of(recipe_.steps, &StepRecipe::persistent);
  recipe_.fragment = std::make_shared<const FragmentRecipe>(std::move(shader_));
  linkRecipe(recipe_);
  return std::move(recipe_);
}

}  // namespace fragsight::user
