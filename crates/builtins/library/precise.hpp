// A logarithm and an exponential with enough spare bits to multiply between them.
// For float the value in between is a double, and for double it is a pair of them.
#pragma once

#include "exponential.hpp"
#include "logarithm.hpp"

namespace ursa {

// The sum high + low, where low is far the smaller.
struct Pair {
  double high, low;
};

// Exact, if |a| >= |b| or a is zero.
inline Pair ordered_sum(double a, double b) {
  double sum = a + b;
  return {sum, b - (sum - a)};
}

inline Pair exact_sum(double a, double b) {
  double sum = a + b, b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

inline Pair exact_product(double a, double b) {
  double product = a * b;
  return {product, fma(a, b, -product)};
}

inline Pair operator+(Pair a, double b) {
  auto [high, low] = exact_sum(a.high, b);
  return {high, low + a.low};
}

inline Pair operator*(Pair a, double b) {
  auto [high, low] = exact_product(a.high, b);
  return {high, mad(a.low, b, low)};
}

inline Pair operator/(Pair a, double b) {
  double high = a.high / b;
  return {high, (fma(-high, b, a.high) + a.low) / b};
}

// To base 2, within 2^-30.
inline double precise_log(float x) {
  auto [mantissa, exponent] = split(x);
  double m = mantissa, s = (m - 1) / (m + 1);
  return mad(s, polynomial(s * s, Fits<double>::FLOAT_LOG2), or_special_log(x, exponent));
}

// To base 2.
inline float precise_exp(double x) {
  x = clamp(x, -200, 200);
  auto n = Whole<double, BIAS<double>>::nearest(x);
  return float(one_plus_series(x - n.value(), Fits<double>::FLOAT_EXP2) * n.as_exponent());
}

// To base e, within 2^-63.
inline Pair precise_log(double x) {
  using K = Fits<double>;
  auto [m, exponent] = split(x);
  Pair divisor = ordered_sum(1, m);
  double inverse = 1 / divisor.high, s = (m - 1) * inverse;
  double s_low = mad(-s, divisor.low, fma(-s, divisor.high, m - 1)) * inverse;

  Pair square = exact_product(s, s), cube = square * s, third = cube * K::TWO_THIRDS_PARTS[0];
  double z = square.high;
  double small = mad(cube.high, mad(z, polynomial(z, K::PRECISE_LOG), K::TWO_THIRDS_PARTS[1]),
                     mad(s_low, mad(z, 2, 2), third.low));

  Pair first = ordered_sum(exponent * K::LN2_PARTS[0], 2 * s);
  Pair second = ordered_sum(first.high, third.high);
  small += mad(exponent, K::LN2_PARTS[1], first.low + second.low);
  Pair sum = ordered_sum(second.high, small);
  return {or_special_log(x, sum.high), sum.low};
}

// mantissa * 2^exponent, which may lie beyond the range of a double.
struct Unscaled {
  double mantissa;
  Exponent<double> exponent;
};

// The mantissa is rounded from within a quarter ULP, so a result that a double can hold is exact.
inline Unscaled unscaled_exp(Pair x) {
  using K = Fits<double>;
  double high = clamp(x.high, -1000, 1000), low = select(high == x.high, x.low, 0);
  auto n = Exponent<double>::nearest(high, LOG2_E);
  auto [r, r_low] =
      ordered_sum(mad(n.value(), -K::LN2_PARTS[0], high), mad(n.value(), -K::LN2_PARTS[1], low));
  Pair linear = ordered_sum(1, r);
  double small = mad(r * r, polynomial(r, K::EXPM1), mad(r_low, linear.high, linear.low));
  return {linear.high + small, n};
}

// To base e.
inline double precise_exp(Pair x) {
  auto [mantissa, exponent] = unscaled_exp(x);
  return scale(mantissa, exponent);
}

} // namespace ursa
