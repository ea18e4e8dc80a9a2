#include "toolkit/regression/suite_runner.hpp"

#include <algorithm>

#include "engine/source_lines.hpp"
#include "passes/common/whole_file.hpp"
#include "toolkit/regression/case_frames.hpp"
#include "toolkit/regression/texture_values.hpp"

namespace fragsight::regression {
namespace {

namespace fs = std::filesystem;

constexpr std::array kExecutorNames{"fragment", "compute"};
constexpr std::size_t kMaxGoldenBytes = 1'000'000'000;

fs::path withExtension(fs::path path, const char* extension) { return path.replace_extension(extension); }

std::vector<Case> readCases(const fs::path& pipeline) {
  const fs::path file = withExtension(pipeline, ".test");
  if (!fs::exists(file)) {
    fail(ErrorKind::File, "{} has no tests; write {}, with the two lines 'case default' and 'input picture.png'",
         pipeline.string(), file.string());
  }
  return parseCases(file, user::readTypedFile(file));
}

bool liesIn(const fs::path& file, const fs::path& folder) {
  return fs::weakly_canonical(file).string().starts_with((fs::weakly_canonical(folder) / "").string());
}

/// TEXTURE.FRAME.npy
bool isGoldensName(const fs::path& file) {
  const std::string frame = file.stem().extension();
  return file.extension() == ".npy" && frame.size() > 1 && frame.find_last_not_of("0123456789") == 0 &&
         std::ranges::all_of(file.stem().stem().string(), engine::isWordCharacter);
}

}  // namespace

SuiteRunner::SuiteRunner(const Context& context, const fs::path& pipeline, fs::path failures)
    : goldens_(withExtension(pipeline, ".golden")),
      failures_(std::move(failures)),
      pipelines_{TestedPipeline(context, pipeline, {.executor = Executor::Fragment}),
                 TestedPipeline(context, pipeline, {.executor = Executor::Compute})},
      cases_(readCases(pipeline)) {
  for (const Case& test : cases_) validate(test);
}

void SuiteRunner::validate(const Case& test) {
  std::vector<Case::Textures> named = test.checks;
  for (const Case::Allowance& allowance : test.allowances) named.push_back(allowance.textures);
  for (const Case::Textures& textures : named)
    textures.place.answerFor([&] { pipelines_.front().setOutputs(textures.names); });
  configure(test);
  std::ignore = boundInputs(test);
  std::vector<Case::Input> inputs = CaseFrames(test, false).files();
  for (const auto& [name, input] : test.bindings) inputs.push_back(input);
  for (const auto& [place, path] : inputs) {
    if (liesIn(path, goldens_) || liesIn(path, failures_ / test.name))
      place.fail("{} lies among the goldens or the failures, which get rewritten; move it", path.string());
  }
}

bool SuiteRunner::takesDeepPictures(const Case& test) const {
  return test.version > 1 ||
         std::any_cast<const ShaderSettings&>(pipelines_.front().pipeline().settings()).recipe->version > 1;
}

std::vector<batch::BoundInput> SuiteRunner::boundInputs(const Case& test) const {
  const Pipeline& pipeline = pipelines_.front().pipeline();
  std::vector<batch::BoundInput> inputs;
  for (const auto& binding : test.bindings) {
    binding.second.place.answerFor([&] {
      std::any_cast<const ShaderSettings&>(pipeline.settings()).recipe->requireFurtherInput(binding.first);
      inputs.emplace_back(binding.first, binding.second.path);
    });
  }
  for (const auto& [name, required] : pipeline.furtherInputs()) {
    if (required && !test.bindings.contains(name))
      test.place.fail("the input '{0}' has no picture; add a line such as: bind {0} = picture.png", name);
  }
  return inputs;
}

void SuiteRunner::configure(const Case& test) {
  for (TestedPipeline& pipeline : pipelines_) {
    liveSettingsOf(pipeline.pipeline()) = {};
    pipeline.setSampling(test.filter, test.wrap);
    if (test.mouse) pipeline.setMouse(cv::Point2f(*test.mouse) + cv::Point2f(0.5F, 0.5F));
    for (const ShaderParameter& parameter : pipeline.parameters()) pipeline.set(parameter.name, parameter.defaultValue);
    for (const Case::Setting& setting : test.settings)
      setting.place.answerFor([&] { pipeline.setValues(setting.parameter, setting.values); });
    pipeline.setOutputs(checkedTextures(test));
    pipeline.reset();
  }
}

std::vector<std::string> SuiteRunner::checkedTextures(const Case& test) const {
  if (test.checks.empty()) return pipelines_.front().resultNames();
  std::set<std::string> named;
  for (const Case::Textures& textures : test.checks) named.insert(textures.names.begin(), textures.names.end());
  std::vector<std::string> inOrder = pipelines_.front().textureNames();
  std::erase_if(inOrder, [&](const std::string& name) { return !named.contains(name); });
  return inOrder;
}

std::string SuiteRunner::run(const Case& test, const Judge& judge) {
  configure(test);
  removeFailurePictures(test);
  CaseFrames frames(test, takesDeepPictures(test));
  std::vector<batch::BoundInput> further = boundInputs(test);
  int frame = 0;
  for (cv::Mat image = frames.next(); !image.empty(); image = frames.next(), ++frame) {
    const Frame taken = exclusiveFrame(image, {test.time + frame / test.rate});
    for (batch::BoundInput& input : further) dataOf(taken).companions.emplace_back(input.name(), input.at(frame));
    const std::array made{pipelines_[0].run(taken), pipelines_[1].run(taken)};
    if (frame < test.skipped) continue;
    for (const std::string& name : pipelines_.front().outputs()) {
      const std::string problem = judge({test, frame, name, {made[0].at(name), made[1].at(name)}});
      if (!problem.empty())
        return fmt::format("{}: '{}', frame {}: {}", pipelines_.front().place(name), name, frame, problem);
    }
  }
  if (frame <= test.skipped)
    test.place.fail("the case skips all of its {} frames, and so checks nothing; skip fewer", frame);
  return {};
}

fs::path SuiteRunner::goldenOf(const Snapshot& snapshot) const {
  return goldens_ / snapshot.test.name / fmt::format("{}.{}.npy", snapshot.texture, snapshot.frame);
}

void SuiteRunner::removeFailurePictures(const Case& test) const {
  std::error_code ignored;
  std::vector<fs::path> pictures;
  for (const fs::directory_entry& entry : fs::directory_iterator(failures_ / test.name, ignored)) {
    const fs::path kind = entry.path().stem().extension();
    const bool isOurs = kind == ".expected" || kind == ".actual" || kind == ".difference";
    if (isOurs && entry.path().extension() == ".png" && isGoldensName(entry.path().stem().replace_extension(".npy")))
      pictures.push_back(entry.path());
  }
  if (pictures.empty()) return;
  for (const fs::path& picture : pictures) fs::remove(picture, ignored);
  const fs::path folder = failures_ / test.name;
  if (std::distance(fs::directory_iterator(folder, ignored), {}) == 1)
    fs::remove(folder / outputs::kLedgerName, ignored);
  // A folder goes only if it is empty.
  for (const fs::path& emptied : {folder, failures_}) {
    if (!fs::is_symlink(emptied, ignored)) fs::remove(emptied, ignored);
  }
}

bool SuiteRunner::holds(const Snapshot& snapshot) const {
  try {
    const cv::Mat golden = readNpy(goldenOf(snapshot));
    const Signedness words = signednessOf(pipelines_.front().format(snapshot.texture));
    return std::ranges::all_of(snapshot.byExecutor, [&](const cv::Mat& actual) {
      return compare(golden, actual, snapshot.test.toleranceFor(snapshot.texture), words).passed();
    });
  } catch (const Error&) {
    return false;
  }
}

std::set<fs::path> SuiteRunner::storedGoldens(const Case& test) const {
  std::set<fs::path> stored;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(goldens_ / test.name, missing)) {
    if (isGoldensName(entry.path()) && entry.is_regular_file()) stored.insert(entry.path());
  }
  return stored;
}

