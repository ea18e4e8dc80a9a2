// Preloaded into the viewer, this stands in for the V4L2 driver of every /dev/videoN, so that OpenCV's own camera code
// runs. The device is the named pipe "camera" in the working folder, and each record that a test writes is a frame.
// The camera is busy while there is a file "busy".

#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace {

struct Record {
  std::int64_t level;  ///< The frame's grey. If it is negative, the camera has been unplugged.
  std::int64_t microseconds;
};

std::atomic<int> device = -1;
v4l2_pix_format picture = [] {
  v4l2_pix_format first{};
  first.width = 160;
  first.height = 120;
  return first;
}();
v4l2_fract period{1, 30};
void* pixels = nullptr;

template <typename Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

int refuse(int error) {
  errno = error;
  return -1;
}

int exchangeFormat(v4l2_pix_format& format, bool set) {
  if (set) picture = format;
  picture.pixelformat = V4L2_PIX_FMT_BGR24;
  picture.bytesperline = 3 * picture.width;
  picture.sizeimage = picture.bytesperline * picture.height;
  format = picture;
  return 0;
}

int deliver(v4l2_buffer& buffer) {
  Record record{};
  if (read(device, &record, sizeof record) != sizeof record) return refuse(EAGAIN);
  if (record.level < 0) return refuse(ENODEV);
  std::memset(pixels, static_cast<int>(record.level), picture.sizeimage);
  buffer.index = 0;
  buffer.length = buffer.bytesused = picture.sizeimage;
  buffer.timestamp = {record.microseconds / 1'000'000, record.microseconds % 1'000'000};
  return 0;
}

int answer(unsigned request, void* argument) {
  switch (request) {
    case VIDIOC_QUERYCAP:
      static_cast<v4l2_capability*>(argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
      return 0;
    case VIDIOC_G_FMT:
    case VIDIOC_S_FMT:
      return exchangeFormat(static_cast<v4l2_format*>(argument)->fmt.pix, request == VIDIOC_S_FMT);
    case VIDIOC_S_PARM:
      period = static_cast<v4l2_streamparm*>(argument)->parm.capture.timeperframe;
      return 0;
    case VIDIOC_G_PARM:
      static_cast<v4l2_streamparm*>(argument)->parm.capture.timeperframe = period;
      return 0;
    case VIDIOC_REQBUFS:
      static_cast<v4l2_requestbuffers*>(argument)->count = 1;
      return access("busy", F_OK) == 0 ? refuse(EBUSY) : 0;
    case VIDIOC_QUERYBUF:
      static_cast<v4l2_buffer*>(argument)->length = picture.sizeimage;
      return 0;
    case VIDIOC_DQBUF:
      return deliver(*static_cast<v4l2_buffer*>(argument));
    default:
      return 0;
  }
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, modernize-avoid-variadic-functions): these are
// libc's.
// These replace the C library's, so they must be exported although the build hides symbols.
extern "C" {

[[gnu::visibility("default")]] int open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const auto mode = va_arg(rest, mode_t);
  va_end(rest);
  if (!std::string_view(path).starts_with("/dev/video")) return real(open, "open")(path, flags, mode);
  return device = real(open, "open")("camera", flags);
}

[[gnu::visibility("default")]] int close(int file) {
  int ours = file;
  device.compare_exchange_strong(ours, -1);
  return real(close, "close")(file);
}

[[gnu::visibility("default")]] int ioctl(int file, unsigned long request, ...) noexcept {
  std::va_list rest;
  va_start(rest, request);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  return file >= 0 && file == device ? answer(request, argument) : real(ioctl, "ioctl")(file, request, argument);
}

[[gnu::visibility("default")]] void* mmap(void* address, size_t length, int protection, int flags, int file,
                                          off_t offset) noexcept {
  if (file < 0 || file != device) return real(mmap, "mmap")(address, length, protection, flags, file, offset);
  return pixels = real(mmap, "mmap")(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, modernize-avoid-variadic-functions)
