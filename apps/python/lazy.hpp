#pragma once

#include <tuple>

#include "apps/python/process.hpp"
#include "apps/python/results.hpp"
#include "apps/python/sharing.hpp"

namespace fragsight::python {

/// Holds an `Engine` that the first call makes, in a session of its own or in that of the option "context". Calls
/// require the GIL and release it. Those from several threads take turns.
template <typename Engine>
class Lazy {
 public:
  /// It runs on the session's thread, as every job does.
  using Make = std::function<std::unique_ptr<Engine>(const Context&)>;

  Lazy(const Options& options, Make make) : options_(options), make_(std::move(make)) {
    if (options.has("context")) options.read("context", shared_);
  }
  ~Lazy() {
    // It is the parent's, and the session's thread is not here to destroy it.
    if (driversAreInherited()) std::ignore = engine_.release();
    stop();
  }
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;

  /// Makes the engine if need be, and returns what the job returns.
  template <typename Job>
  auto use(Job job) {
    decltype(job(*engine_)) answer{};
    withoutGil([&] {
      const std::scoped_lock lock(turn_);
      if (!engine_) start();
      session_->run([&] { answer = job(*engine_); });
    });
    return answer;
  }

  /// Calls the job with the engine, or with null if that has not been made.
  void useIfOpen(const std::function<void(Engine*)>& job) {
    // The GIL is released only to wait, so that a process which merely sets options may still fork.
    if (const std::unique_lock lock(turn_, std::try_to_lock); lock && !engine_) return job(nullptr);
    withoutGil([&] {
      const std::scoped_lock lock(turn_);
      if (!engine_) return job(nullptr);
      session_->run([&] { job(engine_.get()); });
    });
  }

  void close() {
    if (!open_ || driversAreInherited()) return;
    withoutGil([&] {
      const std::scoped_lock lock(turn_);
      stop();
    });
  }

  [[nodiscard]] bool isOpen() const { return open_; }
  [[nodiscard]] bool sharesContext() const { return shared_ != nullptr; }
  [[nodiscard]] double maxMegapixels() const { return options_.maxMegapixels.value_or(engine::kMaxPixels / 1e6); }
  /// Only a job may call this.
  [[nodiscard]] const std::shared_ptr<Session>& session() const { return session_; }

 private:
  void start() {
    auto session = shared_ ? shared_->session() : std::make_shared<Session>(options_);
    session->run([&] { engine_ = make_(session->context()); });
    session_ = std::move(session);
    open_ = true;
  }

  void stop() {
    if (engine_) session_->run([&] { engine_.reset(); });
    session_.reset();
    open_ = false;
  }

  SessionOptions options_;
  std::shared_ptr<SharedContext> shared_;
  Make make_;
  std::atomic<bool> open_ = false;

  std::mutex turn_;  ///< It guards what follows.
  std::shared_ptr<Session> session_;
  std::unique_ptr<Engine> engine_;
};

/// Binds a class, with the methods that its `Lazy<Engine>` has in common with others.
template <typename Engine, typename Bound = Lazy<Engine>>
py::class_<Bound> bindLazy(py::module_& module, const char* name) {
  py::class_<Bound> type(module, name, py::module_local());
  type.def("close", &Bound::close);
  type.def("open", [](Bound& self) {
    return toPython(self.use([&](Engine& /*engine*/) { return self.session()->context().info(); }));
  });
  type.def("uses_cuda", [](Bound& self) {
    return self.use([](auto& engine) {
      if constexpr (requires { engine.usesCuda(); }) return engine.usesCuda();
      return false;
    });
  });
  if constexpr (requires(Engine engine) { engine.textureNames(); }) {
    type.def("pass_times", [](Bound& self) {
      std::vector<PassTime> times;
      self.useIfOpen([&](Engine* engine) {
        if (engine != nullptr) times = engine->passTimes();
      });
      return toPython(times);
    });
    type.def("texture_names",
             [](Bound& self) { return toPython(self.use([](Engine& engine) { return engine.textureNames(); })); });
    type.def("texture", [](Bound& self, const std::string& texture) {
      return toPython(
          self.use([&](Engine& engine) { return self.session()->context().read(engine.texture(texture)); }));
    });
  }
  return type;
}

}  // namespace fragsight::python
