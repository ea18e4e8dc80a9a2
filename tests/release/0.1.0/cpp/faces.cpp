#include <fragsight/face_detector.hpp>

#include "check.hpp"

using namespace fragsight;

namespace {

void checkTypes() {
  const FaceOptions usual;
  CHECK(usual.executor == Executor::Auto && usual.cuda == Cuda::Auto && !usual.threshold && !usual.minSize);
  CHECK(!usual.maxSize && !usual.scaleStep && !usual.stride && !usual.maxFaces);
  CHECK(usual.framesInFlight == 3 && !usual.timePasses);
  const FaceOptions named{.executor = Executor::Compute,
                          .cuda = Cuda::On,
                          .threshold = 1,
                          .minSize = 2,
                          .maxSize = 3,
                          .scaleStep = 4,
                          .stride = 5,
                          .maxFaces = 6,
                          .framesInFlight = 7,
                          .timePasses = true};
  for (const auto& o : {named, FaceOptions{Executor::Compute, Cuda::On, 1, 2, 3, 4, 5, 6, 7, true}}) {
    CHECK(o.executor == Executor::Compute && o.cuda == Cuda::On && *o.threshold == 1 && *o.minSize == 2);
    CHECK(*o.maxSize == 3 && *o.scaleStep == 4 && *o.stride == 5 && *o.maxFaces == 6);
    CHECK(o.framesInFlight == 7 && o.timePasses);
  }
  CHECK(Face{{1, 2, 3, 4}, 5, 6, 7, 8} == Face{.box = {1, 2, 3, 4}, .score = 5, .yaw = 6, .roll = 7, .pitch = 8});
  CHECK(Face() == Face{{}, 0, 0, 0, std::nullopt} && Face() != Face{{}, 1});
}

bool showsTheFace(const std::vector<Face>& found) {
  const auto& [box, score, yaw, roll, pitch] = found.at(0);
  return overlap(as<cv::Rect2f>(box), {26, 26, 45, 45}) > 0.5F && as<float>(score) > 0.5F && score <= 1 &&
         near(as<float>(yaw), 0, 25) && near(as<float>(roll), 0, 25) &&
         near(as<std::optional<float>>(pitch).value_or(0), 0, 25);
}

}  // namespace

void checkFaces() {
  checkTypes();
  FaceModel model = FaceModel::load("stored/models/faces-direct.safetensors");
  CHECK(as<float>(std::as_const(model).threshold()) == 0.5F);
  model = FaceModel::standard();
  CHECK_THROWS(File, FaceModel::load("missing.safetensors"));
  CHECK_THROWS(Model, FaceModel::load("stored/models/signs.safetensors"));

  const Context context = Context::adopt();
  const cv::Mat image = picture("face");
  FaceDetector detector = moved(FaceDetector(context, model, {.cuda = Cuda::Off, .timePasses = true}));
  CHECK(std::as_const(detector).executor() != Executor::Auto && !std::as_const(detector).usesCuda());
  const auto found = as<std::vector<Face>>(detector.detect(image));
  CHECK(showsTheFace(found) && found[0].pitch.has_value());
  checkInspection(context, detector);
  CHECK(showsTheFace(detector.detect(context.wrap(upload(image)))));
  CHECK(showsTheFace(detector.detect({upload(withChannels(image, 4)), image.size()})));
  const auto [first, second] = twoInFlight(detector, image);
  CHECK(showsTheFace(first) && showsTheFace(second));
  detector.setThreshold(1);
  CHECK(detector.detect(image).empty());

  FaceDetector paper = {context, FaceModel::paper()};
  const std::vector<Face> faces = paper.detect(image);
  CHECK(showsTheFace(faces) && !faces[0].pitch);
  if (!context.cuda().problem.empty()) CHECK_THROWS(Device, FaceDetector(context, model, {.cuda = Cuda::On}));
}
