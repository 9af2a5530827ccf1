#include "formats/native/codec.h"
#include "formats/flex_buffer.h"

#include <flatbuffers/flexbuffers.h>

#include <algorithm>

#include "core/require.h"
#include "formats/native/attributes.h"
#include "formats/native/enumerators.h"

namespace gannet::native {
namespace {

/// Stands for any one member in an aggregate's braces.
struct Anything {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor)
};

template <class T, std::size_t... I>
constexpr bool has_more_members(std::index_sequence<I...> /*listed*/) {
  return std::is_aggregate_v<T> && requires { T{(void(I), Anything{})..., Anything{}}; };
}

template <class T, class Visit>
void for_each_field(T& value, const Visit& visit) {
  using Plain = std::remove_const_t<T>;
  constexpr std::size_t listed = std::tuple_size_v<decltype(fields_of<Plain>)>;
  static_assert(!has_more_members<Plain>(std::make_index_sequence<listed>{}),
                "attributes.h leaves out a member");
  std::apply([&](const auto&... field) { (visit(field.name, value.*field.member), ...); }, fields_of<Plain>);
}

template <class T>
std::string_view name_of_enumerator(T value) {
  const auto found = std::ranges::find(enumerators_of<T>, value, &Enumerator<T>::value);
  require(found != enumerators_of<T>.end(), "enumerator {} has no stored name", static_cast<int>(value));
  return found->name;
}

void require_known(std::string_view name, std::span<const std::string_view> known) {
  require(std::ranges::count(known, name) != 0, "'{}' is unknown to this version of Gannet, which has [{}]",
          name, fmt::join(known, ", "));
}

template <class T>
T enumerator_named(std::string_view name) {
  std::array<std::string_view, enumerators_of<T>.size()> names;
  std::ranges::transform(enumerators_of<T>, names.begin(), &Enumerator<T>::name);
  require_known(name, names);
  return std::ranges::find(enumerators_of<T>, name, &Enumerator<T>::name)->value;
}

struct Encoder {
  template <class T>
  void operator()(const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      builder.Bool(value);
    } else if constexpr (std::is_integral_v<T>) {
      builder.Int(static_cast<std::int64_t>(value));
    } else if constexpr (std::is_floating_point_v<T>) {
      builder.Float(value);
    } else if constexpr (std::is_enum_v<T>) {
      builder.String(std::string{name_of_enumerator(value)});
    } else if constexpr (std::is_same_v<T, std::string>) {
      builder.String(value);
    } else if constexpr (std::is_same_v<T, Subgraph>) {
      builder.Int(number_of(value));
    } else if constexpr (std::ranges::range<T>) {
      builder.Vector([&] { std::ranges::for_each(value, std::ref(*this)); });
    } else {
      builder.Map([&] {
        for_each_field(value, [&](const char* name, const auto& member) {
          builder.Key(name);
          (*this)(member);
        });
      });
    }
  }

  const std::function<int(const Subgraph&)>& number_of;
  flexbuffers::Builder builder{};
};

struct Decoder {
  template <class T>
  void operator()(flexbuffers::Reference stored, T& value) const {
    if constexpr (std::is_same_v<T, bool>) {
      require(stored.IsBool(), "it is not a bool");
      value = stored.AsBool();
    } else if constexpr (std::is_integral_v<T>) {
      require(stored.IsInt() && std::in_range<T>(stored.AsInt64()), "it is not an integer in range");
      value = static_cast<T>(stored.AsInt64());
    } else if constexpr (std::is_floating_point_v<T>) {
      require(stored.IsNumeric(), "it is not a number");
      value = stored.AsFloat();
    } else if constexpr (std::is_enum_v<T>) {
      value = enumerator_named<T>(stored.AsString().str());
    } else if constexpr (std::is_same_v<T, std::string>) {
      require(stored.IsString(), "it is not a string");
      value = stored.AsString().str();
    } else if constexpr (std::is_same_v<T, Subgraph>) {
      require(stored.IsInt() && stored.AsUInt64() < subgraphs.size(), "it is not an earlier graph");
      value = subgraphs[stored.AsUInt64()];
    } else if constexpr (std::ranges::range<T>) {
      decode_list(stored, value);
    } else {
      decode_struct(stored, value);
    }
  }

  template <class T>
  void decode_list(flexbuffers::Reference stored, T& list) const {
    const flexbuffers::Vector items = stored.AsVector();
    if constexpr (requires { list.resize(0); }) list.resize(items.size());
    require(stored.IsUntypedVector() && items.size() <= list.size(), "it is not a list of the right length");
    for (std::size_t i = 0; i < items.size(); ++i) (*this)(items[i], list[i]);
  }

  template <class T>
  void decode_struct(flexbuffers::Reference stored, T& value) const {
    require(stored.IsMap(), "it is not a map");
    const flexbuffers::Map map = stored.AsMap();
    std::vector<std::string_view> known;
    for_each_field(value, [&](const char* name, auto& member) {
      known.emplace_back(name);
      if (map[name].IsNull()) return;
      try {
        (*this)(map[name], member);
      } catch (const Error& cause) {
        throw cause.within(fmt::format("attribute '{}'", name));
      }
    });
    // To ignore one would be to compute something else.
    for (std::size_t i = 0; i < map.size(); ++i) require_known(map.Keys()[i].AsKey(), known);
  }

  std::span<const Subgraph> subgraphs;
};

template <class... Ops>
Op op_named(std::string_view name, const std::variant<Ops...>* /*kinds*/) {
  std::optional<Op> op;
  ((Ops::name == name ? void(op.emplace(Ops{})) : void()), ...);
  if (!op) fail("operator '{}' is unknown to this version of Gannet", name);
  return *op;
}

}  // namespace

std::string_view stored_name(const Op& op) {
  return std::visit([]<class T>(const T&) { return T::name; }, op);
}

std::vector<std::uint8_t> encode_attributes(const Op& op,
                                            const std::function<int(const Subgraph&)>& number_of) {
  Encoder encoder{number_of};
  std::visit(encoder, op);
  encoder.builder.Finish();
  return encoder.builder.GetBuffer();
}

Op decode_op(std::string_view name, std::span<const std::uint8_t> attributes,
             std::span<const Subgraph> subgraphs) {
  const FlexBuffer stored{attributes, "attributes"};
  Op op = op_named(name, static_cast<const Op*>(nullptr));
  std::visit([&](auto& self) { Decoder{subgraphs}(stored.root(), self); }, op);
  return op;
}

std::string_view stored_name(DataType type) { return name_of_enumerator(type); }

DataType decode_data_type(std::string_view name) { return enumerator_named<DataType>(name); }

}  // namespace gannet::native
