#include "toolkit/selftest/self_test.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "passes/catalog.hpp"
#include "passes/common/model_file.hpp"
#include "toolkit/media/decoders.hpp"

namespace fragsight::selftest {
namespace {

using Case = nlohmann::json;

/// The second is the first, moved a little, so that a tracker has something to follow.
std::array<cv::Mat, 2> framesOfAstronaut() {
  const media::StoredImage stored = media::decodeWithStb(
      *embeddedFile("assets/selftest/astronaut.png"), [](cv::Size /*size*/) {}, media::Alpha::Drop);
  cv::Mat picture;
  cv::resize(stored.pixels, picture, {kSide + 8, kSide + 8}, 0, 0, cv::INTER_LINEAR_EXACT);
  return {picture(cv::Rect(6, 4, kSide, kSide)).clone(), picture(cv::Rect(0, 0, kSide, kSide)).clone()};
}

Value optionValue(const Option& option, const Case& given) {
  if (given.is_number()) return given.get<double>();
  if (given.is_array()) return given.get<Names>();
  if (option.type == Option::Type::Model) return std::string(*embeddedFile(given.get<std::string>()));
  if (option.type != Option::Type::NamedBytes) return given.get<std::string>();
  NamedBytes files;
  for (const auto& [name, path] : given.get<NamedBytes>()) files[name] = *embeddedFile(path);
  return files;
}

Settings settingsOf(const Spec& spec, const Case& test, const std::string& executor, const std::string& cuda) {
  Settings settings = spec.defaults;
  for (const auto& [name, given] : test.value("options", std::map<std::string, Case>())) {
    const Option& option = *spec.find(name);
    option.set(settings, optionValue(option, given));
  }
  spec.find("executor")->set(settings, executor);
  if (const Option* option = spec.find("cuda")) option->set(settings, cuda);
  if (test.contains("network")) spec.model->decode(settings, *embeddedFile(test["network"].get<std::string>()));
  if (test.contains("model")) spec.model->load(settings, test["model"].get<std::string>());
  return settings;
}

/// A texture gives the means of its first channel in its four quarters.
Numbers numbersIn(const Value& value) {
  if (const auto* numbers = std::get_if<Numbers>(&value)) return *numbers;
  Numbers numbers;
  if (const auto* named = std::get_if<NamedNumbers>(&value)) {
    for (const auto& [name, number] : *named) numbers.push_back(number);
  } else if (const auto* textures = std::get_if<TextureValues>(&value)) {
    cv::Mat quarters;
    cv::extractChannel(textures->at(0).texels, quarters, 0);
    quarters.convertTo(quarters, CV_64F);
    cv::resize(quarters, quarters, {2, 2}, 0, 0, cv::INTER_AREA);
    numbers.assign(quarters.begin<double>(), quarters.end<double>());
  } else if (!isEmpty(value)) {
    numbers.push_back(numberOf(value));
  }
  return numbers;
}

/// Only the first item counts, since it is the best, and those near the threshold come and go with the rounding.
std::string whatIsWrong(const Case& test, const Schema& schema, const Result& result) {
  const std::vector<Record> records = schema.records(result, Schema::Purpose::Program);
  if (records.empty()) return "it found nothing";
  Names faults;
  for (const auto& [field, answer] : test["answers"].items()) {
    const auto expected = answer["is"].get<Numbers>();
    const Numbers found = numbersIn(records.front().at(schema.indexOf(field)));
    const auto isNear = [within = answer["within"].get<double>()](double one, double other) {
      return std::abs(one - other) <= within;
    };
    if (!std::ranges::equal(found, expected, isNear))
      faults.push_back(
          fmt::format("{} is [{:.4g}], not [{:.4g}]", field, fmt::join(found, ", "), fmt::join(expected, ", ")));
  }
  return fmt::format("{}", fmt::join(faults, "; "));
}

/// The median of as many runs as fit in a moment, and of one at least.
double millisecondsOf(Pipeline& pipeline, const cv::Mat& image) {
  using Clock = std::chrono::steady_clock;
  const auto end = Clock::now() + std::chrono::milliseconds(100);
  Numbers times;
  do {
    const auto start = Clock::now();
    pipeline.spec().schema.records(pipeline.run(Frame(image)), Schema::Purpose::Program);
    times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  } while (Clock::now() < end);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

Trial attempt(const Context& context, const Case& test, const std::string& executor, const std::string& cuda) {
  static const std::array<cv::Mat, 2> kFrames = framesOfAstronaut();
  try {
    const Spec& spec = specNamed(test["pipeline"].get<std::string>());
    const auto pipeline = makePipeline(spec, context, settingsOf(spec, test, executor, cuda));
    if (test.contains("follow")) {
      const auto [left, top, right, bottom] = test["follow"].get<std::array<float, 4>>();
      pipeline->add(Frame(kFrames[0]), {{{left, top}, {right, top}, {right, bottom}, {left, bottom}}});
    }
    const std::string problem = whatIsWrong(test, spec.schema, pipeline->run(Frame(kFrames[1])));
    return {millisecondsOf(*pipeline, kFrames[1]), problem};
  } catch (const Error& error) {
    return {.problem = error.what()};
  }
}

}  // namespace

void run(const Context& context, const std::function<void(const Row&)>& report) {
  const bool hasCuda = context.cuda().problem.empty();
  for (const Case& test : Case::parse(*embeddedFile("assets/selftest/cases.json"))) {
    Row row{test["name"].get<std::string>()};
    if (test.contains("weights") && !isShipped(test["weights"].get<std::string>())) {
      row.skipped = "this build leaves its model out";
    } else {
      row.fragment = attempt(context, test, "fragment", "off");
      row.compute = attempt(context, test, "compute", "off");
      if (hasCuda && test.value("cuda", false)) row.cuda = attempt(context, test, "auto", "on");
    }
    report(row);
  }
}

}  // namespace fragsight::selftest
