// Sine, cosine and tangent. One reduction serves all three, so a kernel that wants two pays once.
#pragma once

#include "precise.hpp"

namespace ursa {

// The angle quadrant * pi/2 + rest, with the rest within about pi/4 of zero.
template <class T> struct Angle {
  Bits<T> quadrant;
  T rest;

  T rest_sine() const { return odd_series(rest, rest * rest, Fits<T>::SIN); }
  T rest_cosine() const { return one_plus_series(rest * rest, Fits<T>::COS); }

  // The sine, `turns` quadrants further on.
  T sine(Bits<T> turns = 0) const {
    Bits<T> q = quadrant + turns;
    T sign = from_bits<T>(q << (8 * sizeof(T) - 2));
    return times_sign(select(q & 1, rest_cosine(), rest_sine()), sign);
  }

  T cosine() const { return sine(1); }

  T tangent() const {
    bool odd = quadrant & 1;
    return select(odd, -rest_cosine(), rest_sine()) / select(odd, rest_sine(), rest_cosine());
  }
};

template <class T> constexpr T NEAR_LIMIT = either<T>(0x1p20, 0x1p40);

// For a from zero to NEAR_LIMIT.
template <class T> Angle<T> near_angle(T a) {
  // Fused on every CPU, or the rest would stray beyond the polynomials' range.
  Whole<T, 0> n = {fma(a, 2 / PI, Whole<T, 0>::SHIFTER)};
  T rest = a;
  for (T part : Fits<T>::HALF_PI_PARTS)
    rest = fma(n.value(), -part, rest);
  return {bits(n.shifted), rest};
}

// Payne and Hanek's reduction, for a >= 1. Of 2/pi, earlier bits would add only whole turns.
inline Angle<double> far_angle(double a) {
  using u128 = unsigned _BitInt(128);
  u64 mantissa = (bits(a) & FRACTION_MASK<double>) | 1ul << 52;
  u64 first_bit = (bits(a) >> 52) - BIAS<double> + 10;
  auto window = [&](u64 index) {
    const unsigned long *word = TWO_OVER_PI + first_bit / 64 + index;
    return u128(u64((u128(word[0]) << 64 | word[1]) << first_bit % 64 >> 64));
  };
  // Quadrants, with two bits before the point.
  u128 product = (mantissa * window(0) << 64) + mantissa * window(1) + (mantissa * window(2) >> 64);
  u128 fraction = product << 2;
  constexpr long PIECE = (1l << 43) - 1;
  Pair sum = ordered_sum(double(long(fraction >> 64) >> 22) * 0x1p-42,
                         double(long(fraction >> 43) & PIECE) * 0x1p-85);
  sum.low += double(long(fraction) & PIECE) * 0x1p-128;
  auto &half_pi = Fits<double>::HALF_PI_PARTS;
  double rest = fma(sum.high, half_pi[0], mad(sum.high, half_pi[1], sum.low * half_pi[0]));
  return {u64((product + (u128(1) << 125)) >> 126), rest};
}

RARE inline double far_sine(double a, u32 turns) { return far_angle(a).sine(turns); }
RARE inline double far_tangent(double a) { return far_angle(a).tangent(); }

// Infinity takes the near path, which gives NaN for it.
template <class T> bool is_far(T a) {
  constexpr Bits<T> LOW = bits(NEAR_LIMIT<T>);
  return bits(a) - LOW < bits(INF<T>) - LOW;
}

template <class T> T turned_sine(T a, u32 turns) {
  T result = near_angle(a).sine(turns);
  if (is_far(a)) [[unlikely]]
    result = T(far_sine(a, turns));
  return result;
}

template <class T> T sin(T x) { return times_sign(turned_sine(abs(x), 0), x); }
template <class T> T cos(T x) { return turned_sine(abs(x), 1); }

template <class T> T tan(T x) {
  T a = abs(x), result = near_angle(a).tangent();
  if (is_far(a)) [[unlikely]]
    result = T(far_tangent(a));
  return times_sign(result, x);
}

// Past the near range these lose accuracy by degrees, and stay bounded.
inline Angle<float> native_angle(float x) { return near_angle(at_most(abs(x), 0x1p22f)); }
inline float native_sin(float x) { return times_sign(native_angle(x).sine(), x); }
inline float native_cos(float x) { return native_angle(x).cosine(); }
inline float native_tan(float x) { return times_sign(native_angle(x).tangent(), x); }

// The angle |x| * pi, reduced exactly.
template <class T> Angle<T> half_turns(T x) {
  T a = mad(floor(abs(x) * T(0.5)), -2, abs(x));
  auto n = Whole<T, 0>::nearest(a, 2);
  return {bits(n.shifted), mad(n.value(), -0.5, a) * T(PI)};
}

// Adding zero turns -0 into the +0 that OpenCL asks for.
template <class T> T sinpi(T x) { return times_sign(half_turns(x).sine() + 0, x); }
template <class T> T cospi(T x) { return half_turns(x).cosine() + 0; }
template <class T> T tanpi(T x) { return sinpi(x) / cospi(x); }
// In float the quotient would have the errors of both its parts.
template <> inline float tanpi(float x) { return float(tanpi(double(x))); }

} // namespace ursa
