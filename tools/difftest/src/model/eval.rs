//! Expressions, for one work-item.

use super::{Machine, Refusal, Undefined, Value, math, memory};
use crate::kernel::{Expr, Id, Op, Type};
use smallvec::{SmallVec, smallvec};

impl Machine<'_> {
    pub(super) fn eval(&mut self, expr: &Expr, item: usize) -> Result<Value, Refusal> {
        let mut args = SmallVec::<[Value; 3]>::new();
        let operands = expr
            .args
            .iter()
            .try_for_each(|arg| self.eval(arg, item).map(|value| args.push(value)));
        operands
            .and_then(|()| Ok(self.operate(expr, &args, item)?))
            .map_err(|mut refusal| {
                // No constant can stand in for a pointer, so its user takes the blame.
                if !expr.ty.scalar.is_pointer() {
                    refusal.expr.get_or_insert(std::ptr::from_ref(expr).addr());
                }
                refusal
            })
    }

    pub(super) fn scalar(&mut self, expr: &Expr, item: usize) -> Result<u64, Refusal> {
        Ok(self.eval(expr, item)?[0])
    }

    fn operate(&mut self, expr: &Expr, args: &[Value], item: usize) -> Result<Value, Undefined> {
        let len = expr.ty.len as usize;
        Ok(match &expr.op {
            Op::Const(bits) => smallvec![*bits; len],
            Op::Var(var) if self.vars[item][*var].is_empty() => {
                return Err(Undefined::Uninitialised);
            }
            Op::Var(var) => Value::from_slice(&self.vars[item][*var]),
            Op::Arg(index) => smallvec![self.launch.args[*index]],
            Op::Region(region) => smallvec![memory::pointer(*region, 0)],
            Op::Id(id) => smallvec![self.id(*id, item)],
            Op::Math(_)
                if expr.args[0].ty.scalar.is_pointer()
                    && !memory::in_one_region(args[0][0], args[1][0]) =>
            {
                return Err(Undefined::Operand);
            }
            // Its result is the compiler's choice, and decides nothing that the model has to know.
            Op::Math(_) if self.kernel.fast_math.is_some() && expr.args[0].ty.scalar.is_float() => {
                std::iter::repeat_n(0, len).collect()
            }
            Op::Math(op) => {
                let mut result = Value::new();
                for component in 0..len {
                    let operands = std::array::from_fn(|index| {
                        args.get(index).map_or(0, |arg| arg[component])
                    });
                    result.push(math::apply(
                        *op,
                        expr.args[0].ty.scalar,
                        expr.ty.scalar,
                        operands,
                    )?);
                }
                result
            }
            Op::Build => args.iter().map(|arg| arg[0]).collect(),
            Op::Extract => smallvec![*args[0].get(args[1][0] as usize).ok_or(Undefined::Operand)?],
            Op::Insert => {
                let mut vector = args[0].clone();
                *vector
                    .get_mut(args[2][0] as usize)
                    .ok_or(Undefined::Operand)? = args[1][0];
                vector
            }
            Op::Shuffle(picks) => {
                let both = [args[0].as_slice(), args[1].as_slice()].concat();
                picks.iter().map(|&pick| both[pick as usize]).collect()
            }
            Op::Repack => repack(&args[0], expr.args[0].ty, expr.ty),
            Op::Offset { stride, .. } => {
                let index = expr.args[1].ty.scalar.signed(args[1][0]);
                smallvec![
                    self.memory
                        .advance(args[0][0], i128::from(index) * i128::from(*stride))?
                ]
            }
            Op::ToGeneric => args[0].clone(),
            Op::Load { align } => self.load(expr.ty, args[0][0], *align, item)?,
        })
    }

    fn load(&mut self, ty: Type, at: u64, align: u32, item: usize) -> Result<Value, Undefined> {
        self.memory.check_alignment(at, align)?;
        let (actor, size) = (self.actor(item), ty.scalar.bytes());
        (0..ty.len)
            .map(|index| self.memory.read(actor, at + u64::from(index * size), size))
            .collect()
    }

    fn id(&self, id: Id, item: usize) -> u64 {
        let (global, local) = (self.launch.global, self.launch.group_shape());
        let groups = [0, 1, 2].map(|dim| global[dim] / local[dim]);
        let position = |dim| {
            coordinate(self.group, groups, dim) * local[dim] + coordinate(item as u64, local, dim)
        };
        let sub_group_size = self.kernel.sub_group_size();
        match id {
            Id::Global(dim) => self.launch.offset[dim] + position(dim),
            Id::Local(dim) => coordinate(item as u64, local, dim),
            Id::Group(dim) => coordinate(self.group, groups, dim),
            Id::GlobalSize(dim) => global[dim],
            Id::LocalSize(dim) => local[dim],
            Id::Groups(dim) => groups[dim],
            Id::Offset(dim) => self.launch.offset[dim],
            Id::GlobalLinear => (position(2) * global[1] + position(1)) * global[0] + position(0),
            Id::LocalLinear => item as u64,
            Id::SubGroup => (item / sub_group_size) as u64,
            Id::SubGroupLocal => (item % sub_group_size) as u64,
            Id::SubGroupSize => self.sub_group_items(item / sub_group_size) as u64,
            Id::SubGroups => self.sub_group_barriers.len() as u64,
        }
    }
}

fn coordinate(linear: u64, shape: [u64; 3], dim: usize) -> u64 {
    linear / shape[..dim].iter().product::<u64>() % shape[dim]
}

fn repack(value: &Value, from: Type, to: Type) -> Value {
    let size = from.scalar.bytes() as usize;
    let bytes: Vec<u8> = value
        .iter()
        .flat_map(|bits| bits.to_le_bytes().into_iter().take(size))
        .collect();
    let components = bytes.chunks(to.scalar.bytes() as usize);
    components
        .map(|chunk| {
            chunk
                .iter()
                .rev()
                .fold(0, |bits, &byte| (bits << 8) | u64::from(byte))
        })
        .collect()
}