std::string SuiteRunner::differences(const Snapshot& snapshot, const cv::Mat& expected, int executor,
                                     std::string_view against) const {
  const cv::Mat& actual = snapshot.byExecutor[executor];
  const Signedness words = signednessOf(pipelines_.front().format(snapshot.texture));
  const Comparison comparison = compare(expected, actual, snapshot.test.toleranceFor(snapshot.texture), words);
  if (comparison.passed()) return {};
  const fs::path stem = failures_ / snapshot.test.name / goldenOf(snapshot).stem();
  std::string pictures = fmt::format("See {}.*.png", stem.string());
  try {
    writeComparisonPictures(stem, expected, actual, words);
  } catch (const Error& error) {
    pictures = fmt::format("There are no pictures ({}); give --failures another folder", error.what());
  }
  return fmt::format("under the {} executor{}, {}\n{}", kExecutorNames[executor], against, comparison.problem,
                     pictures);
}

std::string SuiteRunner::check(const Case& test) {
  std::set<fs::path> unreached = storedGoldens(test);
  std::string first = run(test, [&](const Snapshot& snapshot) {
    const fs::path file = goldenOf(snapshot);
    unreached.erase(file);
    if (!fs::exists(file)) return fmt::format("the golden {} is missing; make it with --update", file.string());
    cv::Mat golden;
    try {
      golden = readNpy(file);
    } catch (const Error& error) {
      return fmt::format("{}; restore the golden, or make it again with --update", error.what());
    }
    const std::string problem = differences(snapshot, golden, 0, "");
    return problem.empty() ? differences(snapshot, golden, 1, " alone") : problem;
  });
  if (!first.empty() || unreached.empty()) return first;
  return fmt::format(
      "{}: nothing was compared with {} of the case's goldens, such as {}; if a frame or a pass is meant to be gone, "
      "remove them with --update",
      test.place.text(), unreached.size(), unreached.begin()->string());
}

