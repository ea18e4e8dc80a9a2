#include "toolkit/batch/pictures.hpp"

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/batch/formats/format.hpp"
#include "toolkit/drawing/crops.hpp"
#include "toolkit/drawing/drawing.hpp"
#include "toolkit/following/detections.hpp"
#include "toolkit/regression/npy.hpp"
#include "toolkit/regression/texture_values.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;
using Kind = media::Source::Kind;

/// An item with a line of its own has no place in a list.
std::size_t cropNumber(const ScoredBox& found, std::size_t place, const Schema& schema) {
  return schema.layout == Schema::Layout::LineEach ? found.id.value_or(0) : place;
}

}  // namespace

Pictures::Pictures(const Settings& settings, const Inputs& inputs, const Task& task, outputs::OutputFiles& files,
                   int encoderThreads)
    : settings_(settings), inputs_(inputs), spec_(task.pipeline.spec()), files_(files) {
  const auto ownName = [](const fs::path& name, Kind /*kind*/) { return shortened(name); };
  if (settings.saveFolder) saved_.emplace(*settings.saveFolder, inputs, ownName);
  if (settings.cropsFolder) crops_.emplace(*settings.cropsFolder, inputs, ownName);
  if (settings.drawFolder)
    drawings_.emplace(Copies::Kind{"--draw", *settings.drawFolder}, settings, inputs, files, encoderThreads);
  if (!settings.redactFolder) return;
  const auto place = [](const std::string& target) { return fs::weakly_canonical(fs::absolute(target) / ""); };
  for (const std::optional<std::string>& other : {settings.drawFolder, settings.cropsFolder}) {
    if (other && place(*other) == place(*settings.redactFolder))
      fail(ErrorKind::Argument, "drawings and crops hide nothing, so --redact needs a place of its own");
  }
  redactions_.emplace(Copies::Kind{"--redact", *settings.redactFolder, true}, settings, inputs, files, encoderThreads);
}

std::vector<DrawnVideos*> Pictures::videos() {
  std::vector<DrawnVideos*> all;
  if (drawings_) all.push_back(&drawings_->videos());
  if (redactions_) all.push_back(&redactions_->videos());
  return all;
}

void Pictures::open(bool resumesVersion1) {
  resumesVersion1_ = resumesVersion1;
  if (drawings_) drawings_->open(resumesVersion1);
  if (redactions_) redactions_->open(false);
  if (saved_) makeFolder(saved_->folder());
  if (crops_) makeFolder(crops_->folder());
}

fs::path Pictures::savedFile(std::size_t source, int frame, const std::string& texture, const std::string& type) const {
  return fmt::format("{}.{}.{}", frameName((*saved_)[source], inputs_.kind(source), frame), texture, type);
}

fs::path Pictures::cropFile(std::size_t source, int frame, std::size_t number) const {
  return fmt::format("{}.{}.png", frameName((*crops_)[source], inputs_.kind(source), frame), number);
}

void Pictures::crop(const InputFrame& frame, std::span<const Line> lines) const {
  std::vector<ScoredBox> boxes;
  for (const Line& line : lines) std::ranges::move(boxesOf(line, spec_.schema), std::back_inserter(boxes));
  const cv::Mat picture = frame.picture.planes && !boxes.empty() ? bgrOf(*frame.picture.planes) : frame.picture.image;
  const CropStyle style{settings_.cropMargin, settings_.cropSize};
  for (std::size_t place = 0; place < boxes.size(); ++place) {
    const ScoredBox& found = boxes[place];
    cv::Mat crop;
    if (!found.landmarks.empty()) {
      std::array<cv::Point2d, 5> landmarks;
      for (std::size_t i = 0; i < landmarks.size(); ++i)
        landmarks[i] = {found.landmarks[2 * i], found.landmarks[(2 * i) + 1]};
      crop = alignedFace(picture, landmarks, style);
    }
    if (crop.empty()) crop = cropOf(picture, found.box, style);
    const fs::path file = cropFile(frame.source, frame.index, cropNumber(found, place, spec_.schema));
    if (!crop.empty()) write(*crops_, file, encodedFor(file, crop.clone()));
  }
  if (spec_.schema.layout != Schema::Layout::Detections) return;
  // An earlier run may have found more.
  for (std::size_t place = boxes.size(); isTaken(cropFile(frame.source, frame.index, place)); ++place) {
    const fs::path stale = cropFile(frame.source, frame.index, place);
    if (!files_.isForeign(stale) && !inputs_.reads(stale)) fs::remove(stale);
  }
}

