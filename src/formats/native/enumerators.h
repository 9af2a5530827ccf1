// The stored names of every enumerator. Like those of the attributes, they never change.
#pragma once

#include <array>
#include <string_view>

#include "gannet/ops.h"

namespace gannet::native {

template <class T>
struct Enumerator {
  std::string_view name;
  T value;
};

template <class T>
inline constexpr std::nullptr_t enumerators_of{};

/// For an operator that lists the names of its kinds itself.
template <class Owner>
constexpr auto named_kinds() {
  std::array<Enumerator<typename Owner::Kind>, Owner::kind_names.size()> kinds{};
  for (std::size_t i = 0; i < kinds.size(); ++i)
    kinds[i] = {Owner::kind_names[i], static_cast<Owner::Kind>(i)};
  return kinds;
}

template <>
inline constexpr auto enumerators_of<Layout> = std::to_array<Enumerator<Layout>>(
    {{"ChannelsLast", Layout::ChannelsLast}, {"ChannelsFirst", Layout::ChannelsFirst}});
template <>
inline constexpr auto enumerators_of<Padding> = std::to_array<Enumerator<Padding>>(
    {{"Explicit", Padding::Explicit}, {"Same", Padding::Same}, {"SameLower", Padding::SameLower}});
template <>
inline constexpr auto enumerators_of<Squash> =
    std::to_array<Enumerator<Squash>>({{"Tanh", Squash::Tanh},
                                       {"Logistic", Squash::Logistic},
                                       {"Relu", Squash::Relu},
                                       {"Relu6", Squash::Relu6},
                                       {"ReluMinusOneToOne", Squash::ReluMinusOneToOne},
                                       {"None", Squash::None}});
template <>
inline constexpr auto enumerators_of<Binary::Kind> = named_kinds<Binary>();
template <>
inline constexpr auto enumerators_of<BoxSuppression::Kind> =
    std::to_array<Enumerator<BoxSuppression::Kind>>({{"Hard", BoxSuppression::Kind::Hard},
                                                     {"Linear", BoxSuppression::Kind::Linear},
                                                     {"Gaussian", BoxSuppression::Kind::Gaussian}});
template <>
inline constexpr auto enumerators_of<Compare::Kind> = named_kinds<Compare>();
template <>
inline constexpr auto enumerators_of<HashProjection::Kind> = std::to_array<Enumerator<HashProjection::Kind>>(
    {{"Bits", HashProjection::Kind::Bits},
     {"Signatures", HashProjection::Kind::Signatures},
     {"OffsetSignatures", HashProjection::Kind::OffsetSignatures}});
template <>
inline constexpr auto enumerators_of<Pad::Mode> =
    std::to_array<Enumerator<Pad::Mode>>({{"Constant", Pad::Mode::Constant},
                                          {"Reflect", Pad::Mode::Reflect},
                                          {"Symmetric", Pad::Mode::Symmetric},
                                          {"Edge", Pad::Mode::Edge},
                                          {"Wrap", Pad::Mode::Wrap}});
template <>
inline constexpr auto enumerators_of<Pool::Kind> = std::to_array<Enumerator<Pool::Kind>>(
    {{"Max", Pool::Kind::Max}, {"Average", Pool::Kind::Average}, {"ArgMax", Pool::Kind::ArgMax}});
template <>
inline constexpr auto enumerators_of<Reduce::Kind> =
    std::to_array<Enumerator<Reduce::Kind>>({{"Mean", Reduce::Kind::Mean},
                                             {"Sum", Reduce::Kind::Sum},
                                             {"Max", Reduce::Kind::Max},
                                             {"Min", Reduce::Kind::Min},
                                             {"Product", Reduce::Kind::Product}});
template <>
inline constexpr auto enumerators_of<Resize::Kind> = std::to_array<Enumerator<Resize::Kind>>(
    {{"Nearest", Resize::Kind::Nearest}, {"Bilinear", Resize::Kind::Bilinear}});
template <>
inline constexpr auto enumerators_of<Unary::Kind> = named_kinds<Unary>();
template <>
inline constexpr auto enumerators_of<DataType> =
    std::to_array<Enumerator<DataType>>({{"float32", DataType::Float32},
                                         {"float16", DataType::Float16},
                                         {"int8", DataType::Int8},
                                         {"uint8", DataType::UInt8},
                                         {"int16", DataType::Int16},
                                         {"uint16", DataType::UInt16},
                                         {"int32", DataType::Int32},
                                         {"int64", DataType::Int64},
                                         {"bool", DataType::Bool},
                                         {"uint32", DataType::UInt32},
                                         {"uint64", DataType::UInt64},
                                         {"float64", DataType::Float64}});
template <>
inline constexpr auto enumerators_of<RoundingRule> = std::to_array<Enumerator<RoundingRule>>(
    {{"TiesAway", RoundingRule::TiesAway}, {"TiesToEven", RoundingRule::TiesToEven}});
template <>
inline constexpr auto enumerators_of<Scatter::Kind> =
    std::to_array<Enumerator<Scatter::Kind>>({{"Replace", Scatter::Kind::Replace},
                                              {"Add", Scatter::Kind::Add},
                                              {"Mul", Scatter::Kind::Mul},
                                              {"Max", Scatter::Kind::Max},
                                              {"Min", Scatter::Kind::Min}});
template <>
inline constexpr auto enumerators_of<Scatter::Negative> =
    std::to_array<Enumerator<Scatter::Negative>>({{"Fails", Scatter::Negative::Fails},
                                                  {"CountsFromEnd", Scatter::Negative::CountsFromEnd},
                                                  {"IsSkipped", Scatter::Negative::IsSkipped}});
template <>
inline constexpr auto enumerators_of<Filter> = std::to_array<Enumerator<Filter>>(
    {{"Nearest", Filter::Nearest}, {"Linear", Filter::Linear}, {"Cubic", Filter::Cubic}});
template <>
inline constexpr auto enumerators_of<Interpolate::Alignment> =
    std::to_array<Enumerator<Interpolate::Alignment>>({{"Edges", Interpolate::Alignment::Edges},
                                                       {"EdgesOrFirst", Interpolate::Alignment::EdgesOrFirst},
                                                       {"Middles", Interpolate::Alignment::Middles},
                                                       {"Corners", Interpolate::Alignment::Corners},
                                                       {"First", Interpolate::Alignment::First},
                                                       {"EdgeToFirst", Interpolate::Alignment::EdgeToFirst},
                                                       {"Region", Interpolate::Alignment::Region}});
template <>
inline constexpr auto enumerators_of<Interpolate::Snap> =
    std::to_array<Enumerator<Interpolate::Snap>>({{"TiesDown", Interpolate::Snap::TiesDown},
                                                  {"TiesUp", Interpolate::Snap::TiesUp},
                                                  {"Down", Interpolate::Snap::Down},
                                                  {"Up", Interpolate::Snap::Up}});
template <>
inline constexpr auto enumerators_of<GridSample::Outside> =
    std::to_array<Enumerator<GridSample::Outside>>({{"Zero", GridSample::Outside::Zero},
                                                    {"Border", GridSample::Outside::Border},
                                                    {"Mirror", GridSample::Outside::Mirror}});

}  // namespace gannet::native
