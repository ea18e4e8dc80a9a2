#include <regex>
#include <set>

#include "passes/catalog.hpp"
#include "tests/support/shell.hpp"
#include "toolkit/selftest/self_test.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

json selfTestCases() { return json::parse(*selftest::embeddedFile("assets/selftest/cases.json")); }

}  // namespace

TEST_CASE("the self-test has a case for every pipeline") {
  std::set<std::string> covered;
  for (const json& one : selfTestCases()) covered.insert(one["pipeline"].get<std::string>());
  for (const Spec* spec : catalog()) CHECK_MESSAGE(covered.contains(spec->name), spec->name);
}

TEST_CASE_FIXTURE(Shell, "info --check finds every answer right, and times both executors") {
  const Outcome outcome = run("info --check");
  INFO(outcome.out);
  CHECK(outcome.status == 0);
  CHECK(holds(outcome.out, "Every answer was right"));
  const std::regex timed(R"(\n  \S.*\S +\d+\.\d\d +\d+\.\d\d +(-|\d+\.\d\d)(?=\n))");
  CHECK(std::distance(std::sregex_iterator(outcome.out.begin(), outcome.out.end(), timed), {}) ==
        std::ssize(selfTestCases()));
}

TEST_CASE_FIXTURE(Shell, "info --check names what a faulty device gets wrong" * kNeedsSoftware) {
  // With this, llvmpipe draws nothing and raises no error.
  const Outcome outcome = run("info --check", "LP_NO_RAST=1");
  INFO(outcome.out);
  CHECK(outcome.status == 1);
  CHECK(holds(outcome.out, "people, fragment: "));
  CHECK(holds(outcome.out, "shader, fragment: textures is"));
}

TEST_CASE_FIXTURE(Shell, "a GPU that CUDA_VISIBLE_DEVICES leaves out is not used" * kNeedsCuda) {
  const std::string chosen = fmt::format("Chosen: device {},", context().info().index);
  CHECK(holds(run("info", "CUDA_VISIBLE_DEVICES=${CUDA_VISIBLE_DEVICES-0}").out, "CUDA: used"));
  for (const char* none : {"CUDA_VISIBLE_DEVICES=", "CUDA_VISIBLE_DEVICES=-1", "CUDA_VISIBLE_DEVICES=99"}) {
    const Outcome outcome = run("info", none);
    INFO(outcome.out, outcome.err);
    CHECK(holds(outcome.out, "CUDA_VISIBLE_DEVICES leaves out"));
    CHECK(!holds(outcome.out, chosen));
    CHECK(holds(run(fmt::format("info --device {}", context().info().index), none).out, chosen));
  }
}

TEST_CASE_FIXTURE(Shell, "CUDA is not trusted on a GPU that cannot run its kernels" * kNeedsCuda) {
  // The driver may then use neither the built code nor the PTX.
  const std::string noCode = "CUDA_FORCE_PTX_JIT=1 CUDA_DISABLE_PTX_JIT=1";
  CHECK(holds(run("info", noCode).out, "cannot run this build's kernels"));
  const Outcome portable = run("scenes a.png --cuda off");
  REQUIRE(portable.status == 0);
  CHECK(run("scenes a.png", noCode).out == portable.out);
  checkRefused("scenes a.png --cuda on", "CUDAARCHS=", noCode);
}
