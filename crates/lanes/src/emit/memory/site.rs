//! One access to memory in the kernel, and how its lanes lie there.

use crate::emit::values::{Values, guards};
use crate::emit::writer::{Reg, Writer};
use crate::ir::{Access, Op, Type, Value};
use crate::passes::MOST_FIELDS;
use crate::{MARGIN, Tactics};

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    /// All at one address.
    Same,
    Ascending,
    Descending,
    /// Ascending, with this many elements for each lane.
    Dense(u32),
    /// This many bytes apart.
    Strided(i64),
    Scattered,
}

pub struct Site {
    pub value: Value,
    pub address: Value,
    /// Each lane accesses `count` neighbours of this type.
    pub ty: Type,
    pub count: u32,
    pub access: Access,
    pub pattern: Pattern,
    /// Whether it is in local or private memory.
    pub is_scratch: bool,
}

impl Site {
    pub fn new(v: &Values, value: Value) -> Site {
        let (inst, ty) = (&v.function[value], v.function.accessed_type(value));
        let (address, count, size) = (inst.args[0], inst.fields(), i64::from(ty.bytes()));
        let pattern = |stride: i64| match (stride / size, count) {
            _ if stride % size != 0 => Pattern::Strided(stride),
            (0, _) => Pattern::Same,
            (1, 1) => Pattern::Ascending,
            (-1, 1) => Pattern::Descending,
            (pitch @ 2..=MOST_FIELDS, _) if count <= pitch as u32 => Pattern::Dense(pitch as u32),
            _ => Pattern::Strided(stride),
        };
        let is_scratch = v.plan.roots.is_scratch(v.function, address);
        Site {
            value,
            address,
            ty,
            count,
            access: match inst.op {
                // Only one thread sees scratch memory, and its lanes run in step.
                Op::Load(access) | Op::Store(access) if !is_scratch => access,
                _ => Access::plain(1),
            },
            pattern: v.shapes[address]
                .stride()
                .map_or(Pattern::Scattered, pattern),
            is_scratch,
        }
    }

    pub fn is_contiguous(&self) -> bool {
        matches!(self.pattern, Pattern::Ascending | Pattern::Descending)
    }

    /// Whether vector instructions can make it.
    pub fn is_simple(&self) -> bool {
        self.access.is_plain() && self.ty.is_regular()
    }

    /// Such an access is rare, or follows a call for each lane, so short code suits it best.
    pub fn is_redirected(&self, v: &Values) -> bool {
        let root = v.plan.roots.of(self.address);
        matches!(v.function[root].op, Op::Redirect(_))
    }

    /// Whether inactive lanes may take part, since they cannot leave the scratch memory's margins.
    pub fn may_overreach(&self, v: &Values) -> bool {
        let is_near = |stride: i64| stride.unsigned_abs() <= MARGIN / u64::from(v.width);
        self.is_scratch && v.shapes[self.address].stride().is_some_and(is_near)
    }

    pub fn can_be_masked(&self, v: &Values) -> bool {
        let machine = &v.plan.machine;
        machine.has_mask_registers || (machine.has_masked_memory && self.ty.bytes() >= 4)
    }

    /// Whether one instruction is to gather or scatter its lanes.
    pub fn has_instruction(&self, v: &Values) -> bool {
        let fits = self.count == 1 && matches!(self.ty.bytes(), 4 | 8);
        fits && v.plan.uses(Tactics::GATHER_INSTRUCTIONS)
    }

    /// The test for a form that relies on the address being linear, and perhaps on a full mask.
    pub fn fast_test(&self, v: &mut Values, needs_all_lanes: bool) -> Option<Reg> {
        let all = needs_all_lanes.then(|| v.out.all_active()).flatten();
        let guard = guards::test(v, self.address, needs_all_lanes || v.out.is_full());
        v.out.all_of(all.into_iter().chain(guard))
    }

    /// The lowest address of a contiguous access.
    pub fn start(&self, v: &mut Values) -> Reg {
        let (first, descends) = (v.first(self.address), self.pattern == Pattern::Descending);
        let below = if descends { v.width - 1 } else { 0 };
        v.out.offset_by(&first, -i64::from(below * self.ty.bytes()))
    }

    /// Turns a vector from the order of the lanes to that of memory, or back.
    pub fn oriented(&self, out: &mut Writer, vector: Reg) -> Reg {
        match self.pattern {
            Pattern::Descending => out.permute(&vector, (0..vector.ty.count()).rev()),
            _ => vector,
        }
    }

    /// The words of a load or store instruction before its operands, and after them.
    pub fn words(&self) -> (String, String) {
        let volatile = if self.access.volatile {
            " volatile"
        } else {
            ""
        };
        let align = self.access.align;
        match self.access.ordering {
            Some(order) => (
                format!(" atomic{volatile}"),
                format!(" {order}, align {align}"),
            ),
            None => (volatile.to_owned(), ", align 1".to_owned()),
        }
    }
}
