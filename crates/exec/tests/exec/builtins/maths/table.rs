//! The functions that are swept, and OpenCL's bounds on their errors.

use crate::builtins::{DOUBLE, FLOAT, FloatType};

pub struct Function {
    pub name: String,
    /// OpenCL C in `x`, `y` and `n`, with the variables `other` and `count` for second results.
    pub expression: String,
    /// Its name in `reference.c`.
    pub reference: &'static str,
    pub ulps: f64,
    /// The `x` and `y` for which the bound holds.
    pub domain: fn(f64, f64) -> bool,
}

const ROUNDED: f64 = 0.5;

const UNARY: &[(f64, &str)] = &[
    (3.0, "exp exp2 exp10 expm1 log log2 log10"),
    (2.0, "log1p cbrt rsqrt degrees radians"),
    (4.0, "sin cos sinpi cospi asin acos sinh cosh asinh acosh"),
    (5.0, "tan atan asinpi acospi atanpi tanh atanh"),
    (6.0, "tanpi"),
    (16.0, "erf erfc tgamma"),
    (ROUNDED, "sqrt"),
    (0.0, "ceil floor trunc round rint fabs sign logb ilogb"),
];

const BINARY: &[(f64, &str)] = &[
    (16.0, "pow powr"),
    (6.0, "atan2 atan2pi"),
    (4.0, "hypot"),
    (ROUNDED, "fdim"),
    (0.0, "fmod remainder fmax fmin maxmag minmag"),
];

/// Name, expression, reference and bound.
const SECOND_RESULTS: [(&str, &str, &str, f64); 8] = [
    ("sincos", "sincos(x, &other)", "sin", 4.0),
    ("sincos_cosine", "sincos(x, &other), other", "cos", 4.0),
    ("fract_floor", "fract(x, &other), other", "floor", 0.0),
    ("modf_whole", "modf(x, &other), other", "trunc", 0.0),
    (
        "frexp_exponent",
        "frexp(x, &count), count",
        "frexp_exponent",
        0.0,
    ),
    ("remquo", "remquo(x, y, &count)", "remainder", 0.0),
    (
        "remquo_quotient",
        "remquo(x, y, &count), count",
        "remquo_quotient",
        0.0,
    ),
    (
        "lgamma_r_sign",
        "lgamma_r(x, &count), count",
        "gamma_sign",
        0.0,
    ),
];

fn function(name: &'static str, arguments: &str, ulps: f64) -> Function {
    Function {
        name: name.to_owned(),
        expression: format!("{name}({arguments})"),
        reference: name,
        ulps,
        domain: |_, _| true,
    }
}

pub fn functions(ty: FloatType) -> Vec<Function> {
    let with = |arguments, groups: &[(f64, &'static str)]| -> Vec<_> {
        let named = groups
            .iter()
            .flat_map(|&(ulps, names)| names.split(' ').map(move |name| (name, ulps)));
        named
            .map(|(name, ulps)| function(name, arguments, ulps))
            .collect()
    };
    let mut all = with("x", UNARY);
    all.extend(with("x, y", BINARY));
    all.extend(with("x, n", &[(16.0, "pown rootn"), (ROUNDED, "ldexp")]));
    all.extend(with("x, &other", &[(ROUNDED, "fract"), (0.0, "modf")]));
    all.push(function("frexp", "x, &count", 0.0));
    all.extend(
        SECOND_RESULTS.map(|(name, expression, reference, ulps)| Function {
            name: name.to_owned(),
            expression: expression.to_owned(),
            ..function(reference, "", ulps)
        }),
    );
    // OpenCL sets no bound on lgamma. For negative x, double loses digits near the roots.
    let domain = if ty == DOUBLE {
        |x, _| x > 0.0
    } else {
        |_, _| true
    };
    all.push(Function {
        domain,
        ..function("lgamma", "x", 16.0)
    });
    if ty == FLOAT {
        all.extend(relaxed("half", 8192.0));
        // Ursa's own promise.
        all.extend(relaxed("native", 128.0));
    } else if ty != DOUBLE {
        all.iter_mut()
            .for_each(|function| function.ulps = function.ulps.min(2.0));
    }
    all
}

fn relaxed(prefix: &str, ulps: f64) -> impl Iterator<Item = Function> {
    let names = "exp exp2 exp10 log log2 log10 sin cos tan sqrt rsqrt recip divide powr";
    names.split(' ').map(move |base| {
        let name = format!("{prefix}_{base}");
        let arguments = if matches!(base, "divide" | "powr") {
            "x, y"
        } else {
            "x"
        };
        let domain: fn(f64, f64) -> bool = match (prefix, base) {
            ("half", "sin" | "cos" | "tan") => |x, _| x.abs() <= 65536.0 || !x.is_finite(),
            ("half", _) => |_, _| true,
            _ => |x, y| (1e-3..16.0).contains(&x.abs()) && y.abs() < 2.0,
        };
        Function {
            expression: format!("{name}({arguments})"),
            name,
            domain,
            ..function(base, "", ulps)
        }
    })
}
