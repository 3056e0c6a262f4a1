// The inverse trigonometric functions, in radians and in half turns.
#pragma once

#include "base.hpp"

namespace ursa {

// Units of angle. Multiples of a right angle are added in the unit, so that they come out exact.
struct Radians {
  static constexpr double PER_RADIAN = 1, HALF_TURN = PI;
};
struct HalfTurns {
  static constexpr double PER_RADIAN = 1 / PI, HALF_TURN = 1;
};

// The angle of the point (x, y) in the first quadrant.
template <class Unit, class T> T first_quadrant_angle(T y, T x) {
  bool steep = y > x;
  T slope = select(steep, x, y) / select(steep, y, x);
  T angle = odd_series(slope, slope * slope, Fits<T>::ATAN) * T(Unit::PER_RADIAN);
  // Float rounds pi / 2 up by a third of an ULP, which would bias every steep angle.
  constexpr T RIGHT = T(Unit::HALF_TURN / 2), ROUNDING = T(Unit::HALF_TURN / 2 - RIGHT);
  return select(y == x, RIGHT / 2, select(steep, RIGHT - (angle - ROUNDING), angle));
}

template <class Unit, class T> T arctangent(T x) {
  return copysign(first_quadrant_angle<Unit>(abs(x), T(1)), x);
}

template <class Unit, class T> T arctangent(T y, T x) {
  T angle = select((y == 0) & (x == 0), T(0), first_quadrant_angle<Unit>(abs(y), abs(x)));
  return copysign(select(sign_bit(x), T(Unit::HALF_TURN) - angle, angle), y);
}

// asin(|x|) up to a half; beyond, where the series is slow, acos(|x|) / 2.
template <class Unit, class T> T small_angle(T x) {
  bool outer = abs(x) > T(0.5);
  T z = select(outer, mad(abs(x), -0.5, 0.5), x * x);
  return odd_series(select(outer, sqrt(z), abs(x)), z, Fits<T>::ASIN) * T(Unit::PER_RADIAN);
}

template <class Unit, class T> T arcsine(T x) {
  T angle = small_angle<Unit>(x);
  return copysign(select(abs(x) > T(0.5), mad(angle, -2, Unit::HALF_TURN / 2), angle), x);
}

template <class Unit, class T> T arccosine(T x) {
  T angle = copysign(small_angle<Unit>(x), x);
  T outer = mad(angle, 2, select(x < 0, T(Unit::HALF_TURN), 0));
  return select(abs(x) > T(0.5), outer, T(Unit::HALF_TURN / 2) - angle);
}

template <class T> T atan(T x) { return arctangent<Radians>(x); }
template <class T> T asin(T x) { return arcsine<Radians>(x); }
template <class T> T acos(T x) { return arccosine<Radians>(x); }
template <class T> T atan2(T y, T x) { return arctangent<Radians>(y, x); }
template <class T> T atanpi(T x) { return arctangent<HalfTurns>(x); }
template <class T> T asinpi(T x) { return arcsine<HalfTurns>(x); }
template <class T> T acospi(T x) { return arccosine<HalfTurns>(x); }
template <class T> T atan2pi(T y, T x) { return arctangent<HalfTurns>(y, x); }

} // namespace ursa
