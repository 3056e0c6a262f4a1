//! Tests of ids, which most chunks of lanes pass or fail together.

use super::{Generator, Role, Shape};
use crate::kernel::{Block, Expr, Id, Math, Scalar, Stmt};

impl Generator {
    fn id_test(&mut self) -> Expr {
        let test = self.bound_on_id();
        let other = match self.rng.u32(..100) {
            0..35 => self.bound_on_id(),
            35..42 => self.condition(Shape::Uniform),
            _ => return test,
        };
        test.apply(
            self.pick(&[Math::Both, Math::Both, Math::Either, Math::Differ]),
            other,
        )
    }

    pub(super) fn affine_access(&mut self) -> Block {
        let access = if self.chance(50) {
            self.affine_load()
        } else {
            self.affine_store()
        };
        if self.statements_left == 0 {
            access
        } else {
            [access, self.statements()].concat()
        }
    }

    pub(super) fn id_guard(&mut self) -> Block {
        let condition = self.id_test();
        if !self.uses_groups && self.context.depth == 0 && self.chance(25) {
            self.context.diverged = true;
            let leave = Stmt::when(
                Expr::math(Scalar::Bool, Math::Not, [condition]),
                vec![Stmt::Return],
            );
            return [vec![leave], self.affine_access()].concat();
        }
        let then = self.nested(Shape::Varying, Self::affine_access);
        let otherwise = if self.chance(20) {
            self.nested(Shape::Varying, Self::assignment)
        } else {
            Block::new()
        };
        vec![Stmt::If {
            condition,
            then,
            otherwise,
        }]
    }

    /// A loop from a multiple of the id, up or down to a bound.
    pub(super) fn id_loop(&mut self) -> Block {
        use Math::*;
        let (ty, mut block) = (
            self.pick(&[Scalar::I16, Scalar::I32, Scalar::I32, Scalar::I64]),
            Block::new(),
        );
        let id = if self.uses_groups && self.chance(50) {
            self.local_item()
        } else {
            Id::GlobalLinear.into()
        };
        let start = id
            .convert(ty, false)
            .apply_number(MulNsw, self.pick(&[1, 1, 1, 2, -1]));
        let index = self.bind(start, Shape::Varying, Role::Temporary, &mut block);
        let direction = self.pick(&[1, 1, -1]);
        let stride = self.parameter(ty, &[16, 32, 37, 64].map(|stride| stride * direction));
        let bound = self.parameter(ty, &[0, 5, 64, 100].map(|bound| bound * direction));
        let less = self.pick(if direction > 0 {
            &[SLt, SLe, ULt, ULe]
        } else {
            &[SLt, SLe]
        });
        let condition = if direction > 0 {
            index.get().compare(less, bound)
        } else {
            bound.compare(less, index.get())
        };
        let body = self.loop_body(Shape::Varying, |this| {
            let outer = this
                .context
                .stride_index
                .replace(index.get().convert(Scalar::I64, true));
            let load = this.affine_load();
            this.context.stride_index = outer;
            if this.statements_left == 0 {
                load
            } else {
                [load, this.statements()].concat()
            }
        });
        let step = vec![index.set(index.get().apply(self.pick(&[Add, AddNsw]), stride))];
        block.push(Stmt::Loop {
            condition,
            body,
            step,
        });
        if self.chance(30) {
            block.push(self.absorb(index.get()));
        }
        block
    }
}