std::vector<std::string> Pictures::typesFor(const std::string& texture) const {
  std::vector<std::string> types;
  if (!saved_) return types;
  if ((settings_.png.empty() && settings_.npy.empty()) || std::ranges::count(settings_.png, texture) > 0)
    types.emplace_back("png");
  if (std::ranges::count(settings_.npy, texture) > 0) types.emplace_back("npy");
  return types;
}

bool Pictures::exist(std::size_t source, const Line& line) const {
  if ((drawings_ && !drawings_->exists(source)) || (redactions_ && !redactions_->exists(source))) return false;
  for (std::size_t place = 0;
       const ScoredBox& found : crops_ ? boxesOf(line, spec_.schema) : std::vector<ScoredBox>()) {
    const fs::path file = cropFile(source, line.frame, cropNumber(found, place++, spec_.schema));
    if (!(found.box & cv::Rect2d({}, cv::Size2d(line.size))).empty() && !isTaken(file)) return false;
  }
  for (const Value& value : line.records.empty() ? Record() : line.records.front()) {
    const auto* textures = std::get_if<TextureValues>(&value);
    for (const TextureValue& texture : textures != nullptr ? *textures : TextureValues()) {
      const auto isThere = [&](const std::string& type) {
        return isTaken(savedFile(source, line.frame, texture.name, type));
      };
      if (!std::ranges::all_of(typesFor(texture.name), isThere)) return false;
    }
  }
  return true;
}

void Pictures::write(const OutputTree& tree, const fs::path& file, std::string_view bytes) const {
  tree.requireNotInput(file);
  makeFolder(file.parent_path());
  files_.write(file, bytes, policyFor(tree, file, files_, resumesVersion1_));
}

void Pictures::save(const InputFrame& frame, TextureValues& textures) const {
  for (TextureValue& texture : textures) {
    for (const std::string& type : typesFor(texture.name)) {
      const fs::path file = savedFile(frame.source, frame.index, texture.name, type);
      write(*saved_, file,
            type == "png" ? encodedFor(file, regression::pictureOf(texture.texels, texture.format))
                          : regression::encodeNpy(texture.texels, regression::signednessOf(texture.format)));
      texture.files[type] = asText(file);
    }
  }
}

media::VideoPicture Pictures::drawn(const InputFrame& frame, const Result& result,
                                    const TextureValues& textures) const {
  media::VideoPicture picture;
  if (!textures.empty()) {
    picture.image = regression::pictureOf(textures[0].texels, textures[0].format);
  } else {
    picture = frame.picture.planes ? frame.picture : media::VideoPicture{colourCopy(frame.picture.image)};
  }
  Drawing drawing;
  if (frame.followed) {
    drawing = following::drawFollowed(spec_, result, frame.size, *frame.followed);
  } else if (spec_.draw) {
    drawing = spec_.draw(result, textures.empty() ? frame.size : picture.size());
  }
  if (picture.planes) {
    render(drawing, *picture.planes);
  } else {
    render(drawing, picture.image);
  }
  return picture;
}

std::vector<media::VideoPicture> Pictures::make(const InputFrame& frame, const Result& result,
                                                TextureValues& textures) const {
  save(frame, textures);
  std::vector<media::VideoPicture> pictures;
  if (drawings_)
    pictures.push_back(frame.reported ? drawings_->keep(frame.source, drawn(frame, result, textures))
                                      : media::VideoPicture());
  if (redactions_) pictures.push_back(redactions_->keep(frame.source, frame.redacted));
  return pictures;
}

}  // namespace fragsight::batch
