// Gives the library's functions their names: ursa.ocl.NAME.RESULT.OPERAND...

#include "exact.hpp"
#include "image.hpp"
#include "inverse_trigonometric.hpp"
#include "power.hpp"
#include "special.hpp"

using namespace ursa;
using f32 = float;
using f64 = double;
using i32 = int;

#define EXPORT(DECLARATION, SYMBOL, CALL)                                                          \
  DECLARATION asm("ursa.ocl." SYMBOL);                                                             \
  DECLARATION { return CALL; }

#define EXPORT_1(NAME, R, X) EXPORT(R export_##NAME(X x), #NAME "." #R "." #X, ursa::NAME(x))
#define EXPORT_2(NAME, R, X, Y)                                                                    \
  EXPORT(R export_##NAME(X x, Y y), #NAME "." #R "." #X "." #Y, ursa::NAME(x, y))

#define UNARY(NAME) EXPORT_1(NAME, f32, f32) EXPORT_1(NAME, f64, f64)
#define BINARY(NAME) EXPORT_2(NAME, f32, f32, f32) EXPORT_2(NAME, f64, f64, f64)
#define WITH_INT(NAME) EXPORT_2(NAME, f32, f32, i32) EXPORT_2(NAME, f64, f64, i32)
#define TO_INT(NAME) EXPORT_1(NAME, i32, f32) EXPORT_1(NAME, i32, f64)
#define NATIVE(NAME) EXPORT_1(native_##NAME, f32, f32)

UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(sinh) UNARY(cosh) UNARY(tanh)
UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(asinh) UNARY(acosh) UNARY(atanh)
BINARY(pow) BINARY(powr) WITH_INT(pown) WITH_INT(rootn) UNARY(rsqrt) UNARY(cbrt) BINARY(hypot)
UNARY(iterated_rsqrt)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(sinpi) UNARY(cospi) UNARY(tanpi)
UNARY(asin) UNARY(acos) UNARY(atan) BINARY(atan2)
UNARY(asinpi) UNARY(acospi) UNARY(atanpi) BINARY(atan2pi)
UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma) TO_INT(gamma_sign)
UNARY(frexp_part) TO_INT(frexp_exponent) TO_INT(ilogb) UNARY(logb) WITH_INT(ldexp)
UNARY(modf_part) UNARY(fract_part) UNARY(sign) BINARY(fdim) BINARY(maxmag) BINARY(minmag)
BINARY(fmod) BINARY(remainder)
EXPORT_2(remquo_quotient, i32, f32, f32) EXPORT_2(remquo_quotient, i32, f64, f64)

NATIVE(exp) NATIVE(exp2) NATIVE(exp10) NATIVE(log) NATIVE(log2) NATIVE(log10)
NATIVE(sin) NATIVE(cos) NATIVE(tan) EXPORT_2(native_powr, f32, f32, f32)

#define READ(T, C)                                                                                 \
  EXPORT(Texel<T> read_##T(const Image *image, u32 flags, i32 dimensions, C x, C y, C z, C layer), \
         "texel_read.v4" #T ".ptr.i32.i32." #C "." #C "." #C "." #C,                               \
         read_texel<T>(*image, Sampler{flags}, dimensions, x, y, z, layer))
#define WRITE(T)                                                                                   \
  EXPORT(void write_##T(const Image *image, i32 x, i32 y, i32 z, i32 layer, Texel<T> texel),       \
         "texel_write.void.ptr.i32.i32.i32.i32.v4" #T,                                             \
         write_texel<T>(*image, x, y, z, layer, texel))

READ(f32, f32) READ(f32, i32) READ(i32, f32) READ(i32, i32) WRITE(f32) WRITE(i32)
