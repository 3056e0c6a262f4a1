//! Atomics, barriers and collectives.

use super::expr::math;
use super::{Emitter, braces, list, name, qualifier, signed_name};
use crate::kernel::{
    Access, Atomic, Collective, Expr, Kernel, Math, OldValue, Primitive, Scalar, Scope, Space,
    Stmt, Type,
};

pub fn barrier(scope: Scope) -> String {
    let team = team(scope);
    format!("{team}_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);")
}

fn team(scope: Scope) -> &'static str {
    match scope {
        Scope::Group => "work_group",
        Scope::SubGroup => "sub_group",
    }
}

fn memory_scope(pointer: &Expr) -> &'static str {
    match pointer.space() {
        Space::Local => "memory_scope_work_group",
        _ => "memory_scope_device",
    }
}

/// The word for an operation in the names of built-ins, and the type that they must be given.
fn operation(math: Math, scalar: Scalar) -> (String, String) {
    let word = format!("{math:?}").to_lowercase();
    match math {
        Math::SMin | Math::SMax => (word[1..].into(), signed_name(scalar)),
        Math::UMin | Math::UMax | Math::FAdd | Math::FMin | Math::FMax => {
            (word[1..].into(), name(scalar))
        }
        _ => (word, name(scalar)),
    }
}

/// The operation of a collective for which OpenCL C has no built-in.
fn missing(scope: Scope, op: Collective) -> Option<Math> {
    use {Collective::*, Math::*};
    match (scope, op) {
        (Scope::Group, Reduce(math) | Inclusive(math) | Exclusive(math)) => {
            matches!(math, Mul | And | Or | Xor).then_some(math)
        }
        _ => None,
    }
}

/// Whether the kernel needs the local array through which such collectives go.
pub fn needs_exchange(kernel: &Kernel) -> bool {
    let mut found = false;
    kernel.clone().visit_blocks(&mut |block| {
        found |= block.iter().any(|stmt| {
            matches!(*stmt, Stmt::Collective { scope, op, .. } if missing(scope, op).is_some())
        })
    });
    found
}

impl Emitter<'_> {
    fn atomic_pointer(&mut self, pointer: &Expr, ty: &str) -> String {
        let space = qualifier(pointer.space());
        format!("(volatile {space} atomic_{ty} *){}", self.expr(pointer))
    }

    pub(super) fn atomic(&mut self, atomic: &Atomic) -> String {
        let (ty, scope) = (atomic.value.ty, memory_scope(&atomic.pointer));
        let (word, operand) = operation(atomic.op, ty.scalar);
        let (held, relaxed) = (name(ty), "memory_order_relaxed");
        let order = match atomic.relaxed {
            true => relaxed,
            false => "memory_order_seq_cst",
        };
        let new = math(atomic.op, ty, ty, &["old".into(), "value".into()]);
        let mut lines = format!("{held} value = {}, old;\n", self.expr(&atomic.value));
        lines += &if atomic.by_swapping || atomic.op == Math::Mul {
            let at = self.atomic_pointer(&atomic.pointer, &held);
            format!(
                "old = atomic_load_explicit({at}, {relaxed}, {scope});\n\
                 while (!atomic_compare_exchange_weak_explicit({at}, &old, {new}, {order}, \
                 {relaxed}, {scope})) {{}}\n"
            )
        } else {
            let at = self.atomic_pointer(&atomic.pointer, &operand);
            format!(
                "old = atomic_fetch_{word}_explicit({at}, ({operand})value, {order}, {scope});\n"
            )
        };
        lines += &match &atomic.old_value {
            OldValue::Unused => String::new(),
            OldValue::Kept(var) => format!("v{var} = old;"),
            OldValue::Summed(sum) => {
                let (at, scope) = (self.atomic_pointer(sum, &held), memory_scope(sum));
                let change = format!("{new} * {new} - old * old");
                format!("atomic_fetch_add_explicit({at}, {change}, {relaxed}, {scope});")
            }
        };
        braces(&lines)
    }

    pub(super) fn primitive(&mut self, primitive: &Primitive) -> String {
        let Primitive { var, pointer, .. } = primitive;
        let (at, scope) = (self.atomic_pointer(pointer, "uint"), memory_scope(pointer));
        let args: Vec<_> = primitive
            .operands
            .iter()
            .map(|arg| self.expr(arg))
            .collect();
        let call = |function: &str, operands: &[String], order| {
            let order = if primitive.seq_cst { "seq_cst" } else { order };
            let mut orders = format!("memory_order_{order}");
            if operands.len() == 2 {
                orders += ", memory_order_acquire";
            }
            let all = list([&[at], operands, &[orders]].concat());
            format!("atomic_{function}_explicit({all}, {scope});")
        };
        let function = match primitive.access {
            Access::Store => return call("store", &args, "release"),
            Access::Load => return format!("v{var} = {}", call("load", &args, "acquire")),
            Access::CompareExchange => {
                let operands = [format!("&v{var}"), args[1].clone()];
                let swap = call("compare_exchange_strong", &operands, "acq_rel");
                return format!("v{var} = {};\n{swap}", args[0]);
            }
            Access::Exchange => "exchange",
            Access::Add => "fetch_add",
            Access::Or => "fetch_or",
            Access::And => "fetch_and",
        };
        format!("v{var} = {}", call(function, &args, "acq_rel"))
    }

    pub(super) fn collective(
        &mut self,
        var: usize,
        scope: Scope,
        op: Collective,
        args: &[Expr],
    ) -> String {
        let (ty, mut texts) = (op.result_type(args), args.iter().map(|arg| self.expr(arg)));
        let Some(value) = texts.next() else {
            return format!("v{var} = sub_group_elect();");
        };
        let mut lines = format!("{} value = {value};\n", name(args[0].ty));
        let mut source = String::new();
        if let Some(text) = texts.next() {
            lines += &format!("{} source = {text};\n", name(args[1].ty));
            source = list(components(args[1].ty).map(|at| format!("source{at}")));
        }
        if let Some(math) = missing(scope, op) {
            return braces(&(lines + &through_exchange(var, op, math, ty)));
        }
        for at in components(args[0].ty) {
            let call = built_in(scope, op, ty.scalar, &format!("value{at}"), &source);
            lines += &format!("v{var}{at} = {call};\n");
        }
        braces(&lines)
    }
}

