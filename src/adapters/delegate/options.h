#pragma once

#include "adapters/delegate/host.h"
#include "formats/tflite/model_generated.h"

namespace gannet::delegate {

struct StoredOptions {
  tflite::file::Options kind = tflite::file::Options::NONE;
  flatbuffers::Offset<void> table{};
};

/// Turns the C structure into which the host parsed an operator's options back into their table.
StoredOptions store_options(flatbuffers::FlatBufferBuilder& builder, tflite::file::Builtin builtin,
                            const std::byte* parsed);

}  // namespace gannet::delegate
