#include "gannet/model_file.h"

#include "core/require.h"
#include "formats/native/native.h"
#include "formats/onnx/reader.h"
#include "formats/tflite/reader.h"
#include "runtime/evaluate.h"

namespace gannet {
namespace {

/// Other programs overwrite their files in place, which would pull a mapping from under a running model.
Network read_copy(SharedBytes copy, const ReadOptions& options,
                  const std::optional<std::filesystem::path>& folder) {
  require(!copy.bytes.empty(), "the model is empty");
  if (tflite::is_tflite(copy.bytes)) return tflite::read(tflite::Model{std::move(copy)}, options.signature);
  require(options.signature.empty(), "only a TFLite model has signatures");
  if (native::is_native(copy.bytes)) return native::read(copy);
  require(onnx::is_onnx(copy.bytes), "not a TFLite, ONNX or Gannet model");
  return onnx::read(copy, folder, evaluate);
}

ModelInfo describe(const SharedBytes& file) {
  return tflite::is_tflite(file.bytes) ? tflite::describe(tflite::Model{file}) : ModelInfo{};
}

}  // namespace

Network read_model(const std::filesystem::path& path, const ReadOptions& options) try {
  const SharedBytes file = map_file(path);
  return read_copy(native::is_native(file.bytes) ? file : read_file(path), options,
                   absolute(path).parent_path());
} catch (const Error& cause) {
  throw cause.within(path.string());
}

Network read_model(std::span<const std::byte> bytes, const ReadOptions& options) {
  return read_copy(copy_of(bytes), options, {});
}

void write_model(const Network& network, const std::filesystem::path& path) try {
  native::write(network, path);
} catch (const Error& cause) {
  throw cause.within("cannot write " + path.string());
}

ModelInfo describe_model(const std::filesystem::path& path) try {
  return describe(map_file(path));
} catch (const Error& cause) {
  throw cause.within(path.string());
}

ModelInfo describe_model(std::span<const std::byte> bytes) { return describe(copy_of(bytes)); }

}  // namespace gannet
