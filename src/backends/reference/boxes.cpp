// BoxTransform, BoxSuppression, BoxProposals and PickBoxes.
#include <cmath>

#include "backends/common/box.h"
#include "backends/common/pacer.h"
#include "backends/reference/tasks.h"

namespace gannet::reference {
namespace {

struct ScoredBox {
  Index number;
  float score;
};

Box transformed(const Box& box, const float* delta, const float* image_size) {
  const float x = (box.x1 + box.x2) / 2 + delta[0] * box.width();
  const float y = (box.y1 + box.y2) / 2 + delta[1] * box.height();
  const float half_width = std::exp(delta[2]) * box.width() / 2;
  const float half_height = std::exp(delta[3]) * box.height() / 2;
  const auto inside = [](float value, float size) { return std::min(std::max(value, 0.0F), size); };
  return {inside(x - half_width, image_size[1]), inside(y - half_height, image_size[0]),
          inside(x + half_width, image_size[1]), inside(y + half_height, image_size[0])};
}

struct Candidate {
  Box box;
  float score;
  std::int32_t label;
  std::int32_t order;
};

bool ranks_before(const Candidate& a, const Candidate& b) {
  return a.score != b.score ? a.score > b.score : a.order < b.order;
}

/// Moves the best candidate to the front, lets `survives(other, overlap)` judge the rest, and repeats.
/// Returns the end of those that were picked.
template <class Survives>
Candidate* suppress(Pacer& pacer, Candidate* first, Candidate* last, Index limit, const Survives& survives) {
  for (Index picked = 0; first != last && picked != limit; ++picked, ++first) {
    pacer.count(last - first);
    std::swap(*first, *std::min_element(first, last, ranks_before));
    for (Candidate* other = first + 1; other != last;) {
      survives(*other, overlap(other->box, first->box)) ? void(++other) : std::swap(*other, *--last);
    }
  }
  return first;
}

/// Appends rows to results that are (scores, boxes, [classes,] images, count).
class Report {
 public:
  Report(const Call& call, Index rows) : call_(call), images_(call.outputs.size() - 2) {
    std::fill_n(call.out<Box>(1), rows, Box{});
    for (const std::size_t result : {std::size_t{0}, std::size_t{2}, images_})
      std::fill_n(call.out<std::int32_t>(result), rows, 0);
    count() = 0;
  }

  void add(const Candidate* first, const Candidate* last, Index image) const {
    for (; first != last; ++first) {
      const std::int32_t row = count()++;
      call_.out<float>(0)[row] = first->score;
      call_.out<Box>(1)[row] = first->box;
      call_.out<std::int32_t>(2)[row] = first->label;
      call_.out<std::int32_t>(images_)[row] = static_cast<std::int32_t>(image);
    }
  }

 private:
  std::int32_t& count() const { return *call_.out<std::int32_t>(images_ + 1); }

