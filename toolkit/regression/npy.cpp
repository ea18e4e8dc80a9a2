#include "toolkit/regression/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <opencv2/core.hpp>
#include <vector>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "passes/common/half.hpp"
#include "passes/common/whole_file.hpp"
#include "passes/nn/shape.hpp"

namespace fragsight::regression {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr int kPreambleBytes = 10;  // The magic, the version and the header's length.

struct MatrixType {
  std::string_view name;
  int depth;
};
constexpr std::array<MatrixType, 8> kMatrixTypes{{{"|u1", CV_8U},
                                                  {"|i1", CV_8S},
                                                  {"<u2", CV_16U},
                                                  {"<i2", CV_16S},
                                                  {"<i4", CV_32S},
                                                  {"<u4", CV_32S},
                                                  {"<f4", CV_32F},
                                                  {"<f8", CV_64F}}};

struct TensorType {
  std::string_view name;
  std::size_t bytes;
  float (*read)(const char*);
};

template <typename Element>
constexpr TensorType tensorType(std::string_view name) {
  return {name, sizeof(Element), [](const char* bytes) {
            std::array<char, sizeof(Element)> own{};
            std::memcpy(own.data(), bytes, own.size());
            return static_cast<float>(std::bit_cast<Element>(own));
          }};
}

constexpr std::array kTensorTypes{
    tensorType<Half>("<f2"),          tensorType<float>("<f4"),         tensorType<double>("<f8"),
    tensorType<std::uint8_t>("|b1"),  tensorType<std::uint8_t>("|u1"),  tensorType<std::int8_t>("|i1"),
    tensorType<std::uint16_t>("<u2"), tensorType<std::int16_t>("<i2"),  tensorType<std::uint32_t>("<u4"),
    tensorType<std::int32_t>("<i4"),  tensorType<std::uint64_t>("<u8"), tensorType<std::int64_t>("<i8")};

/// What stands between the two marks after a key of the header, which is a Python dictionary.
std::string_view field(std::string_view header, std::string_view key, char open, char close) {
  const std::size_t start = header.find(open, header.find(':', header.find(key)));
  const std::size_t end = start == std::string_view::npos ? start : header.find(close, start + 1);
  if (end == std::string_view::npos) fail(ErrorKind::File, "its header lacks {}", key);
  return header.substr(start + 1, end - start - 1);
}

/// A file, taken apart.
struct Array {
  explicit Array(std::string_view bytes) {
    if (bytes.size() < kPreambleBytes || !bytes.starts_with(kMagic)) fail(ErrorKind::File, "it is not a .npy file");
    if (bytes[6] != 1)
      fail(ErrorKind::File, "it is in version {} of the .npy format, not 1", static_cast<int>(bytes[6]));
    std::uint16_t headerBytes = 0;
    std::memcpy(&headerBytes, &bytes[8], sizeof headerBytes);
    const std::string_view header = bytes.substr(kPreambleBytes, headerBytes);
    data = bytes.substr(kPreambleBytes + header.size());
    type = field(header, "descr", '\'', '\'');
    fortranOrder = header.find("True") != std::string_view::npos;
    std::string_view text = field(header, "shape", '(', ')');
    for (std::size_t at = text.find_first_not_of(", "); at != std::string_view::npos;
         at = text.find_first_not_of(", ")) {
      int side = -1;
      const char* end = std::from_chars(&text[at], text.end(), side).ptr;
      if (side < 0) fail(ErrorKind::File, "its shape is damaged");
      shape.push_back(side);
      text = {end, text.end()};
    }
  }

  void requireWhole(std::size_t elementBytes) const {
    if (nn::volumeOf(shape) * static_cast<double>(elementBytes) != static_cast<double>(data.size()))
      fail(ErrorKind::File, "its length does not match its shape, so it is cut short or damaged");
  }

