//! Makes a kernel and its launches from a seed.
//!
//! The generator aims at defined, race-free code but does not have to prove it: the model runs the
//! draft, and whatever it refuses is cut out. So the generator is free to take risks at the edges,
//! such as an index that overflows only in inactive lanes.

mod atomic;
mod control;
mod expr;
mod graph;
mod group;
mod guard;
mod index;
mod inexact;
mod launch;
mod memory;
mod pointer;
mod repair;
mod rounds;
mod small_groups;
mod sparse;
mod wait;

use crate::kernel::{Block, Case, Expr, Function, Kernel, Launch, Math, Op, Scalar, Stmt, Type};
use crate::model::Footprint;
use fastrand::Rng;
use memory::Slot;
pub use small_groups::is_chained;
pub use sparse::is_frontier;

const MAX_ARGS: usize = 10;

type Recipe = fn(&mut Generator) -> Block;

/// A recipe, its weight, and whether it needs work-groups.
const RECIPES: [(Recipe, u32, bool); 33] = [
    (Generator::assignment, 4, false),
    (Generator::branch, 6, false),
    (Generator::id_guard, 6, false),
    (Generator::id_loop, 2, false),
    (Generator::switch, 2, false),
    (Generator::counted_loop, 5, false),
    (Generator::two_entry_loop, 1, false),
    (Generator::graph, 7, false),
    (Generator::grid_stride_loop, 2, false),
    (Generator::column_walk, 2, false),
    (Generator::gather_loop, 1, false),
    (Generator::rotating_loop, 1, false),
    (Generator::call, 2, false),
    (Generator::affine_load, 5, false),
    (Generator::affine_store, 4, false),
    (Generator::record, 4, false),
    (Generator::new_slot, 3, false),
    (Generator::copy, 2, false),
    (Generator::overlapping_copy, 3, false),
    (Generator::pointer_walk, 4, false),
    (Generator::atomic, 3, false),
    (Generator::lock, 5, false),
    (Generator::uniform_store, 1, false),
    (Generator::barrier, 4, true),
    (Generator::barriers_in_arms, 2, true),
    (Generator::exchange, 4, true),
    (Generator::tree_reduction, 1, true),
    (Generator::butterfly, 2, true),
    (Generator::sum_in_memory, 2, true),
    (Generator::shared_table, 2, true),
    (Generator::group_chain, 4, true),
    (Generator::group_collective, 3, true),
    (Generator::sub_group_operation, 3, true),
];

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Uniform,
    Varying,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Assigned again and again, and stored at the end.
    Accumulator,
    Temporary,
    /// A small `i32` that is never negative.
    Counter,
    /// A float under fast-math, which only [`inexact`] may use.
    Inexact,
}

#[derive(Clone, Copy)]
struct Var {
    index: usize,
    ty: Type,
    shape: Shape,
    role: Role,
}

impl Var {
    fn get(self) -> Expr {
        Expr::new(self.ty, Op::Var(self.index), [])
    }

    fn set(self, value: Expr) -> Stmt {
        Stmt::Assign {
            var: self.index,
            value,
        }
    }
}

/// What is in reach, and what holds, where the next statement goes.
#[derive(Clone, Default)]
struct Context {
    function: usize,
    depth: usize,
    vars: Vec<Var>,
    slots: Vec<Slot>,
    /// In a grid-stride loop, the index that stands in for the work-item's id.
    stride_index: Option<Expr>,
    /// Only part of the group may get here.
    diverged: bool,
    /// SPIR-V does not say which lanes arrive here together.
    lanes_unknown: bool,
    /// For each enclosing loop, whether its body is `diverged`.
    loops: Vec<bool>,
    /// Whether work-items may take their own ways through the innermost graph.
    in_divergent_graph: bool,
}

struct Generator {
    rng: Rng,
    kernel: Kernel,
    launches: Vec<Launch>,
    /// Each kernel draws on a few recipes and types, so that they meet each other often.
    recipes: Vec<(Recipe, u32)>,
    /// One that the kernel is sure to have, ahead of the rest.
    opening: Option<Recipe>,
    types: Vec<Type>,
    uses_groups: bool,
    uses_sub_groups: bool,
    statements_left: usize,
    context: Context,
}

