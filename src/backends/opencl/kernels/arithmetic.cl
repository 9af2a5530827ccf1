// Comes before each file of kernels. Those are built once with REAL for floats, and once without for bytes.
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL kernel __attribute__((reqd_work_group_size(group_size, 1, 1))) void

int fraction_multiply(int a, int b) { return convert_int_sat(((long)a * b + (1 << 30)) >> 31); }

int rounding_shift_right(int value, int shift) {
  return shift == 0 ? value : (int)((value + (1L << (shift - 1)) - (value < 0 ? 1 : 0)) >> shift);
}

int rescale(int value, Scaling scaling) {
  if (scaling.factor != 0) return convert_int_sat_rte(value * scaling.factor);
  return rounding_shift_right(fraction_multiply(as_int((uint)value << scaling.left_shift), scaling.mantissa),
                              scaling.right_shift);
}

/// NaN passes through.
float activate(float value, Coding coding) {
  return value < coding.real_min ? coding.real_min : value > coding.real_max ? coding.real_max : value;
}

#ifdef REAL
typedef float Element;
typedef float Weight;
typedef float Sum;

Sum decode(Element element, Coding coding) { return element; }
Element encode(Sum value, Coding coding) { return activate(value, coding); }
Element finish(Sum sum, Scaling scaling, Coding coding) { return activate(sum, coding); }
Sum add(Sum a, Sum b) { return a + b; }
Sum multiply_add(Sum a, Sum b, Sum sum) { return mad(a, b, sum); }
Sum larger(Sum a, Sum b) { return a > b || isnan(a) ? a : b; }
#else
typedef uchar Element;
/// Less its zero point.
typedef short Weight;
typedef int Sum;

Sum decode(Element element, Coding coding) { return (element ^ coding.flip) - coding.zero; }
Element encode(Sum value, Coding coding) {
  return (clamp(value, coding.min - coding.zero, coding.max - coding.zero) + coding.zero) ^ coding.flip;
}
Element finish(Sum sum, Scaling scaling, Coding coding) { return encode(rescale(sum, scaling), coding); }
/// Modulo 2^32.
Sum add(Sum a, Sum b) { return as_int((uint)a + (uint)b); }
Sum multiply_add(Sum a, Sum b, Sum sum) { return add(mul24(a, b), sum); }
Sum larger(Sum a, Sum b) { return max(a, b); }
#endif

/// The input position of a tap, or -1 on padding.
int position_of(Axis axis, int at, int tap) {
  const long position = (long)at * axis.stride + (long)tap * axis.dilation - axis.before;
  return position >= 0 && position < axis.input ? (int)position : -1;
}
