#include "apps/regression/shader_run.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "apps/batch/files.hpp"
#include "apps/batch/rounding.hpp"
#include "apps/media/codecs.hpp"
#include "apps/regression/texture_values.hpp"
#include "engine/gl.hpp"
#include "passes/user/directive.hpp"

namespace fragsight::regression {
namespace {

using batch::Json;
using Names = std::vector<std::string>;

/// What a run does with one texture of each frame.
struct Wanted {
  std::string name;
  Format format;
  bool png;
  bool npy;
};

/// The first is the one that `--draw` shows.
std::vector<Wanted> chooseOutputs(ShaderPipeline& shader, const ShaderRunSettings& settings) {
  Names names = settings.png;
  names.insert(names.end(), settings.npy.begin(), settings.npy.end());
  if (!names.empty()) shader.setOutputs(names);
  std::vector<Wanted> wanted;
  for (const std::string& name : shader.outputs()) {
    wanted.push_back({name, shader.format(name), names.empty() || std::ranges::count(settings.png, name) > 0,
                      std::ranges::count(settings.npy, name) > 0});
  }
  return wanted;
}

class FrameResult {
 public:
  FrameResult(std::vector<Wanted> wanted, ShaderPipeline::Textures textures, std::vector<PassTime> times)
      : wanted_(std::move(wanted)), textures_(std::move(textures)), times_(std::move(times)) {}

  void draw(cv::Mat& picture) const { picture = pictureOf(textures_.at(wanted_.front().name), wanted_.front().format); }

  void save(const batch::Findings::Place& place) {
    for (const auto& [name, format, png, npy] : wanted_) {
      const auto fileFor = [&](const char* type) {
        return files_[name][type] = place(fmt::format(".{}.{}", name, type));
      };
      if (png) media::writeImage(fileFor("png"), pictureOf(textures_.at(name), format));
      if (npy) writeNpy(fileFor("npy"), textures_.at(name), wordsOf(format));
    }
  }

  Json describe(Json line) {
    for (const Wanted& wanted : wanted_) {
      const cv::Mat& values = textures_.at(wanted.name);
      const cv::Scalar sum = cv::sum(values.depth() == CV_32S ? asDoubles(values, wordsOf(wanted.format)) : values);
      std::vector mean(sum.val, sum.val + values.channels());
      for (double& channel : mean) channel /= static_cast<double>(values.total());
      Json& entry = line["textures"][wanted.name];
      entry = {{"width", values.cols}, {"height", values.rows}, {"mean", mean}};
      for (const auto& [type, file] : files_[wanted.name]) entry[type] = batch::asText(file);
    }
    for (const auto& [name, milliseconds] : times_) line["milliseconds"][name] = batch::tenThousandths(milliseconds);
    return line;
  }

 private:
  std::vector<Wanted> wanted_;
  ShaderPipeline::Textures textures_;
  std::vector<PassTime> times_;
  std::map<std::string, std::map<std::string, std::filesystem::path>> files_;  ///< By texture and type.
};

std::vector<batch::Column> columnsFor(const ShaderPipeline& shader, const std::vector<Wanted>& wanted, bool timed) {
  std::vector<batch::Column> columns;
  for (const Wanted& one : wanted) {
    for (int channel = 0; channel < CV_MAT_CN(engine::traitsOf(one.format).matType); ++channel) {
      columns.push_back({fmt::format("{}_{}", one.name, std::string_view("rgba")[channel]),
                         fmt::format("/textures/{}/mean/{}", one.name, channel)});
    }
  }
  for (const std::string& name : timed ? shader.passNames() : Names())
    columns.push_back({name + "_ms", "/milliseconds/" + name});
  return columns;
}

}  // namespace

std::map<std::string, double> parseAssignments(const std::vector<std::string>& assignments) {
  std::map<std::string, double> values;
  for (const std::string_view assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos)
      fail(ErrorKind::Argument, "--set {} is not NAME=VALUE; write it as --set sigma=1.5", assignment);
    values[std::string(trimmed(assignment.substr(0, equals)))] = user::parseValue(assignment.substr(equals + 1));
  }
  return values;
}

batch::Pipeline shaderPipelineOf(const Context& context, Executor executor, const ShaderRunSettings& settings) {
  const ShaderOptions options{
      .executor = executor, .parameters = parseAssignments(settings.assignments), .timePasses = settings.timed};
  const auto shader = std::make_shared<ShaderPipeline>(context, settings.file, options);
  const std::vector<Wanted> wanted = chooseOutputs(*shader, settings);
  const auto collect = [shader, wanted] {
    ShaderPipeline::Textures textures = shader->collect();
    const auto result = std::make_shared<FrameResult>(wanted, std::move(textures), shader->passTimes());
    return batch::Findings{.describe = [result](const Json& frame) { return std::vector(1, result->describe(frame)); },
                           .draw = [result](cv::Mat& picture) { result->draw(picture); },
                           .save = [result](const batch::Findings::Place& place) { result->save(place); }};
  };
  std::vector<std::filesystem::path> files = shader->files();
  // Among them are the places where an include was looked for in vain.
  std::erase_if(files, [](const std::filesystem::path& file) {
    std::error_code missing;
    return !exists(file, missing);
  });
  const batch::Sequence byInput = shader->usesHistory() ? batch::Sequence::EachInput : batch::Sequence::None;
  return {.submit = [shader](const cv::Mat& image) { shader->submit(image); },
          .collect = collect,
          .depth = static_cast<std::size_t>(options.framesInFlight),
          .sequence = settings.oneSequence ? batch::Sequence::AllInputs : byInput,
          .start = [shader](const cv::Mat&) { (*shader).reset(); },
          .columns = columnsFor(*shader, wanted, settings.timed),
          .files = std::move(files)};
}

}  // namespace fragsight::regression
