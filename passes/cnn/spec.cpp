#include "passes/cnn/spec.hpp"

#include "passes/cnn/network.hpp"

namespace fragsight {
namespace {

FaceModel faceModelNamed(const std::string& name) {
  if (name == "default") return FaceModel::standard();
  return name == "paper" ? FaceModel::paper() : FaceModel::load(name);
}

std::vector<Option> faceOptions() {
  using Own = FaceSettings;
  const auto fromZeroToOne = [](const Settings& settings) {
    return Slider{{0, 1}, std::any_cast<const Own&>(settings).model->threshold()};
  };
  std::vector options{
      bound<Own>(&Own::threshold, {.name = "threshold",
                                   .flag = "--threshold",
                                   .help = "The lowest score to report, from 0 to 1; by default the model's",
                                   .noun = "the threshold",
                                   .range = {0, 1},
                                   .live = true,
                                   .slider = fromZeroToOne}),
      bound<Own>(&Own::stride, {.name = "stride",
                                .flag = "--window-stride",
                                .help = "Pixels between windows: 4 for speed, 2 or 1 for precision"}),
      bound<Own>(&Own::maxFaces, {.name = "max_faces",
                                  .flag = "--max",
                                  .help = "Report only this many of the best in each frame",
                                  .noun = "the most faces",
                                  .range = {1}})};
  addPyramidOptions<Own>(options, "face's side", [](const Own& own) {
    const FaceNetwork& network = networkOf(*own.model);
    return std::pair<double, double>(network.faceSize / std::sqrt(network.scaleStep), network.scaleStep);
  });
  return withEngineOptions<Own>(std::move(options));
}

Schema faceSchema() {
  return described<Face>({.type = "Face",
                          .help = "A square from eyebrows to chin, a score from 0 to 1, and the pose in degrees. Yaw "
                                  "is positive with the nose towards the image's left, roll clockwise, and pitch "
                                  "looking up. Pitch is empty if the model does not give it.",
                          .objects = "face",
                          .columnOrder = {"box", "score", "yaw", "pitch", "roll"}},
                         {{boxField(), &Face::box},
                          {scoreField(), &Face::score},
                          {{.name = "yaw", .decimals = 2}, &Face::yaw},
                          {{.name = "roll", .decimals = 2}, &Face::roll},
                          {{.name = "pitch", .decimals = 2, .optional = true}, &Face::pitch}});
}

/// With x to the right, y down and z towards the viewer.
cv::Matx33f rotationOf(const Face& face) {
  const auto about = [](int axis, float degrees) {
    const int from = (axis + 1) % 3;
    const int to = (axis + 2) % 3;
    const float radians = degrees * static_cast<float>(CV_PI / 180);
    cv::Matx33f turn = cv::Matx33f::eye();
    turn(from, from) = turn(to, to) = std::cos(radians);
    turn(to, from) = std::sin(radians);
    turn(from, to) = -std::sin(radians);
    return turn;
  };
  return about(2, face.roll) * about(0, face.pitch.value_or(0)) * about(1, -face.yaw);
}

/// The head's axes are red to its own left, green to its crown, and yellow with a dot ahead.
void addAxes(Drawing& drawing, const Face& face) {
  const float side = std::max(face.box.width, face.box.height);
  const cv::Point2f centre = (face.box.tl() + face.box.br()) / 2;
  const cv::Matx33f head = rotationOf(face);
  const auto tip = [&](int axis, float length) {
    return centre + cv::Point2f(head(0, axis), head(1, axis)) * (side * length);
  };
  drawing.emplace_back(Polyline{{centre, tip(0, 0.4F)}, kRed, false});
  drawing.emplace_back(Polyline{{centre, tip(1, -0.4F)}, kGreen, false});
  drawing.emplace_back(Polyline{{centre, tip(2, 0.8F)}, kYellow, false});
  drawing.emplace_back(Dot{tip(2, 0.8F), kYellow, 3});
}

Drawing drawFaces(const Result& result, cv::Size /*picture*/) {
  Drawing drawing;
  const auto& faces = result.items<Face>();
  for (auto face = faces.rbegin(); face != faces.rend(); ++face) {
    Label& label = addScoredBox(drawing, face->box, face->score);
    label.detail = fmt::format("   yaw {}°  roll {}°", cvRound(face->yaw), cvRound(face->roll));
    if (face->pitch) label.detail += fmt::format("  pitch {}°", cvRound(*face->pitch));
    label.room = faces.size() == 1 ? std::numeric_limits<float>::infinity() : 1.6F * face->box.width;
    addAxes(drawing, *face);
  }
  return drawing;
}

void layOutNetwork(const Settings& /*settings*/, std::string_view name, TextureLayout& layout) {
  if (layout.unpackPyramid(name)) return;
  layout.colours = false;
  if (name.starts_with("layer")) {
    layout.unpack(Packing::CnnChannels, layout.texture.layers > 0 ? layout.size * 2 : layout.size, 8,
                  "The layer's channels, in groups of eight that lie one below the other.");
  } else if (name == "logits") {
    layout.note = "How much each window looks like a face.";
  }
}

}  // namespace

const Spec& facesSpec() {
  static const Spec kSpec{
      .name = "faces",
      .help = "Find faces and their pose",
      .details = "Results come best first. The shipped models are for non-commercial research only.",
      .type = "FaceDetector",
      .method = "detect",
      .defaults = FaceSettings(),
      .model = bound<FaceSettings>(
          {"FaceModel", "default, paper (both for non-commercial research only), or a model file", "standard"},
          faceModelNamed),
      .options = faceOptions(),
      .schema = faceSchema(),
      .draw = drawFaces,
      .layOut = layOutNetwork,
      .make = makeFacePipeline};
  return kSpec;
}

}  // namespace fragsight
