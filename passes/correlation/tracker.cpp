#include "passes/correlation/tracker.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "engine/fail.hpp"

namespace fragsight::correlation {
namespace {

/// With less confidence than this, the object is sought further away too.
constexpr float kDoubt = 0.5F;
/// So many of the wide views' peaks are looked at in near views.
constexpr std::size_t kCandidates = 2;
// These say how much a view's middle is favoured, where the object is expected and where a wide view has pointed.
constexpr float kPullWhenFollowing = 0.2F;
constexpr float kPullWhenChecking = 0.6F;

/// Whether the object and its rim change both across and down. Along a straight edge a filter has no hold.
bool hasStructure(const cv::Mat& cells) {
  constexpr double kMinSlope = 0.75 / 255;
  constexpr int kFirst = ((kGrid - kObjectCells) / 2) - 1;
  const cv::Rect object(kFirst, kFirst, kObjectCells + 1, kObjectCells + 1);
  cv::Mat colours;
  cv::cvtColor(cells, colours, cv::COLOR_RGBA2RGB);
  const cv::Mat across = colours(object + cv::Point(1, 0)) - colours(object);
  const cv::Mat down = colours(object + cv::Point(0, 1)) - colours(object);
  const double both = std::hypot((across.dot(across) - down.dot(down)) / 2, across.dot(down));
  const double weakest = ((across.dot(across) + down.dot(down)) / 2) - both;
  return weakest > kMinSlope * kMinSlope * 3 * object.area();
}

/// Whether the place is within that share of the width and the height from the middle.
bool isWithin(cv::Point2f place, const Placement& placement, float share) {
  const cv::Point2f offset = placement.axes.inv() * (place - placement.centre);
  return std::max(std::abs(offset.x), std::abs(offset.y)) < share;
}

/// Whether the object would leap to the place of another, which must be a look-alike.
bool isTaken(cv::Point2f place, const Target& target, std::span<const Placement> taken) {
  if (!target.isLost() && isWithin(place, target.expectedView().placement, 0.5F)) return false;
  return std::ranges::any_of(taken, [&](const Placement& other) {
    const float ratio = other.size() / target.placement().size();
    return ratio > 0.6F && ratio < 1.7F && isWithin(place, other, 0.3F) &&
           !isWithin(target.placement().centre, other, 0.3F);
  });
}

void dropImpossible(std::vector<Peak>& peaks, const Target& target, cv::Size frame, std::span<const Placement> taken) {
  const cv::Rect2f whole(cv::Point2f(-0.5F, -0.5F), cv::Size2f(frame));
  std::erase_if(peaks,
                [&](const Peak& peak) { return !whole.contains(peak.place) || isTaken(peak.place, target, taken); });
}

struct Candidate {
  Placement placement;
  float merit;
};

/// The best few that are apart from each other, and from the place that has been looked at.
std::vector<Placement> shortlist(std::vector<Candidate> candidates, const Placement& seen) {
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::merit);
  std::vector<Placement> chosen{seen};
  for (const Candidate& candidate : candidates) {
    const auto isNear = [&](const Placement& other) {
      return other.axes == candidate.placement.axes && isWithin(candidate.placement.centre, other, 0.7F);
    };
    if (chosen.size() <= kCandidates && std::ranges::none_of(chosen, isNear)) chosen.push_back(candidate.placement);
  }
  return {chosen.begin() + 1, chosen.end()};
}

}  // namespace

FilterTracker::FilterTracker(engine::Workspace& workspace)
    // A view takes a millisecond or two in software, where a large frame is therefore searched a part at a time.
    : tilesInFrame_(workspace.device().info().software ? 12 : kMaxViews - 1),
      positions_(workspace),
      sizes_(workspace),
      thumbnails_(workspace) {}

Target FilterTracker::add(const TextureView& frame, const Placement& placement) {
  if (isFull()) fail(ErrorKind::Argument, "the filter follows at most {} objects; remove one first", kMaxTargets);
  View view{placement};
  while (slots_.contains(view.slot)) ++view.slot;
  positions_.begin(frame, view);
  if (!hasStructure(positions_.readCells()))
    fail(ErrorKind::Argument, "the object is too plain to track: it has no outline or texture; take in more of it");
  sizes_.begin(frame, view);
  thumbnails_.start(frame);
  const std::vector<Peak> peaks = positions_.search(frame, {&view, 1}).front();
  const Peak own = peaks.empty() ? Peak() : std::ranges::max(peaks, {}, &Peak::response);
  slots_.insert(view.slot);
  return {view.slot, placement, own, thumbnails_.finish()};
}

