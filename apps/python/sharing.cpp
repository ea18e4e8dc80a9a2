#include "apps/python/sharing.hpp"

#include <tuple>

#include "apps/python/bindings.hpp"
#include "apps/python/process.hpp"
#include "apps/python/results.hpp"
#include "passes/core/frame.hpp"

namespace fragsight::python {

std::shared_ptr<Session> SharedContext::session() {
  const std::scoped_lock lock(mutex_);
  if (!session_) session_ = std::make_shared<Session>(options_);
  return session_;
}

void SharedContext::close() {
  if (driversAreInherited()) return;
  const std::scoped_lock lock(mutex_);
  session_.reset();
}

SharedFrame::SharedFrame(const py::dict& keywords)
    : pixels_(viewOf(keywords["image"], Content::BytesOrFloats, "the image")), bgr_(pixels_.values) {
  const Options options(keywords);
  if (options.rgb() && bgr_.channels() > 1) bgr_ = cv::Mat(bgr_.size(), bgr_.type());
  frame_ = std::make_unique<Frame>(bgr_, FrameInfo{options.get<double>("time"), options.get<int>("stream")});
}

SharedFrame::~SharedFrame() {
  // Its textures are the parent's.
  if (driversAreInherited() && !sessions_.empty()) std::ignore = frame_.release();
}

void SharedFrame::convert() {
  if (bgr_.data != pixels_.values.data) std::call_once(converted_, [&] { rgbAsBgr(pixels_.values, bgr_); });
}

Frame SharedFrame::sharedIn(const std::shared_ptr<Session>& session) {
  convert();
  const std::scoped_lock lock(mutex_);
  if (std::ranges::find(sessions_, session) == sessions_.end()) sessions_.push_back(session);
  return *frame_;
}

Frame SharedFrame::exclusive() {
  convert();
  ++exclusiveUploads_;
  return exclusiveFrame(bgr_, frame_->info());
}

cv::Mat SharedFrame::pixels() {
  ++exclusiveUploads_;
  return pixels_.values;
}

int SharedFrame::uploads() const { return dataOf(*frame_).uploadCount() + exclusiveUploads_; }

Input::Input(py::handle image, Content content, double maxMegapixels) {
  if (py::isinstance<py::array>(image) || !py::isinstance(image, publicClass("Frame"))) {
    array = viewOf(image, content, "the image", maxMegapixels);
    return;
  }
  owner = image.attr("_native");
  frame = owner.cast<SharedFrame*>();
}

void bindSharing(py::module_& module) {
  const auto open = [](SharedContext& context) {
    DeviceInfo device;
    withoutGil([&] { device = context.session()->context().info(); });
    return toPython(device);
  };
  py::class_<SharedContext, std::shared_ptr<SharedContext>>(module, "Context", py::module_local())
      .def(py::init<const py::dict&>())
      .def("open", open)
      .def("close", &SharedContext::close);
  py::class_<SharedFrame>(module, "Frame", py::module_local())
      .def(py::init<const py::dict&>())
      .def("uploads", &SharedFrame::uploads);
}

}  // namespace fragsight::python
