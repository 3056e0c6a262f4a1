// Reading, filtering and writing texels. Every branch but a write's bounds check depends only on
// the image and the sampler, so all lanes take it together. No access leaves the image.
#pragma once

#include "base.hpp"

namespace ursa {

template <class T> using Texel [[clang::ext_vector_type(4)]] = T;

// These three mirror src/image.
enum class Encoding : u32 { UnsignedNormalized, SignedNormalized, Unsigned, Signed, Half, Float, Srgb };

// All reads of an image share what is worked out from this word.
struct Layout {
  u64 word;
  // Of each channel's lowest bit in the pixel.
  Texel<u32> positions() const { return for_channels(word, 7); }
  u32 log_pixel_bytes() const { return word >> 28 & 7; }
  Texel<u32> masks() const {
    Texel<u32> widths = for_channels(word >> 32, 6);
    return Texel<u32>(~0u) >> (-widths & 31) & Texel<u32>(widths != 0);
  }
  Encoding encoding() const { return Encoding(word >> 56 & 7); }
  // The top bit of each signed channel.
  Texel<u32> signs() const { return (masks() ^ masks() >> 1) & -u32(word >> 59 & 1); }
  bool repeats_red() const { return word >> 60 & 1; }
  // No pixel spans two words.
  bool one_word() const { return word >> 61 & 1; }
  // Each pixel starts a word.
  bool whole_words() const { return word >> 62 & 1; }

