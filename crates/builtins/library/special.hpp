// The error and gamma functions.
#pragma once

#include "trigonometric.hpp"

namespace ursa {

// One fraction covers the whole curve. Past its range the result grows with x until it is clamped.
template <class T> T erf(T x) {
  T z = at_most(x * x, either<T>(15, 35));
  return clamp(x * (polynomial(z, Fits<T>::ERF) / polynomial(z, Fits<T>::ERF_DIVISOR)), -1, 1);
}

template <class T> T erfc(T x) {
  T a = at_most(abs(x), either<T>(10.25, 27.5)), square = a * a;
  auto n = Exponent<T>::nearest(square, -LOG2_E);
  auto &ln2 = Fits<T>::LN2_PARTS;
  T r = mad(n.value(), -ln2[1], fma(-a, a, n.value() * -ln2[0]));
  T ratio = polynomial(a, Fits<T>::ERFC) / polynomial(a, Fits<T>::ERFC_DIVISOR);
  T tail = scale(ratio * one_plus_series(r, Fits<T>::EXP), n);
  return select(x == 0, T(1), select(x < 0, 2 - tail, tail));
}

// log(gamma(1 + a)) for 0 <= a < 2^60, by Stirling's formula with its error fitted.
inline Pair log_factorial(double a) {
  using K = Fits<double>;
  Pair t = exact_sum(a, 1), power = exact_sum(a, 0.5), log_t = precise_log(t.high);
  double u = 1 / t.high;
  log_t.low = mad(t.low, u, log_t.low);
  Pair product = log_t * power.high;
  product.low += mad(log_t.high, power.low, K::STIRLING_PARTS[1]);
  double rest = u * polynomial(u, K::STIRLING) / polynomial(u, K::STIRLING_DIVISOR);
  Pair sum = product + -a + K::STIRLING_PARTS[0] + rest;
  return exact_sum(sum.high, sum.low);
}

template <class T> bool is_gamma_pole(T x) { return (x <= 0) & (x == floor(x)); }

// gamma(x) is a! / divisor for a = x > 0, and by reflection 1 / (a! * divisor) for a = -x > 0.
inline double gamma_divisor(double x) { return select(x < -0x1p-60, sinpi(x) * (1 / PI), x); }

inline double tgamma(double x) {
  Pair log = log_factorial(at_most(abs(x), 200));
  auto [mantissa, exponent] = unscaled_exp({times_sign(log.high, x), times_sign(log.low, x)});
  double result = scale(mantissa / gamma_divisor(at_most(x, 200)), exponent);
  // Factorials are whole.
  result = select(x == floor(x), rint(result), result);
  return select(is_gamma_pole(x) & (x != 0), NOT_A_NUMBER<double>, result);
}

inline double lgamma(double x) {
  // Around the roots at 1 and 2 a difference of logarithms would lose its leading digits.
  double d = x - rint(x), series = d * polynomial(d, Fits<double>::LGAMMA);
  Pair log_divisor = precise_log(abs(gamma_divisor(x))), log = log_factorial(abs(x));
  double general =
      (times_sign(log.high, x) - log_divisor.high) + (times_sign(log.low, x) - log_divisor.low);
  double result = select(abs(x - 1) < 0x1p-4, series - log_divisor.high, general);
  result = select(abs(x - 2) < 0x1p-4, series, result);
  result = select(x > 0x1p60, x * (log_divisor.high - 1), result);
  return select(is_gamma_pole(x), INF<double>, result);
}

inline float tgamma(float x) { return float(tgamma(double(x))); }
inline float lgamma(float x) { return float(lgamma(double(x))); }

template <class T> int gamma_sign(T x) {
  T half = floor(x) * T(0.5);
  return select(is_gamma_pole(x), 0, select((x < 0) & (half != floor(half)), -1, 1));
}

} // namespace ursa
