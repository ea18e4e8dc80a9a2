#include "tests/golden/goldens.hpp"

#include <cstdlib>

namespace fragsight::test {
namespace {

namespace fs = std::filesystem;

bool updateIsAsked() {
  const char* value = std::getenv("FRAGSIGHT_UPDATE_GOLDENS");
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace

std::string firstDifference(std::span<const StageOutput> stages, const fs::path& goldens, const fs::path& pictures) {
  for (const auto& [name, values, tolerance, units] : stages) {
    const fs::path file = goldens / (name + ".npy");
    if (!fs::exists(file)) return "there is no golden " + file.string() + "; FRAGSIGHT_UPDATE_GOLDENS=1 writes it";
    const cv::Mat golden = regression::readNpy(file);
    const double unit = units == Units::OfLargest ? cv::norm(golden.reshape(1), cv::NORM_INF) : 1;
    const auto comparison = regression::compare(golden, values, {tolerance.maximum * unit, tolerance.mean * unit});
    if (!comparison.passed()) {
      regression::writeComparisonPictures(pictures / name, golden, values);
      return "the first stage that differs is '" + name + "': " + comparison.problem + "\nsee " +
             (pictures / name).string() + ".*.png";
    }
  }
  return {};
}

void writeGoldens(std::span<const StageOutput> stages, const fs::path& goldens) {
  fs::remove_all(goldens);
  fs::create_directories(goldens);
  for (const StageOutput& stage : stages) regression::writeNpy(goldens / (stage.name + ".npy"), stage.values);
}

void checkGoldens(const std::string& pipeline, std::span<const Schedule> schedules,
                  const std::function<std::vector<StageOutput>(const Schedule&)>& run) {
  const fs::path goldens = testData("golden/" + pipeline);
  const fs::path failures = fs::read_symlink("/proc/self/exe").replace_filename("golden-failures") / pipeline;
  for (const Schedule& schedule : schedules) {
    const std::vector<StageOutput> stages = run(schedule);
    if (updateIsAsked() && &schedule == schedules.data()) {
      REQUIRE_MESSAGE(context().info().software, "goldens are made on llvmpipe, which everyone has");
      writeGoldens(stages, goldens);
    }
    const std::string problem = firstDifference(stages, goldens, failures / schedule.name);
    CHECK_MESSAGE(problem.empty(), pipeline, " with ", std::string(schedule.name), ": ", problem);
  }
}

}  // namespace fragsight::test
