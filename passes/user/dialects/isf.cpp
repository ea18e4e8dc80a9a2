#include <nlohmann/json.hpp>

#include "passes/user/dialects/shader_builder.hpp"
#include "passes/user/parameters.hpp"

namespace fragsight::user {
namespace {

using nlohmann::json;

/// Reads an ISF file's header, in version 1 or 2 of that format.
class IsfReader {
 public:
  IsfReader(ShaderBuilder& builder, std::string_view header, int line)
      : builder_(builder), header_(header), place_{builder.start().file, line}, firstLine_(line) {}

  void read() {
    const json root = parsed();
    const json& inputs = listAt(root, "INPUTS");
    // A filter's picture is the frame, wherever it stands in the list.
    const auto isMain = [this](const json& input) { return textAt(input, "NAME") == "inputImage"; };
    for (const bool main : {true, false}) {
      for (const json& input : inputs) {
        if (isMain(input) == main) readInput(input);
      }
    }
    for (const auto& [key, picture] : at(root, "IMPORTED").items()) readImported(key, picture);
    for (const json& pass : listAt(root, "PASSES")) readPass(pass, at(root, "PERSISTENT_BUFFERS"));
    if (builder_.recipe().steps.empty()) builder_.addPass(builder_.start(), "image", Format::RGBA32F);
  }

 private:
  [[nodiscard]] Place placeAt(std::size_t offset) const {
    return {place_.file, firstLine_ + static_cast<int>(std::ranges::count(header_.substr(0, offset), '\n'))};
  }

  [[nodiscard]] json parsed() const {
    const std::string_view text = header_.substr(0, header_.rfind('}') + 1);
    try {
      return json::parse(text, nullptr, true, true);
    } catch (const json::parse_error& error) {
      const std::string_view message = error.what();
      placeAt(std::max<std::size_t>(error.byte, 1) - 1)
          .fail("the ISF header is not valid JSON: {}", message.substr(message.find(": ") + 2, 200));
    } catch (const json::exception&) {
      place_.fail("the ISF header has a number that is too large");
    }
  }

  /// Null if the object lacks the key, in any letter case.
  static const json& at(const json& object, std::string_view key) {
    static const json kNone;
    if (!object.is_object()) return kNone;
    for (const auto& [name, value] : object.get_ref<const json::object_t&>()) {
      if (lowerCased(name) == lowerCased(key)) return value;
    }
    return kNone;
  }

  [[nodiscard]] const json& listAt(const json& object, const char* key) const {
    constexpr std::size_t kMaxEntries = 1000;
    const json& list = at(object, key);
    if ((!list.is_null() && !list.is_array()) || list.size() > kMaxEntries)
      place_.fail("{} must be a list, of at most {} entries", key, kMaxEntries);
    return list;
  }

  [[nodiscard]] std::string textAt(const json& object, const char* key) const {
    const json& value = at(object, key);
    if (value.is_string()) return value;
    if (value.is_structured()) place_.fail("{} must be a string", key);
    return value.is_null() ? "" : value.dump();
  }

  /// Editors write numbers as strings and as booleans too.
  [[nodiscard]] Numbers numbersAt(const json& object, const char* key) const {
    Numbers numbers;
    for (const json& value : at(object, key)) {
      if (value.is_structured() || value.is_null()) place_.fail("{} must be a number, or a list of numbers", key);
      numbers.push_back(
          place_.answerFor([&] { return parseValue(value.is_string() ? value.get<std::string>() : value.dump()); }));
    }
    return numbers;
  }

  [[nodiscard]] bool flagAt(const json& object, const char* key) const {
    const Numbers numbers = numbersAt(object, key);
    return !numbers.empty() && numbers.front() != 0;
  }

  /// Later messages are given at the line that has the name.
  void moveTo(const std::string& name) {
    const std::size_t offset = header_.find('"' + name + '"');
    if (offset != std::string_view::npos) place_ = placeAt(offset);
    if (name.empty() || engine::firstToken(name) != name || !engine::isWordCharacter(name[0]) || name.size() > 64 ||
        std::isdigit(static_cast<unsigned char>(name[0])) != 0)
      place_.fail("'{}' cannot be a name in GLSL; use up to 64 letters, digits and _", name.substr(0, 64));
  }

  void declare(std::string_view type, const std::string& name) {
    if (!names_.insert(name).second) place_.fail("the header has the name '{}' twice; rename one", name);
    builder_.addLine(place_, fmt::format("uniform {} {};", type, name));
  }

  void declareSampler(const std::string& name) {
    declare("sampler2D", name);
    // Hosts declare these for their own macros, and some shaders have come to use them.
    for (const auto& [suffix, value] :
         {std::pair("imgRect", "vec4(0, 0, IMG_SIZE({}))"), {"imgSize", "IMG_SIZE({})"}, {"flip", "false"}}) {
      if (const std::string macro = fmt::format("_{}_{}", name, suffix); builder_.uses(macro))
        builder_.addLine(place_, fmt::format("#define {} {}", macro, fmt::format(fmt::runtime(value), name)));
    }
  }

  void readInput(const json& input) {
    static const std::map<std::string, std::string_view> kTypes{{"bool", "bool"},    {"event", "bool"},
                                                                {"long", "int"},     {"float", "float"},
                                                                {"point2d", "vec2"}, {"color", "vec4"}};
    const std::string name = textAt(input, "NAME");
    moveTo(name);
    const std::string type = lowerCased(textAt(input, "TYPE"));
    if (type.starts_with("audio")) place_.fail("'{}' is sound, which fragsight does not take", name);
    if (type == "image") {
      declareSampler(name);
      builder_.addPicture(place_, name);
      return;
    }
    if (!kTypes.contains(type))
      place_.fail("'{}' has the type '{}'; choose from bool, event, long, float, point2D, color, image", name, type);
    declare(kTypes.at(type), name);
    readParameter(input, {place_, name, GlslType::named(kTypes.at(type)).value_or(GlslType())});
  }