  const Call& call_;
  std::size_t images_;
};

float decay(const BoxSuppression& op, float shared) {
  if (op.kind == BoxSuppression::Kind::Gaussian) return std::exp(-shared * shared / op.sigma);
  if (shared < op.overlap_threshold) return 1;
  return op.kind == BoxSuppression::Kind::Linear ? 1 - shared : 0;
}

/// The detections among rows [first_row, last_row), which are of one image.
Candidate* suppress_image(const BoxSuppression& op, const Call& call, Pacer& pacer, Index first_row,
                          Index last_row, Index classes) {
  auto* const start = reinterpret_cast<Candidate*>(call.scratch);
  Candidate* end = start;
  for (std::int32_t label = 1; label < classes; ++label) {
    Candidate* first = end;
    for (Index at = first_row * classes + label; at < last_row * classes; at += classes) {
      const float score = call.in<float>(0)[at];
      if (score > op.score_threshold)
        *end++ = {call.in<Box>(1)[at].checked(), score, label, static_cast<std::int32_t>(at)};
    }
    end = suppress(pacer, first, end, op.max_detections, [&](Candidate& other, float shared) {
      return (other.score *= decay(op, shared)) >= op.drop_threshold;
    });
  }
  std::sort(start, end, ranks_before);
  if (op.max_detections >= 0) end = start + std::min<Index>(end - start, op.max_detections);
  std::sort(start, end, [](const Candidate& a, const Candidate& b) {
    return a.label != b.label ? a.label < b.label : ranks_before(a, b);
  });
  return end;
}

Candidate* propose(const BoxProposals& op, const Call& call, Pacer& pacer, const Shape& shape, Index image) {
  const Index count = shape.count(1, 4);
  const float* size = call.in<float>(3) + 2 * image;
  auto* const start = reinterpret_cast<Candidate*>(call.scratch);
  Candidate* end = start;
  for (Index i = 0; i < count; ++i) {
    const Index row = i / shape[3] / shape[2];
    const float x = static_cast<float>(i / shape[3] % shape[2]) * op.x_stride;
    const float y = static_cast<float>(row) * op.y_stride;
    const Box& anchor = call.in<Box>(2)[i % shape[3]].checked();
    const Box placed{anchor.x1 + x, anchor.y1 + y, anchor.x2 + x, anchor.y2 + y};
    const float score = call.in<float>(0)[image * count + i];
    if (!std::isnan(score))
      *end++ = {transformed(placed, call.in<float>(1) + 4 * (image * count + i), size), score, 0,
                static_cast<std::int32_t>(i)};
  }
  if (op.max_candidates > 0 && op.max_candidates < end - start) {
    std::nth_element(start, start + op.max_candidates, end, ranks_before);
    end = start + op.max_candidates;
  }
  end = std::remove_if(start, end, [&](const Candidate& candidate) {
    const bool is_large = candidate.box.width() > op.min_size && candidate.box.height() > op.min_size;
    return !is_large;
  });
  return suppress(pacer, start, end, op.max_proposals > 0 ? op.max_proposals : -1,
                  [&](const Candidate& /*other*/, float shared) { return shared < op.overlap_threshold; });
}

}  // namespace

Task task_for(const BoxTransform& /*op*/, const Operands& in, const ResultTypes& out) {
  return {[count = out[0].shape.count() / 4, classes = in[1].shape[1] / 4,
           batch = in[3].shape[0]](const Call& call) {
    for (Index i = 0; i < count; ++i) {
      const float* size = call.in<float>(3) + 2 * image_of(call.in<std::int32_t>(2)[i / classes], batch);
      call.out<Box>()[i] =
          transformed(call.in<Box>(0)[i / classes].checked(), call.in<float>(1) + 4 * i, size);
    }
  }};
}

Task task_for(const BoxSuppression& op, const Operands& in, const ResultTypes& /*out*/) {
  const auto run = [op, shape = in[0].shape](const Call& call) {
    const Report report{call, shape.count()};
    Pacer pacer{call.limits};
    const auto* images = call.in<std::int32_t>(2);
    for (Index first = 0, last = 0; first < shape[0]; first = last) {
      while (last < shape[0] && images[last] == images[first]) ++last;
      report.add(reinterpret_cast<Candidate*>(call.scratch),
                 suppress_image(op, call, pacer, first, last, shape[1]), images[first]);
    }
  };
  return {run, in[0].shape.count() * sizeof(Candidate)};
}

Task task_for(const BoxProposals& op, const Operands& in, const ResultTypes& out) {
  const auto run = [op, shape = in[0].shape, rows = out[0].shape[0]](const Call& call) {
    const Report report{call, rows};
    Pacer pacer{call.limits};
    for (Index image = 0; image < shape[0]; ++image)
      report.add(reinterpret_cast<Candidate*>(call.scratch), propose(op, call, pacer, shape, image), image);
  };
  return {run, in[0].shape.count(1, 4) * sizeof(Candidate)};
}

namespace {

/// Appends at most `limit` boxes for one image and class, which is one `line` of the scores.
void pick_boxes(const PickBoxes& op, const Call& call, Pacer& pacer, const Shape& scores, Index line,
                Index limit) {
  const Index boxes = scores[2];
  const float threshold = *call.in<float>(3);
  const float least_score = *call.in<float>(4);
  const float sigma = call.in<float>(5) != nullptr ? *call.in<float>(5) : 0;
  const auto box_at = [&](Index number) {
    const float* corners = call.in<float>(0) + (line / scores[1] * boxes + number) * 4;
    return Box{std::min(corners[0], corners[2]), std::min(corners[1], corners[3]),
               std::max(corners[0], corners[2]), std::max(corners[1], corners[3])};
  };
  auto* const first = reinterpret_cast<ScoredBox*>(call.scratch);
  ScoredBox* last = first;
  for (Index i = 0; i < boxes; ++i) {
    if (const float score = call.in<float>(1)[line * boxes + i]; score > least_score) *last++ = {i, score};
  }
  for (Index& count = *call.out<Index>(2); limit > 0 && last != first; --limit) {
    pacer.count(last - first);
    const ScoredBox best = *std::ranges::max_element(first, last, {}, &ScoredBox::score);
    std::ranges::copy(std::array{line / scores[1], line % scores[1], best.number},
                      call.out<Index>(0) + 3 * count);
    call.out<float>(1)[count++] = best.score;
    for (ScoredBox other : std::span{first, std::exchange(last, first)}) {
      const float share = overlap(box_at(best.number), box_at(other.number));
      if (sigma > 0) other.score *= std::exp(-0.5F / sigma * share * share);
      const bool overlaps = op.drops_at_threshold ? share >= threshold : share > threshold;
      if (other.number != best.number && !overlaps && other.score > least_score) *last++ = other;
    }
  }
}

}  // namespace

Task task_for(const PickBoxes& op, const Operands& in, const ResultTypes& out) {
  const auto run = [op, scores = in[1].shape, capacity = out[1].shape[0]](const Call& call) {
    std::fill_n(call.out<Index>(0), 3 * capacity, 0);
    std::fill_n(call.out<float>(1), capacity, 0.0F);
    *call.out<Index>(2) = 0;
    Pacer pacer{call.limits};
    for (Index line = 0; capacity > 0 && line < scores.count(0, 2); ++line)
      pick_boxes(op, call, pacer, scores, line, capacity / scores.count(0, 2));
  };
  return {run, in[1].shape[2] * sizeof(ScoredBox)};
}

}  // namespace gannet::reference
