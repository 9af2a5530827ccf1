#include <map>

#include "formats/native/codec.h"
#include "formats/native/native.h"
#include "formats/native/network_generated.h"

namespace gannet::native {
namespace {

using flatbuffers::Offset;

class Writer {
 public:
  /// The FlatBuffer, then the constants. They live as long as the writer and the graph.
  Pieces pieces_of(const Graph& main) {
    add_graph(main);
    file::FinishSizePrefixedNetworkBuffer(
        builder_, file::CreateNetworkDirect(builder_, format_version, &graphs_, constant_bytes_));
    pieces_[0] = std::as_bytes(std::span{builder_.GetBufferPointer(), builder_.GetSize()});
    return pieces_;
  }

 private:
  template <class T, class Convert>
  auto list(const T& items, const Convert& convert) {
    std::vector<decltype(convert(*items.begin()))> converted;
    for (const auto& item : items) converted.push_back(convert(item));
    return builder_.CreateVector(converted);
  }

  Offset<flatbuffers::String> text(std::string_view value) {
    return builder_.CreateSharedString(std::string{value});
  }

  Offset<file::Type> add_type(const TensorType& type) {
    const auto name = text(stored_name(type.data_type));
    const auto shape =
        type.shape.has_rank() ? list(type.shape, [](Index size) { return static_cast<int>(size); }) : 0;
    const auto scales = builder_.CreateVector(type.quantization.scales);
    return file::CreateType(builder_, name, shape, scales,
                            builder_.CreateVector(type.quantization.zero_points), type.quantization.axis);
  }

  Offset<file::Elements> add_elements(const Tensor& tensor) {
    const std::span<const std::byte> bytes = tensor.view().bytes;
    // Subgraphs often share a constant.
    const auto [place, is_new] =
        offsets_.try_emplace({bytes.data(), bytes.size()}, round_up(constant_bytes_, buffer_alignment));
    if (is_new) constant_bytes_ = place->second + std::ssize(pieces_.emplace_back(bytes));
    return file::CreateElements(builder_, add_type(tensor.type()), place->second);
  }

  Offset<file::Node> add_node(const Node& node) {
    const auto id = [](Value value) { return value.id; };
    const auto attributes = builder_.CreateVector(
        encode_attributes(node.op, [&](const Subgraph& inner) { return add_graph(*inner); }));
    const auto op = text(stored_name(node.op));
    const auto inputs = list(node.inputs, id);
    const auto outputs = list(node.outputs, id);
    return file::CreateNode(builder_, op, attributes, inputs, outputs, text(node.name), node.number);
  }

  int add_graph(const Graph& graph) {
    if (const auto known = numbers_.find(&graph); known != numbers_.end()) return known->second;
    const auto port = [&](const Port& source) {
      return file::CreatePort(builder_, text(source.name), source.value.id);
    };
    const auto values = list(graph.values, [&](const ValueInfo& value) {
      const auto name = text(value.name);
      const auto type = add_type(value.type);
      return file::CreateValue(builder_, name, type, value.constant ? add_elements(*value.constant) : 0);
    });
    const auto nodes = list(graph.nodes, [&](const Node& node) { return add_node(node); });
    const auto inputs = list(graph.inputs, port);
    const auto outputs = list(graph.outputs, port);
    const auto states = list(graph.states, [&](const StateVariable& state) {
      const auto name = text(state.name);
      return file::CreateState(builder_, name, state.current.id, state.next.id, add_elements(state.initial));
    });
    graphs_.push_back(file::CreateGraph(builder_, values, nodes, inputs, outputs, states));
    return numbers_[&graph] = static_cast<int>(graphs_.size()) - 1;
  }

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Offset<file::Graph>> graphs_;
  std::map<const Graph*, int> numbers_;
  std::map<std::pair<const std::byte*, std::size_t>, Index> offsets_;
  Pieces pieces_ = Pieces(1);
  Index constant_bytes_ = 0;
};

}  // namespace

void write(const Network& network, const std::filesystem::path& path) {
  Writer writer;
  replace_file(path, writer.pieces_of(network.graph()), true);
}

std::vector<std::byte> serialize(const Network& network) {
  Writer writer;
  std::vector<std::byte> bytes;
  for (const std::span<const std::byte> piece : writer.pieces_of(network.graph())) {
    bytes.resize(round_up(std::ssize(bytes), buffer_alignment));
    bytes.insert(bytes.end(), piece.begin(), piece.end());
  }
  return bytes;
}

}  // namespace gannet::native
