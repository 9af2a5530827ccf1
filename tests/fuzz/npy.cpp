// What can be read must be written, and read again as the same.
#include "cli/npy.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "fuzz/fuzz.h"
#include "gannet/error.h"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gannet;
  std::optional<Tensor> tensor;
  try {
    tensor = cli::parse_npy(std::as_bytes(std::span{data, size}));
  } catch (const Error&) {
    return 0;
  }
  std::string file = cli::npy_header(tensor->view());
  file.append(reinterpret_cast<const char*>(tensor->data()), tensor->type().bytes());
  const Tensor again = cli::parse_npy(std::as_bytes(std::span{file}));
  if (again.type() != tensor->type() || !std::ranges::equal(again.view().bytes, tensor->view().bytes))
    std::abort();
  return 0;
}
