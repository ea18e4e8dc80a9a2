#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "engine/fail.hpp"
#include "passes/common/safetensors.hpp"

namespace fragsight {

struct ModelFormat {
  const char* kind;
  int version;  ///< The one that is written, and the newest that is read.
};

constexpr int kMaxModelMegabytes = 256;

/// It also takes the name of a downloaded model.
std::string readModelFile(const std::filesystem::path& path);

/// What `decode` makes of the file's bytes. If it refuses them, the error names the file.
template <typename Decode>
auto loadModel(const std::filesystem::path& path, Decode decode) {
  const std::string bytes = readModelFile(path);
  try {
    return decode(bytes);
  } catch (const Error& error) {
    fail(ErrorKind::Model, "the model {} cannot be used: {}", path.string(), error.what());
  }
}

/// The file of that name under assets/models, as it was when the library was built.
std::string_view shippedModel(std::string_view name);
/// A build may leave some out for their licence.
bool isShipped(std::string_view name);

/// For a value in a model's metadata. Throws unless it is one of the names.
int indexOfName(const std::string& name, std::span<const std::string_view> names);

/// Throws unless the bytes hold a model of that kind, in a version that this build reads.
TensorFile decodeModel(std::string_view bytes, ModelFormat format);

/// Adds the kind and version to the metadata.
std::string encodeModel(TensorFile file, ModelFormat format);

}  // namespace fragsight
