//! Decides whether each `llvm.fmuladd` is fused.
//!
//! Left open, LLVM would fuse at run time but not where it folds constants, and a kernel's results
//! would depend on how it was specialised.

const OPEN: &str = "@llvm.fmuladd";

pub(crate) fn resolve(text: &str, fused: bool) -> String {
    if fused {
        return text.replace(OPEN, "@llvm.fma");
    }
    text.lines()
        .map(|line| unfuse(line).unwrap_or_else(|| format!("{line}\n")))
        .collect()
}

fn unfuse(line: &str) -> Option<String> {
    let (call, operands) = line.split_once(OPEN)?;
    let (result, _) = call.split_once(" = ")?;
    let mut operands = operands.split_once('(')?.1.strip_suffix(')')?.split(", ");
    let (a, b, c) = (operands.next()?, operands.next()?, operands.next()?);
    let ty = &a[..a.find('>').map(|end| end + 1).or(a.find(' '))?];
    let (b, product) = (b.strip_prefix(ty)?, format!("%product.{}", &result[1..]));
    Some(format!(
        "{product} = fmul {a},{b}\n{result} = fadd {c}, {product}\n"
    ))
}
