#include "gannet/model_file.h"

#include "formats/native/native.h"
#include "formats/tflite/reader.h"
#include "gannet/error.h"

namespace gannet {

Network read_model(const std::filesystem::path& path) try {
  const SharedBytes file = map_file(path);
  // Converters overwrite a .tflite file in place, which would pull a mapping from under a running program.
  return native::is_native(file.bytes) ? native::read(file) : read_model(file.bytes);
} catch (const Error& cause) {
  throw cause.within(path.string());
}

Network read_model(std::span<const std::byte> bytes) {
  const auto copy = std::make_shared<const Buffer>(bytes.begin(), bytes.end());
  return native::is_native(bytes) ? native::read({*copy, copy}) : tflite::read(copy);
}

void write_model(const Network& network, const std::filesystem::path& path) try {
  native::write(network, path);
} catch (const Error& cause) {
  throw cause.within("cannot write " + path.string());
}

}  // namespace gannet
