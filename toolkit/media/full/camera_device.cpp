#include "toolkit/media/full/camera_device.hpp"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "engine/fail.hpp"

namespace fragsight::media {
namespace {

/// The system's error, or 0. Asking for no buffers changes nothing, but is refused while another program has some.
int tryCamera(const std::string& device) {
  const int file = open(device.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return errno;
  v4l2_requestbuffers none{};
  none.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
  none.memory = V4L2_MEMORY_MMAP;
  const int error = ioctl(file, VIDIOC_REQBUFS, &none) == 0 ? 0 : errno;
  close(file);
  return error;
}

}  // namespace

void requireCamera(int index) {
  const std::string device = fmt::format("/dev/video{}", index);
  switch (const int error = tryCamera(device)) {
    case 0:
      return;
    case ENOENT:
    case ENODEV:
    case ENXIO:
      fail(ErrorKind::File, "no camera is at {}; plug one in, or name another camera or a file", device);
    case EACCES:
    case EPERM:
      fail(ErrorKind::File, "there is no permission to use {}; join the group video", device);
    case EBUSY:
      fail(ErrorKind::File, "{} is in use by another program; close that one", device);
    case EINVAL:
    case ENOTTY:
      fail(ErrorKind::File, "{} gives no pictures; a camera often has two numbers, so try another", device);
    default:
      fail(ErrorKind::File, "{} cannot be opened: {}", device, std::generic_category().message(error));
  }
}

}  // namespace fragsight::media
