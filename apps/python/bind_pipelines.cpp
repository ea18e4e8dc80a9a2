#include "apps/python/bindings.hpp"
#include "apps/python/lazy.hpp"
#include "apps/python/settings.hpp"
#include "passes/catalog.hpp"

namespace fragsight::python {
namespace {

/// Any pipeline of the catalogue.
class CatalogPipeline : public Lazy<Pipeline> {
 public:
  CatalogPipeline(const std::string& name, const py::dict& keywords)
      : Lazy(Options(keywords), [this](const Context& context) { return make(context); }),
        spec_(&specNamed(name)),
        rgb_(Options(keywords).rgb()),
        settings_(readSettings(*spec_, Options(keywords))),
        items_(spec_->schema) {}

  py::object run(py::handle image) {
    const Input input = inputOf(image);
    return items_.all(use([&](Pipeline& pipeline) { return recordsOf(pipeline.run(frameOf(input))); }));
  }

  py::object runInBoxes(py::handle image, const std::vector<std::array<float, 4>>& given) {
    const Input input = inputOf(image);
    std::vector<cv::Rect2f> boxes;
    boxes.reserve(given.size());
    for (const auto& [x, y, width, height] : given) boxes.emplace_back(x, y, width, height);
    return items_.all(use([&](Pipeline& pipeline) { return recordsOf(pipeline.runInBoxes(frameOf(input), boxes)); }));
  }

  py::list runAll(const py::list& images) {
    std::vector<Input> inputs;
    for (const py::handle image : images) inputs.push_back(inputOf(image));
    const auto results = use([&](Pipeline& pipeline) {
      std::vector<Frame> frames;
      for (const Input& input : inputs) {
        cv::Mat bgr;
        frames.push_back(exclusiveFrameOf(input, bgr));
      }
      std::vector<Records> records;
      for (const Result& result : pipeline.runAll(frames)) records.push_back(recordsOf(result));
      return records;
    });
    py::list list;
    for (const Records& records : results) list.append(items_.all(records));
    return list;
  }

  void submit(py::handle image) {
    const Input input = inputOf(image);
    use([&](Pipeline& pipeline) {
      pipeline.submit(frameOf(input));
      return true;
    });
  }

  py::object collect() {
    return items_.all(use([&](Pipeline& pipeline) { return recordsOf(pipeline.collect()); }));
  }

  int inFlight() {
    int frames = 0;
    useIfOpen([&](Pipeline* pipeline) { frames = pipeline != nullptr ? pipeline->inFlight() : 0; });
    return frames;
  }

  bool ready() {
    bool finished = false;
    useIfOpen([&](Pipeline* pipeline) { finished = pipeline != nullptr && pipeline->ready(); });
    return finished;
  }

  /// Changes a live option or a parameter. It needs no device, and outlasts `close`.
  void set(const std::string& name, double value) {
    useIfOpen([&](Pipeline* pipeline) {
      if (pipeline != nullptr) pipeline->set(name, value);
      // An option's range is checked when the pipeline opens, as it is for a keyword.
      if (const Option* option = spec_->find(name); option != nullptr && !spec_->source)
        return option->set(settings_, value);
      spec_->set(settings_, name, value);
    });
  }

  void bind(const std::string& name, py::handle image) {
    const Input input = inputOf(image);
    use([&](Pipeline& pipeline) {
      cv::Mat bgr;
      pipeline.bind(name, exclusiveFrame(dataOf(exclusiveFrameOf(input, bgr)).image.clone()));
      return true;
    });
  }

  void reset() {
    useIfOpen([](Pipeline* pipeline) {
      if (pipeline != nullptr) pipeline->reset();
    });
  }

  /// `region` is a box or four corners.
  py::object add(py::handle image, const std::vector<float>& region) {
    const Input input = inputOf(image);
    const auto point = [&](std::size_t index) { return cv::Point2f(region.at(2 * index), region.at((2 * index) + 1)); };
    const Quad quad = region.size() == 4 ? quadOf(cv::Rect2f(point(0), cv::Size2f(point(1))))
                                         : Quad{point(0), point(1), point(2), point(3)};
    return items_.one(use([&](Pipeline& pipeline) { return counted(pipeline.add(frameOf(input), quad)); }).back());
  }

  void remove(int id) {
    use([&](Pipeline& pipeline) { return counted(pipeline.remove(id)); });
  }

  [[nodiscard]] int objects() const { return isOpen() ? objects_.load() : 0; }

  /// Gives the source's files, parameters and outputs. Call it before another thread can call `set`.
  [[nodiscard]] py::tuple describeSource() const {
    return py::make_tuple(toPython(spec_->find("_files")->get(settings_)), toPython(spec_->controls(settings_)),
                          spec_->source->outputs(settings_));
  }

 private:
  std::unique_ptr<Pipeline> make(const Context& context) {
    objects_ = 0;
    return makePipeline(*spec_, context, settings_);
  }

  [[nodiscard]] Input inputOf(py::handle image) const {
    return {image, spec_->source ? Content::BytesOrFloats : Content::Bytes, maxMegapixels()};
  }

  [[nodiscard]] Frame frameOf(const Input& input) const {
    if (input.frame != nullptr && sharesContext()) return input.frame->sharedIn(session());
    return exclusiveFrameOf(input, session()->scratch());
  }

  /// An exclusive frame may go straight to CUDA. An RGB array is converted into `bgr`.
  [[nodiscard]] Frame exclusiveFrameOf(const Input& input, cv::Mat& bgr) const {
    if (input.frame != nullptr) return input.frame->exclusive();
    const cv::Mat& image = input.array->values;
    if (!rgb_ || image.channels() == 1 || image.empty()) return exclusiveFrame(image);
    rgbAsBgr(image, bgr);
    return exclusiveFrame(bgr);
  }

  [[nodiscard]] Records recordsOf(const Result& result) const {
    return spec_->schema.records(result, Schema::Purpose::Program);
  }

  Records counted(const Result& objects) {
    Records records = recordsOf(objects);
    objects_ = static_cast<int>(records.size());
    return records;
  }

  const Spec* spec_;
  bool rgb_;
  Settings settings_;  ///< Jobs change it, and so take turns at it.
  ItemMaker items_;
  std::atomic<int> objects_ = 0;
};

}  // namespace

void bindPipelines(py::module_& module) {
  bindLazy<Pipeline, CatalogPipeline>(module, "Pipeline")
      .def(py::init<const std::string&, const py::dict&>())
      .def("run", &CatalogPipeline::run)
      .def("run_in_boxes", &CatalogPipeline::runInBoxes)
      .def("run_all", &CatalogPipeline::runAll)
      .def("submit", &CatalogPipeline::submit)
      .def("collect", &CatalogPipeline::collect)
      .def("in_flight", &CatalogPipeline::inFlight)
      .def("ready", &CatalogPipeline::ready)
      .def("set", &CatalogPipeline::set)
      .def("bind", &CatalogPipeline::bind)
      .def("reset", &CatalogPipeline::reset)
      .def("add", &CatalogPipeline::add)
      .def("remove", &CatalogPipeline::remove)
      .def("objects", &CatalogPipeline::objects)
      .def("describe_source", &CatalogPipeline::describeSource);
}

}  // namespace fragsight::python
