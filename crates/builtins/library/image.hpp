// Reading, filtering and writing texels. Every branch but a write's bounds check depends only on
// the image and the sampler, so all lanes take it together. No access leaves the image.
#pragma once

#include "base.hpp"

namespace ursa {

template <class T> using Texel [[clang::ext_vector_type(4)]] = T;

// These three mirror src/image, which explains the fields.
enum class Encoding : u32 { UnsignedNormalized, SignedNormalized, Unsigned, Signed, Half, Float };

struct Channel {
  u32 position, mask, sign, stored_mask;
  float unit, reciprocal;
};

struct Image {
  char *base;
  u64 row_pitch, slice_pitch;
  int size[3], array_size;
  u32 order, data_type, skew, pixel_bytes;
  Encoding encoding;
  u32 one_word;
  Channel channels[4];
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
    return clamp(int(place[axis]), 0, (axis < 3 ? image.size[axis] : image.array_size) - 1);
  });
}

inline bool same_xyz(Place a, Place b) { return (a.x == b.x) & (a.y == b.y) & (a.z == b.z); }

inline u64 pixel_offset(const Image &image, Place place) {
  return image.skew + u64(u32(place.x)) * image.pixel_bytes + u32(place.y) * image.row_pitch +
         u32(place.z + place.w) * image.slice_pitch;
}

// The bits from byte `offset` to the end of its word.
inline u32 load_bits(const Image &image, u64 offset) {
  u32 word;
  __builtin_memcpy(&word, image.base + (offset & ~3ul), 4);
  return word >> (u32(offset) & 3) * 8;
}

// Each channel's integer, sign-extended. The border is all zero bits.
inline Texel<int> load_channels(const Image &image, Sampler sampler, Place place) {
  Place inside = nearest_inside(image, place);
  u64 offset = pixel_offset(image, inside);
  u32 first = load_bits(image, offset),
      kept = select(sampler.has_border() & !same_xyz(place, inside), 0u, ~0u);
  auto position = [&](int c) { return image.channels[c].position; };
  Texel<u32> words = image.one_word
                         ? each_channel([&](int c) { return first >> position(c); })
                         : each_channel([&](int c) {
                             return load_bits(image, offset + position(c) / 8) >> position(c) % 8;
                           });
  return each_channel([&](int c) {
    const Channel &channel = image.channels[c];
    return int(((words[c] & kept & channel.mask) ^ channel.sign) - channel.sign);
  });
}

inline Texel<float> decode(const Image &image, Texel<int> raw) {
  if (image.encoding == Encoding::Float)
    return each_channel([&](int c) { return from_bits<float>(raw[c]); });
  if (image.encoding == Encoding::Half)
    return each_channel([&](int c) { return float(__builtin_bit_cast(_Float16, short(raw[c]))); });
  return each_channel(
      [&](int c) { return at_least(float(raw[c]) * image.channels[c].reciprocal, -1); });
}

// A format without alpha is opaque.
template <class T> Texel<T> with_alpha(const Image &image, Texel<T> texel) {
  texel.w = select(image.channels[3].mask == 0, T(1), texel.w);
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

inline Texel<u32> encode(const Image &image, Texel<float> texel) {
  if (image.encoding == Encoding::Float)
    return each_channel([&](int c) { return bits(float(texel[c])); });
  if (image.encoding == Encoding::Half)
    return each_channel(
        [&](int c) { return u32(__builtin_bit_cast(unsigned short, _Float16(texel[c]))); });
  float low = select(image.encoding == Encoding::SignedNormalized, -1.0f, 0);
  return each_channel([&](int c) {
    float value = clamp(select(is_nan(float(texel[c])), 0.0f, texel[c]), low, 1);
    return bits(Whole<float, 0>::nearest(value * image.channels[c].unit).shifted);
  });
}

inline Texel<u32> encode(const Image &image, Texel<int> texel) {
  return each_channel([&](int c) {
    const Channel &channel = image.channels[c];
    u32 highest = channel.mask & ~channel.sign;
    u32 as_signed = clamp(int(texel[c]), ~highest, highest);
    return select(channel.sign != 0, as_signed, at_most(u32(texel[c]), highest));
  });
}

template <class Word> void store(char *pixel, int index, Word word) {
  __builtin_memcpy(pixel + index * sizeof word, &word, sizeof word);
}

template <class T>
void write_texel(const Image &image, int x, int y, int z, int layer, Texel<T> texel) {
  Place place = {x, y, z, layer}, inside = nearest_inside(image, place);
  Texel<u32> raw = encode(image, texel);
  Texel<u32> placed = each_channel([&](int c) {
    return (raw[c] & image.channels[c].stored_mask) << image.channels[c].position % 32;
  });
  auto word = [&](u32 index) {
    auto part = [&](int c) {
      return select(image.channels[c].position / 32 == index, u32(placed[c]), 0);
    };
    return part(0) | part(1) | part(2) | part(3);
  };
  char *pixel = image.base + pixel_offset(image, inside);
  u32 bytes = image.pixel_bytes, first = word(0);
  if (!same_xyz(place, inside))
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
