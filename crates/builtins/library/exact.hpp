// The functions whose results are exact: taking numbers apart, and remainders.
#pragma once

#include "base.hpp"

namespace ursa {

constexpr int INT_MAX = __INT_MAX__, INT_MIN = -INT_MAX - 1;

template <class T> bool is_regular(T x) { return is_finite(x) & (x != 0); }
template <class T> bool is_subnormal(T x) { return abs(x) < LEAST_NORMAL<T>; }

template <class T> Bits<T> normalized_bits(T x) {
  return bits(x * select(is_subnormal(x), two_to<T>(FRACTION_BITS<T>), 1));
}

// floor(log2(|x|)) for a regular x.
template <class T> int exponent(T x) {
  int biased = int((normalized_bits(x) & bits(INF<T>)) >> FRACTION_BITS<T>);
  return biased - select(is_subnormal(x), BIAS<T> + FRACTION_BITS<T>, BIAS<T>);
}

template <class T> T frexp_part(T x) {
  T mantissa = from_bits<T>((normalized_bits(x) & ~bits(INF<T>)) | bits(T(0.5)));
  return select(is_regular(x), mantissa, x);
}

template <class T> int frexp_exponent(T x) { return select(is_regular(x), exponent(x) + 1, 0); }

template <class T> int ilogb(T x) {
  return select(is_regular(x), exponent(x), select(x == 0, INT_MIN, INT_MAX));
}

template <class T> T logb(T x) {
  return select(is_regular(x), T(exponent(x)), select(x == 0, -INF<T>, abs(x)));
}

template <class T> T ldexp(T x, int n) {
  constexpr T REACH = 3 * BIAS<T> / 2;
  T total = clamp(T(n) + T(exponent(x) + 1), -REACH, REACH);
  return scale(frexp_part(x), Exponent<T>::nearest(total));
}

template <class T> T modf_part(T x) {
  return copysign(select(abs(x) == INF<T>, T(0), x - trunc(x)), x);
}

template <class T> T fract_part(T x) {
  T fraction = at_most(x - floor(x), from_bits<T>(bits(T(1)) - 1));
  return select((x == 0) | (abs(x) == INF<T>), copysign(T(0), x), fraction);
}

template <class T> T fdim(T x, T y) { return select(x <= y, T(0), x - y); }

template <class T> T maxmag(T x, T y) {
  return select((abs(x) > abs(y)) | ((abs(x) == abs(y)) & (x > y)) | is_nan(y), x, y);
}

template <class T> T minmag(T x, T y) {
  return select((abs(x) < abs(y)) | ((abs(x) == abs(y)) & (x < y)) | is_nan(y), x, y);
}

template <class T> T sign(T x) {
  return select(is_nan(x), T(0), copysign(select(x == 0, T(0), 1), x));
}

// a = quotient * b + rest, with a whole quotient and 0 <= rest < b.
template <class T> struct Division {
  T quotient, rest;
};

template <class T> constexpr int QUOTIENT_BITS = FRACTION_BITS<T> - 1;
template <class T> bool is_short_division(T a, T b) {
  return !(a > b * two_to<T>(QUOTIENT_BITS<T>));
}

// The rounded quotient is at most one too large, and either way the fused rest is exact.
template <class T> Division<T> short_division(T a, T b) {
  T quotient = trunc(a / b), rest = select(a < b, a, fma(-quotient, b, a));
  bool overshot = rest < 0;
  return {quotient - select(overshot, T(1), 0), select(overshot, rest + b, rest)};
}

// Takes multiples of 128 b off a, which keeps the quotient's low bits, until the division is short.
template <class T> RARE T shortened_dividend(T a, T b) {
  if (b == 0 || a == INF<T>)
    return NOT_A_NUMBER<T>;
  do {
    int shift = at_least(exponent(a) - exponent(b) - (QUOTIENT_BITS<T> - 1), 7);
    a = short_division(a, ldexp(b, shift)).rest;
  } while (!is_short_division(a, b));
  return a;
}

// Divides the magnitudes. Of the quotient only the low seven bits are right.
template <class T> Division<T> truncated_division(T x, T y) {
  T a = abs(x), b = abs(y);
  if (!is_short_division(a, b)) [[unlikely]]
    a = shortened_dividend(a, b);
  return short_division(a, b);
}

template <class T> Division<T> nearest_division(T x, T y) {
  auto [quotient, rest] = truncated_division(x, y);
  bool odd = bits(Whole<T, 0>::nearest(quotient).shifted) & 1;
  T shortfall = abs(y) - rest;
  bool round_up = (rest > shortfall) | ((rest == shortfall) & odd);
  return {quotient + select(round_up, T(1), 0), select(round_up, -shortfall, rest)};
}

template <class T> T fmod(T x, T y) { return copysign(truncated_division(x, y).rest, x); }
template <class T> T remainder(T x, T y) { return times_sign(nearest_division(x, y).rest, x); }

template <class T> int remquo_quotient(T x, T y) {
  auto [quotient, rest] = nearest_division(x, y);
  int low_bits = select(is_nan(rest), 0, int(bits(Whole<T, 0>::nearest(quotient).shifted) & 127));
  return select(sign_bit(x) != sign_bit(y), -low_bits, low_bits);
}

} // namespace ursa
