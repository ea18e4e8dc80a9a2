#pragma once

#include <mutex>
#include <variant>

#include <fragsight/convolver.hpp>

#include "apps/python/arrays.hpp"
#include "apps/python/options.hpp"
#include "apps/python/results.hpp"
#include "apps/python/worker.hpp"
#include "passes/user/pipeline.hpp"

namespace fragsight::python {

/// Any of the engine's pipelines, with a context and a thread of its own. They are made by the first call that needs
/// them. Calls require the GIL and release it; those from several threads take turns.
class Pipeline {
 public:
  template <typename... Kinds>
  using OneOf = std::variant<std::unique_ptr<Kinds>...>;
  using Engine =
      OneOf<Detector, FaceDetector, LimbFinder, Tracker, SceneClassifier, Convolver, Codebook, user::Pipeline>;
  /// Runs without the GIL.
  using Make = std::function<Engine(const Context&)>;

  /// `parameters` are those of a shader pipeline.
  Pipeline(const Options& options, Content input, Make make, std::vector<ShaderParameter> parameters = {});
  ~Pipeline();
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  py::object open();
  void close();

  py::object run(py::handle image);
  py::object runAll(const py::list& images);
  void submit(py::handle image);
  py::object collect();
  int inFlight();

  /// The threshold, or a shader's parameter. It needs no device, and outlasts `close`.
  void set(const std::string& name, double value);
  void reset();

  /// `region` is a box or four corners.
  py::object add(py::handle image, const std::vector<float>& region);
  void remove(int id);
  /// Those that a tracker holds.
  [[nodiscard]] int objects() const { return objects_; }

  bool usesCuda();
  py::object passTimes();
  py::object textureNames();
  py::object texture(const std::string& name);

 private:
  struct Session {
    Context context;
    Engine engine;
    std::vector<cv::Mat> swapped{};  ///< RGB images as BGR.
  };
  /// A result that waits for the GIL to become Python's.
  using Answer = std::function<py::object()>;

  /// Runs the job on the worker, with the session open.
  void use(const std::function<void()>& job);
  /// Likewise, but if the session is not open it calls `otherwise`.
  void useIfOpen(
      const std::function<void()>& job, const std::function<void()>& otherwise = [] {});
  void start();
  void stop();
  [[nodiscard]] ArrayView view(py::handle image) const;
  [[nodiscard]] cv::Mat inEngineOrder(const cv::Mat& image, std::size_t slot = 0);

  std::optional<int> device_;
  std::optional<double> maxMegapixels_;
  bool rgb_;
  Content input_;
  Make make_;
  std::vector<ShaderParameter> parameters_;
  std::atomic<int> objects_ = 0;
  std::atomic<bool> open_ = false;

  std::mutex turn_;  ///< Guards what follows.
  std::map<std::string, double> settings_;
  std::unique_ptr<Worker> worker_;
  std::unique_ptr<Session> session_;
};

}  // namespace fragsight::python