void FilterTracker::locate(const TextureView& frame, std::span<Search> searches, std::span<const Placement> taken,
                           float threshold) {
  std::vector<View> views(searches.size());
  std::ranges::transform(searches, views.begin(), [](const Search& search) { return search.target->expectedView(); });
  thumbnails_.start(frame);
  std::vector<std::vector<Peak>> peaks = positions_.search(frame, views);
  const Thumbnail scene = thumbnails_.finish();
  std::vector<Search*> doubtful;
  for (std::size_t i = 0; i < searches.size(); ++i) {
    Search& search = searches[i];
    search.target->noteScene(scene);
    dropImpossible(peaks[i], *search.target, frame.size, taken);
    search.best = search.target->weigh(views[i], peaks[i], kPullWhenFollowing);
    if (search.widely && search.best.confidence < std::max(kDoubt, threshold)) doubtful.push_back(&search);
  }
  searchWidely(frame, doubtful, taken, threshold);
}

void FilterTracker::searchWidely(const TextureView& frame, std::span<Search* const> searches,
                                 std::span<const Placement> taken, float threshold) {
  std::vector<View> tiles;
  for (const Search* search : searches) {
    tiles.push_back(search->target->wideView());
    if (search->best.confidence < threshold)
      std::ranges::copy(search->target->nextTiles(frame.size, tilesInFrame_), std::back_inserter(tiles));
  }
  std::vector<std::vector<Peak>> peaks = positions_.search(frame, tiles);

  std::vector<View> checks;
  std::vector<Search*> owners;
  for (std::size_t tile = 0; Search * search : searches) {
    const Target& target = *search->target;
    std::vector<Candidate> candidates;
    for (; tile < tiles.size() && tiles[tile].slot == target.slot(); ++tile) {
      dropImpossible(peaks[tile], target, frame.size, taken);
      std::ranges::transform(peaks[tile], std::back_inserter(candidates), [&](const Peak& peak) {
        return Candidate{tiles[tile].placement.at(peak.place), peak.score() * target.plausibility(peak.place)};
      });
    }
    for (const Placement& placement : shortlist(std::move(candidates), search->best.placement)) {
      checks.push_back({placement, target.slot()});
      owners.push_back(search);
    }
  }
  peaks = positions_.search(frame, checks);
  for (std::size_t i = 0; i < checks.size(); ++i) {
    Search& search = *owners[i];
    dropImpossible(peaks[i], *search.target, frame.size, taken);
    const Sighting sighting = search.target->weigh(checks[i], peaks[i], kPullWhenChecking);
    if (sighting.confidence > search.best.confidence) search.best = sighting;
  }
}

void FilterTracker::update(const TextureView& frame, std::span<const Update> updates) {
  // Each object may teach both of its filters.
  constexpr std::size_t kTogether = kMaxViews / 2;
  for (std::size_t first = 0; first < updates.size(); first += kTogether)
    updateSome(frame, updates.subspan(first, std::min(kTogether, updates.size() - first)));
}

void FilterTracker::updateSome(const TextureView& frame, std::span<const Update> updates) {
  std::vector<View> views(updates.size());
  std::ranges::transform(updates, views.begin(), [](const Update& update) {
    return View{update.sighting.placement, update.target->slot(), false, update.rate};
  });
  const std::vector<cv::Vec2f> steps = sizes_.measure(frame, views);
  std::vector<View> examples;
  for (std::size_t i = 0; i < updates.size(); ++i) {
    const auto& [target, sighting, rate, resizes] = updates[i];
    if (resizes) views[i].sizeSteps = target->believedSteps(sighting, steps[i]);
    target->moveTo(resized(sighting.placement, views[i].sizeSteps));
    if (rate == 0) continue;
    const Target::Learning learning = target->learnFrom(sighting, rate);
    if (learning == Target::Learning::None && resizes) continue;
    examples.push_back({target->placement(), target->slot(), false, rate});
    if (learning == Target::Learning::Both) examples.push_back({target->placement(), target->slot(), true, rate});
  }
  sizes_.learn(views);
  if (examples.empty()) return;
  std::ranges::stable_sort(examples, {}, &View::wide);
  positions_.learn(frame, examples);
  engine::Device::flush();
}

}  // namespace fragsight::correlation
