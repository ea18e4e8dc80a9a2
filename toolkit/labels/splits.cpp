#include "toolkit/labels/splits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"

namespace fragsight::labels {
namespace {

/// Such as "the split val (set/valid/labels)".
std::string describe(const Truth& truth, Splits splits) {
  std::vector<std::string> each;
  for (const Split split : {kTrain, kVal, kTest}) {
    if (splits[split]) each.push_back(fmt::format("{} ({})", kSplitNames[split], listSome(truth.splitPlaces[split])));
  }
  return fmt::format("the split{} {}", each.size() == 1 ? "" : "s", fmt::join(each, " and "));
}

/// An image may be in several splits. It then stands for one that others need anyway, or else for a held-out one.
Splits splitsWithResults(const Pairing& pairing) {
  Splits taken;
  for (std::size_t count = 1; count <= kSplitCount; ++count) {
    for (const ImageLabels* image : pairing.labelsOf) {
      if (image == nullptr || image->splits.count() != count || (image->splits & taken).any()) continue;
      const Split heldOut = image->splits[kVal] ? kVal : kTest;
      taken.set(image->splits[heldOut] ? heldOut : kTrain);
    }
  }
  return taken;
}

}  // namespace

void keepScoredSplits(const Truth& truth, Pairing& pairing) {
  const Splits taken = splitsWithResults(pairing);
  if (taken.none()) return;
  std::erase_if(pairing.unpaired, [&](const ImageLabels* image) { return (image->splits & taken).none(); });
  pairing.notes.push_back(fmt::format("the results are scored against {}{}", describe(truth, taken),
                                      taken[kTrain] ? "; a detector's own training images flatter it" : ""));
}

std::vector<bool> holdOutSplits(const Truth& truth, Pairing& pairing) {
  const auto isHeldOut = [](const ImageLabels* image) {
    return image != nullptr && image->splits.any() && !image->splits[kTrain];
  };
  std::vector<bool> heldOut(pairing.labelsOf.size());
  Splits others;
  std::size_t shared = 0;
  for (std::size_t i = 0; i < heldOut.size(); ++i) {
    const ImageLabels* image = pairing.labelsOf[i];
    heldOut[i] = isHeldOut(image);
    if (heldOut[i]) {
      others |= image->splits;
      pairing.labelsOf[i] = nullptr;
    } else if (image != nullptr && image->splits.count() > 1) {
      ++shared;
    }
  }
  if (shared > 0) pairing.notes.push_back(fmt::format("train shares {} with val or test", counted(shared, "image")));
  if (others.any()) {
    if (std::ranges::count(pairing.labelsOf, nullptr) == std::ssize(heldOut)) {
      fail(ErrorKind::File,
           "the images are of {}, and only train is learnt from; to learn from them anyway, give --boxes their labels "
           "folder",
           describe(truth, others));
    }
    pairing.notes.push_back(fmt::format("only train is learnt from: {} left out, of {}",
                                        counted(std::ranges::count(heldOut, true), "image"), describe(truth, others)));
  }
  // If nothing pairs up, the caller's message needs an example.
  if (!std::ranges::all_of(pairing.unpaired, isHeldOut) ||
      std::ranges::count(pairing.labelsOf, nullptr) != std::ssize(heldOut))
    std::erase_if(pairing.unpaired, isHeldOut);
  return heldOut;
}

}  // namespace fragsight::labels
