// Exponentials and hyperbolic functions. Each takes n * ln 2 off its argument and scales by 2^n.
#pragma once

#include "base.hpp"

namespace ursa {

// x - n * (parts[0] + parts[1]).
template <class T> T minus_multiple(T x, T n, const T (&parts)[2]) {
  return mad(n, -parts[1], mad(n, -parts[0], x));
}

template <class T, int N> T one_plus_series(T r, const T (&coefficients)[N]) {
  return mad(r, polynomial(r, coefficients), 1);
}

// At the lower limits the scale is zero. A product that only underflows to zero takes far longer.
template <class T> T exp(T x) {
  x = clamp(x, either<T>(-176, -1418), either<T>(89, 710));
  auto n = Exponent<T>::nearest(x, LOG2_E);
  return scale(one_plus_series(minus_multiple(x, n.value(), Fits<T>::LN2_PARTS), Fits<T>::EXP), n);
}

template <class T> T exp2(T x) {
  x = clamp(x, either<T>(-254, -2046), either<T>(128, 1024));
  auto n = Exponent<T>::nearest(x);
  return scale(one_plus_series(x - n.value(), Fits<T>::EXP2), n);
}

template <class T> T exp10(T x) {
  x = clamp(x, either<T>(-76.4, -615.9), either<T>(39, 309));
  auto n = Exponent<T>::nearest(x, LOG2_10);
  T r = minus_multiple(x, n.value(), Fits<T>::LOG10_2_PARTS);
  return scale(one_plus_series(r, Fits<T>::EXP10), n);
}

// expm1(x) / 2, which is finite wherever expm1 is. The caller keeps x in range.
template <class T> T halved_expm1(T x) {
  auto n = Whole<T, BIAS<T> - 1>::nearest(x, LOG2_E);
  T r = minus_multiple(x, n.value(), Fits<T>::LN2_PARTS);
  T half_scale = n.as_exponent();
  return mad(half_scale, mad(r * r, polynomial(r, Fits<T>::EXPM1), r), half_scale - T(0.5));
}

// For f(x) = x near zero: keeps the sign of zero, and the last bit of a subnormal.
template <class T> T unless_tiny(T x, T result) { return select(abs(x) < T(0x1p-60), x, result); }

template <class T> T expm1(T x) {
  return unless_tiny(x, 2 * halved_expm1(clamp(x, -40, either<T>(89, 710))));
}

template <class T> T tanh(T x) {
  T half = halved_expm1(2 * at_most(abs(x), 20));
  return copysign(half / (half + 1), x);
}

// By the addition formulas, on |x| = n ln 2 + r.
template <class T> struct Hyperbolic {
  // Half of sinh and cosh of n ln 2, which would overflow too early if whole.
  T sinh_n, cosh_n;
  T sinh_r, cosh_r_less_one;

  explicit Hyperbolic(T x) {
    T a = at_most(abs(x), either<T>(89.5, 710.6));
    auto n = Whole<T, BIAS<T> - 2>::nearest(a, LOG2_E);
    T up = n.as_exponent();
    T down = from_bits<T>(bits(T(1)) + bits(T(0x1p-4)) - bits(at_most(up, 0x1p40)));
    T r = minus_multiple(a, n.value(), Fits<T>::LN2_PARTS), z = r * r;
    sinh_n = up - down;
    cosh_n = up + down;
    sinh_r = odd_series(r, z, Fits<T>::SINH);
    cosh_r_less_one = z * polynomial(z, Fits<T>::COSH);
  }

  T combine(T same, T other) const {
    return 2 * (same + mad(other, sinh_r, same * cosh_r_less_one));
  }
};

template <class T> T sinh(T x) {
  Hyperbolic<T> h(x);
  return unless_tiny(x, copysign(h.combine(h.sinh_n, h.cosh_n), x));
}

template <class T> T cosh(T x) {
  Hyperbolic<T> h(x);
  return h.combine(h.cosh_n, h.sinh_n);
}

// Flushes results under 2^-126.5 to zero, and overflows from 2^127.5.
inline float native_exp2(float x) {
  x = clamp(x, -127, 128);
  auto n = Whole<float, BIAS<float>>::nearest(x);
  return one_plus_series(x - n.value(), Fits<float>::EXP2) * n.as_exponent();
}

inline float native_exp(float x) { return native_exp2(x * float(LOG2_E)); }
inline float native_exp10(float x) { return native_exp2(x * float(LOG2_10)); }

} // namespace ursa
