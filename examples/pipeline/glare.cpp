#include "glare.hpp"

#include "passes/core/frame_queue.hpp"
#include "passes/core/frame_texture.hpp"

namespace fragsight {
namespace {

/// The engine's own options are found by their members' names.
struct GlareOptions {
  float threshold = 0.9F;
  int cell = 16;
  Executor executor = Executor::Auto;
  int framesInFlight = 3;
  bool timePasses = false;
};

struct Glare {
  cv::Rect2f box;
  float brightness = 0;
};

/// A longer shader belongs in a file of its own under shaders/.
constexpr const char* kCellMeans = R"(
uniform ivec2 frameSize;
uniform bool isColour;
uniform int cell;

vec4 pass(ivec2 p) {
  float sum = 0.0;
  for (int i = 0; i < cell * cell; ++i) {
    vec3 rgb = storedPixel(min(p * cell + ivec2(i % cell, i / cell), frameSize - 1), frameSize, 0).rgb;
    sum += isColour ? (rgb.r + rgb.g + rgb.b) / 3.0 : rgb.r;
  }
  return vec4(sum / float(cell * cell));
}
)";

class GlarePipeline : public Pipeline {
 public:
  GlarePipeline(const Spec& spec, const Context& context, Settings settings)
      : Pipeline(spec, context, std::move(settings)),
        options_(own<GlareOptions>()),
        uploader_(workspace(), depth()),
        queue_(workspace(), depth()),
        means_(workspace(), "means", "common/frame.glsl", engine::Defines().flag("FOLDED", true),
               engine::linesOf("glare.cpp", kCellMeans)) {}

 private:
  /// What a frame in flight was submitted with.
  struct Plan {
    cv::Size frame;
    float threshold;
  };

  /// This issues a frame's GPU work, and does not wait for it.
  void start(const Frame& frame) override {
    queue_.push([&](auto& slot) {
      const auto [texture, size] = uploader_.textureOf(frame, true);
      const cv::Size cells = (size + cv::Size(options_.cell - 1, options_.cell - 1)) / options_.cell;
      engine::Texture& means = workspace().texture("means", {Format::R32F, cells});
      means_.run(means, {{"frame", texture},
                         {"storedWidth", texture.size.width},
                         {"bottomUp", texture.bottomUp},
                         {"frameSize", size},
                         {"isColour", isColour(texture.format)},
                         {"cell", options_.cell}});
      slot.list.start(means.view());
      slot.plan = std::make_shared<Plan>(Plan{size, options_.threshold});
    });
  }

  bool finished() override { return queue_.oldest().list.ready(); }

  /// This waits for the oldest frame, and makes its items.
  Result finish() override {
    auto& [readback, plan] = queue_.pop();
    setPassTimes(queue_.passTimes());
    const cv::Mat_<float> means = readback.finish();
    std::vector<Glare> found;
    for (auto mean = means.begin(); mean != means.end(); ++mean) {
      const cv::Rect box(mean.pos() * options_.cell, cv::Size(options_.cell, options_.cell));
      if (*mean >= plan->threshold) found.push_back({box & cv::Rect({}, plan->frame), *mean});
    }
    return Result(std::move(found));
  }

  const GlareOptions& options_;
  FrameUploader uploader_;
  FrameQueue<Plan, engine::Readback> queue_;
  engine::Pass means_;
};

std::vector<Option> glareOptions() {
  using Own = GlareOptions;
  return withEngineOptions<Own>({bound<Own>(&Own::threshold, {.name = "threshold",
                                                              .flag = "--threshold",
                                                              .help = "The lowest brightness to report, from 0 to 1",
                                                              .noun = "the threshold",
                                                              .range = {0, 1},
                                                              .live = true,
                                                              .slider = sliderOver(0, 1)}),
                                 bound<Own>(&Own::cell, {.name = "cell",
                                                         .flag = "--cell",
                                                         .help = "A cell's side in pixels",
                                                         .noun = "the cell's side",
                                                         .range = {2, 64},
                                                         .slider = sliderOver(2, 64)})});
}

Drawing drawGlare(const Result& result, cv::Size /*picture*/) {
  Drawing drawing;
  for (const Glare& glare : result.items<Glare>()) addScoredBox(drawing, glare.box, glare.brightness);
  return drawing;
}

}  // namespace

const Spec& glareSpec() {
  static const Spec kSpec{
      .name = "glare",
      .help = "Find the cells of a grid that are too bright",
      .type = "GlareFinder",
      .method = "find",
      .defaults = GlareOptions(),
      .options = glareOptions(),
      .schema = described<Glare>({.type = "Glare", .help = "A bright cell.", .objects = "glare"},
                                 {{boxField(), &Glare::box}, {scoreField("brightness"), &Glare::brightness}}),
      .draw = drawGlare,
      .make = construct<GlarePipeline>};
  return kSpec;
}

}  // namespace fragsight
