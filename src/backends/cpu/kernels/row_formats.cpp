// Rows entering and leaving a chain.
#include "backends/cpu/kernels/kernels.h"

namespace gannet::cpu::GANNET_TARGET {
namespace {

/// Gathers each pixel's channels of an interleaved vector into `lanes` adjacent bytes.
template <int Pack>
class Deinterleaver {
 public:
  HWY_INLINE explicit Deinterleaver(const RowFormat& format)
      : zero_point_(hn::Set(i16, format.zero_point)), flip_(hn::Set(u8, format.flip)) {}

  HWY_INLINE U8 operator()(I32 vector) const {
    if constexpr (Pack == 2) {
      alignas(16) static constexpr std::uint8_t low_bytes[16] = {0, 2, 8, 10, 4, 6, 12, 14};
      vector = shuffle(hn::BitCast(i16, vector) + zero_point_, low_bytes);
    }
    return sort_(vector) ^ flip_;
  }

 private:
  I16 zero_point_;
  U8 flip_;
  WordSorter sort_;
};

}  // namespace

template <int Pack, class Element>
void import_plain(const RowFormat& format, const std::byte* from, std::byte* to) {
  const Index count = format.width * format.channels;
  if constexpr (sizeof(Element) > 1) {
    std::memcpy(to, from, count * sizeof(Element));
  } else if constexpr (Pack == 2) {
    const hn::Rebind<std::uint8_t, hn::ScalableTag<std::int16_t>> half;
    const auto flip = hn::Set(half, format.flip);
    const I16 zero_point = hn::Set(i16, format.zero_point);
    map<4>(half, from, reinterpret_cast<std::int16_t*>(to), count,
           [=](auto bytes) GANNET_INLINE { return hn::PromoteTo(i16, bytes ^ flip) - zero_point; });
  } else {
    map(u8, from, to, count, [flip = hn::Set(u8, format.flip)](U8 bytes) { return bytes ^ flip; });
  }
}

template <int Pack, class Element>
void import_stacked(const RowFormat& format, const std::byte* from, std::byte* to) {
  constexpr Index size = sizeof(Element);
  const auto [width, channels, blocks, flip_bit, zero_point, first_channel] = format;
  const std::byte* end = from + width * channels * size;
  if (Pack == 1 && channels == blocks * lanes) {
    std::memcpy(to, from, width * channels * size);
    return;
  }
  const auto flip = hn::Set(quarter_u8, flip_bit);
  const I16 zero_points = hn::Set(i16, zero_point);
  // A pixel's last block runs into the next pixel. Those lanes belong to no channel, and are ignored.
  for (Index x = 0; x < width; x += Pack) {
    for (Index block = 0; block < blocks; ++block, to += vector_bytes) {
      const auto source = [&](Index pixel) {
        return from + (smaller(pixel, width - 1) * channels + first_channel + block * lanes) * size;
      };
      if constexpr (Pack == 1) {
        store(load_until(f32, source(x), end), to);
      } else if constexpr (size == 2) {
        const auto words = [&](Index pixel) GANNET_INLINE {
          return hn::PromoteTo(u32,
                               load_until(hn::Rebind<std::uint16_t, decltype(u32)>{}, source(pixel), end));
        };
        store(words(x) | hn::ShiftLeft<16>(words(x + 1)), to);
      } else {
        I32 words = hn::Zero(i32);
        GANNET_UNROLL for (int pixel = 0; pixel < Pack; ++pixel) {
          const I32 bytes = hn::PromoteTo(i32, load_until(quarter_u8, source(x + pixel), end) ^ flip);
          words = words | hn::ShiftLeftSame(bytes, pixel * 32 / Pack);
        }
        store(Pack == 2 ? hn::BitCast(i32, hn::BitCast(i16, words) - zero_points) : words, to);
      }
    }
  }
}

template <int Pack>
void export_interleaved(const RowFormat& format, const std::byte* from, std::byte* to) {
  constexpr Index size = Pack == 1 ? sizeof(float) : 1;
  const auto [width, channels, blocks, flip, zero_point, first_channel] = format;
  const std::byte* end = to + width * channels * size;
  const Deinterleaver<Pack> deinterleave{format};
  // A pixel's last block runs into the next pixel, so it goes first, and is then overwritten.
  const auto export_group = [&, channels = channels, blocks = blocks](const auto& put) GANNET_INLINE {
    for (Index block = blocks - 1; block >= 0; --block) {
      std::byte* target = to + block * lanes * size;
      if constexpr (Pack == 1) {
        put(load(f32, from + block * vector_bytes), target);
      } else {
        std::uint8_t pixels[vector_bytes];
        store(deinterleave(load(i32, from + block * vector_bytes)), pixels);
        GANNET_UNROLL for (int pixel = 0; pixel < Pack; ++pixel)
            put(load(quarter_u8, pixels + pixel * lanes), target + pixel * channels);
      }
    }
    from += blocks * vector_bytes;
    to += Pack * channels * size;
  };
  while (end - to >= ((Pack - 1) * channels + blocks * lanes) * size)
    export_group([](auto vector, std::byte* target) GANNET_INLINE { store(vector, target); });
  while (to < end) {
    export_group([=](auto vector, std::byte* target) GANNET_INLINE {
      if (target < end) store_until(vector, target, end);
    });
  }
}

void export_wide(const RowFormat& format, const WideScalings& shared, const std::byte* from, std::byte* to) {
  const hn::ScalableTag<std::uint64_t> u64;
  const WideScalings job = shared;
  const Index channels = format.channels;
  const Index part_bytes = format.blocks * vector_bytes;
  const std::int16_t* end = reinterpret_cast<std::int16_t*>(to) + format.width * channels;
  const I32 min = hn::Set(i32, job.min);
  const I32 max = hn::Set(i32, job.max);
  // A pixel's last block runs into the next pixel, so it goes first, and is then overwritten.
  for (Index at = (format.blocks - 1) * lanes; at >= 0; at -= lanes) {
    const I32 mantissas = load(i32, job.mantissas + at);
    const I32 excesses = load(i32, job.excesses + at);
    const auto even_offsets = load(u64, job.offsets + at);
    const auto odd_offsets = load(u64, job.offsets + at + lanes / 2);
    const auto even_shifts = load(u64, job.shifts + at);
    const auto odd_shifts = load(u64, job.shifts + at + lanes / 2);
    const auto export_block = [&](Index parts, Index high_parts) GANNET_INLINE {
      const std::byte* sums = from + at * word_bytes;
      auto* out = reinterpret_cast<std::int16_t*>(to) + at;
      for (Index x = 0; x < format.width; ++x, out += channels) {
        auto even = even_offsets;
        auto odd = odd_offsets;
        for (Index part = 0; part < parts; ++part, sums += part_bytes) {
          const I32 factors = part < high_parts ? hn::ShiftLeft<8>(mantissas) : mantissas;
          even += hn::BitCast(u64, hn::MulEven(load(i32, sums), factors));
          odd += hn::BitCast(u64, hn::MulEven(odd_lanes(load(i32, sums)), odd_lanes(factors)));
        }
        const I32 results = hn::OddEven(hn::BitCast(i32, hn::ShiftLeft<32>(hn::Shr(odd, odd_shifts))),
                                        hn::BitCast(i32, hn::Shr(even, even_shifts)));
        store_until(hn::DemoteTo(half_i16, hn::Min(hn::Max(results - excesses, min), max)), out, end);
      }
    };
    job.parts == 1 ? export_block(1, 0) : export_block(job.parts, job.high_parts);
  }
}

template <int Pack>
void seal_stacked(Index width, Index blocks, std::uint8_t zero, std::byte* row) {
  if (width % Pack == 0) return;
  const I32 outside = hn::Set(i32, static_cast<std::int32_t>(~0U << (width % Pack * 32 / Pack)));
  const I32 fill = hn::BitCast(i32, hn::Set(u8, zero)) & outside;
  std::byte* group = row + width / Pack * blocks * vector_bytes;
  for (Index block = 0; block < blocks; ++block, group += vector_bytes) {
    store(hn::AndNot(outside, load(i32, group)) | fill, group);
  }
}

template void import_plain<1, float>(const RowFormat&, const std::byte*, std::byte*);
template void import_plain<2, std::byte>(const RowFormat&, const std::byte*, std::byte*);
template void import_plain<2, std::int16_t>(const RowFormat&, const std::byte*, std::byte*);
template void import_stacked<1, float>(const RowFormat&, const std::byte*, std::byte*);
template void import_stacked<2, std::byte>(const RowFormat&, const std::byte*, std::byte*);
template void import_stacked<2, std::int16_t>(const RowFormat&, const std::byte*, std::byte*);
template void export_interleaved<1>(const RowFormat&, const std::byte*, std::byte*);
template void export_interleaved<integer_pack>(const RowFormat&, const std::byte*, std::byte*);
template void seal_stacked<1>(Index, Index, std::uint8_t, std::byte*);
template void seal_stacked<2>(Index, Index, std::uint8_t, std::byte*);
template void import_plain<4, std::byte>(const RowFormat&, const std::byte*, std::byte*);
#if GANNET_HAS_BYTE_DOT
template void import_stacked<4, std::byte>(const RowFormat&, const std::byte*, std::byte*);
template void seal_stacked<4>(Index, Index, std::uint8_t, std::byte*);
#endif

}  // namespace gannet::cpu::GANNET_TARGET
