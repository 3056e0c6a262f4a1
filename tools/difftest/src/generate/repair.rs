//! Cuts out of a draft whatever the model refuses.

use crate::kernel::{Case, Expr, Kernel, Math, Op};
use crate::model::{self, Footprint, Refusal, Undefined};

pub fn until_defined(mut case: Case) -> (Case, Vec<Footprint>) {
    loop {
        match model::run_all(&case) {
            Ok(footprints) => return (case, footprints),
            Err(refusal) => {
                if !weaken_expr(&mut case.kernel, &refusal) {
                    remove_stmt(&mut case.kernel, &refusal);
                }
            }
        }
    }
}

fn weaken_expr(kernel: &mut Kernel, refusal: &Refusal) -> bool {
    let mut changed = false;
    kernel.visit_exprs(&mut |expr| {
        if changed || refusal.expr != Some(std::ptr::from_ref(expr).addr()) {
            return;
        }
        changed = true;
        match (&mut expr.op, refusal.cause) {
            (Op::Math(math), Undefined::Overflow) => *math = math.wrapping(),
            (Op::Math(Math::Bitcast), _) => *expr = Expr::number(expr.ty, 1),
            (_, Undefined::NanBits) => *expr = expr.clone().without_nan(),
            _ => *expr = Expr::number(expr.ty, 0),
        }
    });
    changed
}

fn remove_stmt(kernel: &mut Kernel, refusal: &Refusal) {
    let mut culprit = refusal.stmt;
    kernel.visit_blocks(&mut |block| {
        if let Some(index) = block
            .iter()
            .position(|stmt| Some(std::ptr::from_ref(stmt).addr()) == culprit)
        {
            block.remove(index);
            culprit = None;
        }
    });
}
