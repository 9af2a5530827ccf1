// Arithmetic notation for adding nodes, with which readers and passes build one operator from others.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/append.h"

namespace gannet {

class Network;
class Term;

/// Somewhere to add nodes.
class Composer {
 public:
  virtual ~Composer() = default;

  virtual const Graph& graph() const = 0;

  std::vector<Term> steps(Op op, std::vector<Value> inputs, const Declarations& results = {}) const;
  Term step(Op op, std::vector<Value> inputs, std::optional<TensorType> result = {}) const;

  Term term(Value value) const;
  Term constant(const Tensor& tensor) const;
  /// A plain scalar. Integer types saturate.
  Term scalar(double value, DataType type) const;
  /// An int64 vector, or scalar.
  Term list(const std::vector<Index>& elements) const;
  Term number(Index value) const;

  Term concat(const std::vector<Value>& parts, int axis = 0) const;
  /// 0, 1, ... up to the one element of `count`, in its type.
  Term count_to(Term count) const;

 private:
  virtual Value add_constant(const Tensor& tensor) const = 0;
  virtual std::vector<Value> add_node(Op op, std::vector<Value> inputs,
                                      const Declarations& results) const = 0;
};

/// Adds nodes to a network, under one name.
class NetworkComposer : public Composer {
 public:
  explicit NetworkComposer(Network& network, std::string name = {})
      : network_(network), name_(std::move(name)) {}

  const Graph& graph() const override;

  Network& network() const { return network_; }

  const std::string& name() const { return name_; }

 private:
  Value add_constant(const Tensor& tensor) const override;
  std::vector<Value> add_node(Op op, std::vector<Value> inputs, const Declarations& results) const override;

  Network& network_;
  std::string name_;
};

/// A value that knows where to add the nodes that read it. Sizes and axes are int64 vectors.
class Term : public Value {
 public:
  Term(const Composer& composer, Value value) : Value(value), composer_(&composer) {}

  /// Throws if it is absent.
  const TensorType& type() const;

  DataType data_type() const { return type().data_type; }

  /// Throws unless it is known.
  int rank() const;
  /// `axis` counted from the front.
  int axis(Index axis) const;

  /// A node with this as its first input.
  Term then(Op op, std::vector<Value> others = {}, std::optional<TensorType> result = {}) const;

  Term map(Unary::Kind kind) const { return then(Unary{kind}); }

  Term with(Binary::Kind kind, Value other) const { return then(Binary{kind}, {other}); }

  Term is(Compare::Kind kind, Value other) const { return then(Compare{kind}, {other}); }

  /// A scalar of the same element type.
  Term like(double value) const { return composer_->scalar(value, data_type()); }

  /// The stored numbers as `type`, with no scale. It adds no node if they are that already.
  Term cast(DataType type) const;
  /// The same elements, with another meaning or with more known of their shape.
  Term declared(const Shape& shape, const Quantization& quantization) const;
  /// Checked to have `rank` axes. That much is then known of it.
  Term with_rank(int rank) const;

  Term sizes() const { return then(ShapeOf{DataType::Int64}); }

  Term size(Index axis) const { return sizes().gather(composer_->list({axis})); }

  Term reshape(Value sizes) const { return then(Reshape{}, {sizes}); }

  /// A size of 0 keeps that of the axis in its place.
  Term reshape(std::initializer_list<Index> sizes) const {
    return then(Reshape{true}, {composer_->list(sizes)});
  }

  Term broadcast(Value sizes) const { return then(Broadcast{}, {sizes}); }

  Term expand(const std::vector<Index>& axes) const { return then(ExpandDims{}, {composer_->list(axes)}); }

  Term squeeze(int axis) const { return then(Squeeze{{axis}}); }

  Term transpose(const std::vector<Index>& order) const;
  Term move_axis(Index from, Index to) const;
  Term slice(Index axis, Index begin, Index end = std::numeric_limits<Index>::max(), Index step = 1) const;
  /// `begin` and `end` are vectors of one element.
  Term slice(Index axis, Value begin, Value end) const;

  /// Negative indices count from the end.
  Term gather(Value indices, int axis = 0) const { return then(Gather{axis, 0, true}, {indices}); }

  Term reduce(Reduce::Kind kind, const std::vector<Index>& axes, bool keep_rank = true) const {
    return then(Reduce{kind, keep_rank}, {composer_->list(axes)});
  }

  /// Each element's position along `axis`, in int64. It has size 1 on the later axes, and no earlier ones.
  Term positions(Index axis) const;

  /// For a bool: picks `yes` where it is true.
  Term select(Value yes, Value no) const {
    return then(Select{}, {yes, no}, elements_of(composer_->term(yes).type()));
  }

  const Composer& composer() const { return *composer_; }

 private:
  const Composer* composer_;
};

inline Term operator+(Term a, Value b) { return a.with(Binary::Kind::Add, b); }
inline Term operator-(Term a, Value b) { return a.with(Binary::Kind::Sub, b); }
inline Term operator*(Term a, Value b) { return a.with(Binary::Kind::Mul, b); }
inline Term operator/(Term a, Value b) { return a.with(Binary::Kind::Div, b); }
inline Term operator+(Term a, double b) { return a + a.like(b); }
inline Term operator-(Term a, double b) { return a - a.like(b); }
inline Term operator*(Term a, double b) { return a * a.like(b); }
inline Term operator/(Term a, double b) { return a / a.like(b); }
inline Term operator<(Term a, Value b) { return a.is(Compare::Kind::Less, b); }
inline Term operator<=(Term a, Value b) { return a.is(Compare::Kind::LessEqual, b); }
inline Term operator>(Term a, Value b) { return a.is(Compare::Kind::Greater, b); }
inline Term operator>=(Term a, Value b) { return a.is(Compare::Kind::GreaterEqual, b); }

/// [first, last).
std::vector<Index> axes_from(Index first, Index last);

}  // namespace gannet