  static Texel<u32> for_channels(u32 fields, u32 bits) {
    return Texel<u32>(fields) >> Texel<u32>{0, 1, 2, 3} * bits & ((1u << bits) - 1);
  }
};

struct Image {
  char *base;
  u64 skew, row_pitch, slice_pitch;
  Layout layout;
  int size[3], array_size;
  u32 order, data_type;
  float reciprocals[4];
};

struct Sampler {
  u32 flags;
  bool normalized() const { return flags & 1; }
  bool has_border() const { return (flags & 0xe) == 4; }
  bool repeats() const { return (flags & 0xe) == 6; }
  bool mirrors() const { return (flags & 0xe) == 8; }
  bool linear() const { return flags & 0x20; }
};

// A pixel's x, y and z, and its layer.
using Place = Texel<int>;

// The vector of step(0) to step(3).
template <class Step> auto each_channel(Step step) {
  return Texel<decltype(step(0))>{step(0), step(1), step(2), step(3)};
}

inline Place nearest_inside(const Image &image, Place place) {
  return each_channel([&](int axis) {
    // In this order a coordinate of zero folds, whatever the size.
    int last = (axis < 3 ? image.size[axis] : image.array_size) - 1;
    return at_least(at_most(int(place[axis]), last), 0);
  });
}

inline bool same_xyz(Place a, Place b) { return (a.x == b.x) & (a.y == b.y) & (a.z == b.z); }

inline u64 pixel_offset(const Image &image, Place place) {
  u64 row = image.skew + u32(place.y) * image.row_pitch + u32(place.z + place.w) * image.slice_pitch;
  return row + (u64(u32(place.x)) << image.layout.log_pixel_bytes());
}

// Each channel's integer, sign-extended. The border is all zero bits.
// Red needs no branch, so a read that uses nothing else is one load.
inline Texel<int> load_channels(const Image &image, Sampler sampler, Place place) {
  Layout layout = image.layout;
  Place inside = nearest_inside(image, place);
  // The bits of an offset that may tell of a place within a word.
  u32 within = select(layout.whole_words(), 0u, 3);
  u64 pixel = pixel_offset(image, inside);
  Texel<u32> positions = layout.positions(), bytes = positions / 8 & (~3u | within);
  auto load = [&](int c) {
    u32 word;
    __builtin_memcpy(&word, image.base + ((pixel + bytes[c]) & ~u64(within)), 4);
    return word;
  };
  u32 red = load(0);
  Texel<u32> words = red;
  if (!layout.one_word())
    words = Texel<u32>{red, load(1), load(2), load(3)};
  Texel<u32> shifts = ((u32(pixel) & within) * 8 + positions) % 32;
  u32 kept = select(sampler.has_border() & !same_xyz(place, inside), 0u, ~0u);
  return Texel<int>(((words >> shifts & kept & layout.masks()) ^ layout.signs()) - layout.signs());
}

// sRGB's curve is x^2.4, or x^2 s^0.8 with s = sqrt(x). The factor s - 1 keeps white exact, and the
// relative error is below 2e-5.
inline float from_srgb(float stored) {
  constexpr float SLOPE[] = {0.965944956f,  -0.391652632f, 0.516302234f,
                             -0.510414381f, 0.28912052f,   -0.0693039172f};
  float x = mad(stored - 1, 1 / 1.055f, 1), s = sqrt(x);
  return select(stored <= 0.04045f, stored * (1 / 12.92f), x * x * mad(s - 1, polynomial(s, SLOPE), 1));
}

// The inverse, as a polynomial in the fourth root. It is within 0.003 of a step of 8 bits.
inline float to_srgb(float linear) {
  constexpr float CURVE[] = {-0.0616297056f, 0.164974f,    1.244214f,
                             -0.557555649f,  0.272752244f, -0.0627589915f};
  return select(linear <= 0.0031308f, 12.92f * linear, polynomial(sqrt(sqrt(linear)), CURVE));
}

// Each branch here is one more for every read of the kernel. A half may need a call.
inline Texel<float> decode(const Image &image, Texel<int> raw) {
  Encoding encoding = image.layout.encoding();
  Texel<float> values = each_channel([&](int c) {
    float normalized = at_least(float(raw[c]) * image.reciprocals[c], -1);
    return select(encoding == Encoding::Float, from_bits<float>(raw[c]), normalized);
  });
  // One test for both Half and Srgb.
  if ((u32(encoding) | 2) != u32(Encoding::Srgb))
    return values;
  if (encoding == Encoding::Half)
    return each_channel([&](int c) { return float(__builtin_bit_cast(_Float16, short(raw[c]))); });
  return Texel<float>{from_srgb(values.x), from_srgb(values.y), from_srgb(values.z), values.w};
}

// A format without alpha is opaque.
template <class T> Texel<T> with_alpha(const Image &image, Texel<T> texel) {
  texel.w = select(image.layout.masks().w == 0, T(1), texel.w);
  return texel;
}

template <class T> Texel<T> fetch(const Image &image, Sampler sampler, Place place) {
  if constexpr (__is_same(T, int))
    return load_channels(image, sampler, place);
  else
    return decode(image, load_channels(image, sampler, place));
}

// Rounds towards zero into the range from -2 to 2^30; NaN gives the lower end.
inline int to_index(float x) { return int(at_most(select(x > -2, x, -2), 0x1p30f)); }

// The two pixels that a coordinate lies between, and the weight of the second.
struct Span {
  int first, second;
  float weight;
};

inline Span locate(Sampler sampler, bool linear, float coordinate, int size) {
  float wrapped = select(sampler.repeats(), coordinate - floor(coordinate), coordinate);
  wrapped = select(sampler.mirrors(), abs(coordinate - 2 * rint(0.5f * coordinate)), wrapped);
  float u = wrapped * select(sampler.normalized(), float(size), 1) - select(linear, 0.5f, 0);
  int first = to_index(floor(u)), period = select(sampler.repeats(), size, 0);
  auto wrap = [&](int i) { return i + select(i < 0, period, select(i >= size, -period, 0)); };
  return {wrap(first), wrap(first + 1), u - floor(u)};
}

template <class T>
Texel<T> read_texel(const Image &image, Sampler sampler, int, int x, int y, int z, int layer) {
  return with_alpha<T>(image, fetch<T>(image, sampler, Place{x, y, z, layer}));
}

// A loop over the corners keeps one copy of the fetch, for one corner or for eight.
template <class T>
Texel<T> read_texel(const Image &image, Sampler sampler, int dimensions, float x, float y, float z,
                    float layer) {
  bool linear = __is_same(T, float) && sampler.linear();
  auto span = [&](int axis, float coordinate) {
    Span found = locate(sampler, linear, coordinate, image.size[axis]);
    bool used = axis < dimensions;
    return Span{select(used, found.first, 0), select(used, found.second, 0),
                select(used, found.weight, 0)};
  };
  Span spans[3] = {span(0, x), span(1, y), span(2, z)};
  Place place = {spans[0].first, spans[1].first, spans[2].first, to_index(rint(layer))};
  if constexpr (__is_same(T, int)) {
    return with_alpha<T>(image, fetch<T>(image, sampler, place));
  } else {
    Texel<float> sum = -0.0f;
    int corner = 0;
#pragma nounroll
    do {
      float weight = 1;
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        bool second = corner >> axis & 1;
        place[axis] = select(second, spans[axis].second, spans[axis].first);
        weight *= select(second, spans[axis].weight, 1 - spans[axis].weight);
      }
      Texel<float> texel = fetch<float>(image, sampler, place);
      sum = each_channel([&](int c) { return mad(select(linear, weight, 1), texel[c], sum[c]); });
    } while (++corner < select(linear, 1 << dimensions, 1));
    return with_alpha<T>(image, sum);
  }
}

