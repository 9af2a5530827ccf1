#pragma once

#include <flatbuffers/flatbuffers.h>

#include <cstring>
#include <string_view>
#include <vector>

#include "core/require.h"

namespace gannet {

template <class T>
std::size_t length_of(const flatbuffers::Vector<T>* list) {
  return list != nullptr ? list->size() : 0;
}

/// A copy of a list of numbers, which may be absent or, if its elements have 8 bytes, misaligned.
template <class To, class From>
std::vector<To> numbers_of(const flatbuffers::Vector<From>* list) {
  std::vector<From> copy(length_of(list));
  if (!copy.empty()) std::memcpy(copy.data(), list->Data(), copy.size() * sizeof(From));
  return {copy.begin(), copy.end()};
}

/// The entries of a list of tables, which may be absent.
template <class T>
std::vector<const T*> tables_of(const flatbuffers::Vector<flatbuffers::Offset<T>>* list) {
  return list != nullptr ? std::vector<const T*>(list->begin(), list->end()) : std::vector<const T*>{};
}

/// Entry `index` of a list of tables. `kind` names an entry in the error.
template <class T>
const T& entry_of(const flatbuffers::Vector<flatbuffers::Offset<T>>* list, Index index,
                  std::string_view kind) {
  require(index >= 0 && index < static_cast<Index>(length_of(list)), "there is no {} {}", kind, index);
  return *list->Get(static_cast<flatbuffers::uoffset_t>(index));
}

}  // namespace gannet
