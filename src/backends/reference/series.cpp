// Range, Accumulate and Scatter: operators that combine plain numbers one after another.
#include "backends/reference/numbers.h"
#include "backends/reference/tasks.h"
#include "core/type_switch.h"
#include "ops/rules.h"

namespace gannet::reference {

Task task_for(const Range& /*op*/, const Operands& in, const ResultTypes& out) {
  return with_type(NumberTypes{}, in[0].data_type, [&]<class T>() -> Task {
    return {[count = out[0].shape[0]](const Call& call) {
      for (Index i = 0; i < count; ++i) {
        const Widest<T> offset =
            combine(Binary::Kind::Mul, static_cast<Widest<T>>(i), Widest<T>{*call.in<T>(2)});
        call.out<T>()[i] = static_cast<T>(combine(Binary::Kind::Add, Widest<T>{*call.in<T>(0)}, offset));
      }
    }};
  });
}

Task task_for(const Accumulate& op, const Operands& in, const ResultTypes& /*out*/) {
  const Shape& shape = in[0].shape;
  const int axis = single_axis(in, 1, shape.rank());
  const Index inner = shape.count(axis + 1, shape.rank());
  return with_type(NumberTypes{}, in[0].data_type, [&]<class T>() -> Task {
    return {[op, inner, size = shape[axis], lines = shape.count() / shape[axis]](const Call& call) {
      for (Index line = 0; line < lines; ++line) {
        T total = op.multiplies ? 1 : 0;
        for (Index i = 0; i < size; ++i) {
          const Index at = (line / inner * size + (op.backwards ? size - 1 - i : i)) * inner + line % inner;
          const T next =
              combine_as(op.multiplies ? Binary::Kind::Mul : Binary::Kind::Add, total, call.in<T>(0)[at]);
          call.out<T>()[at] = op.is_exclusive ? total : next;
          total = next;
        }
      }
    }};
  });
}

Task task_for(const Scatter& op, const Operands& in, const ResultTypes& /*out*/) {
  using Put = void (*)(Scatter::Kind, const std::byte*, std::byte*, Index);
  const DataType type = in[0].data_type == DataType::Bool ? DataType::UInt8 : in[0].data_type;
  const Put put = with_type(NumberTypes{}, type, []<class T>() -> Put {
    return [](Scatter::Kind kind, const std::byte* from, std::byte* to, Index count) {
      using enum Binary::Kind;
      constexpr std::array kinds{Add, Add, Mul, Max, Min};
      const auto* given = reinterpret_cast<const T*>(from);
      auto* there = reinterpret_cast<T*>(to);
      for (Index i = 0; i < count; ++i)
        there[i] = kind == Scatter::Kind::Replace
                       ? given[i]
                       : combine_as(kinds.at(static_cast<int>(kind)), there[i], given[i]);
    };
  });
  // Sums of bools would not be bools.
  const bool is_logical = in[0].data_type == DataType::Bool && op.kind == Scatter::Kind::Add;
  const SliceAddresses addresses{in, 0, op.negative};
  return {[=, kind = is_logical ? Scatter::Kind::Max : op.kind, bytes = in[0].bytes()](const Call& call) {
    std::copy_n(call.inputs[0], bytes, call.outputs[0]);
    for (Index slice = 0; slice < addresses.count; ++slice) {
      if (const std::optional<Index> offset = addresses(call.inputs[1], slice))
        put(kind, call.inputs[2] + slice * addresses.bytes, call.outputs[0] + *offset,
            addresses.bytes / static_cast<Index>(size_of(type)));
    }
  }};
}

}  // namespace gannet::reference
