#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>

#include "tests/support/support.hpp"

namespace {

/// CTest shows a test that ends with this status as skipped.
constexpr int kAllSkipped = 77;

/// Says which chosen cases could not run, and whether any could.
class SkipReporter : public doctest::ConsoleReporter {
 public:
  using ConsoleReporter::ConsoleReporter;

  void test_run_end(const doctest::TestRunStats& stats) override {
    ConsoleReporter::test_run_end(stats);
    ranNothing = stats.numTestCasesPassingFilters == 0;
  }

  static inline bool ranNothing = false;
};
DOCTEST_REGISTER_REPORTER("skips", 0, SkipReporter);

}  // namespace

int main(int argc, char** argv) {
  doctest::Context tests(argc, argv);
  tests.addFilter("reporters", "skips");
  const auto unmet = fragsight::test::unmetNeeds();
  for (const auto& [suite, reason] : unmet) tests.addFilter("test-suite-exclude", suite.c_str());
  const int status = tests.run();
  for (const auto& [suite, reason] : unmet) std::cout << "Cases in '" << suite << "' are skipped: " << reason << '\n';
  return status == 0 && SkipReporter::ranNothing ? kAllSkipped : status;
}
