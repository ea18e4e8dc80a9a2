#include "toolkit/batch/copies.hpp"

#include <unistd.h>

#include "engine/fail.hpp"
#include "toolkit/batch/line_file.hpp"
#include "toolkit/drawing/drawing.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;
using SourceKind = media::Source::Kind;

bool isWritableImage(const fs::path& file) {
  const std::string type = media::lowerCaseExtension(file);
  return type == ".png" || type == ".jpg" || type == ".jpeg";
}

/// The source's own name if its format can be written, else with an extension added.
fs::path copyName(const fs::path& relative, SourceKind kind, const std::string& videoType) {
  const bool still = kind == SourceKind::Image;
  const bool writable = still ? isWritableImage(relative) : media::lowerCaseExtension(relative) == videoType;
  return writable ? shortened(relative) : shortened(relative).concat(still ? ".png" : videoType);
}

media::Encoding withThreads(media::Encoding encoding, int threads) {
  encoding.threads = threads;
  return encoding;
}

}  // namespace

fs::path shortened(fs::path path) {
  constexpr std::size_t kMaxStemLength = 200;
  std::string stem = path.stem();
  if (stem.size() <= kMaxStemLength) return path;
  std::size_t end = kMaxStemLength;
  while (end > 1 && (stem[end] & 0xC0) == 0x80) --end;  // Not within a letter.
  return path.replace_filename(stem.substr(0, end) + path.extension().string());
}

outputs::IfForeign policyFor(const OutputTree& tree, const fs::path& file, outputs::OutputFiles& files,
                             bool resumesVersion1) {
  // What version 1 may have written is not listed, and must not keep a run from drawing.
  const bool mayBeOurs = (tree.madeByVersion1() || resumesVersion1) && !files.ledger().mentions(file);
  return mayBeOurs ? outputs::IfForeign::BackUp : outputs::IfForeign::Leave;
}

Copies::Copies(Kind kind, const Settings& settings, const Inputs& inputs, outputs::OutputFiles& files,
               int encoderThreads)
    : kind_(std::move(kind)),
      settings_(settings),
      inputs_(inputs),
      files_(files),
      videos_(withThreads(settings.encoding, encoderThreads), files,
              [this](std::size_t source) { return placeOf(source); }) {
  if (kind_.target.empty()) fail(ErrorKind::Argument, "{} needs a folder's name", kind_.flag);
  if (namesCopy()) return;
  const std::string videoType =
      inputs.count(SourceKind::Image) < inputs.size() ? media::extensionFor(settings.encoding) : "";
  tree_.emplace(kind_.target, inputs,
                [videoType](const fs::path& name, SourceKind own) { return copyName(name, own, videoType); });
  if (!fs::exists(fs::weakly_canonical(kind_.target))) return;
  for (std::size_t source = settings.shard.index; source < inputs.size(); source += settings.shard.count) {
    const fs::path file = (*tree_)[source];
    tree_->requireNotInput(file);
    // A camera's recording takes another name.
    if (kind_.mustWrite && inputs.source(source).isFile() && files.isForeign(file)) {
      fail(ErrorKind::File,
           "{} was not written by fragsight, or has been changed, and could be taken for the output of {}; "
           "move it, or name another folder",
           file.string(), kind_.flag);
    }
  }
}

bool Copies::namesCopy() const {
  const fs::path file = kind_.target;
  const bool alone = inputs_.size() == 1 && settings_.inputs.size() == 1 && !fs::is_directory(settings_.inputs[0]);
  if (file == "-" && !alone)
    fail(ErrorKind::Argument, "{} - takes the copy of one input; name one, or a folder", kind_.flag);
  if (file == "-" && settings_.output.empty()) {
    fail(ErrorKind::Argument, "{} - takes standard output, so the results need a file; add -o FILE or -o /dev/null",
         kind_.flag);
  }
  if (file == "-" && isatty(STDOUT_FILENO) != 0)
    fail(ErrorKind::Argument, "{} - needs a pipe, not a terminal", kind_.flag);
  const bool named = isPipe(file) || (media::namesImageOrVideo(file) && !fs::is_directory(file));
  if (!alone || !named) return false;
  if (inputs_.reads(file))
    fail(ErrorKind::File, "the run would overwrite its input {}; name another file", file.string());
  const std::string type = media::lowerCaseExtension(file);
  if (inputs_.kind(0) != SourceKind::Image) {
    media::checkEncoding(settings_.encoding, media::containerTypeOf(file));
  } else if (!isWritableImage(file) && !type.empty()) {
    fail(ErrorKind::Argument, "the copy of a picture cannot be written as {}; name a .png or a .jpg file", type);
  }
  return true;
}

DrawnVideos::Place Copies::placeOf(std::size_t source) const {
  if (tree_) return {(*tree_)[source], policyFor(*tree_, (*tree_)[source], files_, resumesVersion1_)};
  const fs::path file = kind_.target;
  return {!isPipe(file) && is_symlink(file) ? weakly_canonical(file) : file, outputs::IfForeign::BackUp};
}

bool Copies::exists(std::size_t source) const {
  return isTaken(placeOf(source).file) && (tree_ || !isPipe(kind_.target));
}

void Copies::open(bool resumesVersion1) {
  resumesVersion1_ = resumesVersion1;
  makeFolder(tree_ ? tree_->folder() : fs::absolute(kind_.target).parent_path());
}

media::VideoPicture Copies::keep(std::size_t source, media::VideoPicture picture) const {
  if (picture.planes) return picture;
  if (picture.image.channels() == 1) picture.image = colourCopy(picture.image);
  if (inputs_.kind(source) != SourceKind::Image) {
    // The encoder's one thread would otherwise do this.
    return settings_.encoding.lossless ? picture
                                       : media::VideoPicture{.planes = yuvOf(picture.image, {YuvColour::kBt709})};
  }
  const auto [file, policy] = placeOf(source);
  const std::string bytes = encodedFor(file.has_extension() ? file : "copy.png", picture.image);
  if (tree_) {
    tree_->requireNotInput(file);
    makeFolder(file.parent_path());
    files_.write(file, bytes, policy);
  } else if (file == "-") {
    LineFile({}, 0).write(bytes);
  } else {
    files_.writeNamed(file, bytes);
  }
  return {};
}

}  // namespace fragsight::batch
