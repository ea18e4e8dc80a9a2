#include "passes/common/model_file.hpp"

#include <algorithm>
#include <charconv>

#include "engine/embedded.hpp"
#include "engine/fail.hpp"
#include "passes/common/model_cache.hpp"
#include "passes/common/whole_file.hpp"

namespace fragsight {

std::string readModelFile(const std::filesystem::path& path) {
  refuseCheckpoint(path);
  return readWholeFile(findModel(path), kMaxModelMegabytes);
}

namespace {

std::string shippedPath(std::string_view name) { return fmt::format("assets/models/{}.safetensors", name); }

}  // namespace

bool isShipped(std::string_view name) { return engine::embeddedFile(shippedPath(name)).has_value(); }

std::string_view shippedModel(std::string_view name) {
  const auto bytes = engine::embeddedFile(shippedPath(name));
  if (!bytes && name.starts_with("faces")) {
    fail(ErrorKind::Model,
         "this build leaves out the face models, which are for non-commercial research only; run `fragsight models get "
         "yunet`, and give --model yunet");
  }
  if (!bytes) fail(ErrorKind::Model, "this build lacks {}; restore that file and build again", shippedPath(name));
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
