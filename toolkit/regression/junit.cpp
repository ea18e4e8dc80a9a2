#include "toolkit/regression/junit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

namespace fragsight::regression {
namespace {

/// XML has no way to write most control characters, or bytes that are not UTF-8.
std::string legalText(const std::string& text) {
  std::wstring wide = pugi::as_wide(text);
  const auto illegal = [](wchar_t code) {
    return (code < ' ' && code != '\t' && code != '\n') || (code >= 0xD800 && code < 0xE000) || code == 0xFFFE ||
           code == 0xFFFF || code > 0x10FFFF;
  };
  std::ranges::replace_if(wide, illegal, L'\uFFFD');
  return pugi::as_utf8(wide);
}

pugi::xml_node appendTally(pugi::xml_node parent, const char* tag, const std::string& name) {
  pugi::xml_node node = parent.append_child(tag);
  node.append_attribute("name") = legalText(name).c_str();
  for (const char* counter : {"tests", "failures", "errors"}) node.append_attribute(counter) = 0;
  return node;
}

}  // namespace

std::string junitReport(const std::vector<Verdict>& verdicts) {
  pugi::xml_document document;
  const pugi::xml_node root = appendTally(document, "testsuites", "fragsight shader test");
  pugi::xml_node suite;
  const auto count = [&](const char* counter) {
    for (const pugi::xml_node& node : {root, suite}) node.attribute(counter) = node.attribute(counter).as_int() + 1;
  };
  for (const Verdict& verdict : verdicts) {
    const std::string suiteName = legalText(verdict.suite);
    if (suiteName != suite.attribute("name").value()) suite = appendTally(root, "testsuite", suiteName);
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = suiteName.c_str();
    test.append_attribute("name") = legalText(verdict.name).c_str();
    test.append_attribute("time") = fmt::format("{:.3f}", verdict.seconds).c_str();
    count("tests");
    if (verdict.kind == Verdict::Kind::Passed) continue;
    const bool failed = verdict.kind == Verdict::Kind::Failed;
    count(failed ? "failures" : "errors");
    const std::string problem = legalText(verdict.problem);
    pugi::xml_node fault = test.append_child(failed ? "failure" : "error");
    fault.append_attribute("message") = problem.substr(0, problem.find('\n')).c_str();
    fault.text() = problem.c_str();
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace fragsight::regression
