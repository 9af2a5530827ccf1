#include "gannet/model_file.h"

#include "core/files.h"
#include "formats/tflite/reader.h"
#include "gannet/error.h"

namespace gannet {

Network read_model(const std::filesystem::path& path) try {
  return tflite::read(std::make_shared<Buffer>(read_file(path)));

} catch (const Error& cause) {
  throw cause.within(path.string());
}

Network read_model(std::span<const std::byte> bytes) {
  return tflite::read(std::make_shared<Buffer>(bytes.begin(), bytes.end()));
}

}  // namespace gannet
