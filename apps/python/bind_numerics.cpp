#include <fragsight/convolver.hpp>

#include "apps/python/bindings.hpp"
#include "apps/python/lazy.hpp"

namespace fragsight::python {
namespace {

template <typename Engine, typename Data, typename EngineOptions>
std::unique_ptr<Lazy<Engine>> lazily(const Options& options, const Data& data, const EngineOptions& settings) {
  return std::make_unique<Lazy<Engine>>(
      options, [=](const Context& context) { return std::make_unique<Engine>(context, data, settings); });
}

std::unique_ptr<Lazy<Convolver>> makeConvolver(const py::dict& keywords) {
  const Options options(keywords);
  const ConvolverOptions settings{.executor = options.executor(),
                                  .border = options.choice<Border>("border", {"reflect", "replicate", "zero"}),
                                  .timePasses = options.get<bool>("time_passes")};
  std::vector<cv::Mat> kernels;
  for (const py::handle kernel : options["kernels"])
    kernels.push_back(viewOf(kernel, Content::Rows, "a kernel in the list").values.clone());
  return lazily<Convolver>(options, kernels, settings);
}

cv::Mat pixelsOf(const Input& input) { return input.frame != nullptr ? input.frame->pixels() : input.array->values; }

py::object convolve(Lazy<Convolver>& lazy, py::handle image) {
  const Input input(image, Content::Numbers, lazy.maxMegapixels());
  return toPython(lazy.use([&](Convolver& convolver) { return convolver.convolve(pixelsOf(input)); }));
}

py::object convolveAll(Lazy<Convolver>& lazy, const py::list& images) {
  std::vector<Input> inputs;
  std::vector<cv::Mat> batch;
  for (const py::handle image : images)
    batch.push_back(pixelsOf(inputs.emplace_back(image, Content::Numbers, lazy.maxMegapixels())));
  return toPython(lazy.use([&](Convolver& convolver) { return convolver.convolveAll(batch); }));
}

CodebookOptions searchOptions(const Options& options) {
  return {.cuda = options.cuda(), .deviceBytes = options.get<std::size_t>("device_bytes")};
}

std::unique_ptr<Lazy<Codebook>> makeCodebook(const py::dict& keywords) {
  const Options options(keywords);
  return lazily<Codebook>(options, viewOf(options["words"], Content::Rows, "words").values.clone(),
                          searchOptions(options));
}

py::object nearestWords(Lazy<Codebook>& lazy, py::handle vectors) {
  const ArrayView rows = viewOf(vectors, Content::Rows, "the array of vectors");
  return toPython(lazy.use([&](Codebook& codebook) { return codebook.nearest(rows.values); }));
}

py::object clusterRows(const py::dict& keywords) {
  const Options options(keywords);
  const ArrayView points = viewOf(options["points"], Content::Rows, "points");
  const KMeansOptions settings{.search = searchOptions(options),
                               .iterations = options.get<int>("iterations"),
                               .tolerance = options.get<double>("tolerance"),
                               .seed = options.get<std::uint32_t>("seed"),
                               .checkpoint = stopIfInterrupted};
  const int clusters = options.get<int>("clusters");
  const std::optional<int> device = options.device();
  Clustering clustering;
  withoutGil([&] { clustering = kMeans(Context::headless(device), points.values, clusters, settings); });
  return toPython(clustering);
}

}  // namespace

void bindNumerics(py::module_& module) {
  bindLazy<Convolver>(module, "Convolver")
      .def(py::init(&makeConvolver))
      .def("run", convolve)
      .def("run_all", convolveAll);
  bindLazy<Codebook>(module, "Codebook").def(py::init(&makeCodebook)).def("run", nearestWords);
  module.def("k_means", clusterRows);
}

}  // namespace fragsight::python
