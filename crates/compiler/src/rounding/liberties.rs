//! What a kernel is granted, and what LLVM's intrinsics would leave open.

use ursa_llvm::FloatPredicate::{LLVMRealOLT, LLVMRealUNO};
use ursa_llvm::Opcode::{LLVMFAdd, LLVMFCmp, LLVMFMul, LLVMFSub};
use ursa_llvm::{FastMath, Module, Value};

use super::loops::Loops;

/// The built-ins for the least and greatest float. OpenCL does not say which of two zeros they give.
const LEAST: [&str; 3] = ["ursa.ocl.fmin", "_Z4fmin", "_Z3min"];
const GREATEST: [&str; 3] = ["ursa.ocl.fmax", "_Z4fmax", "_Z3max"];

#[derive(Clone, Copy)]
pub struct Liberties {
    /// What some instruction has.
    pub any: FastMath,
    /// What each has that has any.
    all: FastMath,
}

impl Liberties {
    pub fn of(module: &Module) -> Self {
        let instructions = module.functions().flat_map(Value::instructions);
        let granted = (instructions.map(Value::fast_math)).filter(|flags| !flags.is_empty());
        let start = (FastMath::empty(), FastMath::all());
        let (any, all) = granted.fold(start, |(any, all), flags| (any | flags, all & flags));
        Self { any, all }
    }

    /// Whether the instructions that have any flag may do as they like with a NaN.
    pub fn ignores_nans(self) -> bool {
        (self.any & self.all).contains(FastMath::NNAN)
    }
}

/// Also withdraws all that attributes grant.
pub fn withdraw(module: &Module, flags: FastMath) {
    for function in module.functions() {
        function.remove_float_attributes();
        for instruction in function.instructions() {
            instruction.remove_float_attributes();
            instruction.with_fast_math(instruction.fast_math() - flags);
        }
    }
}

/// Replaces the calls whose result is LLVM's choice, and those that `nnan` makes simpler.
pub fn define_intrinsics(module: &Module, liberties: Liberties) {
    for function in module.functions() {
        let name = function.name();
        let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        let calls = || (function.users()).filter(|it| it.callee() == Some(function));
        if is(&["llvm.fmuladd."]) {
            calls().filter(|call| call.is_used()).for_each(multiply_add);
        } else if is(&["llvm.minnum.", "llvm.maxnum."]) {
            calls().for_each(|call| choose(call, is(&["llvm.minnum."])));
        } else if liberties.any.contains(FastMath::NSZ) && (is(&LEAST) || is(&GREATEST)) {
            let ignore_nans = calls().filter(|call| call.fast_math().contains(FastMath::NNAN));
            ignore_nans.for_each(|call| choose(call, is(&LEAST)));
            for test in (function.instructions()).filter(|it| it.opcode() == Some(LLVMFCmp)) {
                test.with_fast_math(FastMath::NSZ);
            }
        }
    }
}

/// The front ends leave `llvm.fmuladd` only where the CPU fuses it. LLVM would not, where it knows
/// both factors. One that may be regrouped is taken apart, and fused again afterwards.
fn multiply_add(call: Value) {
    let ([a, b, c], flags) = (operands(call), call.fast_math() | FastMath::CONTRACT);
    call.replace_with(if flags.contains(FastMath::REASSOC) {
        let product = call.insert_arithmetic(LLVMFMul, a, b).with_fast_math(flags);
        (call.insert_arithmetic(LLVMFAdd, product, c)).with_fast_math(flags)
    } else {
        call.insert_fma([a, b, c])
    });
}

fn choose(call: Value, least: bool) {
    // An overload such as `fmax(float4, float)` is left as it is.
    if !call.arguments().map(Value::kind).eq([call.kind(); 2]) {
        return;
    }
    let ([x, y], flags) = (operands(call), call.fast_math());
    let (low, high) = if least { (x, y) } else { (y, x) };
    let is_x = (call.insert_comparison(LLVMRealOLT, low, high)).with_fast_math(flags);
    let mut chosen = call.insert_select(is_x, x, y);
    if !flags.contains(FastMath::NNAN) {
        chosen = call.insert_select(call.insert_comparison(LLVMRealUNO, y, y), x, chosen);
    }
    call.replace_with(chosen);
}

/// Folds `x * 0`, and the `x + 0` that it leaves, in a kernel that ignores NaNs.
pub fn fold_zeros(loops: &Loops) {
    for instruction in loops.instructions() {
        let opcode = instruction.opcode();
        if !matches!(opcode, Some(LLVMFMul | LLVMFAdd | LLVMFSub))
            || !instruction.fast_math().contains(FastMath::NSZ)
        {
            continue;
        }
        match (opcode, operands(instruction)) {
            (Some(LLVMFMul), [_, zero] | [zero, _]) if zero.is_zero() => {
                instruction.replace_with(zero)
            }
            (Some(LLVMFAdd), [zero, x]) if zero.is_zero() => instruction.replace_with(x),
            (_, [x, zero]) if zero.is_zero() => instruction.replace_with(x),
            _ => {}
        }
    }
}

/// The first operands of an instruction that has so many.
pub fn operands<'m, const N: usize>(instruction: Value<'m>) -> [Value<'m>; N] {
    let mut operands = instruction.operands();
    std::array::from_fn(|_| operands.next().expect("the IR has been verified"))
}
