#pragma once

#include <unistd.h>

#include <functional>

// Keeps the drivers safe from the interpreter's threads, forks and exit.
namespace fragsight::python {

void watchProcess();

/// Whether this process was forked from one that had started the drivers. Their threads did not come along.
bool driversAreInherited();

/// Runs work that uses a device, while other Python threads run. Throws if the drivers are inherited.
void withoutGil(const std::function<void()>& work);

/// For a step within such work, on the same thread.
void withGil(const std::function<void()>& step);

/// Such a step, which throws if Ctrl-C was pressed.
void stopIfInterrupted();

/// For a call of Python's C interface that may wait for the GIL. At exit Python unwinds its daemon threads from there,
/// and destructors would free its objects without the GIL. This stops the thread first.
template <typename Call>
auto stopHereAtExit(Call call) {
  try {
    return call();
  } catch (...) {
    for (;;) pause();
  }
}

}  // namespace fragsight::python
