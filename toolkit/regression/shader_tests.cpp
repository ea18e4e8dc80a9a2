#include "toolkit/regression/shader_tests.hpp"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <set>

#include "toolkit/batch/files.hpp"
#include "toolkit/media/sources.hpp"
#include "toolkit/regression/suite_runner.hpp"

namespace fragsight::regression {
namespace {

namespace fs = std::filesystem;
using Kind = Verdict::Kind;

/// For a .test file, the shader of its name.
fs::path pipelineOf(const fs::path& path) {
  if (path.extension() != ".test") return path;
  const SourceSpec& source = *shaderSpec().source;
  fs::path usual = fs::path(path).replace_extension(source.extension);
  for (const std::string& extension : fs::exists(usual) ? Names() : source.otherExtensions) {
    if (fs::path other = fs::path(path).replace_extension(extension); fs::exists(other)) return other;
  }
  return usual;
}

std::set<fs::path> pipelinesIn(const fs::path& folder) {
  std::set<fs::path> found;
  for (fs::recursive_directory_iterator entry(folder); entry != fs::recursive_directory_iterator(); ++entry) {
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (path.extension() == ".test" && !entry->is_directory()) {
      found.insert(pipelineOf(path));
    }
  }
  if (found.empty()) fail(ErrorKind::File, "{} holds no .test file; name a pipeline, or its folder", folder.string());
  return found;
}

std::vector<fs::path> findPipelines(const std::vector<std::string>& paths) {
  std::vector<fs::path> pipelines;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    for (const fs::path& pipeline : fs::is_directory(path) ? pipelinesIn(path) : std::set{pipelineOf(path)}) {
      if (seen.insert(fs::absolute(pipeline).lexically_normal()).second) pipelines.push_back(pipeline);
    }
  }
  return pipelines;
}

Verdict runCase(SuiteRunner& runner, const fs::path& pipeline, const Case& test, bool update) {
  const auto start = std::chrono::steady_clock::now();
  Verdict verdict{pipeline, test.name};
  std::vector<std::string> changes;
  try {
    verdict.problem = update ? runner.update(test, changes) : runner.check(test);
  } catch (const std::exception& error) {
    verdict.problem = error.what();
  }
  verdict.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  verdict.updated = !changes.empty();
  if (verdict.problem.empty()) {
    if (!update || verdict.updated)
      std::cout << fmt::format("{} {} {}\n", update ? "updated" : "passed ", verdict.suite, test.name);
  } else {
    verdict.kind = Kind::Failed;
    std::cout << fmt::format("FAILED  {} {}\n{}\n", verdict.suite, test.name, verdict.problem);
  }
  for (const std::string& change : changes) std::cout << "  " << change << '\n';
  std::cout.flush();
  return verdict;
}

void addBroken(const std::string& suite, const std::string& problem, std::vector<Verdict>& verdicts) {
  std::cerr << "fragsight: " << problem << '\n';
  verdicts.push_back({suite, "loading", Kind::Broken, problem});
}

/// Beside the pipeline, or else under `shared`, where pipelines of one name are numbered.
fs::path failuresFolder(fs::path pipeline, const fs::path& shared, std::set<fs::path>& taken) {
  if (shared.empty()) return pipeline.replace_extension(".failures");
  fs::path folder = shared / pipeline.stem();
  for (int copy = 2; !taken.insert(folder).second; ++copy)
    folder = shared / fmt::format("{}-{}", pipeline.stem().string(), copy);
  return folder;
}

void runSuite(const Context& context, const fs::path& pipeline, const fs::path& failures,
              const ShaderTestSettings& settings, std::vector<Verdict>& verdicts) {
  try {
    SuiteRunner runner(context, pipeline, failures);
    for (const Case& test : runner.cases()) {
      if (settings.cases.empty() || std::ranges::find(settings.cases, test.name) != settings.cases.end())
        verdicts.push_back(runCase(runner, pipeline, test, settings.update));
    }
  } catch (const std::exception& error) {
    addBroken(pipeline, error.what(), verdicts);
  }
}

}  // namespace

Verdict::Kind runShaderTests(const ShaderTestSettings& settings) {
  const auto report = [&](const std::vector<Verdict>& verdicts) {
    if (!settings.junit.empty()) batch::writeNamedFile(settings.junit, junitReport(verdicts));
  };
  if (!settings.junit.empty() && media::lowerCaseExtension(settings.junit) != ".xml")
    fail(ErrorKind::Argument, "--junit {} is not an .xml file; name the report to write", settings.junit);
  // So that a run which is cut short never leaves an earlier one's report.
  report({{"fragsight shader test", "running", Kind::Broken, "the run did not finish"}});
  const std::vector<fs::path> pipelines = findPipelines(settings.paths);
  const Context context = Context::headless(settings.device);

  std::vector<Verdict> verdicts;
  for (std::set<fs::path> taken; const fs::path& pipeline : pipelines)
    runSuite(context, pipeline, failuresFolder(pipeline, settings.failures, taken), settings, verdicts);
  const auto count = [&](Kind kind) { return std::ranges::count(verdicts, kind, &Verdict::kind); };
  for (const std::string& name : settings.cases) {
    if (count(Kind::Broken) == 0 && std::ranges::find(verdicts, name, &Verdict::name) == verdicts.end())
      addBroken("--case", fmt::format("no pipeline has a case '{}'; check the spelling", name), verdicts);
  }
  report(verdicts);
  const auto updated = std::ranges::count(verdicts, true, &Verdict::updated);
  std::cout << fmt::format(
      "{} {}, {} failed, {} could not start{}, on {}\n", settings.update ? updated : count(Kind::Passed),
      settings.update ? "updated" : "passed", count(Kind::Failed), count(Kind::Broken),
      settings.update ? fmt::format(", {} unchanged", count(Kind::Passed) - updated) : "", context.info().name);
  return std::ranges::max(verdicts, {}, &Verdict::kind).kind;
}

}  // namespace fragsight::regression
