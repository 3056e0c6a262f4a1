//! Arithmetic whose rounding is the compiler's choice, for kernels that are built with fast-math.
//!
//! The model cannot predict it. So no float decides an address or a branch around a memory access,
//! and all the other variables are integers.

use super::{Generator, Recipe, Role, Shape, Var};
use crate::kernel::{
    Block, Collective, Expr, Function, Id, Math, Op, Scalar, Scope, Stmt, Type, sample,
};

/// Each with its weight. Without any, OpenCL C still allows contraction.
const OPTIONS: [(&str, usize); 4] = [
    ("-cl-fast-relaxed-math", 13),
    ("-cl-unsafe-math-optimizations", 5),
    ("-cl-mad-enable -cl-no-signed-zeros", 1),
    ("", 1),
];
/// The iterations of a walk, over all items, for which the model has fuel.
const MOST_STEPS: u64 = 6000;

impl Generator {
    pub(super) fn allow_fast_math(&mut self) {
        let options = OPTIONS.map(|(options, weight)| vec![options; weight]);
        self.kernel.fast_math = Some(self.pick(&options.concat()).into());
        self.types = vec![Scalar::I32.into()];
        self.statements_left += 1;
        let recipes: [(Recipe, u32); 10] = [
            (Self::inexact_assignment, 10),
            (Self::row_walk, 14),
            (Self::inexact_branch, 3),
            (Self::product_in_call, 3),
            (Self::inexact_collective, 2),
            (Self::counted_loop, 4),
            (Self::branch, 2),
            (Self::id_guard, 2),
            (Self::graph, 1),
            (Self::switch, 1),
        ];
        self.recipes = recipes.into();
    }

    /// The kernel's floats, which are all of one type.
    pub(super) fn bind_floats(&mut self, block: &mut Block) {
        let ty = match self.rng.u32(..100) {
            0..3 => Scalar::F16.into(),
            3..8 => Scalar::F32.vector(self.pick(&[2, 4, 8])),
            8..28 => Scalar::F64.into(),
            _ => Scalar::F32.into(),
        };
        for _ in 0..2 {
            let item = self.item();
            let value = self.load_fresh(ty, item);
            self.bind(value, Shape::Varying, Role::Inexact, block);
        }
    }

    fn some_float(&mut self) -> Var {
        self.pick(&self.vars_with(Role::Inexact))
    }

    /// A value that all items share, which tuned code may know.
    fn shared_float(&mut self, ty: Type) -> Expr {
        let scalar = ty.scalar;
        let value = match self.rng.u32(..100) {
            0..30 => (self.parameter(Scalar::I32, &[0, 1, 3, 7, 10, 49])).convert(scalar, true),
            30..55 => self.arg(scalar, |rng, _| sample(scalar, rng)),
            55..60 => self.arg(scalar, |rng, _| {
                scalar.round([f64::NAN, f64::INFINITY, -f64::INFINITY, 0.0, -0.0][rng.usize(..5)])
            }),
            60..68 if self.uses_groups => Expr::from(Id::LocalSize(0)).convert(scalar, false),
            60..74 => {
                let edge = self.pick(&[0.0, 0.0, -0.0, 1.0, -1.0, f64::INFINITY]);
                Expr::new(scalar, Op::Const(scalar.round(edge)), [])
            }
            _ => Expr::new(scalar, Op::Const(sample(scalar, &mut self.rng)), []),
        };
        // A NaN that `arg` has made a constant cannot be written in OpenCL C.
        match value.op {
            Op::Const(bits) if scalar.is_nan(bits) => Expr::number(ty, 2),
            _ => self.coerce(value, ty),
        }
    }