  void readParameter(const json& input, const UniformRecipe& uniform) {
    const Numbers choices = numbersAt(input, "VALUES");
    const Numbers lowest = numbersAt(input, "MIN");
    const Numbers highest = numbersAt(input, "MAX");
    Numbers values = numbersAt(input, "DEFAULT");
    const bool colour = uniform.type.rows == 4;
    if (values.empty()) values.assign(colour ? 3 : uniform.type.rows, choices.empty() ? 0 : choices.front());
    if (colour && values.size() == 3) values.push_back(1);
    std::vector<Range> ranges(values.size(), colour ? Range{0, 1} : Range());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (uniform.type.kind == engine::UniformKind::Int) values[i] = std::round(values[i]);
      if (uniform.type.kind == engine::UniformKind::Bool) values[i] = values[i] != 0 ? 1 : 0;
      Range& range = ranges[i];
      if (!choices.empty()) range = {std::ranges::min(choices), std::ranges::max(choices)};
      if (i < lowest.size()) range.lowest = lowest[i];
      if (i < highest.size()) range.highest = highest[i];
      // Hosts take a default that lies outside its range, and a range that runs downward.
      range = {std::min({range.lowest, range.highest, values[i]}), std::max({range.lowest, range.highest, values[i]})};
    }
    addParameter(builder_.recipe(), uniform, values, ranges, textAt(input, "LABEL"));
  }

  /// Version 1 lists the pictures, and version 2 has their names as keys.
  void readImported(const std::string& key, const json& picture) {
    const std::string name = at(picture, "NAME").is_null() ? key : textAt(picture, "NAME");
    moveTo(name);
    if (!at(picture, "PATH").is_string() || textAt(picture, "PATH").empty())
      place_.fail("'{}' needs a PATH to one picture; cube maps are not taken", name);
    declareSampler(name);
    builder_.addLookup(place_, name, std::filesystem::path(place_.file).parent_path() / textAt(picture, "PATH"));
  }

  [[nodiscard]] Expression sideOf(std::string typed, const char* whole) const {
    for (const auto& [variable, name] :
         {std::pair<std::string_view, const char*>("$WIDTH", "frame.width"), {"$HEIGHT", "frame.height"}, {"$", ""}}) {
      for (std::size_t at = typed.find(variable); at != std::string::npos; at = typed.find(variable, at))
        typed.replace(at, variable.size(), name);
    }
    const std::string text = fmt::format("max(round({}), 1)", typed.empty() ? whole : typed);
    Directive directive(place_, text);
    directive.setExample("\"WIDTH\": \"floor($WIDTH / 2)\"");
    Expression side(directive);
    directive.expectEnd();
    return side;
  }

  /// Version 1 lists the buffers that persist, or has their sizes under their names.
  void readPass(const json& pass, const json& persistent) {
    const std::string target = textAt(pass, "TARGET");
    if (!target.empty()) moveTo(target);
    const json& buffer = at(persistent, target);
    const json& sized = at(pass, "WIDTH").is_null() && buffer.is_object() ? buffer : pass;
    const bool floats = target.empty() || flagAt(pass, "FLOAT") || flagAt(buffer, "FLOAT");
    StepRecipe& step =
        builder_.addPass(place_, target.empty() ? "image" : target, floats ? Format::RGBA32F : Format::RGBA8);
    step.width = sideOf(textAt(sized, "WIDTH").substr(0, kMaxFormula), "frame.width");
    step.height = sideOf(textAt(sized, "HEIGHT").substr(0, kMaxFormula), "frame.height");
    if (target.empty()) return;
    step.persistent = flagAt(pass, "PERSISTENT") || !buffer.is_null();
    for (const json& name : persistent) step.persistent |= name.is_string() && name == target;
    const auto [earlier, isNew] = buffers_.emplace(target, step.target);
    step.buffer = earlier->second;
    if (!isNew) return;
    declareSampler(target);
    builder_.shader().samplers.push_back({target, step.target});
  }

  static constexpr std::size_t kMaxFormula = 20'000;

  ShaderBuilder& builder_;
  std::string_view header_;
  Place place_;
  int firstLine_;
  std::set<std::string> names_;
  std::map<std::string, int> buffers_;
};

}  // namespace

Recipe readIsf(ShaderBuilder& builder, std::string_view header, int line) {
  using enum engine::UniformKind;
  using Source = HostUniform::Source;
  for (const char* extension : {".vs", ".vert"}) {
    if (builder.readVertexShader(std::filesystem::path(builder.start().file).replace_extension(extension))) break;
  }
  builder.addFile("user/isf.glsl");
  builder.offer({"RENDERSIZE", {Float, 2}, Source::Resolution});
  builder.offer({"TIME", {}, Source::Time});
  builder.offer({"TIMEDELTA", {}, Source::TimeDelta});
  builder.offer({"DATE", {Float, 4}, Source::Date});
  builder.offer({"FRAMEINDEX", {Int}, Source::FrameIndex});
  builder.offer({"PASSINDEX", {Int}, Source::PassIndex});
  IsfReader(builder, header, line).read();
  return builder.finish("main");
}

}  // namespace fragsight::user
