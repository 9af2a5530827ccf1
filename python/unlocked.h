// The interpreter's lock, for a daemon thread that may outlive the interpreter. nanobind's guards are not
// safe there.
#pragma once

#include <Python.h>
#include <unistd.h>

namespace gannet::python {

[[noreturn]] inline void wait_for_exit() {
  for (;;) pause();
}

/// Calls a function of Python's C API that may take the lock. Python before 3.14 ends a late thread there by
/// unwinding it, which crashes the process on reaching a destructor. So the thread stops here, in a frame of
/// its own, as it does in later versions.
template <class Function>
[[gnu::noinline]] void call_or_stop(const Function& function) {
  struct Trap {
    bool is_set = true;

    ~Trap() {
      if (is_set) wait_for_exit();
    }
  } trap;

  function();
  trap.is_set = false;
}

/// Releases the lock for as long as it lives.
class Unlocked {
 public:
  Unlocked() : state_(PyEval_SaveThread()) {}

  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

  ~Unlocked() {
    call_or_stop([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_;
};

/// Holds the lock for as long as it lives.
class Locked {
 public:
  Locked() {
    // The interpreter is gone, and with it any lock to take.
    if (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) wait_for_exit();
    call_or_stop([this] { state_ = PyGILState_Ensure(); });
  }

  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

  ~Locked() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_{};
};

}  // namespace gannet::python
