#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "adapters/nnapi/handles.h"

using namespace gannet;
using namespace gannet::nnapi;

namespace {

int duplicate(int fd) {
  const int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
  require(copy >= 0, "{} is not a file descriptor", fd);
  return copy;
}

}  // namespace

void ANeuralNetworksEvent::wait() const {
  if (!fence) return run.get();
  // A sync fence becomes readable when it is signalled.
  pollfd request{*fence, POLLIN, 0};
  while (poll(&request, 1, -1) < 0 && (errno == EINTR || errno == EAGAIN)) {
  }
  if ((request.revents & (POLLIN | POLLERR)) != POLLIN)
    throw Failure{ANEURALNETWORKS_OP_FAILED, "the fence is in error"};
}

int ANeuralNetworksEvent_createFromSyncFenceFd(int fd, ANeuralNetworksEvent** event) {
  return creating(event, [&] {
    const auto release = [](const int* owned) {
      close(*owned);
      delete owned;
    };
    const int copy = duplicate(fd);
    return ANeuralNetworksEvent{{}, {new int{copy}, release}};
  });
}

int ANeuralNetworksEvent_getSyncFenceFd(const ANeuralNetworksEvent* event, int* fd) {
  return guarded([&] {
    require_given(fd);
    *fd = -1;
    require_given(event);
    require(event->fence != nullptr, "the event is not backed by a sync fence");
    *fd = duplicate(*event->fence);
  });
}

int ANeuralNetworksEvent_wait(ANeuralNetworksEvent* event) {
  return guarded([&] {
    require_given(event);
    event->wait();
  });
}

void ANeuralNetworksEvent_free(ANeuralNetworksEvent* event) {
  // The caller may release the run's buffers next.
  if (event != nullptr && event->run.valid()) event->run.wait();
  delete event;
}