    /// Made of `leaves` and shared values. It reads no memory.
    fn formula(&mut self, leaves: &[Expr], depth: u32) -> Expr {
        use Math::*;
        let ty = leaves[0].ty;
        if depth == 0 {
            return self.pick(leaves);
        }
        let operand = self.formula(leaves, depth - 1);
        let other = |this: &mut Self| match this.chance(50) {
            true => this.shared_float(ty),
            false => {
                let depth = this.rng.u32(..depth);
                this.formula(leaves, depth)
            }
        };
        match self.rng.u32(..100) {
            0..8 => Expr::math(ty, self.pick(&[FNeg, FNeg, FAbs]), [operand]),
            8..18 => Expr::math(ty, self.pick(&[Sqrt, Rsqrt, Exp, Log, Sin]), [operand]),
            18..23 => Expr::math(
                ty,
                self.pick(&[Mad, Fma]),
                [operand, other(self), other(self)],
            ),
            23..40 => {
                (operand.apply(FMul, other(self))).apply(self.pick(&[FAdd, FSub]), other(self))
            }
            40..44 => self.choice(operand, other),
            _ => {
                let math = self.pick(&[FAdd, FAdd, FSub, FMul, FMul, FDiv, FDiv, FMin, FMax]);
                let mut operands = [operand, other(self)];
                operands.rotate_left(self.chance(25).into());
                Expr::math(ty, math, operands)
            }
        }
    }

    /// The least or greatest of two, as a program might spell it out.
    fn choice(&mut self, one: Expr, other: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let mut pair = [one, other(self)];
        let math = self.pick(&[Math::FLt, Math::FLt, Math::FLe, Math::FUnordLt]);
        self.rng.shuffle(&mut pair);
        let test = pair[0].clone().compare(math, pair[1].clone());
        self.rng.shuffle(&mut pair);
        let [yes, no] = pair;
        test.select(yes, no)
    }

    fn formula_of_floats(&mut self, depth: u32) -> Expr {
        let floats = self.vars_with(Role::Inexact).into_iter().map(Var::get);
        self.formula(&floats.collect::<Vec<_>>(), depth)
    }

    fn inexact_assignment(&mut self) -> Block {
        let (target, depth) = (self.some_float(), self.rng.u32(1..4));
        let value = self.formula_of_floats(depth);
        vec![target.set(match self.chance(60) {
            true => target.get().apply(Math::FAdd, value),
            false => value,
        })]
    }

    fn inexact_test(&mut self, value: Expr) -> Expr {
        let value = self.coerce(value.clone(), value.ty.scalar.into());
        let bound = self.shared_float(value.ty);
        value.compare(
            self.pick(&[Math::FLt, Math::FUnordLt, Math::FUnordNe]),
            bound,
        )
    }

    fn inexact_branch(&mut self) -> Block {
        let value = self.formula_of_floats(1);
        vec![Stmt::If {
            condition: self.inexact_test(value),
            then: self.inexact_assignment(),
            otherwise: self.inexact_assignment(),
        }]
    }

    /// A product that meets its sum only once a call is inlined.
    fn product_in_call(&mut self) -> Block {
        let (target, function) = (self.some_float(), self.kernel.functions.len());
        let (ty, args) = (
            target.ty,
            vec![self.formula_of_floats(1), self.formula_of_floats(0)],
        );
        let [a, b] = [0, 1].map(|index| Expr::new(ty, Op::Var(index), []));
        let (value, never_inline) = (a.apply(Math::FMul, b), self.chance(30));
        self.kernel.functions.push(Function {
            vars: vec![ty; 2],
            parameters: 2,
            never_inline,
            body: vec![Stmt::Assign { var: 0, value }],
        });
        self.nested(Shape::Uniform, |this| {
            let product = this.new_var(ty, Shape::Varying, Role::Inexact);
            let sum = (target.get()).apply(this.pick(&[Math::FAdd, Math::FSub]), product.get());
            let var = product.index;
            vec![
                Stmt::Call {
                    var,
                    function,
                    args,
                },
                target.set(sum),
            ]
        })
    }

