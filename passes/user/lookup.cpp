#include "passes/user/lookup.hpp"

#include <stb_image.h>

#include <memory>

#include "engine/fail.hpp"

namespace fragsight::user {

cv::Mat decodeLookup(const std::filesystem::path& path, std::string_view file) {
  constexpr double kMaxLookupPixels = 4096 * 4096;
  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const auto length = static_cast<int>(file.size());
  cv::Size size;
  int stored = 0;
  if (stbi_info_from_memory(bytes, length, &size.width, &size.height, &stored) != 0 &&
      cv::Size2d(size).area() > kMaxLookupPixels) {
    fail(ErrorKind::File, "{} is {}x{}; a lookup may have as many pixels as 4096x4096", path.string(), size.width,
         size.height);
  }
  const std::unique_ptr<stbi_us, decltype(&stbi_image_free)> pixels(
      stbi_load_16_from_memory(bytes, length, &size.width, &size.height, &stored, 4), stbi_image_free);
  if (!pixels) fail(ErrorKind::File, "{} is damaged, or is no picture; save it as PNG", path.string());
  cv::Mat texels;
  cv::Mat(size, CV_16UC4, pixels.get()).convertTo(texels, CV_32F, 1.0 / 65535);
  return texels;
}

}  // namespace fragsight::user