  std::string_view type;
  bool fortranOrder;
  std::vector<int> shape;
  std::string_view data;
};

std::string preambleFor(std::string_view type, const std::vector<int>& shape) {
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", type,
                                   fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  header.resize(roundUp(kPreambleBytes + static_cast<int>(header.size()) + 1, 64) - kPreambleBytes, ' ');
  header.back() = '\n';
  return std::string(kMagic) + std::string{1, 0, static_cast<char>(header.size()), 0} + header;
}

Tensor decodeNpyTensor(std::string_view bytes) {
  const Array array(bytes);
  const auto* type = std::ranges::find(kTensorTypes, array.type, &TensorType::name);
  if (type == kTensorTypes.end()) fail(ErrorKind::File, "its type is {}; save it as float32", array.type);
  array.requireWhole(type->bytes);
  Tensor tensor{array.shape, std::vector<float>(array.data.size() / type->bytes)};
  for (std::size_t i = 0; i < tensor.values.size(); ++i) {
    // In Fortran's order, which a transposed array may be saved in, the first axis runs fastest.
    std::size_t place = array.fortranOrder ? 0 : i;
    for (std::size_t rest = i, axis = array.fortranOrder ? array.shape.size() : 0; axis-- > 0;
         rest /= array.shape[axis])
      place = place * array.shape[axis] + rest % array.shape[axis];
    tensor.values[i] = type->read(&array.data[place * type->bytes]);
  }
  return tensor;
}

template <typename Decode>
auto readAs(const std::filesystem::path& path, Decode decode) {
  const std::string bytes = readWholeFile(path, 4000);
  try {
    return decode(bytes);
  } catch (const Error& error) {
    fail(error.kind(), "cannot read {}: {}", path.string(), error.what());
  }
}

}  // namespace

std::string encodeNpy(const cv::Mat& values, Signedness words) {
  const auto* type = std::ranges::find(kMatrixTypes, values.depth(), &MatrixType::depth);
  if (values.empty() || values.dims != 2 || type == kMatrixTypes.end())
    fail(ErrorKind::Argument, "only a matrix of integers or floats, with rows and columns, can be saved as .npy");
  std::vector shape{values.rows, values.cols};
  if (values.channels() > 1) shape.push_back(values.channels());
  std::string bytes =
      preambleFor(values.depth() == CV_32S && words == Signedness::Unsigned ? "<u4" : type->name, shape);
  for (int row = 0; row < values.rows; ++row) bytes.append(values.ptr<char>(row), values.cols * values.elemSize());
  return bytes;
}

std::string encodeNpy(const Tensor& tensor) {
  std::string bytes =
      preambleFor(std::array{"<f4", "<i8", "|b1"}.at(static_cast<std::size_t>(tensor.type)), tensor.shape);
  const auto append = [&](auto element) { bytes.append(reinterpret_cast<const char*>(&element), sizeof element); };
  for (const float value : tensor.values) {
    if (tensor.type == ElementType::Float) append(value);
    if (tensor.type == ElementType::Integer) append(std::int64_t{std::llround(value)});
    if (tensor.type == ElementType::Bool) append(value != 0);
  }
  return bytes;
}

cv::Mat decodeNpy(std::string_view bytes) {
  Array array(bytes);
  const auto* type = std::ranges::find(kMatrixTypes, array.type, &MatrixType::name);
  if (type == kMatrixTypes.end()) fail(ErrorKind::File, "its type is not one of a texture; save it as float32");
  if (array.fortranOrder) fail(ErrorKind::File, "it is in Fortran order; save it after numpy.ascontiguousarray");
  std::vector<int>& shape = array.shape;
  if (nn::volumeOf(shape) == 0) fail(ErrorKind::File, "its array is empty");
  if (shape.size() == 2) shape.push_back(1);
  if (shape.size() != 3 || shape[2] > CV_CN_MAX)
    fail(ErrorKind::File, "its shape is neither (rows, columns) nor (rows, columns, channels)");
  array.requireWhole(CV_ELEM_SIZE1(type->depth));
  cv::Mat values(shape[0], shape[1], CV_MAKETYPE(type->depth, shape[2]));
  std::memcpy(values.data, array.data.data(), array.data.size());
  return values;
}

void writeNpy(const std::filesystem::path& path, const cv::Mat& values, Signedness words) {
  writeWholeFile(path, encodeNpy(values, words));
}

cv::Mat readNpy(const std::filesystem::path& path) { return readAs(path, decodeNpy); }
Tensor readNpyTensor(const std::filesystem::path& path) { return readAs(path, decodeNpyTensor); }

}  // namespace fragsight::regression
