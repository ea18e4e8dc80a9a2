#include "passes/catalog.hpp"

#include <set>

#include "examples/pipeline/glare.hpp"
#include "tests/support/batch.hpp"

using namespace fragsight;
using namespace fragsight::test;

TEST_CASE("every spec is whole, and its options keep what they are given") {
  std::set<std::string> names;
  for (const Spec* spec : catalog()) {
    INFO(spec->name);
    CHECK((names.insert(spec->name).second && (spec->type.empty() || names.insert(spec->type).second)));
    CHECK((spec->make != nullptr && !spec->help.empty() && !spec->method.empty()));
    std::set<std::string> taken;
    for (const Option& option : spec->options) {
      INFO(option.name);
      CHECK((taken.insert(option.name).second && (option.flag.empty() || taken.insert(option.flag).second)));
      CHECK((option.name.starts_with('_') || !option.help.empty()));
      CHECK_NOTHROW(option.check(option.get(spec->defaults)));
      Settings settings = spec->defaults;
      if (option.type == Option::Type::Integer || option.type == Option::Type::Number) {
        option.set(settings, 17.0);
        CHECK(numberOf(option.get(settings)) == 17);
      }
      for (const std::string& choice : option.choices) {
        option.set(settings, choice);
        CHECK(std::get<std::string>(option.get(settings)) == choice);
      }
      if (option.noun.empty()) continue;
      const double below = option.range.lowest - std::max(1.0, std::abs(option.range.lowest));
      checkError([&] { option.check(below); }, ErrorKind::Argument, {option.noun});
    }
    for (const Column& column : spec->schema.columns())
      CHECK(spec->schema.indexOf(column.field) < spec->schema.fields.size());
  }
  checkError([] { specNamed("cats"); }, ErrorKind::Argument, {"cats"});
}

TEST_CASE("the example pipeline gets range checks, controls, formats and drawings from its spec alone") {
  const TemporaryFolder folder;
  cv::Mat image(60, 70, CV_8UC3, cv::Scalar::all(51));
  image(cv::Rect(32, 48, 16, 12)) = cv::Scalar::all(255);
  media::writeImage(folder / "a.png", image);
  const Spec& spec = glareSpec();
  for (const char* executor : {"fragment", "compute"}) {
    Settings settings = spec.defaults;
    spec.find("executor")->set(settings, std::string(executor));
    const auto pipeline = makePipeline(spec, context(), settings);
    const auto written = [&](batch::ResultFormat format) {
      CHECK(batch::run(
          {.inputs = {folder / "a.png"}, .output = folder / executor, .format = format, .drawFolder = folder / "drawn"},
          *pipeline));
      return readText(folder / executor);
    };
    CHECK(written(batch::ResultFormat::JsonLines)
              .ends_with(R"("detections":[{"box":[32.0,48.0,16.0,12.0],"brightness":1.0}]})"
                         "\n"));
    CHECK(written(batch::ResultFormat::Csv)
              .starts_with("source,frame,image_width,image_height,x,y,width,height,brightness,error\n"));
    CHECK(written(batch::ResultFormat::Mot) == "1,-1,33,49,16,12,1,-1,-1,-1\n");
    CHECK(cv::Scalar(media::readImage(folder / "drawn/a.png").at<cv::Vec3b>(54, 32)) == kGreen);

    pipeline->set("threshold", 0.1);
    CHECK(spec.schema.records(pipeline->run(Frame(image)), Schema::Purpose::Program).size() == 5 * 4);
    CHECK(spec.controls(pipeline->settings()).at(0).value == doctest::Approx(0.1));
    checkError([&] { pipeline->set("threshold", 2); }, ErrorKind::Argument, {"the threshold is 2"});
    checkError([&] { pipeline->set("cell", 8); }, ErrorKind::Argument, {"cell", "while it runs"});
    spec.find("cell")->set(settings, std::int64_t{1});
    checkError([&] { makePipeline(spec, context(), settings); }, ErrorKind::Argument, {"from 2 to 64"});
  }
}
