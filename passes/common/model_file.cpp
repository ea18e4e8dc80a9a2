#include "passes/common/model_file.hpp"

#include <algorithm>
#include <charconv>

#include "engine/embedded.hpp"
#include "engine/fail.hpp"
#include "passes/common/whole_file.hpp"

namespace fragsight {

std::string readModelFile(const std::filesystem::path& path) { return readWholeFile(path, 256); }

std::string_view shippedModel(std::string_view name) {
  const std::string path = fmt::format("assets/models/{}.safetensors", name);
  const auto bytes = engine::embeddedFile(path);
  if (!bytes) fail(ErrorKind::Model, "this build lacks {}; restore that file and build again", path);
  return *bytes;
}

int indexOfName(const std::string& name, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) fail(ErrorKind::Model, "its metadata has the unknown value \"{}\"", name);
  return static_cast<int>(found - names.begin());
}

TensorFile decodeModel(std::string_view bytes, ModelFormat format) {
  TensorFile file = TensorFile::decode(bytes);
  const std::string& kind = file.metadata["kind"];
  if (kind.empty()) fail(ErrorKind::Model, "it is a safetensors file, but not one of fragsight's models");
  if (kind != format.kind) fail(ErrorKind::Model, "it is a {} model, and a {} model is needed", kind, format.kind);
  const std::string& text = file.metadata["format_version"];
  int version = 0;
  std::from_chars(text.data(), text.data() + text.size(), version);
  if (version < 1) fail(ErrorKind::Model, "its format_version '{}' is damaged", text);
  if (version > format.version) {
    fail(ErrorKind::Model, "it has format version {}, and this build reads up to {}; update fragsight", version,
         format.version);
  }
  return file;
}

std::string encodeModel(TensorFile file, ModelFormat format) {
  file.metadata["kind"] = format.kind;
  file.metadata["format_version"] = std::to_string(format.version);
  return file.encode();
}

}  // namespace fragsight
