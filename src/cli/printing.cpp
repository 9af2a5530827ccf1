#include "cli/printing.h"

#include <cctype>
#include <fstream>

#include "cli/npy.h"

namespace gannet::cli {

namespace {

std::string to_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string valid_utf8(std::string_view text) { return Json::parse(to_text(Json(text))); }

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter : valid_utf8(text)) {
    const auto code = static_cast<unsigned char>(letter);
    result += std::iscntrl(code) != 0 ? fmt::format("\\x{:02x}", code) : std::string{letter};
  }
  return result;
}

void note(std::string_view message) { fmt::print(stderr, "gannet: {}\n", printable(message)); }

void print(const Json& document) { fmt::print("{}\n", to_text(document)); }

void save_file(const std::filesystem::path& path, const Pieces& pieces) try {
  std::error_code ignored;
  if (!is_other(status(path, ignored))) return replace_file(path, pieces, false);
  std::ofstream stream{path, std::ios::binary};
  for (const auto piece : pieces)
    stream.write(reinterpret_cast<const char*>(piece.data()), std::ssize(piece));
  if (!stream.flush()) fail("{}", std::generic_category().message(errno));
} catch (const Error& cause) {
  throw cause.within("cannot write " + path.string());
}

void save_text(const std::filesystem::path& path, std::string_view text) {
  save_file(path, {std::as_bytes(std::span{text})});
}

void save_json(const std::filesystem::path& path, const Json& document) {
  save_text(path, to_text(document) + "\n");
}

void write_npy(const std::filesystem::path& path, const TensorView& tensor) {
  const std::string header = npy_header(tensor);
  save_file(path, {std::as_bytes(std::span{header}), tensor.bytes});
}

void make_folder(const std::filesystem::path& path) {
  std::error_code failure;
  create_directories(path, failure);
  require(!failure, "cannot make the folder {}: {}", path.string(), failure.message());
}

Json to_json(const TensorType& type) {
  Json shape = type.shape.has_rank() ? Json::array() : Json{};
  for (const Index size : type.shape) shape.push_back(size == unknown ? Json{} : Json(size));
  Json result{{"type", to_string(type.data_type)}, {"shape", shape}};
  if (type.is_quantized()) {
    result["scales"] = type.quantization.scales;
    result["zero_points"] = type.quantization.zero_points;
  }
  return result;
}

}  // namespace gannet::cli
