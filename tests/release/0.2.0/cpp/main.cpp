// A program written against what fragsight 0.2.0 adds. It runs in that release's folder.
#include <array>
#include <cmath>
#include <fstream>
#include <iostream>
#include <iterator>
#include <opencv2/core.hpp>

#include <fragsight/associator.hpp>
#include <fragsight/camera_motion.hpp>
#include <fragsight/counter.hpp>
#include <fragsight/drawing.hpp>
#include <fragsight/evaluation.hpp>
#include <fragsight/frame.hpp>
#include <fragsight/network.hpp>
#include <fragsight/object_detector.hpp>
#include <fragsight/pass.hpp>
#include <fragsight/pipeline_base.hpp>
#include <fragsight/pose_estimator.hpp>
#include <fragsight/redactor.hpp>
#include <fragsight/shader_pipeline.hpp>
#include <fragsight/texture.hpp>
#include <fragsight/timer.hpp>
#include <fragsight/training.hpp>
#include <fragsight/uniform.hpp>

using namespace fragsight;

#define CHECK(...) require(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)

namespace {

using Names = std::vector<std::string>;

const cv::Rect2f kRed(8, 16, 24, 24);
const cv::Rect2f kGreen(40, 40, 24, 24);

void require(bool holds, const char* expectation, int line) {
  if (!holds) throw std::logic_error("line " + std::to_string(line) + ": expected " + expectation);
}

bool near(double a, double b) { return std::abs(a - b) <= 0.01 + 0.005 * std::abs(b); }
bool near(cv::Point2f a, cv::Point2f b) { return near(a.x, b.x) && near(a.y, b.y); }
bool near(const cv::Rect2f& a, const cv::Rect2f& b) { return near(a.tl(), b.tl()) && near(a.br(), b.br()); }

template <typename... Types>
constexpr bool kMove = (... &&
                        (std::is_nothrow_move_constructible_v<Types> && std::is_nothrow_move_assignable_v<Types>));
template <typename... Types>
constexpr bool kPipelines = (... && std::is_convertible_v<Types&, PipelineBase&>);
static_assert(kMove<Texture, PingPong, Readback, Timer, Pass, Kernel, Network, ObjectDetector, PoseEstimator,
                    CameraMotion, Redactor, SceneTrainer>);
static_assert(kPipelines<Detector, FaceDetector, LimbFinder, Tracker, SceneClassifier, ShaderPipeline, ObjectDetector,
                         PoseEstimator>);

template <typename Enum, typename... Others>
constexpr bool distinct(Enum first, Others... others) {
  if constexpr (sizeof...(others) > 0) return (... && (first != others)) && distinct(others...);
  return true;
}
static_assert(distinct(Format::RGBA32I, Format::RG8, Format::R16, Format::RGBA16F, Format::SRGB8, Format::SRGBA8));
static_assert(distinct(ElementType::Float, ElementType::Integer, ElementType::Bool));
static_assert(distinct(PixelRange::Unit, PixelRange::Bytes, PixelRange::Signed, PixelRange::ImageNet));
static_assert(distinct(BoxLayout::Auto, BoxLayout::Yolox, BoxLayout::YoloxDecoded, BoxLayout::Yolov5, BoxLayout::Yolov8,
                       BoxLayout::YuNet));
static_assert(distinct(RedactionStyle::Blur, RedactionStyle::Pixelate, RedactionStyle::Solid));
static_assert(distinct(ShaderFilter::Auto, ShaderFilter::Nearest, ShaderFilter::Linear, ShaderFilter::Mipmap));
static_assert(distinct(ShaderWrap::Auto, ShaderWrap::Clamp, ShaderWrap::Repeat, ShaderWrap::Mirror));
static_assert(distinct(TrackMethod::Auto, TrackMethod::Keypoints, TrackMethod::Correlation));
static_assert(distinct(Event::Type::Forward, Event::Type::Backward, Event::Type::Entered, Event::Type::Left));
static_assert(distinct(BoxRole::Object, BoxRole::Ignored, BoxRole::Crowd));

/// A red square and a green one, around which the toy detector gives `kRed` and `kGreen`.
cv::Mat squares() {
  cv::Mat image = cv::Mat::zeros(64, 64, CV_8UC3);
  image(cv::Rect(16, 24, 8, 8)) = cv::Scalar(0, 0, 255);
  image(cv::Rect(48, 48, 8, 8)) = cv::Scalar(0, 255, 0);
  return image;
}

/// The same picture, red first.
Texture squaresOn(const Context& context) {
  cv::Mat4b texels(64, 64, cv::Vec4b(0, 0, 0, 255));
  cv::mixChannels(std::vector{squares()}, std::vector<cv::Mat>{texels}, std::vector{0, 2, 1, 1, 2, 0});
  Texture texture(context, Format::RGBA8, texels.size());
  texture.upload(texels);
  return texture;
}

std::string bytesOf(const char* path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void checkEngine(const Context& context) {
  const Context::Scope scope(context);
  CHECK(ShaderCode::load("stored/shaders/plain.frag").text == bytesOf("stored/shaders/plain.frag"));
  Pass add(
      context,
      {.text = "uniform sampler2D source, others[2]; uniform vec2 shift; uniform mat2 turn; uniform float terms[2];"
               "uniform int whole; uniform uint count; uniform bool on;"
               "vec4 pass(ivec2 p) { return texelFetch(source, p, 0) + texelFetch(others[1], p, 0) + STEP +"
               "  (turn * shift).y + terms[1] + float(whole + targetSize.x) + float(count) + float(on); }",
       .file = "add.glsl",
       .defines = {{"STEP", "0.5"}}},
      PassOptions{.executor = Executor::Fragment});
  CHECK(add.executor() == Executor::Fragment);
  PingPong sums(context, Format::R32F, {2, 1});
  sums.front().upload(cv::Mat1f(1, 2, 100));
  const Texture zeros(context, Format::RGBA16F, {2, 1});
  Timer timer(context);
  timer.start();
  add.run(sums.back(), {{"source", sums.front(), TextureFilter::Linear},
                        {"others", std::vector{zeros.view(), zeros.view()}, TextureFilter::Nearest},
                        {"shift", glm::vec2(0, 1)},
                        {"turn", glm::mat2(4)},
                        {"terms", std::array{0.0F, 8.0F}},
                        {"whole", 16},
                        {"count", 32U},
                        {"on", true}});
  timer.stop();
  sums.swap();
  CHECK(std::as_const(sums).front().read().at<float>(1) == 163.5F);
  CHECK(timer.inFlight() == 1 && timer.collect() >= 0 && !timer.ready());

  Kernel kernel(context, {"layout(local_size_x = 2) in; uniform sampler2D source; uniform float gain;"
                          "void main() { ivec2 p = ivec2(gl_GlobalInvocationID); "
                          "  store(p, gain * texelFetch(source, p, 0)); }"});
  kernel.run(sums.back(), {1, 1}, {Uniform("source", sums.front().view()), Uniform("gain", 2.0)});
  Readback readback(context);
  readback.start(sums.back());
  readback.start(zeros.view());
  CHECK(readback.inFlight() == 2 && readback.collect().at<float>(0) == 327);
  CHECK(readback.collect().type() == CV_32FC4 && !readback.ready());
}

void checkNetwork(const Context& context) {
  const NetworkModel model = NetworkModel::fromBytes(NetworkModel::load("inputs/means.onnx").toBytes());
  const TensorInfo& input = model.inputs().at(0);
  CHECK(input.name == "x" && input.shape == std::vector{1, 3, 8, 8} && input.type == ElementType::Float);
  CHECK(model.opset() == 13 && model.operators().at("Gemm") == 1 && model.metadata().at("purpose") == "toy");
  CHECK(model.problems().empty() && model.withOutputs({"pooled"}).outputs().at(0).name == "pooled");

  const NetworkOptions usual;
  CHECK(usual.precision == Precision::Fp16 && usual.pixels == PixelRange::Unit && usual.order == ColourOrder::Rgb);
  CHECK(usual.fuse && !usual.keepTensors && usual.maxMegabytes == 4000 && usual.framesInFlight == 3);
  Network network(context, model,
                  {.executor = Executor::Fragment,
                   .precision = Precision::Fp32,
                   .pixels = PixelRange::Bytes,
                   .order = ColourOrder::Bgr,
                   .inputSize = cv::Size(8, 8),
                   .fuse = true,
                   .keepTensors = true,
                   .maxMegabytes = 100,
                   .framesInFlight = 2,
                   .timePasses = true});
  const Tensor ones{.shape = {1, 3, 8, 8}, .values = std::vector(192, 1.0F), .type = ElementType::Float};
  const cv::Mat colour(8, 8, CV_8UC3, cv::Scalar(10, 20, 30));
  CHECK(network.run(ones).at(0).shape == std::vector{1, 2} && near(network.run(colour).at(0).values.at(1), 20));
  network.submit(std::vector{ones});
  network.submit(std::vector{colour, colour});
  CHECK(network.inFlight() == 2 && near(network.collect().at(0).values.at(0), 1));
  CHECK(network.collect().at(0).shape == std::vector{2, 2} && !network.ready());
  CHECK(network.executor() == Executor::Fragment && !network.passTimes().empty());

  const Texture texture = squaresOn(context);
  network.render(Network::Regions{.texture = texture.view(), .regions = {{48, 48, 8, 8}}});
  CHECK(near(network.tensor("means").values.at(1), 255) && !network.textureNames().empty());
  network.render(Network::Input(texture.view()));
  CHECK(network.texture("means").format == Format::RGBA32F);
}

void checkObjects(const Context& context) {
  const NetworkModel colours = NetworkModel::load("inputs/colours.onnx");
  CHECK(ObjectOptions().framesInFlight == 64 && ObjectOptions().layout == BoxLayout::Auto);
  ObjectDetector detector(context, colours,
                          {.threshold = 0.5F,
                           .overlap = 0.5F,
                           .maxDetections = 2,
                           .classes = {"a", "1"},
                           .minSize = 8,
                           .maxSize = 32,
                           .tile = std::nullopt,
                           .layout = BoxLayout::Yolov8,
                           .names = {"a", "b"},
                           .pixels = PixelRange::Unit,
                           .order = ColourOrder::Rgb,
                           .inputSize = cv::Size(64, 64),
                           .precision = Precision::Fp16,
                           .batch = 1,
                           .executor = Executor::Auto,
                           .framesInFlight = 3,
                           .timePasses = true});
  const Texture texture = squaresOn(context);
  const Frame frame(squares(), FrameInfo{.time = 1.5, .stream = 2});
  CHECK(frame.size() == cv::Size(64, 64) && frame.info().time == 1.5 && frame.info().stream == 2);
  const std::vector<DetectedObject> found = detector.detect(squares());
  const DetectedObject& green = found.at(1);
  CHECK(near(green.box, kGreen) && near(green.score, 0.75) && green.keypoints.empty());
  CHECK(green.classId == 1 && green.className == "b");
  CHECK(detector.detect(frame) == found && detector.detect(texture.view()).size() == 2);

  detector.setThreshold(0.8F);
  PipelineBase& base = detector;
  base.submit(Frame(texture.view()));
  CHECK(base.inFlight() == 1 && detector.collect().size() == 1 && !base.ready());
  CHECK(!base.usesCuda() || context.cuda().built);
  CHECK(base.executor() != Executor::Auto && !base.passTimes().empty());

  PoseEstimator estimator(context, NetworkModel::load("inputs/movenet.onnx"), PeopleModel(colours),
                          {.classes = {"red"}});
  const DetectedObject person = estimator.estimate(frame).at(0);
  const Keypoint nose = person.keypoints.at(0);
  CHECK(near(person.box, kRed) && person.keypoints.size() == 17 && near(nose.position, {20, 28}) &&
        near(nose.score, 0.5));
  CHECK(near(estimator.estimate(frame, std::array{kGreen}).at(0).keypoints.at(0).position, {52, 52}));
  CHECK(estimator.estimate(squares()).size() == 1 && estimator.estimate(texture.view()).size() == 1);
  estimator.setThreshold(0.95F);
  estimator.submit(frame);
  CHECK(estimator.collect().empty());
}

void checkFollowing(const Context& context) {
  CHECK(AssociatorOptions().threshold == 0.6F && AssociatorOptions().memory == 1.5);
  Associator associator({.threshold = 0.95F, .memory = 1});
  associator.setThreshold(0.5F);
  Counter counter({CountingLine{.name = "door", .from = {32, 64}, .to = {32, 0}}},
                  {Zone{.name = "bay", .corners = {{90, 0}, {99, 0}, {99, 9}}}}, 1);
  std::vector<Event> events;
  for (int index = 0; index < 3; ++index) {
    const Observation seen{.box = kRed + cv::Point2f(8.0F * index, 0), .score = 0.9F, .classId = 1};
    const std::vector<std::optional<int>> ids = associator.update(std::array{seen}, index, cv::Matx23f::eye());
    events =
        counter.update(std::array{IdentifiedBox{.id = ids.at(0).value(), .box = seen.box, .className = "a"}}, index);
    associator = Associator(associator);
    counter = Counter(counter);
  }
  const Event crossed{
      .type = Event::Type::Forward, .place = "door", .id = 0, .className = "a", .time = 2, .dwell = 0, .lost = false};
  CHECK(events == std::vector{crossed} && associator.objects() == 1);

  CameraMotion motion(context, Executor::Auto);
  motion.submit(Frame(squares()));
  const std::optional<cv::Matx23f> first = motion.collect(std::array{kRed});
  motion.forget(0);
  CHECK(!first);

  CHECK(RedactionOptions().style == RedactionStyle::Blur && RedactionOptions().margin == 0.3F);
  cv::Mat image = squares();
  Redactor(context, {.style = RedactionStyle::Solid, .margin = 0, .executor = Executor::Auto})
      .redact(image, std::array{kGreen});
  CHECK(image.at<cv::Vec3b>(52, 52) == image.at<cv::Vec3b>(44, 44) && image.at<cv::Vec3b>(28, 20)[2] == 255);
}

void checkShaders(const Context& context) {
  ShaderPipeline pipeline(context, "stored/shaders/toy.frag");
  pipeline.setSampling(ShaderFilter::Nearest, ShaderWrap::Clamp);
  pipeline.setMouse({3, 1}, true);
  const cv::Vec4f texel = pipeline.run(Frame(squares(), {.time = 2})).at("image").at<cv::Vec4f>(0, 0);
  CHECK(near(texel[2], 2) && near(texel[3], 4));

  ShaderPipeline lists(context, "stored/shaders/lists.glsl");
  const Texture texture = squaresOn(context);
  lists.bind("other", texture.view());
  lists.bind("other", squares());
  lists.setValues("weights", {0, 0.5});
  lists.run(squares());
  const ShaderItem item = lists.items("points").at(0);
  CHECK(item.box.tl() == cv::Point2f(48.5, 48.5) && near(item.score, 0.5) && item.classId == 0 && item.label.empty());
}

void checkEvaluation(const Context& /*context*/) {
  const DetectionTrial trial{
      .truth = {LabelledBox{.box = kRed, .role = BoxRole::Object, .className = "red", .origin = "here"}},
      .detections = {ScoredBox{.box = kRed, .score = 2, .className = "red", .classId = 0}, {kGreen, 1}}};
  const std::array trials{trial};
  const DetectionCurve curve(trials, MatchRule{.minIou = 0.5, .aspect = 1, .byClass = false}, 1);
  const CurvePoint all = curve.points().at(1);
  CHECK(all.score == 1 && all.truePositives == 1 && all.falsePositives == 1 && all.precision() == 0.5);
  CHECK(curve.images() == 1 && curve.objects() == 2 && curve.recall(all) == 0.5);
  CHECK(curve.falsePositivesPerImage(all) == 1 && curve.averagePrecision() == 0.5);
  CHECK(near(curve.logAverageMissRate(), 0.5) && curve.lastPointWithin(0).value().score == 2);
  const ThresholdSuggestion suggestion = curve.suggestThreshold(0).value();
  CHECK(suggestion.threshold == 1.5 && suggestion.point.score == 2 && curve.plot().type() == CV_8UC3);

  const Reporter report = [](const std::string&) {};
  const GroundTruth truth =
      GroundTruth::load("inputs/boxes.csv", LabelOptions{.classes = {}, .allClasses = true, .report = report});
  CHECK(truth.classes() == Names{"green", "red"});
  const ImageDetections result{
      .source = "0.ppm", .frame = 0, .size = {64, 64}, .detections = {trial.detections[0]}, .error = ""};
  const Evaluation scores = evaluate(
      truth, std::array{result},
      EvaluationOptions{
          .rule = {.byClass = true}, .unlisted = UnlistedImages::Background, .subset = true, .report = report});
  CHECK(scores.curve.objects() == 2 && scores.imagesWithoutResult == 3);
  CHECK(scores.imagesWithoutTruth == 0 && scores.imagesFailed == 0 && near(scores.coco.ap, 0.5));
  const CocoScores red = scores.classes.at("red");
  CHECK(near(red.ap50, 1) && near(red.ap75, 1) && red.objects == 1);

  const std::vector<LabelledImage> labelled = labelImages(
      truth, std::array{LazyImage("0.ppm", squares)},
      LabellingOptions{
          .unlisted = UnlistedImages::Skip, .backgrounds = {}, .report = report, .checkpoint = Checkpoint([] {})});
  const LabelledImage& first = labelled.at(0);
  CHECK(first.image.name() == "0.ppm" && first.image.read().size() == first.size);
  CHECK(first.boxes.size() == 2 && first.complete);
}

void checkScenes(const Context& context) {
  const cv::Mat red(8, 8, CV_8UC3, cv::Scalar(0, 0, 250));
  const cv::Mat blue(8, 8, CV_8UC3, cv::Scalar(250, 0, 0));
  CHECK(SceneTrainingOptions().cost == 2 && SceneTrainingOptions().preset == TrainingPreset::Default);
  SceneTrainer trainer(
      context, std::array{SceneCategory{.name = "blue", .images = {blue, blue}}, SceneCategory{"red", {red, red}}},
      {.executor = Executor::Auto,
       .cuda = Cuda::Off,
       .preset = TrainingPreset::Default,
       .cost = 2,
       .seed = 1,
       .report = {},
       .checkpoint = {},
       .features = NetworkModel::load("inputs/means.onnx"),
       .tensor = "pooled",
       .pixels = PixelRange::ImageNet,
       .order = ColourOrder::Rgb,
       .inputSize = cv::Size(8, 8)});
  CHECK(SceneModel::fromBytes(trainer.train().toBytes()).categories() == Names{"blue", "red"});
  const ConfusionMatrix confusion = trainer.crossValidate(2);
  CHECK(confusion.categories.size() == 2 && confusion.counts(1, 1) == 2 && confusion.accuracy() == 1);
  CHECK(!confusion.table().empty() && confusion.plot().type() == CV_8UC3);

  const SceneModel stored = SceneModel::fromBytes(bytesOf("stored/models/places.safetensors"));
  SceneClassifier classifier(context, stored);
  classifier.submit(blue);
  const Scene scene = classifier.collect();
  CHECK(scene.label == "blue" && classifier.classify(Frame(red)).label == "red");

  const auto drawn = [](const auto&... results) {
    cv::Mat picture = cv::Mat::zeros(64, 64, CV_8UC3);
    draw(picture, results...);
    return cv::norm(picture) > 0;
  };
  CHECK(drawn(scene, stored) && drawn(std::vector{Detection{kRed, 1}}) && drawn(std::vector{Face{kRed, 1}}));
  const std::vector objects(1, DetectedObject{kRed, 1});
  CHECK(drawn(objects) && drawn(std::vector{Limb{{9, 9}, {40, 9}, 8, 0, 1}}));
  CHECK(drawn(std::vector{Track{.quad = {{{9, 9}, {40, 9}, {40, 40}, {9, 40}}}, .box = {9, 9, 31, 31}}}));
}

void checkHogModel(const Context& /*context*/) {
  const HogModel model = HogModel::fromBytes(bytesOf("stored/models/red.safetensors"));
  CHECK(model.className == "red" && model.minSize.value() <= kRed.height);
  CHECK(HogModel::fromBytes(model.toBytes()) == model);
  CHECK(TrackerOptions().method == TrackMethod::Auto);
  const DetectorTrainingOptions usual;
  CHECK(usual.mirror && usual.rounds == 4 && usual.cost == 0.02 && usual.seed == 1);
}

/// These calls must compile and link, and are not run: they compile many shaders, or train for seconds.
void declared(const Context& context, const Frame& frame, const NetworkModel& network,
              const std::filesystem::path& path) {
  const std::vector<Detection> detections = Detector(context, HogModel::people()).detect(frame);
  const std::vector<Face> faces = FaceDetector(context, FaceModel::fromBytes("")).detect(frame);
  const std::vector<Limb> limbs = LimbFinder(context).find(frame);
  Tracker tracker(context, {.method = TrackMethod::Correlation});
  tracker.add(frame, kRed);
  tracker.add(frame, Quad());
  tracker.submit(frame);
  CHECK(tracker.collect() == tracker.track(frame));
  const PoseEstimator usual(context, network);
  const PoseEstimator withHog(context, network, HogModel::people());

  const DetectorTrainingOptions options{.executor = Executor::Auto,
                                        .preset = TrainingPreset::Paper,
                                        .window = cv::Size(32, 32),
                                        .object = cv::Size2f(24, 24),
                                        .mirror = false,
                                        .rounds = 1,
                                        .jitters = 0,
                                        .cost = 1,
                                        .seed = 2,
                                        .report = {},
                                        .checkpoint = {},
                                        .className = "a"};
  const std::vector<LazyImage> images = findImages(path, Reporter());
  const LabelledImage labelled{.image = LazyImage(path), .boxes = {}, .complete = false, .size = {}};
  const TrainedDetector trained = trainDetector(context, std::array{labelled}, options);
  CHECK(trained.model == trainDetectorOnCrops(context, images, images, options));
  CHECK(trained.boxesUsed == trained.heldOut.objects() && trained.minSize.has_value());
  const SceneTrainer trainer(context, findSceneCategories(path, Reporter()));
}

}  // namespace

int main() try {
  [[maybe_unused]] const volatile auto linked = &declared;
  const Context context = Context::headless();
  int status = 0;
  for (const auto check : {checkEngine, checkNetwork, checkObjects, checkFollowing, checkShaders, checkEvaluation,
                           checkScenes, checkHogModel}) {
    try {
      check(context);
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
      status = 1;
    }
  }
  return status;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
