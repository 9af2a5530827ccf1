#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/lists.h"
#include "formats/tflite/model.h"
#include "gannet/network.h"

namespace gannet::tflite {

/// The latest value of each variable tensor and resource variable, by name.
using Variables = std::map<std::string, Value>;

/// One translation of one subgraph into a network: the values that stand for its tensors.
class Scope {
 public:
  /// `outer` is the scope of the operator that calls it, if any.
  Scope(const Model& model, Index subgraph, Network& network, const Scope* outer = nullptr);

  const Model& model() const { return model_; }

  Network& network() const { return network_; }

  Index subgraph() const { return index_; }

  bool is_main() const { return depth_ == 0; }

  const file::Tensor& tensor(Index index) const { return entry_of(subgraph_.tensors(), index, "tensor"); }

  Index tensor_count() const { return std::ssize(values_); }

  /// Whether the file leaves a size of any tensor open.
  bool has_open_sizes() const;

  std::vector<Index> inputs() const { return numbers_of<Index>(subgraph_.inputs()); }

  std::vector<Index> outputs() const { return numbers_of<Index>(subgraph_.outputs()); }

  /// What was last bound to the tensor, or else its constant.
  Value value(Index index);
  void bind(Index index, Value value);

  /// The name in `variables` of a variable tensor.
  std::string variable_name(Index index) const;

  void translate_operators();

  Variables variables;
  /// The variable that each resource tensor stands for. Handles exist only here, and not at run time.
  std::map<Index, std::string> handles;
  /// In the main subgraph, each variable's value at the start of a run.
  Variables states;

 private:
  const Model& model_;
  Index index_;
  const file::Subgraph& subgraph_;
  Network& network_;
  std::vector<Value> values_;
  int depth_;
  /// Shared by all the scopes of a model.
  std::shared_ptr<Index> operators_left_;
};

/// This subgraph and all that it may call, in the order of the file.
std::set<Index> reachable_subgraphs(const Model& model, Index subgraph);

/// Throws, naming them all, if those have operators that Gannet does not read.
void require_supported(const Model& model, Index subgraph);

}  // namespace gannet::tflite
