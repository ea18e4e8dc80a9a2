#include "toolkit/batch/pictures.hpp"

#include <unistd.h>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/batch/formats/format.hpp"
#include "toolkit/batch/line_file.hpp"
#include "toolkit/drawing/crops.hpp"
#include "toolkit/drawing/drawing.hpp"
#include "toolkit/regression/npy.hpp"
#include "toolkit/regression/texture_values.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;
using Kind = media::Source::Kind;

/// With room for the endings that outputs add, within the 255 bytes that file systems allow.
fs::path shortened(fs::path path) {
  constexpr std::size_t kMaxStemLength = 200;
  std::string stem = path.stem();
  if (stem.size() <= kMaxStemLength) return path;
  std::size_t end = kMaxStemLength;
  while (end > 1 && (stem[end] & 0xC0) == 0x80) --end;  // Not within a letter.
  return path.replace_filename(stem.substr(0, end) + path.extension().string());
}

bool isWritableImage(const fs::path& file) {
  const std::string type = media::lowerCaseExtension(file);
  return type == ".png" || type == ".jpg" || type == ".jpeg";
}

/// The source's own name if its format can be written, else with an extension added.
fs::path drawingName(const fs::path& relative, Kind kind, const std::string& videoType) {
  const bool still = kind == Kind::Image;
  const bool writable = still ? isWritableImage(relative) : media::lowerCaseExtension(relative) == videoType;
  return writable ? shortened(relative) : shortened(relative).concat(still ? ".png" : videoType);
}

/// An item with a line of its own has no place in a list.
std::size_t cropNumber(const ScoredBox& found, std::size_t place, const Schema& schema) {
  return schema.layout == Schema::Layout::LineEach ? found.id.value_or(0) : place;
}

media::Encoding withThreads(media::Encoding encoding, int threads) {
  encoding.threads = threads;
  return encoding;
}

}  // namespace

Pictures::Pictures(const Settings& settings, const Inputs& inputs, const Spec& spec, outputs::OutputFiles& files,
                   int encoderThreads)
    : settings_(settings),
      inputs_(inputs),
      spec_(spec),
      files_(files),
      videos_(withThreads(settings.encoding, encoderThreads), files,
              [this](std::size_t source) { return placeOf(source); }) {
  const auto ownName = [](const fs::path& name, Kind /*kind*/) { return shortened(name); };
  if (settings.saveFolder) saved_.emplace(*settings.saveFolder, inputs, ownName);
  if (settings.cropsFolder) crops_.emplace(*settings.cropsFolder, inputs, ownName);
  if (!settings.drawFolder || namesDrawing()) return;
  const std::string videoType = inputs.count(Kind::Image) < inputs.size() ? media::extensionFor(settings.encoding) : "";
  drawings_.emplace(*settings.drawFolder, inputs,
                    [videoType](const fs::path& name, Kind kind) { return drawingName(name, kind, videoType); });
  if (!fs::exists(fs::weakly_canonical(*settings.drawFolder))) return;
  for (std::size_t source = settings.shard.index; source < inputs.size(); source += settings.shard.count)
    drawings_->requireNotInput((*drawings_)[source]);
}

bool Pictures::namesDrawing() const {
  const fs::path file = *settings_.drawFolder;
  const bool alone = inputs_.size() == 1 && settings_.inputs.size() == 1 && !fs::is_directory(settings_.inputs[0]);
  if (file == "-" && !alone)
    fail(ErrorKind::Argument, "--draw - takes the drawing of one input; name one, or a folder");
  if (file == "-" && settings_.output.empty())
    fail(ErrorKind::Argument,
         "--draw - takes standard output, so the results need a file; add -o FILE or -o /dev/null");
  if (file == "-" && isatty(STDOUT_FILENO) != 0) fail(ErrorKind::Argument, "--draw - needs a pipe, not a terminal");
  const bool named = isPipe(file) || (media::namesImageOrVideo(file) && !fs::is_directory(file));
  if (!alone || !named) return false;
  if (inputs_.reads(file))
    fail(ErrorKind::File, "the run would overwrite its input {}; name another file", file.string());
  const std::string type = media::lowerCaseExtension(file);
  if (inputs_.kind(0) != Kind::Image) {
    media::checkEncoding(settings_.encoding, media::containerTypeOf(file));
  } else if (!isWritableImage(file) && !type.empty()) {
    fail(ErrorKind::Argument, "the drawing of a picture cannot be written as {}; name a .png or a .jpg file", type);
  }
  return true;
}

DrawnVideos::Place Pictures::placeOf(std::size_t source) const {
  if (drawings_) return {(*drawings_)[source], policyFor(*drawings_, (*drawings_)[source])};
  const fs::path file = *settings_.drawFolder;
  return {!isPipe(file) && is_symlink(file) ? weakly_canonical(file) : file, outputs::IfForeign::BackUp};
}

void Pictures::open(bool resumesVersion1) {
  resumesVersion1_ = resumesVersion1;
  if (drawings_) makeFolder(drawings_->folder());
  if (settings_.drawFolder && !drawings_) makeFolder(fs::absolute(*settings_.drawFolder).parent_path());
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
  if (settings_.drawFolder && (!isTaken(placeOf(source).file) || (!drawings_ && isPipe(*settings_.drawFolder))))
    return false;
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

outputs::IfForeign Pictures::policyFor(const OutputTree& tree, const fs::path& file) const {
  // What version 1 may have written is not listed, and must not keep a run from drawing.
  const bool mayBeOurs = (tree.madeByVersion1() || resumesVersion1_) && !files_.ledger().mentions(file);
  return mayBeOurs ? outputs::IfForeign::BackUp : outputs::IfForeign::Leave;
}

void Pictures::write(const OutputTree& tree, const fs::path& file, std::string_view bytes) const {
  tree.requireNotInput(file);
  makeFolder(file.parent_path());
  files_.write(file, bytes, policyFor(tree, file));
}

media::VideoPicture Pictures::make(const InputFrame& frame, const Result& result, TextureValues& textures) const {
  for (TextureValue& texture : textures) {
    for (const std::string& type : typesFor(texture.name)) {
      const fs::path file = savedFile(frame.source, frame.index, texture.name, type);
      write(*saved_, file,
            type == "png" ? encodedFor(file, regression::pictureOf(texture.texels, texture.format))
                          : regression::encodeNpy(texture.texels, regression::signednessOf(texture.format)));
      texture.files[type] = asText(file);
    }
  }
  if (!settings_.drawFolder) return {};
  media::VideoPicture picture;
  if (!textures.empty()) {
    picture.image = regression::pictureOf(textures[0].texels, textures[0].format);
  } else {
    picture = frame.picture.planes ? frame.picture : media::VideoPicture{colourCopy(frame.picture.image)};
  }
  const Drawing drawing = spec_.draw ? spec_.draw(result, frame.size) : Drawing();
  if (picture.planes) {
    render(drawing, *picture.planes);
    return picture;
  }
  render(drawing, picture.image);
  if (inputs_.kind(frame.source) != Kind::Image) {
    // The encoder's one thread would otherwise do this.
    return settings_.encoding.lossless ? picture
                                       : media::VideoPicture{.planes = yuvOf(picture.image, {YuvColour::kBt709})};
  }
  const fs::path file = placeOf(frame.source).file;
  const std::string bytes = encodedFor(file.has_extension() ? file : "drawing.png", picture.image);
  if (drawings_) {
    write(*drawings_, file, bytes);
  } else if (file == "-") {
    LineFile({}, 0).write(bytes);
  } else {
    files_.writeNamed(file, bytes);
  }
  return {};
}

}  // namespace fragsight::batch
