#include "backends/cpu/chains/packed_layer.h"

namespace gannet::cpu {

PackCache::Key packing_key(const Isa& isa, const Layer& layer, int variant) {
  Digest digest;
  digest.add_bytes(std::as_bytes(std::span{std::string_view{isa.name}})).add(variant, layer.node->op.index());
  add_tensor(add_tensor(digest, layer.weights), layer.bias);
  add_elements(add_elements(digest, *layer.input), *layer.result);
  digest.add(layer.inputs, layer.rounding, layer.activation.min, layer.activation.max, layer.columns.stride,
             layer.columns.dilation, layer.row_phases, layer.column_phases);
  return digest.add_bytes(std::as_bytes(std::span{layer.left_paddings})).words;
}

}  // namespace gannet::cpu