fn components(ty: Type) -> impl Iterator<Item = String> {
    (0..ty.len).map(move |index| match ty.len {
        1 => String::new(),
        _ => format!(".s{index:x}"),
    })
}

fn built_in(scope: Scope, op: Collective, scalar: Scalar, value: &str, source: &str) -> String {
    let (prefix, operand) = match (scope, scalar) {
        // Those of groups take no narrow integers.
        (Scope::Group, Scalar::I8 | Scalar::I16) => ("work_group", Scalar::I32),
        (Scope::Group, _) => ("work_group", scalar),
        (Scope::SubGroup, _) => ("sub_group_non_uniform", scalar),
    };
    let (kind, math) = match op {
        Collective::Reduce(math) => ("reduce", math),
        Collective::Inclusive(math) => ("scan_inclusive", math),
        Collective::Exclusive(math) => ("scan_exclusive", math),
        Collective::Any => return format!("{prefix}_any({value})"),
        Collective::All => return format!("{prefix}_all({value})"),
        Collective::Pick if scope == Scope::Group => {
            return format!("work_group_broadcast(({}){value}, {source})", name(operand));
        }
        Collective::Pick => return format!("sub_group_shuffle({value}, {source})"),
        Collective::First => return format!("sub_group_broadcast_first({value})"),
        Collective::Ballot => return format!("sub_group_ballot({value})"),
        Collective::Elect => unreachable!("an election has no operand"),
    };
    let ((word, own), (_, wide)) = (operation(math, scalar), operation(math, operand));
    let call = format!("{prefix}_{kind}_{word}(({wide})({own}){value})");
    match math {
        // The identity of the wider type has to become that of the narrow one.
        Math::SMin | Math::SMax => format!("convert_{own}_sat({call})"),
        _ => call,
    }
}

fn through_exchange(var: usize, op: Collective, combine: Math, ty: Type) -> String {
    let end = match op {
        Collective::Inclusive(_) => "get_local_linear_id() + 1",
        Collective::Exclusive(_) => "get_local_linear_id()",
        _ => "get_local_size(0) * get_local_size(1) * get_local_size(2)",
    };
    let identity = match combine {
        Math::Mul => 1,
        Math::And => -1,
        _ => 0,
    };
    let operands = [format!("v{var}"), format!("({})exchange[i]", name(ty))];
    let (next, barrier) = (math(combine, ty, ty, &operands), barrier(Scope::Group));
    format!(
        "exchange[get_local_linear_id()] = value;\n{barrier}\nv{var} = {identity};\n\
         for (size_t i = 0; i < {end}; i++) v{var} = {next};\n{barrier}"
    )
}
