#include "passes/pose/movenet.hpp"

#include <cmath>

#include "passes/core/skeleton.hpp"

namespace fragsight {
namespace {

constexpr int kPoints = kKeypointNames.size();

/// The published files decode inside, and give a y, an x and a score for each keypoint.
bool decodesInside(const NetworkModel& model) {
  return model.outputs().size() == 1 && model.outputs()[0].shape == nn::Shape{1, 1, kPoints, 3};
}

/// It gives the centres, the heat maps, the offsets and the regression.
bool isTrunk(const NetworkModel& model) {
  constexpr std::array kChannels{1, kPoints, 2 * kPoints, 2 * kPoints};
  const auto fits = [&](int channels, const TensorInfo& output) {
    const nn::Shape& first = model.outputs()[0].shape.value_or(nn::Shape());
    return first.size() == 4 && first[2] > 0 && first[3] > 0 &&
           output.shape == nn::Shape{first[0], channels, first[2], first[3]};
  };
  return std::ranges::equal(kChannels, model.outputs(), fits);
}

}  // namespace

bool MoveNet::recognises(const NetworkModel& model) {
  return (decodesInside(model) || isTrunk(model)) && nn::PictureInput(model).size;
}

MoveNet::MoveNet(engine::Workspace& workspace, const NetworkModel& model, const ObjectOptions& options)
    : size_(nn::PictureInput(model).size.value()),
      centres_(workspace.device()),
      peaks_(workspace.device()),
      batcher_(workspace, model,
               {.network = {.precision = options.precision,
                            .pixels = decodesInside(model) ? PixelRange::Bytes : PixelRange::Signed},
                .batch = options.batch},
               [this, inside = decodesInside(model)](nn::BatchOutputs& outputs) {
                 return inside ? outputs.listMeans(1) : decodeTrunk(outputs);
               }) {}

nn::Crop MoveNet::squareAround(const cv::Rect2f& box, float enlargement) const {
  const cv::Size2f size = size_;
  const cv::Size2f area = size * (enlargement * std::max(box.width / size.width, box.height / size.height));
  return {size_, {(box.tl() + box.br() - cv::Point2f(area)) / 2, area}};
}

// This margin is the usual one of top-down pose estimation.
nn::Crop MoveNet::cropAround(const cv::Rect2f& box) const { return squareAround(box, 1.25F); }
nn::Crop MoveNet::cropOf(cv::Size picture) const { return squareAround({{}, cv::Size2f(picture)}, 1); }

std::vector<Keypoint> MoveNet::keypointsIn(const nn::Crop& crop, std::span<const float> numbers) {
  std::vector<Keypoint> keypoints;
  for (; numbers.size() >= 3; numbers = numbers.subspan(3)) {
    const cv::Point2f place = crop.area.tl() + cv::Point2f(numbers[1] * crop.area.width, numbers[0] * crop.area.height);
    const bool finite = std::isfinite(place.x + place.y + numbers[2]);
    keypoints.push_back(finite ? Keypoint{place, numbers[2]} : Keypoint{{}, 0});
  }
  return keypoints;
}

void MoveNet::decodeTrunk(nn::BatchOutputs& outputs) {
  const cv::Size cells(outputs.shapeOf(0)[2], outputs.shapeOf(0)[1]);
  const int images = outputs.images;
  outputs.expect(std::size_t{3} * kPoints);
  outputs.read({"centres", "pose/centres.glsl", {0}}, centres_.reshape({Format::RGBA32F, {cells.height, images}}),
               {{"cells", cells}});
  outputs.read({"peaks", "pose/peaks.glsl", {1, 3}},
               peaks_.reshape({Format::RGBA32F, {cells.height, images * kPoints}}),
               {{"cells", cells}, {"rowBests", centres_}});
  outputs.list({"keypoints", "pose/keypoints.glsl", {1, 2}}, {kPoints, images},
               {{"cells", cells}, {"rowBests", peaks_}});
}

}  // namespace fragsight
