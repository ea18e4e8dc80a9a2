#include <opencv2/imgcodecs.hpp>
#include <utility>

#include "apps/media/codecs.hpp"
#include "engine/fail.hpp"

namespace fragsight::media {
namespace {

/// cv::imread has no way to read a header alone. Its request for the picture's matrix is the first that tells the size.
class Gate : public cv::MatAllocator {
 public:
  /// Shows `admit` the next matrix that this thread makes.
  class Watch {
   public:
    explicit Watch(const Admit& admit) { watcher = &admit; }
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch() { watcher = nullptr; }
  };

  cv::UMatData* allocate(int dims, const int* sizes, int type, void* data, std::size_t* step, cv::AccessFlag access,
                         cv::UMatUsageFlags usage) const override {
    // A single row is a decoder's buffer, or too small to matter.
    if (watcher != nullptr && dims == 2 && sizes[0] > 1) (*std::exchange(watcher, nullptr))({sizes[1], sizes[0]});
    return cv::Mat::getStdAllocator()->allocate(dims, sizes, type, data, step, access, usage);
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    return cv::Mat::getStdAllocator()->allocate(data, access, usage);
  }
  void deallocate(cv::UMatData* data) const override { cv::Mat::getStdAllocator()->deallocate(data); }

 private:
  static inline thread_local const Admit* watcher = nullptr;
};

/// Before any thread starts, and never destroyed, since matrices are made to the last.
const Gate* const kGate = [] {
  auto* gate = new Gate;
  cv::Mat::setDefaultAllocator(gate);
  return gate;
}();

}  // namespace

const char* codecSummary() { return "JPEG, PNG, TIFF, WebP, BMP, PNM and JPEG 2000, and video by its extension"; }

cv::Mat decodeImage(const std::filesystem::path& path, const Admit& admit) {
  try {
    const Gate::Watch watch(admit);
    return cv::imread(path.string(), cv::IMREAD_ANYCOLOR);
  } catch (const cv::Exception& error) {
    if (error.err.find("CV_IO_MAX_IMAGE") != std::string::npos)
      fail(ErrorKind::File,
           "it is past the limit of 1,000 megapixels or a million pixels a side, which no option raises");
    fail(ErrorKind::File, "the image cannot be decoded ({})", error.err);
  }
}

std::vector<uchar> encodeImage(const cv::Mat& image, bool png) {
  std::vector<uchar> bytes;
  try {
    cv::imencode(png ? ".png" : ".jpg", image, bytes);
  } catch (const cv::Exception&) {
    bytes.clear();
  }
  return bytes;
}

}  // namespace fragsight::media
