#include "toolkit/labels/data_yaml.hpp"

#include <fmt/ranges.h>

#include "tests/labels/label_files.hpp"

using namespace fragsight;
using namespace fragsight::labels;
using namespace fragsight::test;

namespace {

struct Yaml : LabelFiles {
  [[nodiscard]] std::map<int, std::string> names(const std::string& text) const {
    write("data.yaml", text);
    return readDataYaml(folder / "data.yaml").classes;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Yaml, "the names are the same in every form of YAML") {
  const std::map<int, std::string> expected{{0, "cone, small"}, {1, "no #1"}, {2, "barrel"}};
  for (const std::string text : {
           "names: ['cone, small', \"no #1\", barrel]",
           "names :  # classes\n  ['cone, small',  # orange\n   'no #1',\n\n   barrel,\n  ]\n",
           "\xEF\xBB\xBF---\r\nNames:\r\n- cone, small\r\n\r\n# next\r\n- 'no #1'\r\n- barrel # blue\r\n",
           "names:\n  2: barrel\n  '0': cone, small\n  1: 'no #1'\n",
           "names:\n\t0:\u00A0cone, small\n\t1: 'no #1'\n\t2:\tbarrel\n",
           "other:\n  names: [x]\nall: &all ['cone, small', 'no #1', barrel]\n\"names\": *all\n",
           "base: &base {0: 'cone, small', 2: old}\nnames: {<<: *base, 1: 'no #1', 2: barrel}\n",
           "base: &base\n  names: ['cone, small', 'no #1', barrel]\n<<: *base\n",
           R"({"nc": 3, "names": ["cone, small", "no #1", "barrel"]})",
       }) {
    INFO(text);
    CHECK(names(text) == expected);
  }
}

TEST_CASE_FIXTURE(Yaml, "names stay text, and their numbers may have gaps") {
  CHECK(names("names: [no, 007, 1.50, True, null]") ==
        std::map<int, std::string>{{0, "no"}, {1, "007"}, {2, "1.50"}, {3, "True"}, {4, "null"}});
  CHECK(names("names: {900000000: far, 010: ten}") == std::map<int, std::string>{{10, "ten"}, {900000000, "far"}});
}

TEST_CASE_FIXTURE(Yaml, "YAML that cannot be understood is refused with its line") {
  checkRefused("data.yaml", "nc: 1\nnames: cat, dog\n", {"line 2", "[cat, dog]"});
  checkRefused("data.yaml", "names: {cat: 0}\n", {"map from numbers"});
  checkRefused("data.yaml", "names:\n  0: cat\n  0: dog\n", {"line 3", "twice"});
  checkRefused("data.yaml", "names:\n- cat\n- 1: dog\n", {"line 3", "quotes"});
  checkRefused("data.yaml", "path: \"C:\\Users\\me\"\n", {"line 1", "single quotes"});
  checkRefused("data.yaml", "names:[cat]\n", {"space after the colon"});
  checkRefused("data.yaml", std::string("\xFF\xFEn\0a\0", 6), {"UTF-8"});
  checkRefused("data.yaml", "names: " + std::string(100000, '['), {"data.yaml", "damaged"});
}

TEST_CASE_FIXTURE(Yaml, "aliases are not expanded without limit") {
  std::string lists = "a0: &a0 [x]\n";
  std::string merges = "a0: &a0 {x: 1}\n";
  for (int i = 1; i <= 60; ++i) {
    lists += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
    merges += fmt::format("a{0}: &a{0} {{<<: [*a{1}, *a{1}]}}\n", i, i - 1);
  }
  CHECK(names(lists + "names: [cat]").at(0) == "cat");
  checkRefused("data.yaml", lists + "names: *a60", {"plain text"});
  checkRefused("data.yaml", merges + "<<: *a60", {"aliases"});
  checkRefused("data.yaml", "names: &self {<<: *self}", {"aliases"});
  const std::vector<std::string> repeats(1000, "*long");
  checkRefused("data.yaml", fmt::format("a: &long {}\nnames: [{}]", std::string(100000, 'x'), fmt::join(repeats, ", ")),
               {"aliases"});
}
