//! Barriers, and the work-group and sub-group functions that combine or move values.

use ursa_ir::intrinsics::{Combiner, Element, Intrinsic, RangeQuery, Scan, Scope, SubGroupQuery};

use super::work_item::{linear_id, sub_group};
use super::{Call, atomic, ballot};
use crate::emit::{Function, Value};
use crate::types::{Kind, Type};

pub(super) fn emit(f: &Function, call: Call<'_>) -> Option<Value> {
    let (scope, name) = match call.name.split_once("_group_") {
        Some(("work", name)) => (Scope::Group, name),
        Some(("sub", name)) => (Scope::SubGroup, name.trim_start_matches("non_uniform_")),
        None if call.name == "barrier" => (Scope::Group, call.name),
        _ => return None,
    };
    let (&x, others) = call.arguments.split_first()?;
    match (name, others) {
        ("barrier", [] | [_]) => {
            others
                .iter()
                .for_each(|&memory_scope| atomic::barrier_fence(f, memory_scope));
            Some(f.executor(Intrinsic::Barrier(scope), Type::VOID, &[]))
        }
        ("all", []) => combine(f, scope, "reduce_logical_and", x),
        ("any", []) => combine(f, scope, "reduce_logical_or", x),
        ("broadcast", [_] | [_, _] | [_, _, _]) if scope == Scope::Group => {
            let source = linear_id(f, RangeQuery::LocalSize, others);
            Some(f.executor(Intrinsic::Broadcast(element(x.ty)?), x.ty, &[x, source]))
        }
        _ if scope == Scope::Group && !others.is_empty() => None,
        ("broadcast_first", []) if scope == Scope::SubGroup => broadcast_first(f, x),
        ("all_equal", []) if scope == Scope::SubGroup => {
            let equal = f.compare(
                if x.ty.is_float() { "oeq" } else { "eq" },
                x,
                broadcast_first(f, x)?,
            );
            combine(f, scope, "reduce_logical_and", f.cast(equal, Type::INT))
        }
        (_, []) => combine(f, scope, name, x),
        (_, &[size]) if name.starts_with("clustered_reduce") => {
            reduce_clusters(f, name.strip_prefix("clustered_")?, x, size)
        }
        _ => shuffle(f, x, source_lane(f, name, others)?),
    }
}

fn element(ty: Type) -> Option<Element> {
    Element::ALL
        .iter()
        .copied()
        .find(|element| element.name() == ty.to_string())
}

/// A reduction or a scan, as a name such as `scan_inclusive_logical_and` describes it.
struct Combination {
    scan: Scan,
    combiner: Combiner,
    /// Whether values count only as true or false.
    logical: bool,
}

impl Combination {
    fn parse(name: &str, ty: Type) -> Option<Self> {
        let (scan, operation) = name.trim_start_matches("scan_").split_once('_')?;
        let scan = *Scan::ALL.iter().find(|known| known.name() == scan)?;
        let plain = operation.trim_start_matches("logical_");
        let prefix = match (ty.kind, plain) {
            (Kind::Float, _) => "f",
            (Kind::Signed, "min" | "max") => "s",
            (_, "min" | "max") => "u",
            _ => "",
        };
        let is_it = |known: &&Combiner| {
            known.name().strip_prefix(prefix) == Some(plain) && known.is_float() == ty.is_float()
        };
        Some(Self {
            scan,
            combiner: *Combiner::ALL.iter().find(is_it)?,
            logical: plain != operation,
        })
    }

    fn apply(&self, f: &Function, scope: Scope, x: Value) -> Option<Value> {
        let intrinsic = Intrinsic::Collective(scope, self.scan, self.combiner, element(x.ty)?);
        if !self.logical {
            return Some(f.executor(intrinsic, x.ty, &[x]));
        }
        let truth = f.cast(f.compare_with("ne", x, 0), x.ty);
        Some(f.binary_with("and", f.executor(intrinsic, x.ty, &[truth]), 1))
    }

    /// The value that changes no result.
    fn identity(&self, f: &Function, ty: Type) -> Value {
        match self.combiner {
            Combiner::Add | Combiner::Or | Combiner::Xor => f.int(ty, 0),
            Combiner::Mul => f.int(ty, 1),
            Combiner::And => f.int(ty, -1),
            Combiner::SMin | Combiner::UMin => f.int(ty, ty.range().1),
            Combiner::SMax | Combiner::UMax => f.int(ty, ty.range().0),
            Combiner::FAdd => f.float(ty, -0.0),
            Combiner::FMul => f.float(ty, 1.0),
            Combiner::FMin => f.float(ty, f64::INFINITY),
            Combiner::FMax => f.float(ty, f64::NEG_INFINITY),
        }
    }
}

fn combine(f: &Function, scope: Scope, name: &str, x: Value) -> Option<Value> {
    Combination::parse(name, x.ty)?.apply(f, scope, x)
}

/// One reduction for each cluster, to which the other clusters' lanes give the identity.
fn reduce_clusters(f: &Function, name: &str, x: Value, size: Value) -> Option<Value> {
    let combination = Combination::parse(name, x.ty).filter(|_| element(x.ty).is_some())?;
    let size = f.intrinsic("umax", &[size, f.int(Type::UINT, 1)]);
    let lane = sub_group(f, SubGroupQuery::LocalId);
    let range = [
        f.int(Type::UINT, 0),
        sub_group(f, SubGroupQuery::MaxSize),
        size,
    ];
    Some(f.repeat(range, x, |first, result| {
        let member = f.less(f.binary("sub", lane, first), size);
        let given = f.select(member, x, combination.identity(f, x.ty));
        f.select(
            member,
            combination.apply(f, Scope::SubGroup, given).unwrap_or(x),
            result,
        )
    }))
}

fn source_lane(f: &Function, name: &str, operands: &[Value]) -> Option<Value> {
    let lane = || sub_group(f, SubGroupQuery::LocalId);
    Some(match (name, operands) {
        ("broadcast" | "shuffle", &[source]) => source,
        ("shuffle_xor", &[mask]) => f.binary("xor", lane(), mask),
        ("shuffle_up", &[delta]) => f.binary("sub", lane(), delta),
        ("shuffle_down" | "rotate", &[delta]) => f.binary("add", lane(), delta),
        ("clustered_rotate", &[delta, size]) => {
            let changed = f.binary("xor", lane(), f.binary("add", lane(), delta));
            f.binary(
                "xor",
                lane(),
                f.binary("and", changed, f.binary_with("sub", size, 1)),
            )
        }
        _ => return None,
    })
}

fn shuffle(f: &Function, x: Value, source: Value) -> Option<Value> {
    let intrinsic = Intrinsic::Shuffle(element(x.ty.element())?);
    f.per_lane(&[x], |part| {
        Some(f.executor(intrinsic, part[0].ty, &[part[0], source]))
    })
}

fn broadcast_first(f: &Function, x: Value) -> Option<Value> {
    shuffle(f, x, ballot::first_active_lane(f))
}
