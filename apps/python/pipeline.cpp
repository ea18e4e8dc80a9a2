#include "apps/python/pipeline.hpp"

#include <opencv2/imgproc.hpp>
#include <tuple>

#include "apps/python/process.hpp"

namespace fragsight::python {
namespace {

template <typename Result>
std::function<py::object()> later(Result result) {
  return [held = std::move(result)] { return toPython(held); };
}

/// Calls the action on the pipeline inside, if it is of a kind that the action takes.
template <typename Action>
void visitIfAble(const Pipeline::Engine& engine, Action action) {
  const auto attempt = [&](const auto& held) {
    if constexpr (requires { action(*held); }) action(*held);
  };
  std::visit(attempt, engine);
}

template <typename Kind>
concept Queued = requires(Kind pipeline) {
  pipeline.inFlight();
};
template <typename Kind>
concept Inspectable = requires(Kind pipeline) {
  pipeline.textureNames();
};
template <typename Kind>
concept Accelerated = requires(Kind pipeline) {
  pipeline.usesCuda();
};
template <typename Kind>
concept Thresholded = requires(Kind pipeline) {
  pipeline.setThreshold(0);
};

auto runOne(Detector& detector, const cv::Mat& image) { return detector.detect(image); }
auto runOne(FaceDetector& detector, const cv::Mat& image) { return detector.detect(image); }
auto runOne(LimbFinder& finder, const cv::Mat& image) { return finder.find(image); }
auto runOne(Tracker& tracker, const cv::Mat& image) { return tracker.track(image); }
auto runOne(SceneClassifier& classifier, const cv::Mat& image) { return classifier.classify(image); }
auto runOne(Convolver& convolver, const cv::Mat& image) { return convolver.convolve(image); }
auto runOne(Codebook& codebook, const cv::Mat& vectors) { return codebook.nearest(vectors); }
auto runOne(user::Pipeline& shaders, const cv::Mat& image) {
  shaders.requireNoneInFlight("run");
  shaders.submit(image);
  return shaders.collect();
}

void applySetting(const Pipeline::Engine& engine, const std::string& name, double value) {
  visitIfAble(engine, [&](Thresholded auto& pipeline) { pipeline.setThreshold(static_cast<float>(value)); });
  visitIfAble(engine, [&](user::Pipeline& shaders) { shaders.runner().set(name, value); });
}

}  // namespace

Pipeline::Pipeline(const Options& options, Content input, Make make, std::vector<ShaderParameter> parameters)
    : device_(options.device()),
      rgb_(options.has("channels") && options.choice<bool>("channels", {"bgr", "rgb"})),
      input_(input),
      make_(std::move(make)),
      parameters_(std::move(parameters)) {
  if (options.has("max_megapixels")) options.read("max_megapixels", maxMegapixels_);
}

Pipeline::~Pipeline() {
  if (driversAreInherited()) {
    // They are the parent's, and the worker's thread is not here to end.
    std::ignore = worker_.release();
    std::ignore = session_.release();
  }
  stop();
}

void Pipeline::start() {
  worker_ = std::make_unique<Worker>();
  try {
    worker_->run([&] {
      const Context context = Context::headless(device_);
      if (maxMegapixels_) context.setMaxMegapixels(*maxMegapixels_);
      Engine engine = make_(context);
      for (const auto& [name, value] : settings_) applySetting(engine, name, value);
      session_ = std::make_unique<Session>(Session{context, std::move(engine)});
    });
  } catch (...) {
    worker_.reset();
    throw;
  }
  // A software renderer needs the cores more.
  if (!session_->context.info().software) worker_->keepAwake();
  open_ = true;
}

void Pipeline::stop() {
  if (session_) worker_->run([&] { session_.reset(); });
  worker_.reset();
  objects_ = 0;
  open_ = false;
}

void Pipeline::use(const std::function<void()>& job) {
  withoutGil([&] {
    const std::scoped_lock lock(turn_);
    if (!session_) start();
    worker_->run(job);
  });
}

void Pipeline::useIfOpen(const std::function<void()>& job, const std::function<void()>& otherwise) {
  // Without the GIL only if it must wait, so that a process which merely sets options may still fork.
  if (const std::unique_lock lock(turn_, std::try_to_lock); lock && !session_) return otherwise();
  withoutGil([&] {
    const std::scoped_lock lock(turn_);
    session_ ? worker_->run(job) : otherwise();
  });
}

ArrayView Pipeline::view(py::handle image) const {
  return viewOf(image, input_, input_ == Content::Rows ? "the array of vectors" : "the image");
}

cv::Mat Pipeline::inEngineOrder(const cv::Mat& image, std::size_t slot) {
  if (!rgb_ || image.channels() < 3 || image.empty()) return image;
  if (session_->swapped.size() <= slot) session_->swapped.resize(slot + 1);
  cv::cvtColor(image, session_->swapped[slot], image.channels() == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGRA);
  return session_->swapped[slot];
}

py::object Pipeline::open() {
  DeviceInfo device;
  use([&] { device = session_->context.info(); });
  return toPython(device);
}

void Pipeline::close() {
  if (!open_ || driversAreInherited()) return;
  withoutGil([&] {
    const std::scoped_lock lock(turn_);
    stop();
  });
}

py::object Pipeline::run(py::handle image) {
  const ArrayView input = view(image);
  Answer answer;
  use([&] {
    std::visit([&](const auto& held) { answer = later(runOne(*held, inEngineOrder(input.values))); }, session_->engine);
  });
  return answer();
}

py::object Pipeline::runAll(const py::list& images) {
  std::vector<ArrayView> inputs;
  for (const py::handle image : images) inputs.push_back(view(image));
  Answer answer;
  use([&] {
    std::vector<cv::Mat> batch;
    batch.reserve(inputs.size());
    for (const ArrayView& input : inputs) batch.push_back(inEngineOrder(input.values, batch.size()));
    session_->swapped.clear();
    visitIfAble(session_->engine, [&](LimbFinder& finder) { answer = later(finder.findAll(batch)); });
    visitIfAble(session_->engine, [&](SceneClassifier& classifier) { answer = later(classifier.classifyAll(batch)); });
    visitIfAble(session_->engine, [&](Convolver& convolver) { answer = later(convolver.convolveAll(batch)); });
  });
  return answer();
}

void Pipeline::submit(py::handle image) {
  const ArrayView input = view(image);
  use([&] {
    visitIfAble(session_->engine, [&](Queued auto& pipeline) { pipeline.submit(inEngineOrder(input.values)); });
  });
}

py::object Pipeline::collect() {
  Answer answer;
  use([&] { visitIfAble(session_->engine, [&](Queued auto& pipeline) { answer = later(pipeline.collect()); }); });
  return answer();
}

int Pipeline::inFlight() {
  int frames = 0;
  useIfOpen([&] { visitIfAble(session_->engine, [&](Queued auto& pipeline) { frames = pipeline.inFlight(); }); });
  return frames;
}

void Pipeline::set(const std::string& name, double value) {
  if (input_ == Content::BytesOrFloats) user::setParameter(parameters_, name, value);
  const auto remember = [&] { settings_[name] = value; };
  const auto apply = [&] {
    applySetting(session_->engine, name, value);
    remember();
  };
  useIfOpen(apply, remember);
}

void Pipeline::reset() {
  useIfOpen([&] { visitIfAble(session_->engine, [](user::Pipeline& shaders) { shaders.runner().reset(); }); });
}

py::object Pipeline::add(py::handle image, const std::vector<float>& region) {
  const ArrayView input = view(image);
  const auto point = [&](std::size_t index) { return cv::Point2f(region.at(2 * index), region.at(2 * index + 1)); };
  Track track;
  use([&] {
    Tracker& tracker = *std::get<std::unique_ptr<Tracker>>(session_->engine);
    const cv::Mat pixels = inEngineOrder(input.values);
    track = region.size() == 4 ? tracker.add(pixels, cv::Rect2f(point(0), cv::Size2f(point(1))))
                               : tracker.add(pixels, Quad{point(0), point(1), point(2), point(3)});
    ++objects_;
  });
  return toPython(track);
}

void Pipeline::remove(int id) {
  use([&] {
    std::get<std::unique_ptr<Tracker>>(session_->engine)->remove(id);
    --objects_;
  });
}

bool Pipeline::usesCuda() {
  bool uses = false;
  use([&] { visitIfAble(session_->engine, [&](Accelerated auto& pipeline) { uses = pipeline.usesCuda(); }); });
  return uses;
}

py::object Pipeline::passTimes() {
  std::vector<PassTime> times;
  useIfOpen([&] { visitIfAble(session_->engine, [&](Inspectable auto& pipeline) { times = pipeline.passTimes(); }); });
  return toPython(times);
}

py::object Pipeline::textureNames() {
  std::vector<std::string> names;
  use([&] { visitIfAble(session_->engine, [&](Inspectable auto& pipeline) { names = pipeline.textureNames(); }); });
  return toPython(names);
}

py::object Pipeline::texture(const std::string& name) {
  cv::Mat texels;
  const auto read = [&](Inspectable auto& pipeline) { texels = session_->context.read(pipeline.texture(name)); };
  use([&] { visitIfAble(session_->engine, read); });
  return toPython(texels);
}

}  // namespace fragsight::python
