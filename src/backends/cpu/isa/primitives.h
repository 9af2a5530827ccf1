// All that the kernels need beyond Highway. The two headers below are the only places with intrinsics, and
// each defines the same names:
//
//   integer_pack       how many elements of an 8-bit layer a word holds: 4 if GANNET_HAS_BYTE_DOT, else 2
//   byte_flip          as in `LayerKernels`
//   rounds_in_float    whether a multiply-add rounds once, and a conversion follows the rounding mode
//   Totals             integer sums as a loop carries them, with `to_totals` and `from_totals`
//   Word, load_word    one word of input, to multiply by a vector of weights
//   multiply_add       adds the products of a `Word` and floats
//   dot<Pack>          adds to each sum the products of a word of input and a word of weights. The input is
//                      a `Word` or a vector of them
//   short_dot          only if GANNET_HAS_SHORT_DOT: multiplies bytes, and adds the products in pairs
//   pack_bytes         saturates to bytes. Each 16 bytes hold eight lanes of `a`, then eight of `b`
//   to_integer         the integer that the rounding mode picks, or the nearest, for a value that fits
//   truncate           drops the fraction of a value that fits
//   if_negative        chooses by the sign bit of a value
//   at_least, at_most  the larger or smaller of a bound and a value, or the value if that is NaN
//   fraction_multiply  (a * b + 2^30) >> 31, where `b` is not -2^31
//   RoundingShift      shifts right with ties away from zero, or `upward` if negative values do not matter
//   ByteTable          looks bytes up among 256
#pragma once

#ifdef __aarch64__
#include "backends/cpu/isa/arm.h"
#else
#include "backends/cpu/isa/x86.h"
#endif
