#include <list>
#include <span>

#include <fragsight/pass.hpp>

#include "tests/engine/public/formats.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// Runs `result = expression` at each `i` below `count`, under both executors.
std::vector<float> evaluate(const std::string& declarations, const std::string& expression, int count,
                            const std::vector<Uniform>& uniforms) {
  const ShaderCode code{declarations + "\nvec4 pass(ivec2 p) { int i = p.x; return vec4(float(" + expression + ")); }"};
  std::vector<cv::Mat> results;
  for (const Executor executor : kExecutors) {
    Texture target(context(), Format::R32F, {count, 1});
    Pass(context(), code, {executor}).run(target, uniforms);
    results.push_back(target.read());
  }
  checkClose(results[1], results[0], 0);
  return results[0];
}

/// Gives each component of a vector or matrix a value of its own, and lists the values column by column.
template <typename Value>
void fillComponents(Value& value, std::vector<float>& listed) {
  if constexpr (std::is_same_v<Value, bool>) {
    value = listed.size() % 3 != 1;
    listed.push_back(value);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    value = static_cast<Value>((std::is_signed_v<Value> ? -1.5 : 2) * static_cast<double>(listed.size() + 1));
    listed.push_back(static_cast<float>(value));
  } else {
    for (int i = 0; i < Value::length(); ++i) fillComponents(value[i], listed);
  }
}

/// Sends one value and an array of two. `component` picks the `i`th component of either.
template <typename Value>
void checkType(const std::string& type, int components, const std::string& component) {
  CAPTURE(type);
  Value one{};
  std::array<Value, 2> two{};
  std::vector<float> expected;
  fillComponents(one, expected);
  for (Value& value : two) fillComponents(value, expected);
  const std::string n = std::to_string(components);
  CHECK(evaluate("uniform " + type + " one, two[2];",
                 "(i < " + n + " ? one" + component + " : two[max(i / " + n + " - 1, 0)]" + component + ")",
                 3 * components, {{"one", one}, {"two", two}}) == expected);
}

template <typename Scalar>
void checkScalarAndVectors(const std::string& scalar, const std::string& prefix) {
  checkType<Scalar>(scalar, 1, "");
  checkType<glm::vec<2, Scalar>>(prefix + "vec2", 2, "[i % 2]");
  checkType<glm::vec<3, Scalar>>(prefix + "vec3", 3, "[i % 3]");
  checkType<glm::vec<4, Scalar>>(prefix + "vec4", 4, "[i % 4]");
}

template <int Columns>
void checkMatrices() {
  const std::string columns = std::to_string(Columns);
  checkType<glm::mat<Columns, 2, float>>("mat" + columns + "x2", Columns * 2, "[i / 2 % " + columns + "][i % 2]");
  checkType<glm::mat<Columns, 3, float>>("mat" + columns + "x3", Columns * 3, "[i / 3 % " + columns + "][i % 3]");
  checkType<glm::mat<Columns, 4, float>>("mat" + columns + "x4", Columns * 4, "[i / 4 % " + columns + "][i % 4]");
}

Texture rowOf(const std::vector<float>& values) {
  Texture texture(context(), Format::R32F, {static_cast<int>(values.size()), 1});
  texture.upload(cv::Mat(values).reshape(1, 1));
  return texture;
}

}  // namespace

TEST_CASE("every scalar, vector and matrix reaches the shader, alone and in an array") {
  checkScalarAndVectors<bool>("bool", "b");
  checkScalarAndVectors<int>("int", "i");
  checkScalarAndVectors<unsigned>("uint", "u");
  checkScalarAndVectors<float>("float", "");
  checkType<double>("float", 1, "");
  checkMatrices<2>();
  checkMatrices<3>();
  checkMatrices<4>();
}

TEST_CASE("an array comes from any range, and a uniform keeps a copy of its numbers") {
  const std::array whole{9, 5, 7};
  const std::vector<Uniform> uniforms{
      {"a", std::vector{true, false}}, {"b", std::list{20.0F, 30.0F}}, {"c", std::span(whole).last(2)}};
  CHECK(evaluate("uniform bool a[2]; uniform float b[2]; uniform int c[2];", "(a[i] ? 100 : 0) + b[i] + c[i]", 2,
                 uniforms) == std::vector<float>{125, 37});
}

