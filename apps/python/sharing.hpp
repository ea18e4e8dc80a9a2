#pragma once

#include <fragsight/frame.hpp>

#include "apps/python/arrays.hpp"
#include "apps/python/session.hpp"

// What is behind `fragsight.Context` and `fragsight.Frame`.
namespace fragsight::python {

/// Gives its pipelines one session, which the first of them to be called starts.
class SharedContext {
 public:
  explicit SharedContext(const py::dict& keywords) : options_(Options(keywords)) {}

  std::shared_ptr<Session> session();
  /// The session ends once its pipelines and frames have let go of it too.
  void close();

 private:
  SessionOptions options_;
  std::mutex mutex_;
  std::shared_ptr<Session> session_;
};

class SharedFrame {
 public:
  explicit SharedFrame(const py::dict& keywords);
  ~SharedFrame();
  SharedFrame(const SharedFrame&) = delete;
  SharedFrame& operator=(const SharedFrame&) = delete;

  /// The frame for a pipeline that shares its upload with the others in that session.
  Frame sharedIn(const std::shared_ptr<Session>& session);
  /// The frame for a pipeline that uploads it for itself.
  Frame exclusive();
  /// The same for the convolver, which keeps the channels in the order that they have.
  cv::Mat pixels();

  /// Tests read this count, to see that sharing works.
  [[nodiscard]] int uploads() const;

 private:
  /// It waits for the first call, since OpenCV's threads do not survive a fork either.
  void convert();

  ArrayView pixels_;
  cv::Mat bgr_;
  std::once_flag converted_;
  std::atomic<int> exclusiveUploads_ = 0;
  std::mutex mutex_;
  /// An upload holds its context, which only the session's thread may destroy. So these outlive `frame_`.
  std::vector<std::shared_ptr<Session>> sessions_;
  std::unique_ptr<Frame> frame_;
};

/// An image that a call was given, as an array or as a frame. It is made and destroyed with the GIL.
struct Input {
  Input(py::handle image, Content content, double maxMegapixels);

  SharedFrame* frame = nullptr;
  py::object owner;  ///< It keeps `frame` alive.
  std::optional<ArrayView> array;
};

}  // namespace fragsight::python
