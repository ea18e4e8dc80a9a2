#pragma once

#include <set>

#include "passes/correlation/size_filters.hpp"
#include "passes/correlation/target.hpp"

// This folder follows objects of any kind with discriminative correlation filters. A `View` is a window of the frame,
// and every pass works on a list of them, so objects share the passes. `PositionFilters` and `SizeFilters` hold all
// objects' models on the GPU. A `Target` is what the host knows of one object. docs/internals/trackers.md has more.
namespace fragsight::correlation {

/// Runs the filters for many objects. In each frame: `locate`, and then `update` those that were found.
class FilterTracker {
 public:
  /// The models of so many objects fit in the smallest texture that a device may have.
  static constexpr int kMaxTargets = 400;

  struct Search {
    Target* target;
    bool widely = true;  ///< Otherwise only the expected place is looked at.
    Sighting best{};
  };
  struct Update {
    Target* target;
    Sighting sighting;
    float rate;
    bool resizes = true;  ///< Otherwise the sighting's size is known to be right.
  };

  explicit FilterTracker(engine::Workspace& workspace);

  [[nodiscard]] bool isFull() const { return std::ssize(slots_) == kMaxTargets; }
  /// Throws if the object is too plain, or one too many.
  Target add(const TextureView& frame, const Placement& placement);
  void remove(const Target& target) { slots_.erase(target.slot()); }

  /// Fills in each search's best sighting. No object leaps to one of the `taken` places.
  void locate(const TextureView& frame, std::span<Search> searches, std::span<const Placement> taken, float threshold);
  /// Measures the objects' sizes, moves them to their sightings, and learns.
  void update(const TextureView& frame, std::span<const Update> updates);

 private:
  void searchWidely(const TextureView& frame, std::span<Search* const> searches, std::span<const Placement> taken,
                    float threshold);
  void updateSome(const TextureView& frame, std::span<const Update> updates);

  int tilesInFrame_;
  PositionFilters positions_;
  SizeFilters sizes_;
  ThumbnailMaker thumbnails_;
  std::set<int> slots_;
};

}  // namespace fragsight::correlation
