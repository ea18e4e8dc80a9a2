#include "apps/media/codecs.hpp"
#include "apps/media/cut_short.hpp"
#include "apps/media/sources.hpp"
#include "engine/fail.hpp"
#include "passes/common/whole_file.hpp"

namespace fragsight::media {

void requireMegapixels(cv::Size size, double most) {
  if (static_cast<double>(size.width) * size.height > most * 1e6)
    fail(ErrorKind::File, "it is {}x{}, past the limit of {:g} megapixels", size.width, size.height, most);
}

cv::Mat readImage(const std::filesystem::path& path, const Admit& admit) {
  requireReadable(path);
  cv::Mat image = decodeImage(
      path, admit ? admit : [](cv::Size size) { requireMegapixels(size, kDefaultMegapixels); });
  if (isCutShort(path)) fail(ErrorKind::File, "the file breaks off before the end of its picture");
  if (image.empty())
    fail(ErrorKind::File, "the file is damaged, or is not an image that this build reads: {}", codecSummary());
  return image;
}

void writeImage(const std::filesystem::path& path, const cv::Mat& image) {
  const std::vector<uchar> bytes = encodeImage(image, lowerCaseExtension(path) == ".png");
  if (bytes.empty())
    fail(ErrorKind::File, "cannot write {}: its format cannot hold {}x{}", path.string(), image.cols, image.rows);
  writeFileInPlace(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace fragsight::media
