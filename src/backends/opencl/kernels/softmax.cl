// A work-group has one row.

#ifdef REAL
typedef float Total;
#else
typedef long Total;

/// 1 / (1 + x) for a fraction x, by three steps of Newton's method from a `line`'s intercept and slope.
int reciprocal_of_one_plus(int x, int2 line) {
  const int middle = (x + (1L << 31)) / 2;
  int guess = line.x + fraction_multiply(middle, line.y);
  for (int step = 0; step < 3; ++step) {
    guess += convert_int_sat(4L * fraction_multiply(guess, (1 << 29) - fraction_multiply(middle, guess)));
  }
  return convert_int_sat(2L * guess);
}
#endif

/// Gives every work-item the largest, or the sum, of their values.
Total gather(local Total* values, Total own, bool sums) {
  values[get_local_id(0)] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  Total total = values[0];
  for (int i = 1; i < group_size; ++i) total = sums ? total + values[i] : max(total, values[i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  return total;
}

/// For bytes, `exponentials` has one for each distance below the largest.
KERNEL softmax(int depth, float beta, Coding coding, int2 line, global const int* exponentials,
               global const Element* in, global Element* out) {
  local Total values[group_size];
  in += get_group_id(0) * depth;
  out += get_group_id(0) * depth;
  Sum largest = decode(in[0], coding);
  for (uint i = get_local_id(0); i < depth; i += group_size) largest = max(largest, decode(in[i], coding));
  largest = gather(values, largest, false);
  Total sum = 0;
#ifdef REAL
  for (uint i = get_local_id(0); i < depth; i += group_size) sum += exp((in[i] - largest) * beta);
  sum = gather(values, sum, true);
  for (uint i = get_local_id(0); i < depth; i += group_size) out[i] = exp((in[i] - largest) * beta) / sum;
#else
  for (uint i = get_local_id(0); i < depth; i += group_size)
    sum += rounding_shift_right(exponentials[largest - decode(in[i], coding)], 12);
  sum = gather(values, sum, true);
  // sum = (1 + fraction) * 2^octaves, with 19 fraction bits.
  const int octaves = 44 - clz(sum);
  const long mantissa = octaves <= 12 ? sum << (12 - octaves) : sum >> (octaves - 12);
  const Scaling share = {reciprocal_of_one_plus(mantissa - (1L << 31), line), 0, octaves + 23, 0};
  for (uint i = get_local_id(0); i < depth; i += group_size)
    out[i] = finish(exponentials[largest - decode(in[i], coding)], share, coding);
#endif
}
