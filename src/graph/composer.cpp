#include "graph/composer.h"

#include <algorithm>
#include <numeric>

#include "core/type_switch.h"
#include "gannet/network.h"
#include "graph/infer.h"
#include "ops/rules.h"

namespace gannet {

std::vector<Term> Composer::steps(Op op, std::vector<Value> inputs, const Declarations& results) const {
  std::vector<Term> terms;
  for (const Value value : add_node(std::move(op), std::move(inputs), results)) terms.push_back(term(value));
  return terms;
}

Term Composer::step(Op op, std::vector<Value> inputs, std::optional<TensorType> result) const {
  return steps(std::move(op), std::move(inputs), {std::move(result)})[0];
}

Term Composer::term(Value value) const { return {*this, value}; }

Term Composer::constant(const Tensor& tensor) const { return term(add_constant(tensor)); }

Term Composer::scalar(double value, DataType type) const {
  return with_type(AllTypes{}, type, [&]<class T>() {
    const std::array element{convert_number<T>(value)};
    return constant(Tensor{TensorView{{}, element}});
  });
}

Term Composer::list(const std::vector<Index>& elements) const {
  return constant(Tensor::of({std::ssize(elements)}, elements));
}

Term Composer::number(Index value) const { return constant(Tensor::of<Index>({}, {value})); }

Term Composer::concat(const std::vector<Value>& parts, int axis) const {
  return parts.size() == 1 ? term(parts[0]) : step(Concat{axis}, parts);
}

Term Composer::count_to(Term count) const { return step(Range{}, {count.like(0), count, count.like(1)}); }

const Graph& NetworkComposer::graph() const { return network_.graph(); }

Value NetworkComposer::add_constant(const Tensor& tensor) const { return network_.constant(tensor); }

std::vector<Value> NetworkComposer::add_node(Op op, std::vector<Value> inputs,
                                             const Declarations& results) const {
  return network_.add_node(std::move(op), std::move(inputs), results, name_);
}

const TensorType& Term::type() const {
  require(static_cast<bool>(*this), "an input is absent, but not optional");
  return composer_->graph()[*this].type;
}

int Term::rank() const {
  require(type().shape.has_rank(), "the rank of an input is not known until the model runs");
  return type().shape.rank();
}

int Term::axis(Index axis) const { return normalize_axis(axis, rank()); }

Term Term::then(Op op, std::vector<Value> others, std::optional<TensorType> result) const {
  others.insert(others.begin(), *this);
  return composer_->step(std::move(op), std::move(others), std::move(result));
}

Term Term::cast(DataType type) const {
  return data_type() == type && !this->type().is_quantized() ? *this : then(Cast{type}, {}, TensorType{type});
}

Term Term::declared(const Shape& shape, const Quantization& quantization) const {
  require(shape.agrees_with(type().shape), "an input must have shape {}, but has {}", shape, type().shape);
  const TensorType wanted{data_type(), merge_shapes(shape, type().shape), quantization};
  return wanted == type() ? *this : then(Cast{wanted.data_type}, {}, wanted);
}

Term Term::with_rank(int rank) const { return declared(shape_of_rank(rank), type().quantization); }

Term Term::transpose(const std::vector<Index>& order) const {
  const Term ranked = with_rank(static_cast<int>(order.size()));
  return order == axes_from(0, std::ssize(order)) ? ranked
                                                  : ranked.then(Transpose{}, {composer_->list(order)});
}

Term Term::move_axis(Index from, Index to) const {
  if (from == to) return *this;
  std::vector<Index> order = axes_from(0, rank());
  order.erase(order.begin() + axis(from));
  order.insert(order.begin() + axis(to), axis(from));
  return transpose(order);
}

Term Term::slice(Index axis, Index begin, Index end, Index step) const {
  return then(SliceAxes{}, {composer_->list({begin}), composer_->list({end}), composer_->list({step}),
                            composer_->list({axis})});
}

Term Term::slice(Index axis, Value begin, Value end) const {
  return then(SliceAxes{}, {begin, end, composer_->list({1}), composer_->list({axis})});
}

Term Term::positions(Index axis) const {
  const Term line = composer_->count_to(size(axis));
  const Index later = axis < 0 ? -1 - axis : rank() - 1 - this->axis(axis);
  return later > 0 ? line.expand(axes_from(1, 1 + later)) : line;
}

std::vector<Index> axes_from(Index first, Index last) {
  std::vector<Index> axes(std::max<Index>(last - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

}  // namespace gannet
