#include "adapters/delegate/excerpt.h"

#include <algorithm>
#include <set>

#include "adapters/delegate/options.h"
#include "core/require.h"

namespace gannet::delegate {
namespace {

namespace file = tflite::file;
using flatbuffers::Offset;

file::ElementType element_type_of(const host::Tensor& tensor) {
  using enum file::ElementType;
  // By the host's number. Intermediate tensors may have no type.
  constexpr std::array types{Float32,  Float32,   Int32,  UInt8,   Int64,   String,     Bool,
                             Int16,    Complex64, Int8,   Float16, Float64, Complex128, UInt64,
                             Resource, Variant,   UInt32, UInt16,  Int4,    BFloat16};
  require(tensor.type >= 0 && tensor.type < std::ssize(types), "element type {} is not supported",
          tensor.type);
  return types[tensor.type];
}

class ExcerptWriter {
 public:
  ExcerptWriter(host::Context& context, const Derivations& derivations, std::vector<int>& inputs,
                std::vector<int>& outputs)
      : context_(context), derivations_(derivations), inputs_(inputs), outputs_(outputs) {}

  tflite::Model write(std::span<const int> nodes) {
    for (const int node : nodes) add_operator(node);
    const auto inputs = renumbered(inputs_);
    const auto outputs = renumbered(outputs_);
    const auto tensors = builder_.CreateVector(tensors_);
    const std::vector subgraphs{
        file::CreateSubgraph(builder_, tensors, inputs, outputs, builder_.CreateVector(operators_))};
    const auto codes = builder_.CreateVector(codes_);
    file::FinishModelBuffer(builder_,
                            file::CreateModel(builder_, 3, codes, builder_.CreateVector(subgraphs)));
    return tflite::Model{copy_of(std::as_bytes(std::span{builder_.GetBufferPointer(), builder_.GetSize()})),
                         std::move(buffers_)};
  }

 private:
  template <class Stored, class T>
  Offset<flatbuffers::Vector<Stored>> list(const host::List<T>* source) {
    const std::span<const T> elements = host::elements_of(source);
    return builder_.CreateVector(std::vector<Stored>(elements.begin(), elements.end()));
  }

  Offset<file::Scales> add_scales(const host::Tensor& tensor) {
    if (tensor.quantization_kind == host::Tensor::not_quantized) return 0;
    require(tensor.quantization_kind == host::Tensor::affine, "blockwise quantization is not supported");
    const auto scales = list<float>(tensor.quantization->scales);
    return file::CreateScales(builder_, scales, list<std::int64_t>(tensor.quantization->zero_points), 0,
                              tensor.quantization->axis);
  }

  Offset<file::Sparsity> add_sparsity(const host::Sparsity* sparsity) {
    if (sparsity == nullptr) return 0;
    std::vector<Offset<file::SparseLevel>> levels;
    for (const host::SparseLevel& level : std::span(sparsity->levels, sparsity->level_count)) {
      const bool is_compressed = level.is_compressed != 0;
      const auto indices = [&](const host::List<int>* source) {
        return file::CreateIntList(builder_, list<int>(is_compressed ? source : nullptr)).Union();
      };
      const auto segments = indices(level.segments);
      levels.push_back(file::CreateSparseLevel(builder_, is_compressed, level.size, file::IndexList::IntList,
                                               segments, file::IndexList::IntList, indices(level.indices)));
    }
    const auto order = list<int>(sparsity->order);
    const auto blocked_axes = list<int>(sparsity->blocked_axes);
    return file::CreateSparsity(builder_, order, blocked_axes, builder_.CreateVector(levels));
  }

  int number_of(int index) {
    if (index < 0) return index;
    if (const auto known = numbers_.find(index); known != numbers_.end()) return known->second;
    const host::Tensor& tensor = context_.tensors[index];
    const auto number = static_cast<int>(tensors_.size());
    buffers_.emplace_back(tensor.data, tensor.allocation == host::Tensor::read_only ? tensor.bytes : 0);
    const auto shape = list<int>(tensor.shape);
    const auto open_shape = list<int>(tensor.open_shape);
    const auto name = builder_.CreateString(tensor.name != nullptr ? tensor.name : "");
    const auto scales = add_scales(tensor);
    tensors_.push_back(file::CreateTensor(builder_, shape, element_type_of(tensor), number, name, scales,
                                          tensor.is_variable, add_sparsity(tensor.sparsity), open_shape));
    return numbers_[index] = number;
  }

  Offset<flatbuffers::Vector<int>> renumbered(std::span<const int> indices) {
    std::vector<int> numbers;
    for (const int index : indices) numbers.push_back(number_of(index));
    return builder_.CreateVector(numbers);
  }

  void supply(int index) {
    if (index < 0 || context_.tensors[index].allocation == host::Tensor::read_only ||
        supplied_.contains(index))
      return;
    if (derivations_.contains(index)) return add_operator(derivations_.at(index));
    supplied_.insert(index);
    inputs_.push_back(index);
    if (context_.tensors[index].is_variable) outputs_.push_back(index);
  }

  void add_operator(int index) {
    const auto [node, registration] = HostOperator{context_, index};
    for (const int input : node->inputs->elements()) supply(input);
    for (const int output : node->outputs->elements()) supplied_.insert(output);
    const auto builtin = static_cast<file::Builtin>(registration->builtin);
    const bool is_custom = builtin == file::Builtin::CUSTOM;
    codes_.push_back(file::CreateOperatorCodeDirect(
        builder_, 0, is_custom ? registration->custom_name : nullptr, registration->version, builtin));
    const auto inputs = renumbered(node->inputs->elements());
    const auto outputs = renumbered(node->outputs->elements());
    const auto intermediates = renumbered(host::elements_of(node->intermediates));
    const auto custom_options = is_custom && node->custom_options_size > 0
                                    ? builder_.CreateVector(node->custom_options, node->custom_options_size)
                                    : 0;
    const StoredOptions options = store_options(builder_, builtin, node->builtin_options);
    operators_.push_back(file::CreateOperator(builder_, codes_.size() - 1, inputs, outputs, options.kind,
                                              options.table, custom_options, intermediates));
  }

  host::Context& context_;
  const Derivations& derivations_;
  std::vector<int>& inputs_;
  std::vector<int>& outputs_;
  flatbuffers::FlatBufferBuilder builder_;
  std::map<int, int> numbers_;
  std::set<int> supplied_;
  std::vector<std::span<const std::byte>> buffers_;
  std::vector<Offset<file::Tensor>> tensors_;
  std::vector<Offset<file::OperatorCode>> codes_;
  std::vector<Offset<file::Operator>> operators_;
};

}  // namespace

HostOperator::HostOperator(host::Context& context, int index) {
  require(context.find_node(&context, index, &node, &registration) == host::Status::Ok,
          "the host has no node {}", index);
}

Excerpt::Excerpt(host::Context& context, std::span<const int> nodes, std::vector<int> results,
                 const Derivations& derivations)
    : outputs(std::move(results)), model(ExcerptWriter{context, derivations, inputs, outputs}.write(nodes)) {}

Shape shape_of(const host::Tensor& tensor) {
  Shape shape;
  for (const int size : host::elements_of(tensor.shape)) shape.push_back(size);
  return shape;
}

}  // namespace gannet::delegate
