#include "adapters/nnapi/status.h"

#include <cstdio>
#include <cstdlib>
#include <new>

#include "gannet/run_limits.h"

namespace gannet::nnapi {

int report_exception(const std::source_location& place) noexcept {
  const auto report = [&](const std::exception& error, ResultCode code) {
    const char* setting = std::getenv("GANNET_NNAPI_LOG");  // NOLINT(concurrency-mt-unsafe)
    if (setting != nullptr && *setting != '\0' && *setting != '0') {
      const std::string_view signature = place.function_name();
      const std::string_view head = signature.substr(0, signature.find('('));
      const std::string_view name = head.substr(head.rfind(' ') + 1);
      static_cast<void>(std::fprintf(stderr, "gannet: %.*s: %s (result %d)\n", static_cast<int>(name.size()),
                                     &name.front(), error.what(), code));
    }
    return code;
  };
  try {
    throw;
  } catch (const Failure& failure) {
    return report(failure, failure.code);
  } catch (const Interrupted& error) {
    return report(error, ANEURALNETWORKS_MISSED_DEADLINE_TRANSIENT);
  } catch (const Error& error) {
    return report(error, ANEURALNETWORKS_BAD_DATA);
  } catch (const std::bad_alloc& error) {
    return report(error, ANEURALNETWORKS_OUT_OF_MEMORY);
  } catch (const std::exception& error) {
    return report(error, ANEURALNETWORKS_OP_FAILED);
  }
}

}  // namespace gannet::nnapi
