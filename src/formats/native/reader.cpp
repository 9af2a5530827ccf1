// The file is replayed through `Network`, so it is checked like any other source.
#include "formats/lists.h"
#include "formats/native/codec.h"
#include "formats/native/native.h"
#include "formats/native/network_generated.h"

namespace gannet::native {
namespace {

TensorType type_of(const file::Type& type) {
  TensorType result{decode_data_type(type.elements()->str())};
  if (type.shape() != nullptr) result.shape = Shape{numbers_of<Index>(type.shape())};
  result.quantization.scales = numbers_of<float>(type.scales());
  result.quantization.zero_points = numbers_of<std::int32_t>(type.zero_points());
  result.quantization.axis = type.quantized_axis();
  return result;
}

class GraphReader {
 public:
  GraphReader(const file::Graph& graph, const SharedBytes& constants, std::span<const Subgraph> subgraphs)
      : graph_(graph), constants_(constants), subgraphs_(subgraphs), values_(graph.values()->size()) {}

  Network read() && {
    for (const file::Port* port : *graph_.inputs())
      bind(port->value(), network_.input(port->name()->str(), declared(port->value())));
    for (const file::State* state : *graph_.states()) {
      bind(state->current(), network_.state(state->name()->str(), tensor_of(*state->initial()),
                                            declared(state->current()).shape));
    }
    for (const file::Node* node : *graph_.nodes()) add_node(*node);
    for (const file::Port* port : *graph_.outputs())
      network_.output(port->name()->str(), value(port->value()));
    for (const file::State* state : *graph_.states())
      network_.update(value(state->current()), value(state->next()));
    return std::move(network_);
  }

 private:
  const file::Value& stored(int id) const { return entry_of(graph_.values(), id, "value"); }

  TensorType declared(int id) const { return type_of(*stored(id).type()); }

  Tensor tensor_of(const file::Elements& elements) const {
    const TensorType type = type_of(*elements.type());
    const std::size_t available = constants_.bytes.size();
    require(type.shape.is_known() && elements.offset() <= available &&
                type.bytes() <= available - elements.offset(),
            "a constant lies outside the file");
    const std::span<const std::byte> bytes = constants_.bytes.subspan(elements.offset(), type.bytes());
    return {type, bytes, constants_.owner_of(bytes)};
  }

  void bind(int id, Value made) {
    stored(id);
    values_[id] = made;
  }

  Value value(int id) {
    const file::Value& source = stored(id);
    if (values_[id]) return values_[id];
    require(source.constant() != nullptr, "value {} is read before it is written", id);
    return values_[id] = network_.constant(tensor_of(*source.constant()), source.name()->str());
  }

  void add_node(const file::Node& node) {
    std::vector<Value> inputs;
    for (const int id : numbers_of<int>(node.inputs())) inputs.push_back(id == -1 ? Value{} : value(id));
    const std::vector<int> outputs = numbers_of<int>(node.outputs());
    std::vector<std::optional<TensorType>> types;
    for (const int id : outputs) types.emplace_back(declared(id));
    network_.number_nodes_as(node.number());
    const std::vector<Value> results = network_.add_node(op_of(node), inputs, types, node.name()->str());
    for (std::size_t i = 0; i < outputs.size(); ++i) bind(outputs[i], results[i]);
  }

  Op op_of(const file::Node& node) const {
    try {
      return decode_op(node.op()->str(), {node.attributes()->data(), node.attributes()->size()}, subgraphs_);
    } catch (const Error& cause) {
      throw cause.within(fmt::format("node {}", node.number()));
    }
  }

  const file::Graph& graph_;
  const SharedBytes& constants_;
  std::span<const Subgraph> subgraphs_;
  std::vector<Value> values_;
  Network network_;
};

}  // namespace

bool is_native(std::span<const std::byte> file) {
  return file.size() >= 12 && flatbuffers::BufferHasIdentifier(file.data(), file::NetworkIdentifier(), true);
}

Network read(const SharedBytes& file) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(file.bytes.data());
  const Index size = Index{flatbuffers::GetPrefixedSize(data)} + Index{sizeof(flatbuffers::uoffset_t)};
  require(size <= std::ssize(file.bytes) && size < Index{FLATBUFFERS_MAX_BUFFER_SIZE},
          "the model is truncated or corrupt");
  flatbuffers::Verifier verifier{data, static_cast<std::size_t>(size), 64,
                                 static_cast<flatbuffers::uoffset_t>(size)};
  require(file::VerifySizePrefixedNetworkBuffer(verifier), "the model is corrupt");
  const file::Network& root = *file::GetSizePrefixedNetwork(data);
  require(root.version() >= 1 && root.version() <= format_version,
          "the model has format version {}, and this Gannet reads up to {}", root.version(), format_version);
  const SharedBytes constants{
      file.bytes.subspan(std::min(round_up(size, buffer_alignment), std::ssize(file.bytes))), file.owner,
      file.is_mapped};
  require(root.constant_bytes() <= constants.bytes.size(), "the model is truncated");

  std::vector<Subgraph> subgraphs;
  const auto count = static_cast<Index>(root.graphs()->size());
  const auto read_graph = [&](Index index) {
    return GraphReader{entry_of(root.graphs(), index, "graph"), constants, subgraphs}.read();
  };
  while (std::ssize(subgraphs) + 1 < count)
    subgraphs.push_back(read_graph(std::ssize(subgraphs)).as_subgraph());
  return read_graph(count - 1);
}

}  // namespace gannet::native