/// Gives the case with the model's footprint for each of its launches.
pub fn case(seed: u64) -> (Case, Vec<Footprint>) {
    let mut generator = Generator::new(seed);
    if sparse::is_indirect(seed) {
        generator.recipes.push((Generator::indirect_load, 60));
    }
    if is_chained(seed) {
        generator.prefer_chains();
        generator.opening = Some(Generator::chain);
    }
    if small_groups::is_packed(seed) {
        generator.prefer_packing();
        generator.opening = Some(Generator::group_ids);
    }
    generator.kernel.functions[0].body = match is_frontier(seed) {
        true => generator.frontier(),
        false => generator.entry(),
    };
    generator.finish()
}

/// The same for a kernel whose floats the model does not predict.
pub fn fast_math_case(seed: u64) -> (Case, Vec<Footprint>) {
    let mut generator = Generator::new(seed);
    generator.allow_fast_math();
    generator.kernel.functions[0].body = generator.entry();
    generator.finish()
}

impl Generator {
    fn finish(self) -> (Case, Vec<Footprint>) {
        repair::until_defined(Case {
            kernel: self.kernel,
            launches: self.launches,
        })
    }

    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let uses_groups = rng.u32(..100) < 60;
        let uses_sub_groups = uses_groups && rng.u32(..100) < 35;
        let dimensions = [1, 1, 1, 1, 1, 1, 1, 2, 2, 3][rng.usize(..10)];
        let kernel = Kernel {
            dimensions,
            required_sub_group_size: (uses_sub_groups && rng.u32(..5) > 0)
                .then(|| 4 << rng.u32(..5)),
            fast_math: None,
            args: Vec::new(),
            regions: Vec::new(),
            functions: vec![Function::default()],
        };
        let possible = RECIPES
            .into_iter()
            .filter(|&(_, _, needs_groups)| uses_groups || !needs_groups);
        let mut recipes: Vec<_> = possible
            .filter(|_| rng.bool())
            .map(|(recipe, weight, _)| (recipe, weight))
            .collect();
        recipes.push((
            if uses_sub_groups {
                Self::sub_group_operation
            } else {
                Self::affine_load
            },
            4,
        ));
        Self {
            launches: (0..if rng.u32(..10) == 0 { 2 } else { 1 })
                .map(|_| launch::random(&mut rng, dimensions, uses_groups))
                .collect(),
            types: (0..rng.usize(1..4))
                .map(|_| expr::random_type(&mut rng))
                .collect(),
            statements_left: match rng.u32(..100) {
                0 => rng.usize(6..14),
                1..10 => rng.usize(3..6),
                10..40 => 2,
                _ => 1,
            },
            context: Context::default(),
            rng,
            kernel,
            recipes,
            opening: None,
            uses_groups,
            uses_sub_groups,
        }
    }

    fn entry(&mut self) -> Block {
        let mut body = Block::new();
        for shape in [Shape::Varying, Shape::Uniform, Shape::Varying] {
            if body.is_empty() || self.chance(10) {
                let ty = if self.chance(8) {
                    Scalar::Bool.into()
                } else {
                    self.some_type()
                };
                let value = if self.chance(30) {
                    self.expr(ty, shape, 1)
                } else {
                    self.cheap_value(ty, shape)
                };
                self.bind(value, shape, Role::Accumulator, &mut body);
            }
        }
        let is_exact = self.kernel.fast_math.is_none();
        if !is_exact {
            self.bind_floats(&mut body);
        }
        if let Some(opening) = self.opening {
            body.extend(opening(self));
        }
        while self.statements_left > 0 {
            body.extend(self.statement());
        }
        for var in self.vars_with(Role::Inexact) {
            body.push(self.output(var.get().without_nan()));
        }
        for var in self.vars_with(Role::Accumulator) {
            body.push(self.output(var.get()));
        }
        if is_exact && self.chance(8) {
            body.extend(self.closing_atomics());
        }
        body
    }

    fn statement(&mut self) -> Block {
        self.statements_left = self.statements_left.saturating_sub(1);
        if self.context.depth > 4 {
            return self.assignment();
        }
        if !self.context.slots.is_empty() && self.chance(30) {
            return self.slot_access();
        }
        let mut ticket = self
            .rng
            .u32(..self.recipes.iter().map(|(_, weight)| weight).sum::<u32>());
        for (recipe, weight) in self.recipes.clone() {
            match ticket.checked_sub(weight) {
                Some(rest) => ticket = rest,
                None => return recipe(self),
            }
        }
        unreachable!("the ticket is below the sum of the weights")
    }

    /// One statement or a few.
    fn statements(&mut self) -> Block {
        let mut block = if self.statements_left > 0 {
            self.statement()
        } else {
            self.assignment()
        };
        while self.statements_left > 0 && self.chance(45) {
            block.extend(self.statement());
        }
        block
    }

    /// Builds the inside of a branch or loop whose condition has `shape`.
    fn nested<T>(&mut self, shape: Shape, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.clone();
        self.context.depth += 1;
        self.context.diverged |= shape == Shape::Varying;
        let built = build(self);
        self.context = outer;
        built
    }

    fn assignment(&mut self) -> Block {
        let target = self.accumulator(Shape::Uniform);
        let value = self.expr(target.ty, target.shape, 1);
        vec![if self.chance(15) {
            target.set(value)
        } else {
            self.mix_into(target, value)
        }]
    }

    /// An accumulator that can take a value of `shape` here.
    fn accumulator(&mut self, shape: Shape) -> Var {
        let mut vars = self.vars_with(Role::Accumulator);
        vars.retain(|var| {
            var.shape == Shape::Varying || (shape == Shape::Uniform && !self.context.diverged)
        });
        self.pick(&vars)
    }

    /// Makes the kernel's output depend on `value`.
    fn absorb(&mut self, value: Expr) -> Stmt {
        let target = self.accumulator(Shape::Varying);
        self.mix_into(target, value)
    }

    fn mix_into(&mut self, target: Var, value: Expr) -> Stmt {
        let (old, value) = (target.get(), self.coerce(value, target.ty));
        target.set(match target.ty.scalar {
            Scalar::Bool => old.apply(Math::Differ, value),
            scalar if scalar.is_float() => old.apply(self.pick(&[Math::FAdd, Math::FSub]), value),
            _ if self.chance(40) => old.apply_number(Math::Mul, 5).apply(Math::Add, value),
            _ => old.apply(self.pick(&[Math::Add, Math::Sub, Math::Xor]), value),
        })
    }

    fn new_var(&mut self, ty: Type, shape: Shape, role: Role) -> Var {
        let vars = &mut self.kernel.functions[self.context.function].vars;
        let var = Var {
            index: vars.len(),
            ty,
            shape,
            role,
        };
        vars.push(ty);
        if !ty.scalar.is_pointer() {
            self.context.vars.push(var);
        }
        var
    }

    fn bind(&mut self, value: Expr, shape: Shape, role: Role, block: &mut Block) -> Var {
        let var = self.new_var(value.ty, shape, role);
        block.push(var.set(value));
        var
    }

    fn temporary(&mut self, value: Expr, block: &mut Block) -> Expr {
        self.bind(value, Shape::Varying, Role::Temporary, block)
            .get()
    }

    fn vars_with(&self, role: Role) -> Vec<Var> {
        self.context
            .vars
            .iter()
            .copied()
            .filter(|var| var.role == role)
            .collect()
    }

    /// A new kernel argument with a value for each launch; or a constant, once there are many.
    fn arg(&mut self, scalar: Scalar, value: impl Fn(&mut Rng, &Launch) -> u64) -> Expr {
        if self.kernel.args.len() == MAX_ARGS {
            return Expr::new(
                scalar,
                Op::Const(scalar.wrap(value(&mut self.rng, &self.launches[0]))),
                [],
            );
        }
        for launch in &mut self.launches {
            let bits = scalar.wrap(value(&mut self.rng, launch));
            launch.args.push(bits);
        }
        self.kernel.args.push(scalar);
        Expr::new(scalar, Op::Arg(self.kernel.args.len() - 1), [])
    }

    /// One of `values`, known at compile time or only at launch.
    fn parameter(&mut self, scalar: Scalar, values: &[i64]) -> Expr {
        match self.chance(50) {
            true => Expr::number(scalar, self.pick(values)),
            false => self.arg(scalar, |rng, _| values[rng.usize(..values.len())] as u64),
        }
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    fn some_type(&mut self) -> Type {
        self.types[self.rng.usize(..self.types.len())]
    }

    fn some_shape(&mut self) -> Shape {
        if self.chance(40) {
            Shape::Uniform
        } else {
            Shape::Varying
        }
    }
}
