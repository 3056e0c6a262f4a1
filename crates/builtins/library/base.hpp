// What every function of the library is made of.
//
// The vectoriser widens this code after inlining, so it has selects for branches and uses no table,
// no 64-bit integer product and no conversion of a 64-bit integer. A path too rare and too long for
// that is a RARE function, which runs once for each lane that needs it.
#pragma once

#include "coefficients.hpp"

#define RARE [[gnu::noinline, gnu::cold, gnu::const]]

namespace ursa {

using u32 = unsigned;
using u64 = unsigned long;

template <class T> struct Format;

template <> struct Format<float> {
  using Bits = u32;
  static constexpr int FRACTION_BITS = 23, BIAS = 127;
};

template <> struct Format<double> {
  using Bits = u64;
  static constexpr int FRACTION_BITS = 52, BIAS = 1023;
};

template <class T> using Bits = typename Format<T>::Bits;
template <class T> constexpr int FRACTION_BITS = Format<T>::FRACTION_BITS;
template <class T> constexpr int BIAS = Format<T>::BIAS;

template <class T> constexpr Bits<T> bits(T x) { return __builtin_bit_cast(Bits<T>, x); }
template <class T> constexpr T from_bits(Bits<T> b) { return __builtin_bit_cast(T, b); }

template <class T> constexpr T two_to(int n) {
  return from_bits<T>(Bits<T>(n + BIAS<T>) << FRACTION_BITS<T>);
}

// One constant for float and another for double.
template <class T> constexpr T either(double for_float, double for_double) {
  return T(sizeof(T) == 4 ? for_float : for_double);
}

template <class T> constexpr T INF = T(__builtin_inf());
template <class T> constexpr T NOT_A_NUMBER = T(__builtin_nan(""));
template <class T> constexpr T LEAST_NORMAL = two_to<T>(1 - BIAS<T>);
template <class T> constexpr Bits<T> SIGN_BIT = bits(T(-0.0));
template <class T> constexpr Bits<T> FRACTION_MASK = bits(LEAST_NORMAL<T>) - 1;

constexpr double PI = 3.14159265358979323846;
constexpr double LN2 = 0.69314718055994530942;
constexpr double LOG2_E = 1.44269504088896340736;
constexpr double LOG2_10 = 3.32192809488736234787;
constexpr double LOG10_E = 0.43429448190325182765;
constexpr double SQRT_HALF = 0.70710678118654752440;

// Takes the type that another argument decides, so that a literal needs no cast.
template <class T> struct Identity {
  using Type = T;
};
template <class T> using Like = typename Identity<T>::Type;

// Unlike `?:`, evaluates both sides, so that no branch comes of it.
template <class T> T select(bool condition, T a, Like<T> b) { return condition ? a : b; }

template <class T> T abs(T x) { return __builtin_elementwise_abs(x); }
template <class T> T sqrt(T x) { return __builtin_elementwise_sqrt(x); }
template <class T> T floor(T x) { return __builtin_elementwise_floor(x); }
template <class T> T trunc(T x) { return __builtin_elementwise_trunc(x); }
template <class T> T rint(T x) { return __builtin_elementwise_roundeven(x); }
template <class T> T copysign(T x, Like<T> sign) { return __builtin_elementwise_copysign(x, sign); }
template <class T> bool is_nan(T x) { return x != x; }
template <class T> bool is_finite(T x) { return abs(x) < INF<T>; }
template <class T> bool sign_bit(T x) { return bits(x) & SIGN_BIT<T>; }

// Rounds once. A CPU without the instruction pays a library call, so use `mad` where it will do.
template <class T> T fma(T a, Like<T> b, Like<T> c) { return __builtin_elementwise_fma(a, b, c); }

// Rounds once or twice, as the CPU prefers.
template <class T> T mad(T a, Like<T> b, Like<T> c) {
#pragma clang fp contract(on)
  return a * b + c;
}

// These three let a NaN in `x` through.
template <class T> T at_most(T x, Like<T> limit) { return select(limit < x, limit, x); }
template <class T> T at_least(T x, Like<T> limit) { return select(x < limit, limit, x); }
template <class T> T clamp(T x, Like<T> low, Like<T> high) {
  return at_most(at_least(x, low), high);
}

// `x`, negated if `source` is negative.
template <class T> T times_sign(T x, Like<T> source) {
  return from_bits<T>(bits(x) ^ (bits(source) & SIGN_BIT<T>));
}

template <class T, int N> T polynomial(T x, const T (&coefficients)[N]) {
  T sum = coefficients[N - 1];
#pragma unroll
  for (int i = N - 2; i >= 0; --i)
    sum = mad(sum, x, coefficients[i]);
  return sum;
}

// r + r^3 P(r^2), given z = r^2.
template <class T, int N> T odd_series(T r, T z, const T (&coefficients)[N]) {
  return mad(r * z, polynomial(z, coefficients), r);
}

// A small whole number, both as a float and, plus OFFSET, in the low bits of `shifted`.
// Adding a large constant does the rounding and the conversion at once.
template <class T, int OFFSET> struct Whole {
  static constexpr T SHIFTER = T(1.5) * two_to<T>(FRACTION_BITS<T>) + OFFSET;
  T shifted;

  static Whole nearest(T x) { return {x + SHIFTER}; }
  static Whole nearest(T x, T factor) { return {mad(x, factor, SHIFTER)}; }
  T value() const { return shifted - SHIFTER; }
  // 2^(value + OFFSET - BIAS).
  T as_exponent() const { return from_bits<T>(bits(shifted) << FRACTION_BITS<T>); }
};

// An exponent of up to twice the format's range.
template <class T> using Exponent = Whole<T, 2 * BIAS<T>>;

// x * 2^n for x near one. It takes two steps, of which only the second can round or overflow.
template <class T> T scale(T x, Exponent<T> n) {
  Bits<T> first = bits(n.shifted) << (FRACTION_BITS<T> - 1) & bits(INF<T>);
  Bits<T> second = bits(n.as_exponent()) - first;
  return x * from_bits<T>(first) * from_bits<T>(second);
}

// x = mantissa * 2^exponent, with the mantissa between sqrt(1/2) and sqrt(2).
template <class T> struct Split {
  T mantissa, exponent;
};

// Splits x * 2^-excess for a positive normal x. For any other x both parts are still finite.
template <class T> Split<T> split_normal(T x, Like<T> excess = 0) {
  constexpr Bits<T> LOWEST = bits(T(SQRT_HALF));
  constexpr T INTEGER_UNIT = two_to<T>(FRACTION_BITS<T>);
  Bits<T> moved = bits(x) + (bits(T(1)) - LOWEST);
  T biased = from_bits<T>(moved >> FRACTION_BITS<T> | bits(INTEGER_UNIT));
  return {from_bits<T>((moved & FRACTION_MASK<T>)+LOWEST),
          biased - (INTEGER_UNIT + BIAS<T> + excess)};
}

template <class T> Split<T> split(T x) {
  bool subnormal = x < LEAST_NORMAL<T>;
  T normal = x * select(subnormal, two_to<T>(FRACTION_BITS<T>), 1);
  return split_normal(normal, select(subnormal, T(FRACTION_BITS<T>), 0));
}

} // namespace ursa
