#include "toolkit/labels/data_yaml.hpp"

#include <yaml-cpp/yaml.h>

#include "engine/fail.hpp"
#include "passes/common/whole_file.hpp"
#include "toolkit/labels/text.hpp"
#include "toolkit/media/file_types.hpp"

namespace fragsight::labels {
namespace {

// An alias repeats its anchor for a few bytes, so what is taken from the file has limits of its own.
constexpr int kMaxYamlMegabytes = 4;
constexpr std::size_t kMaxYamlValues = 1'000'000;
constexpr std::size_t kMaxYamlText = 20'000'000;
constexpr int kMaxYamlMerges = 100;

/// YAML allows only spaces to indent, but people type tabs, and paste no-break spaces from web pages.
std::string withPlainSpaces(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::string plain;
  for (bool indent = true; !text.empty();) {
    const bool noBreak = text.starts_with(kNoBreakSpace) && (indent || plain.ends_with(':') || plain.ends_with('-'));
    const char next = noBreak || (indent && text[0] == '\t') ? ' ' : text[0];
    plain += next;
    indent = next == '\n' || (indent && next == ' ');
    text.remove_prefix(noBreak ? kNoBreakSpace.size() : 1);
  }
  return plain;
}

class DataYamlReader {
 public:
  explicit DataYamlReader(const std::filesystem::path& file)
      : file_(file), text_(withPlainSpaces(withPlainLines(readWholeFile(file, kMaxYamlMegabytes)))) {
    requireText(text_, file);
  }

  DataYaml read() {
    const YAML::Node root = YAML::Load(text_);
    DataYaml data;
    if (root.IsNull()) return data;
    if (!root.IsMap()) refuse(root, "it must be fields such as 'names: [cat, dog]', with a space after the colon");
    for (const auto& [key, value] : fieldsOf(root)) {
      if (value.IsNull()) continue;
      if (key == "names") data.classes = namesIn(value);
      if (key == "nc" && value.IsScalar()) data.classCount = numberIn(value.Scalar());
      if (key == "kpt_shape") data.keypoints = true;
      if (key == "path") data.root = portablePath(wordIn(value));
      if (const auto split = splitCalled(key)) addPaths(value, data.splits[*split]);
    }
    return data;
  }

 private:
  using Fields = std::map<std::string, YAML::Node>;

  [[noreturn]] void refuse(const YAML::Node& node, const std::string& why) const {
    fail(ErrorKind::File, "{}, line {}: {}", file_, node.Mark().line + 1, why);
  }

  /// Every scalar is text here, so that `no`, `007` and `null` can name classes.
  std::string wordIn(const YAML::Node& node) {
    if (node.IsSequence() || node.IsMap())
      refuse(node, "a name or a path must be plain text; put it in quotes if it has a colon or brackets");
    taken_ += node.Scalar().size();
    if (++values_ > kMaxYamlValues || taken_ > kMaxYamlText) refuse(node, "its aliases expand to too much");
    if (!node.IsNull()) return std::string(trimmed(node.Scalar()));
    const std::string word = text_.substr(std::min<std::size_t>(node.Mark().pos, text_.size()), 4);
    return lowerCased(word) == "null" ? word : "";
  }

  /// By their keys in lower case. yaml-cpp leaves the merge key `<<` to its caller.
  Fields fieldsOf(const YAML::Node& map) {
    Fields fields;
    std::vector<YAML::Node> merged;
    for (const auto& field : map) {
      const std::string key = lowerCased(wordIn(field.first));
      if (key == "<<") {
        merged.push_back(field.second);
      } else if (!fields.emplace(key, field.second).second && (key == "names" || numberIn(key) || splitCalled(key))) {
        refuse(field.first, fmt::format("'{}' is given twice; remove one", key));
      }
    }
    for (const YAML::Node& sources : merged) {
      if (sources.IsMap()) merge(sources, fields);
      if (!sources.IsSequence()) continue;
      for (const YAML::Node& source : sources) merge(source, fields);
    }
    return fields;
  }

  void merge(const YAML::Node& source, Fields& fields) {
    if (++merges_ > kMaxYamlMerges) refuse(source, "its aliases expand to too much");
    if (source.IsMap()) fields.merge(fieldsOf(source));
  }

  std::map<int, std::string> namesIn(const YAML::Node& names) {
    constexpr const char* kForms = "'names' must be a list, as [cat, dog], or a map from numbers, as {0: cat, 1: dog}";
    std::map<int, std::string> classes;
    if (names.IsSequence()) {
      for (const YAML::Node& name : names) classes.emplace(static_cast<int>(classes.size()), wordIn(name));
    } else if (names.IsMap()) {
      for (const auto& [key, name] : fieldsOf(names)) {
        const double number = numberIn(key).value_or(-1);
        if (number < 0 || number != std::floor(number)) refuse(names, kForms);
        if (!classes.emplace(static_cast<int>(number), wordIn(name)).second)
          refuse(name, fmt::format("'{}' is given twice; remove one", number));
      }
    } else {
      refuse(names, kForms);
    }
    std::erase_if(classes, [](const auto& entry) { return entry.second.empty(); });
    return classes;
  }

  void addPaths(const YAML::Node& value, std::vector<std::filesystem::path>& paths) {
    if (value.IsSequence()) {
      for (const YAML::Node& item : value) paths.push_back(portablePath(wordIn(item)));
    } else if (value.IsScalar()) {
      paths.push_back(portablePath(wordIn(value)));
    }
    std::erase(paths, std::filesystem::path());
  }

  std::string file_;
  std::string text_;
  std::size_t values_ = 0;
  std::size_t taken_ = 0;
  int merges_ = 0;
};

}  // namespace

bool namesYaml(const std::filesystem::path& file) {
  const std::string extension = media::lowerCaseExtension(file);
  return extension == ".yaml" || extension == ".yml";
}

std::optional<Split> splitCalled(std::string_view name) {
  const std::string word = lowerCased(name);
  if (word == "train" || word == "training") return kTrain;
  if (word == "val" || word == "valid" || word == "validation") return kVal;
  if (word == "test" || word == "testing") return kTest;
  return std::nullopt;
}

DataYaml readDataYaml(const std::filesystem::path& file) {
  try {
    return DataYamlReader(file).read();
  } catch (const YAML::Exception& error) {
    const bool escape = error.msg.find("escape") != std::string::npos || error.msg.find("hex") != std::string::npos;
    fail(ErrorKind::File, "{}, line {}: the YAML is damaged ({}){}", file.string(), error.mark.line + 1, error.msg,
         escape ? "; put a path with backslashes in single quotes" : "");
  }
}

}  // namespace fragsight::labels
