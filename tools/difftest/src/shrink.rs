//! Makes a failing case small. Every step is one that the model still accepts.

use crate::kernel::{Block, Case, Expr, Kernel, Launch, Op, Stmt};
use crate::model::{self, Footprint};

/// The ways to simplify a case at its `site`th place, or `None` if it has no such place.
type Strategy = fn(&Case, usize) -> Option<Vec<Case>>;

pub fn shrink(mut case: Case, mut still_fails: impl FnMut(&Case, &[Footprint]) -> bool) -> Case {
    let mut accept = |candidate: &Case| {
        model::run_all(candidate).is_ok_and(|known| still_fails(candidate, &known))
    };
    loop {
        let before = case.clone();
        for strategy in [
            drop_launch as Strategy,
            simplify_stmt,
            simplify_expr,
            reduce_launch,
        ] {
            let mut site = 0;
            while let Some(candidates) = strategy(&case, site) {
                match candidates
                    .into_iter()
                    .find(|candidate| *candidate != case && accept(candidate))
                {
                    Some(smaller) => case = smaller,
                    None => site += 1,
                }
            }
        }
        if case == before {
            return Some(without_unused(&case)).filter(accept).unwrap_or(case);
        }
    }
}

fn drop_launch(case: &Case, site: usize) -> Option<Vec<Case>> {
    let launch = case.launches.get(site)?.clone();
    Some(vec![Case {
        kernel: case.kernel.clone(),
        launches: vec![launch],
    }])
}

fn reduce_launch(case: &Case, site: usize) -> Option<Vec<Case>> {
    let (index, dim) = (site / 3, site % 3);
    let launch = case.launches.get(index)?;
    let with = |edit: &dyn Fn(&mut Launch)| {
        let mut smaller = case.clone();
        edit(&mut smaller.launches[index]);
        smaller
    };
    let resized = |groups: u64, size: u64| {
        with(&|launch| {
            launch.global[dim] = groups * size;
            launch.local.iter_mut().for_each(|local| local[dim] = size);
        })
    };
    let size = launch.group_shape()[dim];
    let groups = launch.global[dim] / size;
    let smaller = |count: u64| {
        [1, count / 2, count - 1]
            .into_iter()
            .filter(|&less| less > 0)
    };
    let mut candidates = vec![with(&|launch| launch.offset[dim] = 0)];
    candidates.extend(smaller(groups).map(|groups| resized(groups, size)));
    candidates.extend(smaller(size).map(|size| resized(groups, size)));
    Some(candidates)
}

/// Replaces the `site`th statement, and gives the one that stood there.
fn splice(kernel: &mut Kernel, site: usize, replacement: &Block) -> Option<Stmt> {
    let (mut to_skip, mut found) = (site, None);
    kernel.visit_blocks(&mut |block| match to_skip.checked_sub(block.len()) {
        _ if found.is_some() => {}
        Some(rest) => to_skip = rest,
        None => {
            found = block
                .splice(to_skip..=to_skip, replacement.iter().cloned())
                .next()
        }
    });
    found
}

fn simplify_stmt(case: &Case, site: usize) -> Option<Vec<Case>> {
    let mut stmt = splice(&mut case.kernel.clone(), site, &Block::new())?;
    let mut replacements = vec![Block::new()];
    replacements.extend(stmt.parts().1.into_iter().map(|inner| inner.clone()));
    if let Stmt::Collective { var, op, args, .. } = stmt {
        replacements.push(vec![Stmt::Assign {
            var,
            value: Expr::number(op.result_type(&args), 1),
        }]);
    }
    let candidates = replacements.iter().map(|replacement| {
        let mut smaller = case.clone();
        splice(&mut smaller.kernel, site, replacement);
        smaller
    });
    Some(candidates.collect())
}

/// Edits the `site`th expression, if there is one.
fn edit_expr<T>(
    kernel: &mut Kernel,
    site: usize,
    mut edit: impl FnMut(&mut Expr) -> T,
) -> Option<T> {
    let (mut seen, mut result) = (0, None);
    kernel.visit_exprs(&mut |expr| {
        if seen == site {
            result = Some(edit(expr));
        }
        seen += 1;
    });
    result
}

fn simplify_expr(case: &Case, site: usize) -> Option<Vec<Case>> {
    let expr = edit_expr(&mut case.kernel.clone(), site, |expr| expr.clone())?;
    let mut replacements = Vec::new();
    if !expr.ty.scalar.is_pointer() && !matches!(expr.op, Op::Const(_)) {
        replacements.extend([0, 1].map(|value| Expr::number(expr.ty, value)));
    }
    if let Op::Arg(index) = expr.op {
        replacements.push(Expr::new(
            expr.ty,
            Op::Const(case.launches[0].args[index]),
            [],
        ));
    }
    let inner = expr
        .args
        .iter()
        .chain(expr.args.iter().flat_map(|arg| &arg.args));
    replacements.extend(inner.filter(|inner| inner.ty == expr.ty).cloned());
    let candidates = replacements.iter().map(|replacement| {
        let mut smaller = case.clone();
        edit_expr(&mut smaller.kernel, site, |expr| {
            expr.clone_from(replacement)
        });
        smaller
    });
    Some(candidates.collect())
}

/// Drops the arguments and regions that nothing names.
fn without_unused(case: &Case) -> Case {
    let (mut args, mut regions, mut tidy) = (Vec::new(), Vec::new(), case.clone());
    tidy.kernel.visit_exprs(&mut |expr| {
        let (index, used) = match &mut expr.op {
            Op::Arg(index) => (index, &mut args),
            Op::Region(index) => (index, &mut regions),
            _ => return,
        };
        let old = *index;
        *index = used
            .iter()
            .position(|&known| known == old)
            .unwrap_or(used.len());
        if *index == used.len() {
            used.push(old);
        }
    });
    tidy.kernel.args = select(&case.kernel.args, &args);
    tidy.kernel.regions = select(&case.kernel.regions, &regions);
    tidy.launches
        .iter_mut()
        .for_each(|launch| launch.args = select(&launch.args, &args));
    tidy
}

fn select<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index].clone()).collect()
}
