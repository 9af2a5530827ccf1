// A work-item has one element of the result.

int2 offsets_of(const Course* course, int at) {
  int2 offsets = (int2)(course->offsets[0], course->offsets[1]);
  for (int axis = course->rank - 1; axis >= 0; --axis) {
    offsets += at % course->sizes[axis] * (int2)(course->steps[0][axis], course->steps[1][axis]);
    at /= course->sizes[axis];
  }
  return offsets;
}

/// Bytes go through `table`, unless it is null.
KERNEL copy(Course course, global const Element* in, global const Element* table, global Element* out) {
  if (get_global_id(0) >= course.count) return;
  const int2 at = offsets_of(&course, get_global_id(0));
#ifdef REAL
  ((global uint*)out)[at.y] = ((global const uint*)in)[at.x];
#else
  out[at.y] = table != 0 ? table[in[at.x]] : in[at.x];
#endif
}

Sum combine(const BinaryJob* job, Sum a, Sum b) {
  if (job->kind == do_max) return larger(a, b);
  if (job->kind == do_min) return -larger(-a, -b);
#ifdef REAL
  switch (job->kind) {
    case do_add: return a + b;
    case do_sub: return a - b;
    case do_div: return a / b;
    default: return job->kind == do_prelu && a >= 0 ? a : a * b;
  }
#else
  if (job->kind == do_prelu && a >= 0) return rescale(a, job->a_scaling);
  if (job->kind == do_prelu || job->kind == do_mul) return rescale(a * b, job->scaling);
  a = rescale(a * (1 << job->spare_bits), job->a_scaling);
  b = rescale(b * (1 << job->spare_bits), job->b_scaling);
  return rescale(job->kind == do_add ? a + b : a - b, job->scaling);
#endif
}

KERNEL binary(BinaryJob job, global const Element* a, global const Element* b, global Element* out) {
  if (get_global_id(0) >= job.course.count) return;
  const int2 at = offsets_of(&job.course, get_global_id(0));
  out[get_global_id(0)] = encode(combine(&job, decode(a[at.x], job.a), decode(b[at.y], job.b)), job.result);
}

#ifdef REAL
float apply(int kind, float alpha, float x) {
  switch (kind) {
    case do_abs: return fabs(x);
    case do_exp: return exp(x);
    case do_hard_swish: return x * clamp(x + 3, 0.0f, 6.0f) / 6;
    case do_leaky_relu: return x > 0 ? x : x * alpha;
    case do_log: return log(x);
    case do_logistic: return 1 / (1 + exp(-x));
    case do_neg: return -x;
    case do_rsqrt: return 1 / sqrt(x);
    case do_sqrt: return sqrt(x);
    case do_swish: return x / (1 + exp(-x));
    case do_tanh: return tanh(x);
    default: return x;
  }
}

KERNEL unary(int count, int kind, float alpha, Coding result, global const float* in, global float* out) {
  const size_t at = get_global_id(0);
  if (at < count) out[at] = activate(apply(kind, alpha, in[at]), result);
}
#else
KERNEL quantize(int count, float scale, int to_even, Coding result, global const float* in, global uchar* out) {
  const size_t at = get_global_id(0);
  if (at >= count) return;
  const float steps = in[at] / scale;
  out[at] = encode(isnan(steps) ? 0 : convert_int_sat(to_even ? rint(steps) : round(steps)), result);
}

KERNEL dequantize(int count, float scale, Coding input, global const uchar* in, global float* out) {
  const size_t at = get_global_id(0);
  if (at < count) out[at] = decode(in[at], input) * scale;
}
#endif
