#include "formats/lists.h"
#include "formats/tflite/metadata_generated.h"
#include "formats/tflite/reader.h"

namespace gannet::tflite {
namespace {

using Ports = std::vector<ModelInfo::Port>;

void annotate(Ports& ports, const flatbuffers::Vector<flatbuffers::Offset<metadata::Port>>* notes) {
  const std::vector<const metadata::Port*> all = tables_of(notes);
  for (std::size_t i = 0; i < std::min(ports.size(), all.size()); ++i) {
    for (const metadata::Processing* processing : tables_of(all[i]->processing())) {
      const metadata::Normalization* normalization = processing->step_as_Normalization();
      if (normalization == nullptr) continue;
      ports[i].means = numbers_of<float>(normalization->means());
      ports[i].deviations = numbers_of<float>(normalization->deviations());
    }
    // Any after the first are translations.
    for (const metadata::Attachment* attachment : tables_of(all[i]->attachments())) {
      const metadata::Purpose purpose = attachment->purpose();
      if (ports[i].labels_file.empty() &&
          (purpose == metadata::Purpose::AxisLabels || purpose == metadata::Purpose::ValueLabels))
        ports[i].labels_file = flatbuffers::GetString(attachment->name());
    }
  }
}

void add_metadata(ModelInfo& info, std::span<const std::byte> stored) {
  // A copy, because a FlatBuffer needs more alignment than a list of bytes has.
  const Buffer bytes(stored.begin(), stored.end());
  flatbuffers::Verifier verifier{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  require(metadata::VerifyModelBuffer(verifier), "the model's metadata is corrupt");
  const auto subgraphs = tables_of(metadata::GetModel(bytes.data())->subgraphs());
  if (subgraphs.empty()) return;
  annotate(info.inputs, subgraphs[0]->inputs());
  annotate(info.outputs, subgraphs[0]->outputs());
}

Ports signature_ports(const flatbuffers::Vector<flatbuffers::Offset<file::SignaturePort>>* stored) {
  Ports ports;
  for (const file::SignaturePort* port : tables_of(stored))
    ports.push_back({flatbuffers::GetString(port->name()), static_cast<int>(port->tensor())});
  return ports;
}

}  // namespace

ModelInfo describe(const Model& model) {
  const file::Subgraph& main = entry_of(model.root().subgraphs(), 0, "subgraph");
  const auto ports = [&](const flatbuffers::Vector<std::int32_t>* tensors) {
    Ports result;
    for (const int index : numbers_of<int>(tensors)) {
      const file::Tensor& tensor = entry_of(main.tensors(), index, "tensor");
      result.push_back({name_of(tensor), index, Shape{numbers_of<Index>(tensor.shape())}});
    }
    return result;
  };
  ModelInfo info{ports(main.inputs()), ports(main.outputs()), {}};
  for (const file::Signature* signature : tables_of(model.root().signatures())) {
    info.signatures.push_back({flatbuffers::GetString(signature->name()),
                               signature_ports(signature->inputs()), signature_ports(signature->outputs())});
  }
  for (const file::NamedBuffer* entry : tables_of(model.root().metadata())) {
    if (flatbuffers::GetString(entry->name()) == "TFLITE_METADATA")
      add_metadata(info, model.buffer(entry->buffer()));
  }
  return info;
}

}  // namespace gannet::tflite