std::string SuiteRunner::update(const Case& test, std::vector<std::string>& changes) {
  struct Golden {
    fs::path file;
    cv::Mat values;
    Signedness words;
    bool holds;
  };
  std::vector<Golden> goldens;
  std::size_t bytes = 0;
  const std::string problem = run(test, [&](const Snapshot& snapshot) {
    const cv::Mat& values = snapshot.byExecutor.front();
    bytes += values.total() * values.elemSize();
    if (bytes > kMaxGoldenBytes) test.place.fail("the goldens are over the limit of 1 GB; use fewer or smaller frames");
    goldens.push_back(
        {goldenOf(snapshot), values, signednessOf(pipelines_.front().format(snapshot.texture)), holds(snapshot)});
    return differences(snapshot, values, 1, " against the fragment one");
  });
  if (!problem.empty()) return problem + "\nThe case's goldens are left as they were.";
  std::error_code reportedByTheWriter;
  fs::create_directories(goldens_ / test.name, reportedByTheWriter);
  std::set<fs::path> stale = storedGoldens(test);
  for (const auto& [file, values, words, holds] : goldens) {
    const bool existed = stale.erase(file) > 0;
    if (!holds) {
      writeNpy(file, values, words);
      changes.push_back(fmt::format("{} {}", existed ? "changed" : "added  ", file.string()));
    }
    const fs::path picture = withExtension(file, ".png");
    if (holds && fs::exists(picture)) continue;
    writeWholeFile(picture, pictureForReview(readNpy(file), words));
    if (holds) changes.push_back("added   " + picture.string());
  }
  for (const fs::path& file : stale) {
    fs::remove(file);
    fs::remove(withExtension(file, ".png"));
    changes.push_back("removed " + file.string());
  }
  return {};
}

}  // namespace fragsight::regression
