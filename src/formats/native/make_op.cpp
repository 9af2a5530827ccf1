// Attributes by name go through the file format's decoder, which knows every operator's members.
#include <flatbuffers/flexbuffers.h>

#include "formats/native/codec.h"
#include "gannet/attributes.h"

namespace gannet {
namespace {

struct AttributeWriter {
  void operator()(bool value) { builder.Bool(value); }

  void operator()(std::int64_t value) { builder.Int(value); }

  void operator()(double value) { builder.Double(value); }

  void operator()(const std::string& value) { builder.String(value); }

  void operator()(const Subgraph& value) {
    builder.Int(std::ssize(subgraphs));
    subgraphs.push_back(value);
  }

  void operator()(const std::vector<Attribute>& items) {
    builder.Vector([&] {
      for (const Attribute& item : items) std::visit(*this, item.value);
    });
  }

  void operator()(const Attributes& members) {
    builder.Map([&] {
      for (const auto& [name, member] : members) {
        builder.Key(name);
        std::visit(*this, member.value);
      }
    });
  }

  flexbuffers::Builder builder;
  std::vector<Subgraph> subgraphs;
};

}  // namespace

Op make_op(std::string_view name, const Attributes& attributes) {
  AttributeWriter writer;
  writer(attributes);
  writer.builder.Finish();
  return native::decode_op(name, writer.builder.GetBuffer(), writer.subgraphs);
}

}  // namespace gannet
