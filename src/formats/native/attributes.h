// The stored names of every attribute. They are part of the file format: the C++ may be
// reordered or renamed, but these strings never change.
#pragma once

#include <tuple>

#include "gannet/ops.h"

namespace gannet::native {

template <class Owner, class T>
struct Field {
  const char* name;
  T Owner::* member;
};

/// A struct with no attributes needs no entry. The codec checks that no member is left out.
template <class T>
inline constexpr std::tuple<> fields_of{};

template <>
inline constexpr std::tuple fields_of<Activation>{Field{"min", &Activation::min},
                                                  Field{"max", &Activation::max}};
template <>
inline constexpr std::tuple fields_of<Window>{
    Field{"strides", &Window::strides}, Field{"dilations", &Window::dilations},
    Field{"padding", &Window::padding}, Field{"before", &Window::before}, Field{"after", &Window::after}};
template <>
inline constexpr std::tuple fields_of<Traversal>{Field{"time_major", &Traversal::time_major},
                                                 Field{"backwards", &Traversal::backwards}};
template <>
inline constexpr std::tuple fields_of<Quantization>{Field{"scales", &Quantization::scales},
                                                    Field{"zero_points", &Quantization::zero_points},
                                                    Field{"axis", &Quantization::axis}};
template <>
inline constexpr std::tuple fields_of<Accumulate>{Field{"multiplies", &Accumulate::multiplies},
                                                  Field{"is_exclusive", &Accumulate::is_exclusive},
                                                  Field{"backwards", &Accumulate::backwards}};
template <>
inline constexpr std::tuple fields_of<ArgReduce>{Field{"largest", &ArgReduce::largest},
                                                 Field{"index_type", &ArgReduce::index_type}};
template <>
inline constexpr std::tuple fields_of<Binary>{Field{"kind", &Binary::kind},
                                              Field{"activation", &Binary::activation}};
template <>
inline constexpr std::tuple fields_of<BoxProposals>{
    Field{"y_stride", &BoxProposals::y_stride},
    Field{"x_stride", &BoxProposals::x_stride},
    Field{"max_candidates", &BoxProposals::max_candidates},
    Field{"max_proposals", &BoxProposals::max_proposals},
    Field{"overlap_threshold", &BoxProposals::overlap_threshold},
    Field{"min_size", &BoxProposals::min_size}};
template <>
inline constexpr std::tuple fields_of<BoxSuppression>{
    Field{"kind", &BoxSuppression::kind},
    Field{"score_threshold", &BoxSuppression::score_threshold},
    Field{"drop_threshold", &BoxSuppression::drop_threshold},
    Field{"overlap_threshold", &BoxSuppression::overlap_threshold},
    Field{"sigma", &BoxSuppression::sigma},
    Field{"max_detections", &BoxSuppression::max_detections}};
template <>
inline constexpr std::tuple fields_of<Cast>{Field{"to", &Cast::to}};
template <>
inline constexpr std::tuple fields_of<ChannelShuffle>{Field{"groups", &ChannelShuffle::groups},
                                                      Field{"axis", &ChannelShuffle::axis}};
template <>
inline constexpr std::tuple fields_of<Clamp>{Field{"activation", &Clamp::activation}};
template <>
inline constexpr std::tuple fields_of<Compare>{Field{"kind", &Compare::kind}};
template <>
inline constexpr std::tuple fields_of<Concat>{Field{"axis", &Concat::axis}};
template <>
inline constexpr std::tuple fields_of<Conv>{
    Field{"window", &Conv::window}, Field{"activation", &Conv::activation}, Field{"layout", &Conv::layout},
    Field{"asymmetric_inputs", &Conv::asymmetric_inputs}, Field{"rounding", &Conv::rounding}};
template <>
inline constexpr std::tuple fields_of<Convert>{Field{"rounding", &Convert::rounding}};
template <>
inline constexpr std::tuple fields_of<Custom>{Field{"code", &Custom::code},
                                              Field{"options", &Custom::options},
                                              Field{"result_count", &Custom::result_count}};
template <>
inline constexpr std::tuple fields_of<DepthToSpace>{Field{"block", &DepthToSpace::block},
                                                    Field{"layout", &DepthToSpace::layout}};
template <>
inline constexpr std::tuple fields_of<DetectionPostProcess>{
    Field{"classes", &DetectionPostProcess::classes},
    Field{"max_detections", &DetectionPostProcess::max_detections},
    Field{"classes_per_detection", &DetectionPostProcess::classes_per_detection},
    Field{"per_class", &DetectionPostProcess::per_class},
    Field{"detections_per_class", &DetectionPostProcess::detections_per_class},
    Field{"score_threshold", &DetectionPostProcess::score_threshold},
    Field{"overlap_threshold", &DetectionPostProcess::overlap_threshold},
    Field{"y_scale", &DetectionPostProcess::y_scale},
    Field{"x_scale", &DetectionPostProcess::x_scale},
    Field{"height_scale", &DetectionPostProcess::height_scale},
    Field{"width_scale", &DetectionPostProcess::width_scale}};
template <>
inline constexpr std::tuple fields_of<FullyConnected>{
    Field{"activation", &FullyConnected::activation}, Field{"keep_rank", &FullyConnected::keep_rank},
    Field{"asymmetric_inputs", &FullyConnected::asymmetric_inputs},
    Field{"rounding", &FullyConnected::rounding}};
template <>
inline constexpr std::tuple fields_of<Gather>{Field{"axis", &Gather::axis},
                                              Field{"batch_axes", &Gather::batch_axes},
                                              Field{"takes_negatives", &Gather::takes_negatives}};
template <>
inline constexpr std::tuple fields_of<GatherNd>{Field{"batch_axes", &GatherNd::batch_axes},
                                                Field{"takes_negatives", &GatherNd::takes_negatives}};
template <>
inline constexpr std::tuple fields_of<GridSample>{
    Field{"filter", &GridSample::filter}, Field{"outside", &GridSample::outside},
    Field{"align_corners", &GridSample::align_corners}, Field{"layout", &GridSample::layout}};
template <>
inline constexpr std::tuple fields_of<Gru>{Field{"traversal", &Gru::traversal},
                                           Field{"reset_after", &Gru::reset_after},
                                           Field{"asymmetric_inputs", &Gru::asymmetric_inputs}};
template <>
inline constexpr std::tuple fields_of<HashProjection>{Field{"kind", &HashProjection::kind}};
template <>
inline constexpr std::tuple fields_of<If>{Field{"then_branch", &If::then_branch},
                                          Field{"else_branch", &If::else_branch}};
template <>
inline constexpr std::tuple fields_of<Interpolate>{
    Field{"axis", &Interpolate::axis},
    Field{"filter", &Interpolate::filter},
    Field{"alignment", &Interpolate::alignment},
    Field{"snap", &Interpolate::snap},
    Field{"cubic_coefficient", &Interpolate::cubic_coefficient},
    Field{"antialias", &Interpolate::antialias},
    Field{"excludes_outside", &Interpolate::excludes_outside},
    Field{"outside_value", &Interpolate::outside_value}};
template <>
inline constexpr std::tuple fields_of<LayerNorm>{Field{"epsilon", &LayerNorm::epsilon},
                                                 Field{"centers", &LayerNorm::centers}};
template <>
inline constexpr std::tuple fields_of<Lstm>{Field{"traversal", &Lstm::traversal},
                                            Field{"squash", &Lstm::squash},
                                            Field{"cell_clip", &Lstm::cell_clip},
                                            Field{"projection_clip", &Lstm::projection_clip},
                                            Field{"asymmetric_inputs", &Lstm::asymmetric_inputs},
                                            Field{"gate_scales", &Lstm::gate_scales},
                                            Field{"hidden", &Lstm::hidden},
                                            Field{"peepholes_wrap_at_units", &Lstm::peepholes_wrap_at_units}};
template <>
inline constexpr std::tuple fields_of<MatMul>{Field{"transpose_a", &MatMul::transpose_a},
                                              Field{"transpose_b", &MatMul::transpose_b},
                                              Field{"rounding", &MatMul::rounding}};
template <>
inline constexpr std::tuple fields_of<Multinomial>{Field{"samples", &Multinomial::samples}};
template <>
inline constexpr std::tuple fields_of<Pad>{Field{"mode", &Pad::mode}};
template <>
inline constexpr std::tuple fields_of<PickBoxes>{Field{"drops_at_threshold", &PickBoxes::drops_at_threshold}};
template <>
inline constexpr std::tuple fields_of<Pool>{Field{"kind", &Pool::kind},
                                            Field{"size", &Pool::size},
                                            Field{"window", &Pool::window},
                                            Field{"activation", &Pool::activation},
                                            Field{"layout", &Pool::layout},
                                            Field{"rounds_up", &Pool::rounds_up},
                                            Field{"counts_padding", &Pool::counts_padding}};
template <>
inline constexpr std::tuple fields_of<Reduce>{Field{"kind", &Reduce::kind},
                                              Field{"keep_rank", &Reduce::keep_rank}};
template <>
inline constexpr std::tuple fields_of<Reinterpret>{Field{"to", &Reinterpret::to}};
template <>
inline constexpr std::tuple fields_of<Reshape>{Field{"zero_copies", &Reshape::zero_copies}};
template <>
inline constexpr std::tuple fields_of<Resize>{
    Field{"kind", &Resize::kind}, Field{"align_corners", &Resize::align_corners},
    Field{"half_pixel_centers", &Resize::half_pixel_centers}, Field{"layout", &Resize::layout}};
template <>
inline constexpr std::tuple fields_of<ResponseNorm>{
    Field{"radius", &ResponseNorm::radius}, Field{"bias", &ResponseNorm::bias},
    Field{"alpha", &ResponseNorm::alpha}, Field{"beta", &ResponseNorm::beta}};
template <>
inline constexpr std::tuple fields_of<Rnn>{Field{"traversal", &Rnn::traversal}, Field{"squash", &Rnn::squash},
                                           Field{"asymmetric_inputs", &Rnn::asymmetric_inputs}};
template <>
inline constexpr std::tuple fields_of<RoiPool>{
    Field{"takes_max", &RoiPool::takes_max}, Field{"height", &RoiPool::height},
    Field{"width", &RoiPool::width},         Field{"y_stride", &RoiPool::y_stride},
    Field{"x_stride", &RoiPool::x_stride},   Field{"y_samples", &RoiPool::y_samples},
    Field{"x_samples", &RoiPool::x_samples}, Field{"layout", &RoiPool::layout}};
template <>
inline constexpr std::tuple fields_of<Scatter>{Field{"kind", &Scatter::kind},
                                               Field{"negative", &Scatter::negative}};
template <>
inline constexpr std::tuple fields_of<ShapeOf>{Field{"index_type", &ShapeOf::index_type}};
template <>
inline constexpr std::tuple fields_of<Slice>{
    Field{"open_begin_mask", &Slice::open_begin_mask}, Field{"open_end_mask", &Slice::open_end_mask},
    Field{"index_mask", &Slice::index_mask},           Field{"new_axis_mask", &Slice::new_axis_mask},
    Field{"ellipsis_mask", &Slice::ellipsis_mask},     Field{"end_is_offset", &Slice::end_is_offset}};
template <>
inline constexpr std::tuple fields_of<Softmax>{Field{"beta", &Softmax::beta},
                                               Field{"logarithm", &Softmax::logarithm}};
template <>
inline constexpr std::tuple fields_of<SpaceToDepth>{Field{"block", &SpaceToDepth::block},
                                                    Field{"layout", &SpaceToDepth::layout}};
template <>
inline constexpr std::tuple fields_of<Split>{Field{"parts", &Split::parts}};
template <>
inline constexpr std::tuple fields_of<Squeeze>{Field{"axes", &Squeeze::axes}};
template <>
inline constexpr std::tuple fields_of<Svdf>{Field{"rank", &Svdf::rank}, Field{"squash", &Svdf::squash},
                                            Field{"asymmetric_inputs", &Svdf::asymmetric_inputs},
                                            Field{"shifts_after", &Svdf::shifts_after}};
template <>
inline constexpr std::tuple fields_of<TopK>{Field{"largest", &TopK::largest}};
template <>
inline constexpr std::tuple fields_of<TransposeConv>{
    Field{"window", &TransposeConv::window}, Field{"activation", &TransposeConv::activation},
    Field{"extra", &TransposeConv::extra}, Field{"rounding", &TransposeConv::rounding}};
template <>
inline constexpr std::tuple fields_of<Unary>{Field{"kind", &Unary::kind}, Field{"alpha", &Unary::alpha}};
template <>
inline constexpr std::tuple fields_of<Unique>{Field{"sorts", &Unique::sorts}};
template <>
inline constexpr std::tuple fields_of<While>{Field{"condition", &While::condition},
                                             Field{"body", &While::body}};

}  // namespace gannet::native