TEST_CASE("an array has its declared length, however little of it the shader uses") {
  const std::string declaration = "const int kRadius = 2; uniform float weights[2 * kRadius + 1];";
  const auto give = [&](int length) {
    return evaluate(declaration, "weights[1]", 1, {{"weights", std::vector(length, 3.0F)}});
  };
  CHECK(give(5) == std::vector<float>{3});
  for (const int length : {0, 2, 4, 6}) {
    checkError([&] { give(length); }, ErrorKind::Shader,
               {"'weights'", "length of 5", "given " + std::to_string(length)});
  }
}

TEST_CASE("an array of samplers takes textures, references or views") {
  std::vector<Texture> textures;
  for (const float value : {1.0F, 20.0F, 300.0F}) textures.push_back(rowOf({value}));
  const auto sum = [&](const Uniform& rows) {
    return evaluate("uniform sampler2D rows[3], last;\n#define AT(row) texelFetch(row, ivec2(0), 0).r",
                    "AT(rows[0]) + 2.0 * AT(rows[1]) + 10.0 * AT(last)", 1, {rows, {"last", textures[2]}});
  };
  CHECK(sum({"rows", textures}) == std::vector<float>{3041});
  CHECK(sum({"rows", std::array{std::cref(textures[1]), std::cref(textures[0]), std::cref(textures[0])}}) ==
        std::vector<float>{3022});
  CHECK(sum({"rows", std::vector(3, textures[0].view())}) == std::vector<float>{3003});
  checkError([&] { sum({"rows", textures[0]}); }, ErrorKind::Shader, {"length of 3", "given 1"});
  textures[1] = Texture(context(), Format::R32UI, {1, 1});
  checkError([&] { sum({"rows", textures}); }, ErrorKind::Shader, {"'rows' as sampler2D", "usampler2D"});
}

TEST_CASE("each input has its own filter, and repeats its edge") {
  const Texture row = rowOf({8, 16});
  CHECK(evaluate("uniform sampler2D nearest, linear;\n#define AT(row) texture(row, vec2((i - 0.5) / 4.0, 0.5)).r",
                 "100.0 * AT(nearest) + AT(linear)", 6, {{"nearest", row}, {"linear", row, TextureFilter::Linear}}) ==
        std::vector<float>{808, 808, 810, 1614, 1616, 1616});
}

TEST_CASE("a wrong uniform is refused by name") {
  const auto refused = [](const std::string& declaration, const std::string& expression,
                          const std::vector<Uniform>& uniforms, std::initializer_list<std::string> words) {
    checkError([&] { evaluate(declaration, expression, 1, uniforms); }, ErrorKind::Shader, words);
  };
  const std::string gain = "uniform float gain;";
  refused(gain, "gain", {}, {"missing", "'gain'", "float"});
  refused(gain, "gain", {{"gain", 1}}, {"'gain' as float", "int"});
  refused(gain, "gain", {{"gain", glm::vec2()}}, {"'gain' as float", "vec2"});
  refused(gain, "gain", {{"gain", std::array{1.0F, 2.0F}}}, {"length of 1", "given 2"});
  refused(gain, "gain", {{"gain", 1.0F}, {"gain", 2.0F}}, {"'gain'", "twice"});
  for (const std::string name : {"gian", "i", "targetSize", ""})
    refused(gain, "gain", {{"gain", 1.0F}, {name, 1}}, {"no input '" + name + "'"});
  refused("uniform uint n;", "n", {{"n", 1}}, {"'n' as uint", " int;"});
  refused("uniform mat3 m;", "m[0].x", {{"m", glm::mat4(1)}}, {"'m' as mat3", "mat4"});
  refused("uniform mat2x3 m;", "m[0].x", {{"m", glm::mat3x2(1)}}, {"'m' as mat2x3", "mat3x2"});
  const Texture integers(context(), Format::R32UI, {1, 1});
  refused("uniform sampler2D t;", "texture(t, vec2(0)).r", {{"t", integers}}, {"'t' as sampler2D", "usampler2D"});
  refused("uniform usampler2D t;", "texture(t, vec2(0)).r", {{"t", integers, TextureFilter::Linear}},
          {"'t'", "cannot be filtered"});
}

TEST_CASE("a uniform may be unused, a member of a struct, or declared by a macro") {
  CHECK(evaluate("uniform float unused,\n  spare[2];", "7", 1, {{"unused", 1.0F}, {"spare", std::array{1.0F, 2.0F}}}) ==
        std::vector<float>{7});
  CHECK(evaluate("struct Light { float power; };\nuniform Light light;", "light.power", 1, {{"light.power", 3.0F}}) ==
        std::vector<float>{3});
  CHECK(evaluate("#define NUMBER(name) uniform float name;\nNUMBER(gain)", "gain", 1, {{"gain", 4.0F}}) ==
        std::vector<float>{4});
}
