//! Barriers, and operations across a group or the active lanes of a sub-group.

use super::{Items, Machine, Refusal, Undefined, Value, math};
use crate::kernel::{Collective, Expr, Math, Scalar, Scope};
use smallvec::smallvec;

impl Machine<'_> {
    pub(super) fn barrier(&mut self, scope: Scope, items: &Items) -> Result<(), Undefined> {
        if scope == Scope::Group {
            self.barriers += 1;
        }
        for team in self.teams(scope, items)? {
            let sub_group = team[0] / self.kernel.sub_group_size();
            if team.len() < self.sub_group_items(sub_group) {
                return Err(Undefined::Divergence);
            }
            self.sub_group_barriers[sub_group] += 1;
        }
        Ok(())
    }

    /// The sets of work-items that take part in one operation each.
    fn teams<'i>(&self, scope: Scope, items: &'i Items) -> Result<Vec<&'i [usize]>, Undefined> {
        let size = self.kernel.sub_group_size();
        match scope {
            Scope::Group if items.len() < self.group_items => Err(Undefined::Divergence),
            Scope::Group => Ok(vec![items]),
            Scope::SubGroup => Ok(items.chunk_by(|a, b| a / size == b / size).collect()),
        }
    }

    pub(super) fn collective(
        &mut self,
        var: usize,
        scope: Scope,
        op: Collective,
        args: &[Expr],
        items: &Items,
    ) -> Result<(), Refusal> {
        for team in self.teams(scope, items)? {
            let results = match op {
                Collective::Elect => team
                    .iter()
                    .map(|&item| smallvec![(item == team[0]).into()])
                    .collect(),
                Collective::Pick => self.pick(scope, args, team)?,
                _ => self.combine(op, &args[0], team)?,
            };
            for (&item, result) in team.iter().zip(results) {
                self.vars[item][var] = result;
            }
        }
        Ok(())
    }

    fn eval_all(&mut self, expr: &Expr, team: &[usize]) -> Result<Vec<Value>, Refusal> {
        team.iter().map(|&item| self.eval(expr, item)).collect()
    }

    fn pick(&mut self, scope: Scope, args: &[Expr], team: &[usize]) -> Result<Vec<Value>, Refusal> {
        let (values, sources) = (
            self.eval_all(&args[0], team)?,
            self.eval_all(&args[1], team)?,
        );
        let (shape, lanes) = (self.launch.group_shape(), self.kernel.sub_group_size());
        let position = |source: &Value| match scope {
            Scope::SubGroup => team
                .iter()
                .position(|item| (item % lanes) as u64 == source[0]),
            Scope::Group if *source != sources[0] => None,
            Scope::Group => (source.iter().zip(shape).rev()).try_fold(0, |linear, (&id, size)| {
                (id < size).then(|| linear * size as usize + id as usize)
            }),
        };
        let picked = sources
            .iter()
            .map(|source| position(source).map(|index| values[index].clone()));
        Ok(picked.collect::<Option<_>>().ok_or(Undefined::Operand)?)
    }

    fn combine(
        &mut self,
        op: Collective,
        arg: &Expr,
        team: &[usize],
    ) -> Result<Vec<Value>, Refusal> {
        let values = self.eval_all(arg, team)?;
        if self.kernel.fast_math.is_some() && arg.ty.scalar.is_float() {
            return Ok(values);
        }
        let shared: Value = match op {
            Collective::Reduce(math) => scan(math, arg.ty.scalar, &values)?.swap_remove(team.len()),
            Collective::Inclusive(math) => {
                return Ok(scan(math, arg.ty.scalar, &values)?.split_off(1));
            }
            Collective::Exclusive(math) => return Ok(scan(math, arg.ty.scalar, &values)?),
            Collective::Any => smallvec![values.iter().any(|value| value[0] != 0).into()],
            Collective::All => smallvec![values.iter().all(|value| value[0] != 0).into()],
            Collective::Ballot => {
                let lanes = team.iter().map(|item| item % self.kernel.sub_group_size());
                let bits: u64 = lanes
                    .zip(&values)
                    .map(|(lane, value)| value[0] << lane)
                    .sum();
                smallvec![bits & 0xffff_ffff, bits >> 32, 0, 0]
            }
            _ => values[0].clone(),
        };
        Ok(vec![shared; team.len()])
    }
}

/// The identity, and then each running total.
fn scan(op: Math, ty: Scalar, values: &[Value]) -> Result<Vec<Value>, Undefined> {
    let mut total: Value = smallvec![math::identity(op, ty); values[0].len()];
    let mut totals = vec![total.clone()];
    for value in values {
        for (total, &bits) in total.iter_mut().zip(value) {
            *total = math::apply(op, ty, ty, [*total, bits, 0])?;
            if ty.is_float() && !(math::sums_exactly(ty, bits) && math::sums_exactly(ty, *total)) {
                return Err(Undefined::Operand);
            }
        }
        totals.push(total.clone());
    }
    Ok(totals)
}
