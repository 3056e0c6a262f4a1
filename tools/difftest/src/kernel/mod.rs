//! The language of generated kernels: a syntax tree that is simple to run, emit and shrink.

mod expr;
mod print;
mod stmt;
mod types;
mod wait;

pub use expr::{Expr, Id, Math, Op};
pub use stmt::{Arm, Atomic, Block, Collective, Locked, OldValue, Scope, Stmt};
pub use types::{Scalar, Space, Type};
pub use wait::{Access, Lock, Primitive};

use serde::{Deserialize, Serialize};

/// A kernel, and the launches for which it is defined and free of races.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub kernel: Kernel,
    pub launches: Vec<Launch>,
}

/// Its parameters are the scalar arguments, then the regions that are passed in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    pub dimensions: usize,
    pub required_sub_group_size: Option<u32>,
    /// The build options of a kernel that leaves its rounding to the compiler.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fast_math: Option<String>,
    pub args: Vec<Scalar>,
    pub regions: Vec<Region>,
    /// The entry point comes first.
    pub functions: Vec<Function>,
}

/// The first `parameters` variables are passed in, and a helper returns its variable 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub vars: Vec<Type>,
    pub parameters: usize,
    pub never_inline: bool,
    pub body: Block,
}

/// A piece of memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub space: Space,
    pub element: Scalar,
    /// A global buffer has no fixed size: it is just the bytes that a launch touches.
    pub bytes: u32,
    pub align: u32,
    /// A kernel parameter, not a variable.
    pub passed_in: bool,
    /// Seeds the first contents of global and constant memory; 0 gives zeros.
    pub contents: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub global: [u64; 3],
    pub local: Option<[u64; 3]>,
    pub offset: [u64; 3],
    pub args: Vec<u64>,
}

impl Kernel {
    pub fn sub_group_size(&self) -> usize {
        self.required_sub_group_size.unwrap_or(16) as usize
    }

    pub fn uses_sub_groups(&self) -> bool {
        let (mut kernel, mut found) = (self.clone(), false);
        kernel.visit_exprs(&mut |expr| {
            found |= matches!(expr.op, Op::Id(id) if id.is_of_sub_groups())
        });
        kernel.visit_blocks(&mut |block| {
            found |= block.iter().any(|stmt| {
                matches!(
                    stmt,
                    Stmt::Barrier(Scope::SubGroup)
                        | Stmt::Collective {
                            scope: Scope::SubGroup,
                            ..
                        }
                )
            });
        });
        found
    }

    /// Visits each block before the blocks inside it.
    pub fn visit_blocks(&mut self, visitor: &mut dyn FnMut(&mut Block)) {
        fn descend(block: &mut Block, visitor: &mut dyn FnMut(&mut Block)) {
            visitor(block);
            for inner in block.iter_mut().flat_map(|stmt| stmt.parts().1) {
                descend(inner, visitor);
            }
        }
        self.functions
            .iter_mut()
            .for_each(|function| descend(&mut function.body, visitor));
    }

    pub fn visit_exprs(&mut self, visitor: &mut dyn FnMut(&mut Expr)) {
        self.visit_blocks(&mut |block| {
            block
                .iter_mut()
                .flat_map(|stmt| stmt.parts().0)
                .for_each(|expr| expr.visit(visitor));
        });
    }
}

impl Region {
    /// The bits of element `index` before the launch.
    pub fn initial_element(&self, index: i64) -> u64 {
        if self.contents == 0 {
            return 0;
        }
        let seed = self
            .contents
            .wrapping_add((index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        sample(self.element, &mut fastrand::Rng::with_seed(seed))
    }
}

impl Launch {
    pub fn items(&self) -> u64 {
        self.global.iter().product()
    }

    /// A kernel that leaves the local size open must be right with a group for each work-item.
    pub fn group_shape(&self) -> [u64; 3] {
        self.local.unwrap_or([1; 3])
    }

    pub fn group_items(&self) -> u64 {
        self.group_shape().iter().product()
    }
}

/// A random value, with small ones and the edges of the type well represented. Never NaN.
pub fn sample(scalar: Scalar, rng: &mut fastrand::Rng) -> u64 {
    let sign_bit = 1u64 << (scalar.bits() - 1);
    if scalar.is_float() {
        return match rng.u32(..32) {
            0 => sign_bit,
            1 => rng.u64(..16),
            2 => scalar.round(rng.f64() * 6e4),
            3..12 => scalar.round(rng.i32(-8..9).into()),
            _ => scalar.round(rng.f64() * 16.0 - 8.0),
        };
    }
    scalar.wrap(match rng.u32(..8) {
        0 => sign_bit.wrapping_add_signed(rng.i64(-2..2)),
        1..4 => rng.i64(-2..10) as u64,
        _ => rng.u64(..),
    })
}
