// The layout of the C structures through which LiteRT and TensorFlow Lite talk to a delegate. They only ever
// grow at the end. Members that Gannet does not use are just kept in their places.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace gannet::host {

enum class Status : int { Ok, Error };  // NOLINT(performance-enum-size): it is a C enum.

/// A count, with that many elements after it in memory.
template <class T>
struct List {
  int size;

  std::span<const T> elements() const {
    return {reinterpret_cast<const T*>(this + 1), static_cast<std::size_t>(size)};
  }
};

/// `list` may be null.
template <class T>
std::span<const T> elements_of(const List<T>* list) {
  return list != nullptr ? list->elements() : std::span<const T>{};
}

struct Scales {
  List<float>* scales;
  List<int>* zero_points;
  std::int32_t axis;
};

struct SparseLevel {
  int is_compressed;
  int size;
  List<int>* segments;
  List<int>* indices;
};

struct Sparsity {
  List<int>* order;
  List<int>* blocked_axes;
  SparseLevel* levels;
  int level_count;
};

struct Tensor {
  static constexpr int read_only = 1, dynamic = 4;
  static constexpr int not_quantized = 0, affine = 1;

  int type;
  std::byte* data;
  List<int>* shape;
  float legacy_scale;
  std::int32_t legacy_zero_point;
  int allocation;
  std::size_t bytes;
  const void* mapping;
  const char* name;
  void* delegate;
  int buffer_handle;
  bool is_stale;
  bool is_variable;
  int quantization_kind;
  const Scales* quantization;
  const Sparsity* sparsity;
  const List<int>* open_shape;
};

struct Node {
  List<int>* inputs;
  List<int>* outputs;
  List<int>* intermediates;
  List<int>* temporaries;
  void* user_data;
  const std::byte* builtin_options;
  const std::uint8_t* custom_options;
  int custom_options_size;
};

struct Context;

struct Registration {
  void* (*init)(Context*, const char* parameters, std::size_t size);
  void (*free)(Context*, void* user_data);
  Status (*prepare)(Context*, Node*);
  Status (*invoke)(Context*, Node*);
  void* profiling_text;
  std::int32_t builtin;
  const char* custom_name;
  int version;
  /// It is passed by value, so there must be zeros for whatever a host has added.
  std::array<void*, 8> later_members;
};

struct Delegate {
  static constexpr std::int64_t allows_dynamic_tensors = 1;

  void* data;
  Status (*prepare)(Context*, Delegate*);
  std::array<void*, 3> buffer_handle_functions;
  std::int64_t flags;
  std::array<void*, 8> later_members;
};

/// What `Registration::init` gets for one run of nodes.
struct Partition {
  Delegate* delegate;
  List<int>* nodes;
  List<int>* inputs;
  List<int>* outputs;
};

struct Context {
  std::size_t tensor_count;
  Status (*execution_plan)(Context*, List<int>** nodes);
  Tensor* tensors;
  void* implementation;
  /// Takes over `shape`, which must come from malloc.
  Status (*resize)(Context*, Tensor*, List<int>* shape);
  void (*report)(Context*, const char* format, ...);
  void* add_tensors;
  Status (*find_node)(Context*, int index, Node**, Registration**);
  Status (*replace_nodes)(Context*, Registration, const List<int>* nodes, Delegate*);
  int recommended_threads;
  std::array<void*, 2> external_context_functions;
  bool allows_float16;
  void* profiler;
  std::array<void*, 5> allocation_functions;
  /// The runs that `replace_nodes` would make. The host owns them.
  Status (*preview_partitions)(Context*, const List<int>* nodes, Partition** partitions, int* count);
};

}  // namespace gannet::host
