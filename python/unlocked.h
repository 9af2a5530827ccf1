#pragma once

#include <Python.h>
#include <unistd.h>

namespace gannet::python {

/// Releases the interpreter's lock for as long as it lives. Unlike nanobind's guard, it is safe on a daemon
/// thread that outlives the interpreter.
class Unlocked {
 public:
  Unlocked() : state_(PyEval_SaveThread()) {}

  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

  ~Unlocked() { relock(state_); }

 private:
  /// Python before 3.14 ends such a thread by unwinding it, which aborts the process on reaching a
  /// destructor. So the thread stops here, in a frame of its own, as it does in later versions.
  [[gnu::noinline]] static void relock(PyThreadState* state) {
    struct Trap {
      bool is_set = true;

      ~Trap() {
        if (!is_set) return;
        for (;;) pause();
      }
    } trap;

    PyEval_RestoreThread(state);
    trap.is_set = false;
  }

  PyThreadState* state_;
};

}  // namespace gannet::python
