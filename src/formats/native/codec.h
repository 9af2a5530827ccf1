// Operators as FlexBuffers, by one mechanism that the tables in attributes.h drive.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "gannet/ops.h"

namespace gannet::native {

/// The name of the operator's struct, which is its stored identity.
std::string_view stored_name(const Op& op);

/// `number_of` gives a subgraph's position in the file.
std::vector<std::uint8_t> encode_attributes(const Op& op,
                                            const std::function<int(const Subgraph&)>& number_of);

Op decode_op(std::string_view name, std::span<const std::uint8_t> attributes,
             std::span<const Subgraph> subgraphs);

std::string_view stored_name(DataType type);
DataType decode_data_type(std::string_view name);

}  // namespace gannet::native
