#pragma once

#include <flatbuffers/flexbuffers.h>

#include <span>
#include <vector>

#include "core/require.h"

namespace gannet {

/// A verified copy of a FlexBuffer, which needs more alignment than a list of bytes has.
class FlexBuffer {
 public:
  /// `what` names the contents in the error.
  FlexBuffer(std::span<const std::uint8_t> bytes, std::string_view what) : bytes_(bytes.size() + 1) {
    // The zero that follows ends any key, which the verifier does not check.
    std::ranges::copy(bytes, bytes_.begin());
    // Without this record, a list is verified again for each reference to it.
    std::vector<std::uint8_t> verified;
    require(flexbuffers::VerifyBuffer(bytes_.data(), bytes.size(), &verified), "its {} are corrupt", what);
  }

  flexbuffers::Reference root() const { return flexbuffers::GetRoot(bytes_.data(), bytes_.size() - 1); }

 private:
  std::vector<std::uint8_t> bytes_;
};

}  // namespace gannet