inline Texel<u32> encode(Layout layout, Texel<float> texel) {
  if (layout.encoding() == Encoding::Float)
    return each_channel([&](int c) { return bits(float(texel[c])); });
  if (layout.encoding() == Encoding::Half)
    return each_channel(
        [&](int c) { return u32(__builtin_bit_cast(unsigned short, _Float16(texel[c]))); });
  float low = select(layout.encoding() == Encoding::SignedNormalized, -1.0f, 0);
  Texel<u32> units = layout.masks() & ~layout.signs();
  Texel<float> values = each_channel(
      [&](int c) { return clamp(select(is_nan(float(texel[c])), 0.0f, texel[c]), low, 1); });
  if (layout.encoding() == Encoding::Srgb)
    values = Texel<float>{to_srgb(values.x), to_srgb(values.y), to_srgb(values.z), values.w};
  return each_channel(
      [&](int c) { return bits(Whole<float, 0>::nearest(values[c] * float(units[c])).shifted); });
}

inline Texel<u32> encode(Layout layout, Texel<int> texel) {
  Texel<u32> signs = layout.signs(), highest = layout.masks() & ~signs;
  return each_channel([&](int c) {
    u32 as_signed = clamp(int(texel[c]), ~highest[c], highest[c]);
    return select(signs[c] != 0, as_signed, at_most(u32(texel[c]), highest[c]));
  });
}

template <class Word> void store(char *pixel, int index, Word word) {
  __builtin_memcpy(pixel + index * sizeof word, &word, sizeof word);
}

template <class T>
void write_texel(const Image &image, int x, int y, int z, int layer, Texel<T> texel) {
  Layout layout = image.layout;
  Texel<u32> positions = layout.positions(), stored = layout.masks();
  stored.yzw &= select(layout.repeats_red(), 0u, ~0u);
  Texel<u32> placed = (encode(layout, texel) & stored) << positions % 32;
  auto word = [&](u32 index) {
    auto part = [&](int c) { return select(positions[c] / 32 == index, u32(placed[c]), 0); };
    return part(0) | part(1) | part(2) | part(3);
  };
  Place place = {x, y, z, layer};
  place.w = nearest_inside(image, place).w;
  auto is_inside = [&](int axis) { return u32(place[axis]) < u32(image.size[axis]); };
  char *pixel = image.base + pixel_offset(image, place);
  u32 bytes = 1u << layout.log_pixel_bytes(), first = word(0);
  if (int(is_inside(0)) + is_inside(1) + is_inside(2) < 3)
    return;
  if (bytes == 1)
    return store(pixel, 0, char(first));
  if (bytes == 2)
    return store(pixel, 0, short(first));
  store(pixel, 0, first);
  if (bytes > 4)
    store(pixel, 1, word(1));
  // Sixteen bytes are four channels in order.
  if (bytes > 8) {
    store(pixel, 2, u32(placed.z));
    store(pixel, 3, u32(placed.w));
  }
}

} // namespace ursa
