#include <fragsight/shader_pipeline.hpp>

#include "check.hpp"

using namespace fragsight;

namespace {

using Names = std::vector<std::string>;
using Type = ShaderParameter::Type;

static_assert(std::is_same_v<ShaderPipeline::Textures, std::map<std::string, cv::Mat>>);

void checkTypes() {
  const ShaderOptions usual;
  CHECK(usual.executor == Executor::Auto && usual.parameters.empty() && !usual.outputs);
  CHECK(usual.framesInFlight == 3 && !usual.timePasses);
  const ShaderOptions named{.executor = Executor::Compute,
                            .parameters = {{"a", 1}},
                            .outputs = Names{"b"},
                            .framesInFlight = 2,
                            .timePasses = true};
  for (const auto& o : {named, ShaderOptions{Executor::Compute, {{"a", 1}}, Names{"b"}, 2, true}}) {
    CHECK(o.executor == Executor::Compute && o.parameters.at("a") == 1 && o.outputs->at(0) == "b");
    CHECK(o.framesInFlight == 2 && o.timePasses);
  }
  const ShaderParameter parameter{
      .name = "n", .type = Type::Int, .value = 1, .defaultValue = 2, .lowest = 3, .highest = 4, .description = "d"};
  for (const auto& p : {parameter, ShaderParameter{"n", Type::Int, 1, 2, 3, 4, "d"}}) {
    CHECK(p.name == "n" && p.type == Type::Int && p.value == 1 && p.defaultValue == 2 && p.lowest == 3);
    CHECK(p.highest == 4 && p.description == "d");
  }
  CHECK(ShaderParameter().type == Type::Float);
}

bool gives(const ShaderPipeline::Textures& textures, const char* name, double mean) {
  return near(cv::mean(textures.at(name))[0], mean, 1e-4);
}

void checkDescription(const ShaderPipeline& pipeline) {
  const auto& [name, type, value, defaultValue, lowest, highest, description] = pipeline.parameters().at(0);
  CHECK(name == "gain" && type == Type::Float && as<double>(value) == 3 && defaultValue == 2);
  CHECK(lowest == 0 && highest == 10 && description == "How much brighter");
  CHECK(pipeline.parameters().at(1).type == Type::Int && pipeline.parameters().at(2).type == Type::Bool);
  CHECK(pipeline.outputs() == Names{"total"} && pipeline.usesHistory() && pipeline.executor() != Executor::Auto);
  CHECK(pipeline.passNames() == Names{"scaled", "total"} && pipeline.resultNames() == Names{"scaled", "total"});
  CHECK(pipeline.textureNames() == Names{"frame", "scaled", "total"});
  CHECK(pipeline.format("frame") == Format::RGBA8 && pipeline.format("total") == Format::R32F);
  CHECK(as<std::string>(pipeline.place("scaled")).ends_with("gain.glsl:5"));
  CHECK(as<std::vector<std::filesystem::path>>(pipeline.files()).at(0).filename() == "gain.glsl");
}

void checkReloading(const Context& context, const cv::Mat& image) {
  const std::filesystem::path file = scratch("live.glsl");
  std::ofstream(file) << "//!pass one\nvec4 pass(ivec2 p) { return vec4(1); }\n";
  ShaderPipeline pipeline = {context, file};
  std::ofstream(file) << "//!pass one\nvec4 pass(ivec2 p) { return mistake; }\n";
  CHECK_THROWS(Shader, pipeline.reload());
  CHECK_THROWS(Shader, ShaderPipeline(context, file));
  CHECK(gives(pipeline.run(image), "one", 1));
  std::ofstream(file) << "//!pass one\nvec4 pass(ivec2 p) { return vec4(2); }\n";
  pipeline.reload();
  CHECK(gives(pipeline.run(image), "one", 2));
  CHECK_THROWS(File, ShaderPipeline(context, "missing.glsl"));
}

}  // namespace

void checkShaders() {
  checkTypes();
  const Context context = Context::adopt();
  const cv::Mat image(3, 4, CV_8U, cv::Scalar(51));
  ShaderPipeline pipeline =
      moved(ShaderPipeline(context, "inputs/gain.glsl", {.parameters = {{"gain", 3}}, .timePasses = true}));
  checkDescription(pipeline);
  CHECK(gives(pipeline.run(image), "total", 0.6));
  checkInspection(context, pipeline);
  CHECK(gives(pipeline.run(context.wrap(upload(image))), "total", 1.2));
  CHECK(gives(pipeline.run({upload(withChannels(image, 4)), image.size()}), "total", 1.8));
  pipeline.reset();
  pipeline.set("gain", 1);
  pipeline.setOutputs({"scaled", "total"});
  const auto [first, second] = twoInFlight(pipeline, image);
  CHECK(gives(first, "total", 0.2) && gives(second, "total", 0.4) && gives(second, "scaled", 0.2));
  CHECK(gives(pipeline.run(cv::Mat(3, 4, CV_32FC3, cv::Scalar(1, 2, 3))), "scaled", 3));
  pipeline.setOutputs({});
  CHECK(pipeline.run(image).empty() && near(cv::mean(context.read(pipeline.texture("scaled")))[0], 0.2, 1e-4));
  CHECK_THROWS(Argument, pipeline.set("gain", 11));
  checkReloading(context, image);
}
