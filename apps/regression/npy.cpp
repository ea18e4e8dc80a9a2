#include "apps/regression/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <opencv2/core.hpp>
#include <vector>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "passes/common/whole_file.hpp"

namespace fragsight::regression {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr int kPreambleBytes = 10;  // The magic, the version and the header's length.

struct ElementType {
  std::string_view name;
  int depth;
};
constexpr std::array<ElementType, 8> kElementTypes{{{"|u1", CV_8U},
                                                    {"|i1", CV_8S},
                                                    {"<u2", CV_16U},
                                                    {"<i2", CV_16S},
                                                    {"<i4", CV_32S},
                                                    {"<u4", CV_32S},
                                                    {"<f4", CV_32F},
                                                    {"<f8", CV_64F}}};

/// What stands between the two marks after a key of the header, which is a Python dictionary.
std::string_view field(std::string_view header, std::string_view key, char open, char close) {
  const std::size_t start = header.find(open, header.find(':', header.find(key)));
  const std::size_t end = start == std::string_view::npos ? start : header.find(close, start + 1);
  if (end == std::string_view::npos) fail(ErrorKind::File, "its header lacks {}", key);
  return header.substr(start + 1, end - start - 1);
}

std::vector<int> shapeOf(std::string_view header) {
  std::string_view text = field(header, "shape", '(', ')');
  std::vector<int> shape;
  for (std::size_t at = text.find_first_not_of(", "); at != std::string_view::npos; at = text.find_first_not_of(", ")) {
    int side = 0;
    const char* end = std::from_chars(&text[at], text.end(), side).ptr;
    if (side < 1) fail(ErrorKind::File, "its array is empty, or its shape is damaged");
    shape.push_back(side);
    text = {end, text.end()};
  }
  if (shape.size() == 2) shape.push_back(1);
  if (shape.size() != 3 || shape[2] > CV_CN_MAX)
    fail(ErrorKind::File, "its shape is neither (rows, columns) nor (rows, columns, channels)");
  return shape;
}

}  // namespace

std::string encodeNpy(const cv::Mat& values, Words words) {
  const auto* type = std::ranges::find(kElementTypes, values.depth(), &ElementType::depth);
  if (values.empty() || values.dims != 2 || type == kElementTypes.end())
    fail(ErrorKind::Argument, "only a matrix of integers or floats, with rows and columns, can be saved as .npy");
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}{}), }}",
                  values.depth() == CV_32S && words == Words::Unsigned ? "<u4" : type->name, values.rows, values.cols,
                  values.channels() == 1 ? "" : fmt::format(", {}", values.channels()));
  header.resize(roundUp(kPreambleBytes + static_cast<int>(header.size()) + 1, 64) - kPreambleBytes, ' ');
  header.back() = '\n';
  std::string bytes = std::string(kMagic) + std::string{1, 0, static_cast<char>(header.size()), 0} + header;
  for (int row = 0; row < values.rows; ++row) bytes.append(values.ptr<char>(row), values.cols * values.elemSize());
  return bytes;
}

cv::Mat decodeNpy(std::string_view bytes) {
  if (bytes.size() < kPreambleBytes || !bytes.starts_with(kMagic)) fail(ErrorKind::File, "it is not a .npy file");
  if (bytes[6] != 1) fail(ErrorKind::File, "it is in version {} of the .npy format, not 1", static_cast<int>(bytes[6]));
  std::uint16_t headerBytes = 0;
  std::memcpy(&headerBytes, &bytes[8], sizeof headerBytes);
  const std::string_view header = bytes.substr(kPreambleBytes, headerBytes);
  const std::string_view data = bytes.substr(kPreambleBytes + header.size());

  const auto* type = std::ranges::find(kElementTypes, field(header, "descr", '\'', '\''), &ElementType::name);
  if (type == kElementTypes.end()) fail(ErrorKind::File, "its type is not one of a texture; save it as float32");
  if (header.find("True") != std::string_view::npos)
    fail(ErrorKind::File, "it is in Fortran order; save it after numpy.ascontiguousarray");
  const std::vector<int> shape = shapeOf(header);
  const int matType = CV_MAKETYPE(type->depth, shape[2]);
  if (1.0 * shape[0] * shape[1] * CV_ELEM_SIZE(matType) != static_cast<double>(data.size()))
    fail(ErrorKind::File, "its length does not match its shape, so it is cut short or damaged");
  cv::Mat values(shape[0], shape[1], matType);
  std::memcpy(values.data, data.data(), data.size());
  return values;
}

void writeNpy(const std::filesystem::path& path, const cv::Mat& values, Words words) {
  writeWholeFile(path, encodeNpy(values, words));
}

cv::Mat readNpy(const std::filesystem::path& path) {
  const std::string bytes = readWholeFile(path, 4000);
  try {
    return decodeNpy(bytes);
  } catch (const Error& error) {
    fail(error.kind(), "cannot read {}: {}", path.string(), error.what());
  }
}

}  // namespace fragsight::regression
