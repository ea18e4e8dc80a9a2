#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace fragsight {

struct SavedTensor {
  std::vector<int> shape;
  std::vector<float> values;
};

/// The contents of a safetensors file whose tensors are F32, or U8 for plain bytes.
struct TensorFile {
  std::map<std::string, std::string> metadata;
  std::map<std::string, SavedTensor> tensors;
  std::map<std::string, std::string> blobs{};

  /// Whether the bytes start as a safetensors file does.
  static bool recognises(std::string_view bytes);
  /// Throws, saying what is wrong, unless the bytes are a whole file that matches its checksum, if it has one.
  static TensorFile decode(std::string_view bytes);
  [[nodiscard]] std::string encode() const;
};

}  // namespace fragsight
