// The maths functions in long double, with the special cases that OpenCL lists.
// Each NAME_error gives the distance of a result from the true value, in units in the last place.
#define _GNU_SOURCE
#include <float.h>
#include <limits.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "the reference must be more precise than double");

typedef long double real;
static const real PI = 3.14159265358979323846264338327950288L;

// A wrong NaN, infinity or sign of zero is infinitely far off.
static double ulp_error(real want, double got, int precision, int max_exponent) {
  if (isnan(want) || isnan(got))
    return isnan(want) && isnan(got) ? 0 : INFINITY;
  if (want == 0 || isinf(want))
    return want == got && !signbit(want) == !signbit(got) ? 0 : INFINITY;
  if (!signbit(want) != !signbit(got))
    return INFINITY;
  // Infinity counts as the number after the greatest.
  real overflow = ldexpl(1, max_exponent + 1);
  real target = fminl(fabsl(want), overflow), value = fminl(fabs(got), overflow);
  int exponent = fmin(fmax(ilogbl(target), 1 - max_exponent), max_exponent);
  return ldexpl(fabsl(value - target), precision - 1 - exponent);
}

static real sin_pi(real x) {
  real turn = remainderl(x, 2);
  real folded = fabsl(turn) > 0.5L ? copysignl(1, turn) - turn : turn;
  return folded == 0 ? copysignl(0, x) : sinl(PI * folded);
}

static real cos_pi(real x) { return sinl(PI * (0.5L - fabsl(remainderl(x, 2)))); }

static real pow_r(real x, real y) {
  int undefined = x < 0 || isnan(x) || isnan(y) || (y == 0 && (x == 0 || isinf(x))) ||
                  (x == 1 && isinf(y));
  return undefined ? NAN : powl(fabsl(x), y);
}

// The second factor makes up for the rounding of 1 / n.
static real root_n(real x, real n) {
  int odd = fmodl(n, 2) != 0;
  if (n == 0 || (x < 0 && !odd))
    return NAN;
  real root = powl(fabsl(x), 1 / n);
  if (root != 0 && isfinite(root))
    root *= 1 + logl(fabsl(x)) * fmal(-1 / n, n, 1) / n;
  return odd ? copysignl(root, x) : root;
}

static real quotient_bits(real x, real y) {
  real rest = remainderl(fabsl(x), fabsl(y));
  if (isnan(rest) || isinf(y))
    return 0;
  real bits = fmodl(rintl((fmodl(fabsl(x), 128 * fabsl(y)) - rest) / fabsl(y)), 128);
  return bits == 0 ? 0 : !signbit(x) == !signbit(y) ? bits : -bits;
}

static real exponent_of(real x) { return x == 0 || !isfinite(x) ? 0 : ilogbl(x) + 1; }

static real fraction(real x, int precision) {
  if (x == 0 || isinf(x))
    return copysignl(0, x);
  return isnan(x) ? x : fminl(x - floorl(x), 1 - ldexpl(1, -precision));
}

// Whole-number results are compared as they are, whatever the type under test.
#define WHOLE(NAME, VALUE)                                                                         \
  double NAME##_error(double x, double y, double got, int precision, int max_exponent) {          \
    (void)y, (void)precision, (void)max_exponent;                                                  \
    return fabsl((VALUE) - got);                                                                   \
  }

#define REFERENCE(NAME, VALUE)                                                                     \
  double NAME##_error(double first, double second, double got, int precision, int max_exponent) {  \
    real x = first, y = second;                                                                    \
    (void)y;                                                                                       \
    return ulp_error(VALUE, got, precision, max_exponent);                                         \
  }
#define UNARY(NAME) REFERENCE(NAME, NAME##l(x))
#define BINARY(NAME) REFERENCE(NAME, NAME##l(x, y))

UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(sinh) UNARY(cosh) UNARY(tanh)
UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) BINARY(atan2)
UNARY(sqrt) UNARY(cbrt) BINARY(hypot) BINARY(pow) UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma)
UNARY(ceil) UNARY(floor) UNARY(trunc) UNARY(round) UNARY(rint) UNARY(fabs) UNARY(logb)
BINARY(fmod) BINARY(remainder) BINARY(fdim)

REFERENCE(rsqrt, 1 / sqrtl(x))
REFERENCE(divide, x / y)
REFERENCE(recip, 1 / x)
REFERENCE(powr, pow_r(x, y))
REFERENCE(pown, powl(x, y))
REFERENCE(rootn, root_n(x, y))
REFERENCE(ldexp, ldexpl(x, (int)y))
REFERENCE(sinpi, sin_pi(x))
REFERENCE(cospi, cos_pi(x))
REFERENCE(tanpi, sin_pi(x) / cos_pi(x))
REFERENCE(asinpi, asinl(x) / PI)
REFERENCE(acospi, acosl(x) / PI)
REFERENCE(atanpi, atanl(x) / PI)
REFERENCE(atan2pi, atan2l(x, y) / PI)
REFERENCE(degrees, x * (180 / PI))
REFERENCE(radians, x * (PI / 180))
REFERENCE(sign, isnan(x) ? 0 : x == 0 ? x : copysignl(1, x))
WHOLE(ilogb, x == 0 ? INT_MIN : isfinite(x) ? ilogbl(x) : INT_MAX)
REFERENCE(fmax, isnan(y) || x > y ? x : y)
REFERENCE(fmin, isnan(y) || x < y ? x : y)
REFERENCE(maxmag, fabsl(x) > fabsl(y) ? x : fabsl(y) > fabsl(x) ? y : isnan(y) || x > y ? x : y)
REFERENCE(minmag, fabsl(x) < fabsl(y) ? x : fabsl(y) < fabsl(x) ? y : isnan(y) || x < y ? x : y)
REFERENCE(fract, fraction(x, precision))
REFERENCE(modf, modfl(x, &y))
REFERENCE(frexp, ldexpl(x, -(int)exponent_of(x)))
WHOLE(frexp_exponent, exponent_of(x))
WHOLE(remquo_quotient, quotient_bits(x, y))
WHOLE(gamma_sign, x <= 0 && x == floorl(x) ? 0 : x < 0 && fmodl(floorl(x), 2) != 0 ? -1 : 1)
