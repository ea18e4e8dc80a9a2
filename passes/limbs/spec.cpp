#include "passes/limbs/spec.hpp"

#include <opencv2/imgproc.hpp>
#include <sstream>

#include "engine/fail.hpp"

namespace fragsight {
namespace {

Value parseSizes(const Names& typed) {
  Numbers numbers;
  for (const std::string& text : typed) {
    std::string spaced = text;
    const std::size_t cross = text.find_first_of("xX");
    if (cross != std::string::npos) spaced[cross] = ' ';
    std::istringstream words(spaced);
    LimbSize size;
    if (std::string rest; cross == std::string::npos || !(words >> size.length >> size.width) || words >> rest)
      fail(ErrorKind::Argument, "--size {} is not LENGTHxWIDTH; write it as 22x13, and repeat --size for more", text);
    numbers.insert(numbers.end(), {size.length, size.width});
  }
  return numbers;
}

Option sizesOption() {
  const auto get = [](const LimbOptions& own) {
    Numbers numbers;
    for (const auto [length, width] : own.sizes) numbers.insert(numbers.end(), {length, width});
    return numbers;
  };
  const auto set = [](LimbOptions& own, const Value& value) {
    const auto& numbers = std::get<Numbers>(value);
    own.sizes.clear();
    for (std::size_t i = 0; i + 1 < numbers.size(); i += 2)
      own.sizes.push_back({static_cast<float>(numbers[i]), static_cast<float>(numbers[i + 1])});
  };
  return bound<LimbOptions>(
      {.name = "sizes",
       .flag = "--size",
       .help = "The limbs' lengths and widths in pixels; by default they suit a person who fills much of the image",
       .syntax = "LENGTHxWIDTH",
       .parse = parseSizes},
      Option::Type::Pairs, get, set);
}

std::vector<Option> limbOptions() {
  using Own = LimbOptions;
  return withEngineOptions<Own>(
      {sizesOption(),
       bound<Own>(&Own::angles, {.name = "angles",
                                 .flag = "--angles",
                                 .help = "How many angles, evenly over 180 degrees",
                                 .noun = "the number of angles",
                                 .range = {1, 360},
                                 .slider = sliderOver(2, 72)}),
       bound<Own>(&Own::threshold, {.name = "threshold",
                                    .flag = "--threshold",
                                    .help = "The lowest contrast to report; white against black is 1",
                                    .noun = "the threshold",
                                    .range = {0, 1},
                                    .live = true,
                                    .slider = sliderOver(0, 1)}),
       bound<Own>(&Own::separation, {.name = "separation",
                                     .flag = "--separation",
                                     .help = "The least distance between two limbs, in lengths; 0 keeps all",
                                     .noun = "the separation",
                                     .range = {0, 10}}),
       bound<Own>(&Own::maxLimbs, {.name = "max_limbs",
                                   .flag = "--max",
                                   .help = "Report only this many of the best in each frame",
                                   .noun = "the most limbs",
                                   .range = {1},
                                   .slider = sliderOver(1, 1000)})});
}

void addSizeControls(const Settings& settings, std::vector<Control>& controls) {
  const auto sizesIn = [](Settings & changed) -> auto& { return std::any_cast<LimbOptions&>(changed).sizes; };
  const std::vector<LimbSize>& sizes = std::any_cast<const LimbOptions&>(settings).sizes;
  controls.push_back({"sizes that suit the picture",
                      Option::Type::Bool,
                      sizes.empty() ? 1.0 : 0.0,
                      {0, 1},
                      [=](Settings& changed, double on) {
                        sizesIn(changed).assign(on == 0 ? 1 : 0, {60, 20});
                      }});
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    controls.push_back(
        {"length", Option::Type::Integer, sizes[i].length, {4, 400}, [=](Settings& changed, double value) {
           sizesIn(changed)[i].length = static_cast<float>(value);
         }});
    controls.push_back({"width", Option::Type::Integer, sizes[i].width, {2, 160}, [=](Settings& changed, double value) {
                          sizesIn(changed)[i].width = static_cast<float>(value);
                        }});
  }
}

Schema limbSchema() {
  using enum Field::Role;
  const auto segment = [](const Limb& limb) { return Numbers{limb.from.x, limb.from.y, limb.to.x, limb.to.y}; };
  return described<Limb>(
      {.type = "Limb",
       .help =
           "A bar that is lighter than both its sides, or `dark`er. `segment` is its axis as (x1, y1, x2, y2), `angle` "
           "runs from 0 up to 180 degrees with 90 pointing down, and `score` is the contrast of its weaker edge.",
       .objects = "limb"},
      {{{"segment", Field::Type::Tuple, Segment, 2, {"x1", "y1", "x2", "y2"}}, segment},
       {{.name = "width", .role = Width, .decimals = 2}, &Limb::width},
       {{.name = "angle", .decimals = 2}, &Limb::angle},
       {scoreField(), &Limb::score},
       {{"dark", Field::Type::Bool}, &Limb::dark}});
}

std::vector<cv::Point2f> outlineOf(const Limb& limb) {
  const cv::Point2f axis = limb.to - limb.from;
  const cv::Point2f side = cv::Point2f(-axis.y, axis.x) * (limb.width / 2 / cv::norm(axis));
  return {limb.from + side, limb.to + side, limb.to - side, limb.from - side};
}

/// Whether much of the limb's axis is covered. If it is not, the limb then covers its own area.
bool liesUnderOthers(const Limb& limb, cv::Mat_<uchar>& covered) {
  constexpr int kFractionBits = 4;
  cv::LineIterator axis(covered, limb.from, limb.to);
  int under = 0;
  for (int i = 0; i < axis.count; ++i, ++axis) under += **axis;
  if (3 * under > axis.count) return true;
  std::vector<cv::Point> corners;
  for (const cv::Point2f corner : outlineOf(limb))
    corners.emplace_back((corner - cv::Point2f(0.5F, 0.5F)) * (1 << kFractionBits));
  cv::fillConvexPoly(covered, corners, 1, cv::LINE_8, kFractionBits);
  return false;
}

/// The best limb is bold and red, and weaker ones are fainter, through yellow to blue. One bar answers at several sizes
/// and angles, so a limb that lies under a better one is faintest.
Drawing drawLimbs(const Result& result, cv::Size picture) {
  const auto& limbs = result.items<Limb>();
  cv::Mat_<uchar> covered(limbs.empty() ? cv::Size() : picture, 0);
  Drawing drawing;
  for (const Limb& limb : limbs) {
    const double strength = limb.score / limbs.front().score;
    const double warmth = std::clamp(2 * strength - 0.6, 0.0, 1.0);
    const cv::Scalar colour(255 * (1 - 2 * warmth), 230 * std::min(1.0, 2.2 - 2 * warmth), 510 * warmth);
    const double opacity = liesUnderOthers(limb, covered) ? 0.15 : std::clamp(3 * strength * strength, 0.25, 1.0);
    drawing.emplace_back(Polyline{.points = outlineOf(limb), .colour = colour, .thickness = 1.5, .opacity = opacity});
  }
  std::ranges::reverse(drawing);
  return drawing;
}

void layOutLimbs(const Settings& /*settings*/, std::string_view name, TextureLayout& layout) {
  const int layers = std::max(layout.texture.layers, 1);
  if (name == "ranks" || name == "row_maxima") {
    layout.unpack(Packing::Ranks, layout.size, 4 * layers, "Limb scores, a plane for each mask; negative if dark.");
  } else if (name.find("spectr") != std::string_view::npos || name.starts_with("fft_")) {
    layout.unpack(Packing::Spectra, layout.size, 2 * layers, "log10(1 + magnitude), with frequency 0 in the middle.");
  } else if (name == "responses") {
    layout.note = "Each colour's response to each edge mask.";
  }
}

}  // namespace

const Spec& limbsSpec() {
  static const Spec kSpec{.name = "limbs",
                          .help = "Find arms, legs and other bars",
                          .details =
                              "Results come best first. In a batch, small images share one transform, whose rounding "
                              "may move a score by a step.",
                          .type = "LimbFinder",
                          .method = "find",
                          .batchMethod = "find_all",
                          .defaults = LimbOptions(),
                          .options = limbOptions(),
                          .addControls = addSizeControls,
                          .schema = limbSchema(),
                          .draw = drawLimbs,
                          .layOut = layOutLimbs,
                          .make = makeLimbPipeline};
  return kSpec;
}

}  // namespace fragsight
