// Logarithms and the inverse hyperbolic functions.
#pragma once

#include "base.hpp"

namespace ursa {

// `regular` for a positive finite x, and else the logarithm of x in any base.
template <class T> T or_special_log(T x, T regular) {
  T value = select(x == 0, -INF<T>, select(x < INF<T>, regular, x));
  // A comparison's mask of all ones is a NaN.
  return from_bits<T>(bits(value) | -Bits<T>(x < 0));
}

// log(1 + f) - f as a product, which the caller can fuse with its sum.
template <class T> struct LogTail {
  T factor, other;
};

inline LogTail<float> log_tail(float f) { return {f * f, polynomial(f, Fits<float>::LOG)}; }

// Double would need twenty terms in f, so here a division pays.
inline LogTail<double> log_tail(double f) {
  double s = f / (f + 2), z = s * s;
  return {s, mad(z, polynomial(z, Fits<double>::LOG), -f)};
}

// log(x) = exponent * ln 2 + rest.
template <class T> struct Logarithm {
  T exponent, rest;

  explicit Logarithm(T x) {
    auto [mantissa, power] = split(x);
    T f = mantissa - 1;
    auto [factor, other] = log_tail(f);
    exponent = or_special_log(x, power);
    rest = mad(factor, other, f);
  }
};

template <class T> T log(T x) {
  Logarithm<T> l(x);
  return mad(l.exponent, LN2, l.rest);
}

template <class T> T log2(T x) {
  Logarithm<T> l(x);
  return mad(l.rest, LOG2_E, l.exponent);
}

// The split constant makes the logarithm of a power of ten whole.
template <class T> T log10(T x) {
  Logarithm<T> l(x);
  auto &parts = Fits<T>::LOG10_2_PARTS;
  return mad(l.exponent, parts[0], mad(l.rest, LOG10_E, l.exponent * parts[1]));
}

template <class T> T log1p(T x) {
  T u = x + 1, lost = (x - (u - 1)) / u;
  auto [mantissa, exponent] = split_normal(u);
  T f = mantissa - 1;
  auto [factor, other] = log_tail(f);
  auto &parts = Fits<T>::LN2_PARTS;
  T small = mad(factor, other, mad(exponent, parts[1], lost));
  return copysign(or_special_log(u, mad(exponent, parts[0], f + small)), x);
}

// log(1 + argument), or log(2x) where x is too large for the argument to be computed.
template <class T> T log1p_or_doubled(T x, T argument) {
  bool large = x > T(0x1p60);
  return log1p(select(large, x, argument)) + select(large, T(LN2), 0);
}

template <class T> T asinh(T x) {
  T a = abs(x), square = a * a;
  return copysign(log1p_or_doubled(a, a + square / (1 + sqrt(1 + square))), x);
}

template <class T> T acosh(T x) {
  T t = x - 1;
  return select(x < 1, NOT_A_NUMBER<T>, log1p_or_doubled(x, t + sqrt(mad(t, t, 2 * t))));
}

template <class T> T atanh(T x) {
  T a = abs(x);
  return copysign(T(0.5) * log1p(2 * a / (1 - a)), x);
}

// Takes a subnormal for about 2^-127.
inline float native_log2(float x) {
  auto [mantissa, exponent] = split_normal(x);
  float f = mantissa - 1;
  return mad(f, polynomial(f, Fits<float>::QUICK_LOG2), or_special_log(x, exponent));
}

inline float native_log(float x) { return native_log2(x) * float(LN2); }
inline float native_log10(float x) { return native_log2(x) * float(1 / LOG2_10); }

} // namespace ursa
