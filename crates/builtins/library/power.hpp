// Powers and roots.
#pragma once

#include "precise.hpp"

namespace ursa {

// IEEE arithmetic on the logarithm gives every special case that OpenCL lists.
template <class T> T powr(T x, T y) { return precise_exp(precise_log(x) * double(y)); }

// Kernels often square by a power. Where the exponent is a constant, only the product remains.
template <class T> T or_square(T x, bool squared, T result) {
  return select(squared, x * x, result);
}

template <class T> T pow(T x, T y) {
  T a = abs(x), half = y * T(0.5);
  bool whole = y == trunc(y), odd = whole & (half != trunc(half));
  T magnitude = select((a == 1) | (y == 0), T(1), powr(a, y));
  bool undefined = (x < 0) & (a < INF<T>)&!whole;
  T result = select(undefined, NOT_A_NUMBER<T>, times_sign(magnitude, select(odd, x, 0)));
  return or_square(x, y == 2, result);
}

template <class T> T pown(T x, int n) {
  T magnitude = select(n == 0, T(1), precise_exp(precise_log(abs(x)) * double(n)));
  return or_square(x, n == 2, times_sign(magnitude, select(n & 1, x, 0)));
}

template <class T> T rootn(T x, int n) {
  bool odd = n & 1;
  T magnitude = precise_exp(precise_log(select(odd, abs(x), x)) / double(n));
  return select(n == 0, NOT_A_NUMBER<T>, times_sign(magnitude, select(odd, x, 0)));
}

inline float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }

// Processors' estimates differ from one to the next, and between vector widths.
template <class T> T rsqrt(T x) { return 1 / sqrt(x); }

// For wide vectors, which wait for a narrow divider. Halving the bits halves the logarithm, and a
// fitted Newton step leaves that guess a little short. The next step triples the correct bits.
template <class T> T iterated_rsqrt(T x) {
  T y = from_bits<T>(bits(T(1.0872803) * two_to<T>(BIAS<T> / 2)) - (bits(x) >> 1));
  y *= fma(x * y, -y, 1.8898);
  T shortfall = fma(x * y, -y, 1);
  y = fma(y * shortfall, fma(shortfall, 0.376, 0.5), y);
  if constexpr (sizeof(T) == 8)
    y = fma(y * 0.5, fma(x * y, -y, 1), y);
  // The guess is far off for zero, infinity, NaN, negative numbers and most subnormals.
  if (bits(shortfall) > bits(T(0.0037))) [[unlikely]]
    y = rsqrt(x);
  return y;
}

// A polynomial guess and one Newton step, on the mantissa times 1/2, 1 or 2.
template <class T> T cbrt(T x) {
  constexpr double UP = 1.25992104989487316477, DOWN = 1 / UP;
  auto [mantissa, exponent] = split(abs(x));
  auto third = Whole<T, BIAS<T>>::nearest(exponent, T(1) / 3);
  T rest = mad(third.value(), -3, exponent);
  T cube = mantissa * Whole<T, BIAS<T>>::nearest(rest).as_exponent();
  T root_of_rest = mad(rest, mad(rest, (UP + DOWN) / 2 - 1, (UP - DOWN) / 2), 1);
  T guess = polynomial(mantissa, Fits<T>::CBRT) * root_of_rest, square = guess * guess;
  T excess = mad(fma(guess, guess, -square), guess, fma(square, guess, -cube));
  T root = (guess - excess / (3 * square)) * third.as_exponent();
  return select(is_finite(x) & (x != 0), copysign(root, x), x);
}

template <class T> T hypot(T x, T y) {
  constexpr T LIMIT = either<T>(0x1p45, 0x1p450), FACTOR = either<T>(0x1p90, 0x1p600);
  T a = abs(x), b = abs(y), larger = at_least(a, b);
  T into = select(larger > LIMIT, 1 / FACTOR, select(larger < 1 / LIMIT, FACTOR, 1));
  T back = from_bits<T>(2 * bits(T(1)) - bits(into));
  T p = a * into, q = b * into;
  return select((a == INF<T>) | (b == INF<T>), INF<T>, sqrt(mad(p, p, q * q)) * back);
}

} // namespace ursa
