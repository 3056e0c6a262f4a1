//! The sub-group collectives of a kernel whose items are each a sub-group by themselves.

use ursa_ir::intrinsics::{Combiner, Intrinsic, Scan, Scope};
use ursa_ir::{Result, Type, Value, Writer};
use ursa_llvm::Module;

/// Turns each into an ordinary function, so that neither executor makes items meet for it.
pub(super) fn resolve_collectives(module: &mut Module) -> Result<()> {
    let (out, mut names) = (Writer::default(), Vec::new());
    for function in module.functions() {
        let intrinsic = Intrinsic::from_name(&function.name());
        let is_collective =
            |it: &Intrinsic| it.scope() == Some(Scope::SubGroup) && it.signature().0 != Type::VOID;
        let Some(intrinsic) = intrinsic.filter(is_collective) else {
            continue;
        };
        let (name, (ty, parameters)) =
            (format!("ursa.lone.{}", names.len()), intrinsic.signature());
        function.set_name(&name);
        let result = |own: &[Value<'static>]| match intrinsic {
            Intrinsic::Collective(_, Scan::Exclusive, how, _) => identity(&out, how, ty),
            Intrinsic::Ballot => out.select(own[0], out.int(ty, 1), out.int(ty, 0)),
            _ => own[0],
        };
        out.define("", &name, &parameters, "alwaysinline nounwind", result);
        names.push(name);
    }
    module.link_ir(out.finish())?;
    let defined = names.iter().filter_map(|name| module.function(name));
    defined.for_each(|function| function.make_internal());
    Ok(())
}

/// What an exclusive scan gives its first item.
fn identity(out: &Writer, how: Combiner, ty: Type) -> Value<'static> {
    use Combiner::*;
    match how {
        Add | Or | Xor | UMax => out.int(ty, 0),
        Mul => out.int(ty, 1),
        And | UMin => out.int(ty, -1),
        SMin => out.int(ty, ty.with_sign(true).range().1),
        SMax => out.int(ty, ty.with_sign(true).range().0),
        FAdd => out.float(ty, 0.0),
        FMul => out.float(ty, 1.0),
        FMin => out.float(ty, f64::INFINITY),
        FMax => out.float(ty, f64::NEG_INFINITY),
    }
}
