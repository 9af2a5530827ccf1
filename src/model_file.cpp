#include "gannet/model_file.h"

#include "core/float_mode.h"
#include "core/require.h"
#include "formats/native/native.h"
#include "formats/onnx/reader.h"
#include "formats/tflite/reader.h"
#include "runtime/evaluate.h"

namespace gannet {
namespace {

Network read_any(SharedBytes file, const ReadOptions& options,
                 const std::optional<std::filesystem::path>& folder) {
  const FloatMode mode;
  require(!file.bytes.empty(), "the model is empty");
  if (tflite::is_tflite(file.bytes))
    return tflite::read(tflite::Model{std::move(file)}, options.signature, options.input_shapes);
  require(options.signature.empty(), "only a TFLite model has signatures");
  require(options.input_shapes.empty(), "only a TFLite model can be read with other shapes");
  if (native::is_native(file.bytes)) return native::read(file);
  require(onnx::is_onnx(file.bytes), "not a TFLite, ONNX or Gannet model");
  return onnx::read(file, folder, evaluate);
}

ModelInfo describe(const SharedBytes& file) {
  return tflite::is_tflite(file.bytes) ? tflite::describe(tflite::Model{file}) : ModelInfo{};
}

}  // namespace

Network read_model(const std::filesystem::path& path, const ReadOptions& options) try {
  const SharedBytes file = map_file(path);
  // Other programs overwrite their files in place, which would pull a mapping from under the network.
  return read_any(native::is_native(file.bytes) ? file : read_file(path), options,
                  absolute(path).parent_path());
} catch (const Error& cause) {
  throw cause.within(path.string());
}

Network read_model(std::span<const std::byte> bytes, const ReadOptions& options) {
  return read_any(copy_of(bytes), options, {});
}

Program compile_model(const std::filesystem::path& path, CompileOptions options,
                      const ReadOptions& read_options) try {
  options.copy_constants = true;
  SharedBytes file = map_file(path);
  return Program{read_any(std::move(file), read_options, absolute(path).parent_path()), options};
} catch (const Error& cause) {
  throw cause.within(path.string());
}

std::vector<std::byte> serialize_model(const Network& network) { return native::serialize(network); }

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
