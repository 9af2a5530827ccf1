#pragma once

#include <vector>

#include "gannet/graph.h"

#pragma GCC visibility push(default)

namespace gannet {

/// Who writes and who reads each value, as of the moment it was made.
class Uses {
 public:
  static constexpr int nobody = -1;

  explicit Uses(const Graph& graph);

  /// The position of the node that writes `value`, or `nobody`.
  int producer(Value value) const { return entry(value).producer; }

  /// Whether one input of one node reads `value`, and it is not an output of the graph.
  bool has_one_reader(Value value) const { return entry(value).reads == 1 && !entry(value).is_output; }

  /// The position of the last node that reads `value`, or `nobody`.
  int last_reader(Value value) const { return entry(value).last_reader; }

  bool is_output(Value value) const { return entry(value).is_output; }

 private:
  struct Entry {
    int producer = nobody;
    int last_reader = nobody;
    int reads = 0;
    bool is_output = false;
  };

  Entry entry(Value value) const {
    return value && value.id < std::ssize(entries_) ? entries_[value.id] : Entry{};
  }

  std::vector<Entry> entries_;
};

}  // namespace gannet

#pragma GCC visibility pop
