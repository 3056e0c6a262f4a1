//! One access to memory in the kernel, and how its lanes lie there.

use std::rc::Rc;

use crate::emit::values::{Values, guards};
use crate::emit::writer::{Reg, Ty, Writer};
use crate::emit::x86::Indices;
use crate::ir::{Access, Cast, Indexed, Op, Source, Tile, Type, Value};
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
    /// At constant distances from a few addresses.
    Tiled,
    Scattered,
}

/// Offsets into less private memory than this fit 32 bits, with room to spare.
const NARROW_STATE: u64 = 1 << 30;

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
            pattern: match v.shapes[address].stride() {
                Some(stride) => pattern(stride),
                None if matches!(v.function[address].op, Op::Tiled(_)) => Pattern::Tiled,
                None => Pattern::Scattered,
            },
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
        (v.shapes[self.address].stride()).is_some_and(|stride| self.stays_near(v, stride))
    }

    /// Whether any lane may go where its own stride and another lane's index lead.
    pub fn may_share_index(&self, v: &Values) -> bool {
        match v.function[self.address].op {
            Op::Indexed(it) => it.lane_stride == 0 || self.stays_near(v, it.lane_stride),
            _ => true,
        }
    }

    fn stays_near(&self, v: &Values, stride: i64) -> bool {
        self.is_scratch && stride.unsigned_abs() <= MARGIN / u64::from(v.width)
    }

    pub fn can_be_masked(&self, v: &Values) -> bool {
        let machine = &v.plan.machine;
        machine.has_mask_registers || (machine.has_masked_memory && self.ty.bytes() >= 4)
    }

    /// Whether gather and scatter instructions take its type.
    pub fn fits_instruction(&self) -> bool {
        self.count == 1 && matches!(self.ty.bytes(), 4 | 8)
    }

    /// Whether one instruction is to gather or scatter its lanes.
    pub fn has_instruction(&self, v: &Values) -> bool {
        self.fits_instruction() && v.plan.uses(Tactics::GATHER_INSTRUCTIONS)
    }

    /// Whether [`Site::fast_test`] hardly ever fails. A loop is then the best to fall back on, as it
    /// needs no vector of addresses for LLVM to hoist.
    pub fn hardly_falls_back(&self, v: &Values, needs_all_lanes: bool) -> bool {
        (v.out.is_full() || !needs_all_lanes) && guards::hardly_fails(v, self.address)
    }

    /// The test for a form that relies on the address being linear, and perhaps on a full mask.
    pub fn fast_test(&self, v: &mut Values, needs_all_lanes: bool) -> Option<Reg> {
        let all = needs_all_lanes.then(|| v.out.all_active()).flatten();
        let guard = guards::test(v, self.address, needs_all_lanes || v.out.is_full());
        let inst = &v.function[self.address];
        let is_tile = match &inst.op {
            Op::Tiled(tile) => inst.args.get(tile.rows).map(|&holds| v.first(holds)),
            _ => None,
        };
        v.out.all_of(all.into_iter().chain(guard).chain(is_tile))
    }

    /// Where its lanes lie, if they are at constant distances but do not fill one range in order.
    pub fn tile(&self, v: &Values) -> Option<Rc<Tile>> {
        let (op, stores) = (&v.function[self.address].op, &v.function[self.value].op);
        let stride = match (op, self.pattern) {
            (Op::Tiled(tile), _) => return Some(tile.clone()),
            (_, Pattern::Strided(stride)) => stride,
            (_, Pattern::Dense(pitch)) if pitch > self.count && matches!(stores, Op::Store(_)) => {
                (pitch * self.ty.bytes()).into()
            }
            _ => return None,
        };
        Some(Rc::new(Tile::strided(stride, v.width)))
    }

    /// The addresses of the rows of its tile.
    pub fn rows(&self, v: &mut Values) -> Vec<Reg> {
        let inst = &v.function[self.address];
        match &inst.op {
            Op::Tiled(tile) => Vec::from_iter(inst.args[..tile.rows].iter().map(|&it| v.first(it))),
            _ => vec![v.first(self.address)],
        }
    }

    /// The address of each lane of its tile.
    pub fn places(&self, v: &mut Values, tile: &Tile) -> Vec<Reg> {
        let rows = self.rows(v);
        let place = |&(row, offset): &(usize, i64)| v.out.offset_by(&rows[row], offset);
        tile.places.iter().map(place).collect()
    }

    /// The addresses for a gather or scatter instruction.
    pub fn addresses(&self, v: &mut Values) -> Reg {
        match self.offsets_in_scratch(v) {
            Some((origin, offsets)) => v.out.offset(&origin, &offsets),
            None => v.vector(self.address),
        }
    }

    /// The same in the parts that x86 takes.
    pub fn indices(&self, v: &mut Values) -> Indices {
        let inst = &v.function[self.address];
        let (base, lanes, scale) = match (self.offsets_in_scratch(v), &inst.op) {
            (Some((origin, offsets)), _) => (origin, offsets, 1),
            (None, &Op::Indexed(indexed)) if is_scaled(indexed) => {
                let index = v.vector(inst.args[1]);
                let fits = index.ty.element.bits() < 32 + u32::from(indexed.signed);
                let ty = if fits { Type::I32 } else { Type::I64 };
                let index = v.out.resize(extension(indexed), &index, ty);
                (v.first(inst.args[0]), index, indexed.scale)
            }
            _ => {
                let addresses = v.vector(self.address);
                let addresses = v.out.cast(Cast::PtrToInt, &addresses, Type::I64);
                (Ty::from(Type::Ptr).named("null"), addresses, 1)
            }
        };
        Indices { base, lanes, scale }
    }

    /// Its memory's start and 32-bit offsets from there, of which an instruction takes twice as many
    /// as of 64-bit ones. In scratch memory the low bits of an offset tell the rest.
    fn offsets_in_scratch(&self, v: &mut Values) -> Option<(Reg, Reg)> {
        let (inst, root) = (&v.function[self.address], v.plan.roots.of(self.address));
        let is_small = match v.function[root].op {
            Op::Source(Source::Private(_)) => v.plan.state.chunk_bytes < NARROW_STATE,
            _ => self.is_scratch,
        };
        let is_narrow = |indexed| is_scaled(indexed) && v.function[inst.args[1]].ty.bits() <= 32;
        let indexed = match inst.op {
            Op::Indexed(indexed) if is_small && !is_narrow(indexed) => indexed,
            _ => return None,
        };
        let (origin, base, index) = (v.first(root), v.first(inst.args[0]), v.vector(inst.args[1]));
        let out = &mut v.out;
        let [from, to] = [&origin, &base].map(|it| out.cast(Cast::PtrToInt, it, Type::I32));
        let start = out.binary("sub", &to, &from);
        let start = out.broadcast(&start);
        let starts = out.binary("add", &start, &start.ty.ramp(indexed.lane_stride));
        let index = out.resize(extension(indexed), &index, Type::I32);
        let bytes = out.with_int("mul", &index, indexed.scale);
        Some((origin, out.binary("add", &starts, &bytes)))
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

/// Whether an instruction can scale its index.
fn is_scaled(indexed: Indexed) -> bool {
    indexed.lane_stride == 0 && matches!(indexed.scale, 1 | 2 | 4 | 8)
}

fn extension(indexed: Indexed) -> Cast {
    [Cast::ZExt, Cast::SExt][usize::from(indexed.signed)]
}

/// Gives zeros for the elements that are masked off.
pub fn masked_load(v: &mut Values, ty: Ty, start: &Reg, mask: &Reg) -> Reg {
    let loaded = v
        .out
        .intrinsic(ty, "masked.load", &[start, mask, &ty.zero()]);
    let is_words = ty.element != Type::Ptr && ty.bytes().is_multiple_of(4);
    if !v.plan.machine.has_mask_registers || !is_words {
        return loaded;
    }
    // LLVM 22 would fold it into an instruction with the same mask, and might unfold it with none.
    let (out, floats) = (&mut v.out, Ty::vector(Type::Float, ty.bytes() / 4));
    let cast = out.op(floats, format_args!("bitcast {loaded} to {floats}"));
    let fenced = out.intrinsic(floats, "arithmetic.fence", &[&cast]);
    out.op(ty, format_args!("bitcast {fenced} to {ty}"))
}
