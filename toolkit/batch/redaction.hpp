#pragma once

#include "toolkit/batch/writer.hpp"
#include "toolkit/following/hidden_regions.hpp"

namespace fragsight::batch {

/// Holds each video's frames until the later ones that bear on them are known, hides their regions, and hands them to
/// the writer. A frame gains its redacted picture here or nowhere, so none can be written unprocessed.
class Redaction {
 public:
  Redaction(const Settings& settings, const Inputs& inputs, const Task& task, Writer& writer);

  /// A frame has no result if it is a mark, or has failed.
  void add(InputFrame frame, std::optional<Result> result);
  /// No more frames will come. It says which copies have nothing hidden, since those want a look.
  void flush();

 private:
  struct Held {
    InputFrame frame;
    std::optional<Result> result;
    double time;
  };
  struct Stream {
    following::HiddenRegions regions;
    std::deque<Held> frames{};
    double time = std::numeric_limits<double>::lowest();
    double pixels = 0;
    bool copied = false;
    bool hidden = false;
  };

  void releaseOldest(Stream& stream);
  void end(std::size_t key);

  const Settings& settings_;
  const Inputs& inputs_;
  const Schema& schema_;
  Writer& writer_;
  Redactor redactor_;
  std::map<std::size_t, Stream> streams_;
  std::size_t untouched_ = 0;
  std::size_t firstUntouched_ = 0;
};

}  // namespace fragsight::batch
