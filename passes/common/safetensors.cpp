#include "passes/common/safetensors.hpp"

#include <zlib.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <nlohmann/json.hpp>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"

namespace fragsight {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);
constexpr const char* kMetadata = "__metadata__";

constexpr const char* kChecksum = "crc32";

std::string checksumOf(const TensorFile& file) {
  uLong sum = 0;
  for (const auto& [name, tensor] : file.tensors) {
    if (tensor.values.empty()) continue;  // Given no data, zlib starts again.
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(tensor.values.data()), tensor.values.size() * sizeof(float));
  }
  for (const auto& [name, blob] : file.blobs)
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(blob.data()), blob.size());
  return fmt::format("{:08x}", sum);
}

std::uint64_t headerLength(std::string_view bytes) {
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), kLengthBytes);
  return length;
}

std::string_view bytesOf(const std::string& name, const nlohmann::json& entry, std::string_view data) {
  const std::uint64_t begin = entry.at("data_offsets").at(0);
  const std::uint64_t end = entry.at("data_offsets").at(1);
  if (begin > end || end > data.size()) fail(ErrorKind::Model, "the file is cut short in the tensor '{}'", name);
  return data.substr(begin, end - begin);
}

SavedTensor decodeTensor(const std::string& name, const nlohmann::json& entry, std::string_view data) {
  if (entry.at("dtype") != "F32") fail(ErrorKind::Model, "the tensor '{}' is not F32", name);
  const std::string_view own = bytesOf(name, entry, data);
  SavedTensor tensor{.shape = entry.at("shape"), .values = {}};
  double bytes = sizeof(float);
  for (const int side : tensor.shape) bytes *= side;
  if (bytes != static_cast<double>(own.size())) fail(ErrorKind::Model, "the tensor '{}' does not fill its shape", name);
  tensor.values.resize(own.size() / sizeof(float));
  own.copy(reinterpret_cast<char*>(tensor.values.data()), own.size());
  return tensor;
}

}  // namespace

bool TensorFile::recognises(std::string_view bytes) {
  constexpr std::uint64_t kMaxHeaderLength = 100'000'000;
  return bytes.size() > kLengthBytes && bytes[kLengthBytes] == '{' && headerLength(bytes) <= kMaxHeaderLength;
}

TensorFile TensorFile::decode(std::string_view bytes) {
  if (!recognises(bytes)) fail(ErrorKind::Model, "it is not a safetensors file");
  const std::uint64_t length = headerLength(bytes);
  if (length > bytes.size() - kLengthBytes) fail(ErrorKind::Model, "the file is cut short in its header");
  TensorFile file;
  try {
    const auto header = nlohmann::json::parse(bytes.substr(kLengthBytes, length));
    for (const auto& [name, entry] : header.items()) {
      if (name == kMetadata) {
        entry.get_to(file.metadata);
      } else if (entry.at("dtype") == "U8") {
        file.blobs[name] = bytesOf(name, entry, bytes.substr(kLengthBytes + length));
      } else {
        file.tensors[name] = decodeTensor(name, entry, bytes.substr(kLengthBytes + length));
      }
    }
  } catch (const nlohmann::json::exception& error) {
    fail(ErrorKind::Model, "its header is damaged ({})", error.what());
  }
  if (const auto stated = file.metadata.extract(kChecksum); stated && stated.mapped() != checksumOf(file))
    fail(ErrorKind::Model, "it is damaged: its weights do not match the crc32 in its metadata");
  return file;
}

std::string TensorFile::encode() const {
  nlohmann::json header{{kMetadata, metadata}};
  header[kMetadata][kChecksum] = checksumOf(*this);
  std::string data;
  for (const auto& [name, tensor] : tensors) {
    const std::size_t begin = data.size();
    data.append(reinterpret_cast<const char*>(tensor.values.data()), tensor.values.size() * sizeof(float));
    header[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {begin, data.size()}}};
  }
  for (const auto& [name, blob] : blobs) {
    header[name] = {
        {"dtype", "U8"}, {"shape", {blob.size()}}, {"data_offsets", {data.size(), data.size() + blob.size()}}};
    data += blob;
  }
  std::string text = header.dump();
  text.resize(roundUp(static_cast<int>(text.size()), kLengthBytes), ' ');  // Aligns the data for readers that map it.
  const std::uint64_t length = text.size();
  return std::string(reinterpret_cast<const char*>(&length), kLengthBytes) + text + data;
}

}  // namespace fragsight