    fn inexact_collective(&mut self) -> Block {
        let target = self.some_float();
        if !self.uses_groups || self.context.diverged || target.ty.len > 1 {
            return self.inexact_assignment();
        }
        let kinds = [
            Collective::Reduce as fn(_) -> _,
            Collective::Inclusive,
            Collective::Exclusive,
        ];
        vec![Stmt::Collective {
            var: target.index,
            scope: match self.uses_sub_groups && !self.context.lanes_unknown {
                true => Scope::SubGroup,
                false => Scope::Group,
            },
            op: self.pick(&kinds)(self.pick(&[Math::FAdd, Math::FAdd, Math::FMin, Math::FMax])),
            args: vec![self.formula_of_floats(1)],
        }]
    }

    /// Each item reduces a row of its own, and may write another.
    fn row_walk(&mut self) -> Block {
        let (ty, mut block) = (self.some_float().ty, Block::new());
        let items = self.launches.iter().map(|it| it.items()).max().unwrap_or(1);
        let repeats = 4u64.pow(self.context.loops.len() as u32) * u64::from(ty.len);
        let longest = (MOST_STEPS / items / repeats).clamp(4, 150) as i64;
        let lengths = [
            longest,
            longest,
            longest - 3,
            longest.min(16),
            longest.min(19),
            3,
            0,
        ];
        let mut length = self.parameter(Scalar::I32, &lengths);
        if self.chance(20) {
            length = length.apply(Math::Sub, self.computed_below(4, Shape::Varying));
        }
        let length = self.temporary(length, &mut block);
        let pitch = self.parameter(Scalar::I64, &[longest, longest + 1]);
        let start = self.item().apply(Math::Mul, pitch);
        let start = self.temporary(start, &mut block);
        let zero = Expr::number(Scalar::I32, 0);
        let counter = self.bind(zero, Shape::Varying, Role::Counter, &mut block);
        let step = counter.get().convert(Scalar::I64, true);
        let body = self.nested(Shape::Varying, |this| {
            let (mut body, own) = (Block::new(), start.apply(Math::Add, step.clone()));
            let mut targets = this.vars_with(Role::Inexact);
            this.rng.shuffle(&mut targets);
            let mut leaves = Vec::new();
            for index in [own.clone(), step].into_iter().take(this.rng.usize(1..3)) {
                let value = this.load_fresh(ty, index);
                leaves.push(
                    this.bind(value, Shape::Varying, Role::Inexact, &mut body)
                        .get(),
                );
            }
            let count = this.rng.usize(1..3);
            leaves.extend(targets[count..].iter().map(|other| other.get()));
            if this.chance(20) {
                let value = this.formula(&leaves, 1).without_nan();
                let pointer = this.fresh(ty.scalar, ty.bytes(), own);
                body.push(this.store(pointer, value));
            }
            for &target in &targets[..count] {
                let update = this.reduce_into(target, &leaves);
                // LLVM may peel off an iteration that differs from the rest.
                let special = match this.rng.u32(..100) {
                    0..10 => this.inexact_test(leaves[0].clone()),
                    10..14 => counter.get().compare_number(Math::Ne, 0),
                    14..20 => {
                        (counter.get()).compare(Math::Ne, length.clone().apply_number(Math::Sub, 1))
                    }
                    _ => {
                        body.push(update);
                        continue;
                    }
                };
                body.push(Stmt::when(special, vec![update]));
            }
            body
        });
        block.push(Stmt::Loop {
            condition: counter.get().compare(Math::SLt, length),
            body,
            step: vec![counter.set(counter.get().apply_number(Math::AddNsw, 1))],
        });
        block
    }

    fn reduce_into(&mut self, target: Var, leaves: &[Expr]) -> Stmt {
        use Math::*;
        let depth = self.rng.u32(..3);
        let term = self.formula(leaves, depth);
        target.set(match self.rng.u32(..100) {
            0..12 => self.choice(target.get(), |_| term),
            12..18 => term.apply(self.pick(&[FMin, FMax]), target.get()),
            _ => (target.get()).apply(
                self.pick(&[FAdd, FAdd, FAdd, FAdd, FAdd, FSub, FMul, FMin, FMax]),
                term,
            ),
        })
    }
}
