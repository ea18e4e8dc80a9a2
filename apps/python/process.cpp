#include "apps/python/process.hpp"

#include <pybind11/pybind11.h>

#include <Python.h>
#include <pthread.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "engine/fail.hpp"

namespace fragsight::python {
namespace {

std::atomic<bool> driversStarted = false;
std::atomic<bool> inherited = false;
std::atomic<int> threadsAtWork = 0;
thread_local PyThreadState* suspended = nullptr;

void dropGil() {
  ++threadsAtWork;
  suspended = PyEval_SaveThread();
}

void takeGil() {
  --threadsAtWork;
  stopHereAtExit([] { PyEval_RestoreThread(suspended); });
}

/// `after` is not in a destructor, since it may never return.
void runBetween(void (*before)(), const std::function<void()>& work, void (*after)()) {
  std::exception_ptr failure;
  before();
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  after();
  if (failure) std::rethrow_exception(failure);
}

/// Runs after the interpreter has ended, and before the libraries' exit handlers.
void prepareExit() {
  if (inherited) {
    // Those handlers would wait for threads that only the parent has. The last one registered runs first.
    const auto leave = [](int status, void* /*unused*/) {
      std::fflush(nullptr);
      std::_Exit(status);
    };
    on_exit(leave, nullptr);
    return;
  }
  while (threadsAtWork > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace

void watchProcess() {
  pthread_atfork(nullptr, nullptr, [] { inherited = driversStarted.load(); });
  Py_AtExit(prepareExit);
}

bool driversAreInherited() { return inherited; }

void withoutGil(const std::function<void()>& work) {
  if (inherited) {
    fail(ErrorKind::Device,
         "this process was forked after its parent had used a device, and drivers do not survive a fork; start workers "
         "with multiprocessing.get_context(\"spawn\"), or fork before fragsight's first call");
  }
  driversStarted = true;
  runBetween(dropGil, work, takeGil);
}

void withGil(const std::function<void()>& step) { runBetween(takeGil, step, dropGil); }

void stopIfInterrupted() {
  withGil([] {
    if (stopHereAtExit(PyErr_CheckSignals) != 0) throw pybind11::error_already_set();
  });
}

}  // namespace fragsight::python
