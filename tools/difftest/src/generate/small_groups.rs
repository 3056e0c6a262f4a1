//! Kernels as they are written for CPUs: with groups of a few items, and long chains of arithmetic.

use super::{Generator, Role, Shape};
use crate::kernel::{Block, Math, Scalar, Stmt};

/// Each kind of kernel here comes once in so many seeds.
const PERIOD: u64 = 25;
/// Enough for the compiler to interleave items.
const LINKS: usize = 18;

/// Whether the seed's kernel has a [chain](Generator::chain), and mostly groups of one item.
pub fn is_chained(seed: u64) -> bool {
    seed % PERIOD == 13
}

/// Whether the seed's kernel has many small groups, which it sees only through its ids.
pub fn is_packed(seed: u64) -> bool {
    seed % PERIOD == 19
}

impl Generator {
    pub(super) fn prefer_chains(&mut self) {
        self.uses_groups = self.chance(85);
        let is_alone = self.chance(80);
        self.keep_groups_apart(|_| if is_alone { 1 } else { 3 }, 4..14);
        self.statements_left += 2;
    }

    pub(super) fn prefer_packing(&mut self) {
        self.uses_groups = true;
        let side = self.pick(&[1, 1, 2, 3, 4]);
        self.keep_groups_apart(|dim| [side, 2, 1][dim], 260 / side..300 / side);
    }

    /// Leaves out whatever a group does together, and gives each launch so many groups along x.
    fn keep_groups_apart(&mut self, side: impl Fn(usize) -> u64, groups: std::ops::Range<u64>) {
        let apart = super::RECIPES.into_iter().filter(|recipe| !recipe.2);
        let drawn = apart.filter(|_| self.rng.bool());
        self.recipes = drawn.map(|(recipe, weight, _)| (recipe, weight)).collect();
        self.recipes.push((Self::id_guard, 4));
        (self.uses_sub_groups, self.kernel.required_sub_group_size) = (false, None);
        for launch in &mut self.launches {
            let is_used = |dim| dim < self.kernel.dimensions;
            let local = [0, 1, 2].map(|dim| if is_used(dim) { side(dim) } else { 1 });
            (launch.local, launch.global) = (Some(local), local);
            launch.global[0] *= self.rng.u64(groups.clone());
            launch.global[1] *= if is_used(1) { 2 } else { 1 };
        }
    }

    /// A hash, perhaps through local memory, in a loop with other statements.
    pub(super) fn chain(&mut self) -> Block {
        let (shape, mut block) = (self.some_shape(), Block::new());
        let ty = self.pick(&[Scalar::I32, Scalar::I64]);
        let initial = self.cheap_value(ty.into(), Shape::Varying);
        let hash = self.bind(initial, Shape::Varying, Role::Temporary, &mut block);
        let slot = (self.uses_groups && self.chance(50)).then(|| {
            let (table, own) = (self.local_array(ty, ty.bytes()), self.local_item());
            self.member(table, own, ty.bytes())
        });
        block.extend(slot.iter().map(|it| self.store(it.clone(), hash.get())));
        let (count, counter) = self.counter(shape, &mut block);
        let body = self.loop_body(shape, |this| {
            let mut body = Block::new();
            for _ in 0..LINKS {
                let mixed = (hash.get().apply_number(Math::LShr, 7)).apply(Math::Xor, hash.get());
                body.push(hash.set(mixed.apply_number(Math::Mul, 0x2c1b_3c6d)));
            }
            body.extend(this.statement());
            if let Some(slot) = slot {
                body.push(
                    hash.set(
                        hash.get()
                            .apply(Math::Add, slot.clone().load(ty, ty.bytes())),
                    ),
                );
                let store = this.store(slot, hash.get());
                body.push(Stmt::when(this.condition(Shape::Varying), vec![store]));
            }
            body
        });
        block.push(Stmt::Loop {
            condition: counter.get().compare(Math::SLe, count),
            body,
            step: vec![self.increment(counter)],
        });
        block.push(self.absorb(hash.get()));
        block
    }

    /// Makes the output depend on which group an item is in, and on its place there.
    pub(super) fn group_ids(&mut self) -> Block {
        use crate::kernel::Id;
        let ids = [self.linear(Id::Group, Id::Groups), self.local_item()];
        Vec::from_iter(ids.into_iter().map(|id| self.absorb(id)))
    }
}
