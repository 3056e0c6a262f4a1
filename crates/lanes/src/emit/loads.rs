//! Loads: the quickest form that the address's shape allows, under a test if it needs one, and a
//! gather or a loop over the active lanes for the chunks that fail the test.

use super::Emitter;
use super::masks::Mask;
use super::writer::{Reg, Ty};
use crate::MARGIN;
use crate::Tactics;
use crate::ir::{Access, Type, Value};
use crate::passes::{MOST_FIELDS, ROW_BYTES};

/// How the lanes of an access lie in memory.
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

/// The words of a load or store instruction before its operands, and after them.
pub fn access_words(access: Access) -> (String, String) {
    let volatile = if access.volatile { " volatile" } else { "" };
    match access.ordering {
        Some(ordering) => (
            format!(" atomic{volatile}"),
            format!(" {ordering}, align {}", access.align),
        ),
        None => (volatile.to_owned(), ", align 1".to_owned()),
    }
}

impl Emitter<'_> {
    pub(super) fn pattern(&self, address: Value, ty: Type, count: u32) -> Pattern {
        let Some(linear) = self.shapes[address].linear() else {
            return Pattern::Scattered;
        };
        let size = i64::from(ty.bytes());
        let pitch = if linear.stride % size == 0 {
            linear.stride / size
        } else {
            i64::MAX
        };
        match (pitch, count) {
            (0, _) => Pattern::Same,
            (1, 1) => Pattern::Ascending,
            (-1, 1) => Pattern::Descending,
            (2..=MOST_FIELDS, _) if i64::from(count) <= pitch => Pattern::Dense(pitch as u32),
            _ => Pattern::Strided(linear.stride),
        }
    }

    pub(super) fn is_full(&self) -> bool {
        matches!(self.place.mask, Mask::Full)
    }

    /// Whether inactive lanes may take part, since they cannot leave the scratch memory's margins.
    pub(super) fn may_overreach(&self, address: Value) -> bool {
        let stride = self.shapes[address]
            .linear()
            .map(|linear| linear.stride.unsigned_abs());
        let is_near = stride.is_some_and(|stride| stride <= MARGIN / u64::from(self.width));
        is_near && self.roots.is_scratch(self.function, address)
    }

    pub(super) fn can_mask(&self, ty: Type) -> bool {
        self.machine.has_mask_registers || (self.machine.has_masked_memory && ty.bytes() >= 4)
    }

    /// Whether one instruction gathers `count` fields of this type, and one scatters them.
    pub(super) fn has_gather_instruction(&self, ty: Type, count: u32) -> bool {
        self.plan.uses(Tactics::GATHER_INSTRUCTIONS) && count == 1 && matches!(ty.bytes(), 4 | 8)
    }

    /// The test for an access that relies on the address's linear form, and perhaps on a full mask.
    pub(super) fn fast_test(&mut self, address: Value, needs_all_lanes: bool) -> Option<Reg> {
        let all = if needs_all_lanes {
            self.all_active()
        } else {
            None
        };
        let guard = self.guard(address, needs_all_lanes || self.is_full());
        self.out.all_of(all.into_iter().chain(guard))
    }

    /// The lowest address of a contiguous access.
    pub(super) fn contiguous_start(&mut self, address: Value, ty: Type, pattern: Pattern) -> Reg {
        let first = self.first(address);
        let below = if pattern == Pattern::Descending {
            self.width - 1
        } else {
            0
        };
        self.out.offset_by(&first, -i64::from(below * ty.bytes()))
    }

    /// Turns a vector from the order of the lanes to that of memory, or back.
    pub(super) fn oriented(&mut self, vector: &Reg, pattern: Pattern) -> Reg {
        match pattern {
            Pattern::Descending => self.out.permute(vector, (0..self.width).rev()),
            _ => vector.clone(),
        }
    }

    pub(super) fn load(&mut self, load: Value, access: Access, count: u32) -> Vec<Reg> {
        let (address, ty) = (
            self.function[load].args[0],
            self.function.accessed_type(load),
        );
        let scalars = |this: &mut Self, start: &Reg| this.load_scalars(start, access, ty, count);
        if self.shapes[load].is_uniform() {
            let start = self.first(address);
            self.follow_stream(load, &start);
            return scalars(self, &start);
        }
        let one_by_one = |this: &mut Self| {
            this.lanewise(&[address], &vec![ty; count as usize], |this, lane| {
                scalars(this, &lane[0])
            })
        };
        let pattern = self.pattern(address, ty, count);
        let is_irregular = matches!(pattern, Pattern::Strided(_) | Pattern::Scattered);
        if self.is_redirected(address) {
            return one_by_one(self);
        }
        self.counts.gathers += u32::from(is_irregular);
        if !access.is_plain()
            || !ty.is_regular()
            || (is_irregular && !self.plan.uses(Tactics::STRAIGHT_GATHERS))
        {
            return one_by_one(self);
        }
        let is_contiguous = matches!(pattern, Pattern::Ascending | Pattern::Descending);
        if is_contiguous {
            self.prefetch(load);
        } else if let Pattern::Dense(pitch) = pattern {
            self.prefetch_structs(address, pitch * ty.bytes());
        }
        let copes = self.may_overreach(address) || (is_contiguous && self.can_mask(ty));
        let test = match pattern {
            Pattern::Scattered => {
                let gather = |this: &mut Self| this.gather(address, ty, count);
                let lucky = (count == 1).then(|| self.happens_to_be_contiguous(address, ty));
                let Some((test, start)) = lucky.flatten() else {
                    return gather(self);
                };
                let whole = |this: &mut Self| vec![this.out.load(this.lanes_of(ty), &start)];
                return self.either(&test, whole, gather);
            }
            Pattern::Same => self.guard(address, false),
            _ => self.fast_test(address, !copes),
        };
        if pattern == Pattern::Ascending && test.is_none() && self.is_full() {
            let start = self.first(address);
            self.place.loaded_from.insert(load, start);
        }
        let all_at_once = |this: &mut Self| {
            let first = this.first(address);
            match pattern {
                Pattern::Same => scalars(this, &first)
                    .iter()
                    .map(|s| this.out.splat(s, this.width))
                    .collect(),
                Pattern::Dense(pitch) => this.load_dense(&first, ty, count, pitch),
                Pattern::Strided(stride) => this.load_strided(&first, stride, ty, count),
                _ => vec![this.load_contiguous(address, ty, pattern)],
            }
        };
        let anywhere = |this: &mut Self| match this.has_gather_instruction(ty, count) {
            true => this.gather(address, ty, count),
            false => one_by_one(this),
        };
        self.choose(test, all_at_once, anywhere)
    }

    fn load_scalars(&mut self, start: &Reg, access: Access, ty: Type, count: u32) -> Vec<Reg> {
        let (before, after) = access_words(access);
        let field = |index: u32| {
            let address = self.out.offset_by(start, (index * ty.bytes()).into());
            self.out
                .op(ty, format_args!("load{before} {ty}, {address}{after}"))
        };
        (0..count).map(field).collect()
    }

    fn load_contiguous(&mut self, address: Value, ty: Type, pattern: Pattern) -> Reg {
        let (start, vector) = (
            self.contiguous_start(address, ty, pattern),
            self.lanes_of(ty),
        );
        let loaded = if self.is_full() || self.may_overreach(address) || !self.can_mask(ty) {
            self.out.load(vector, &start)
        } else {
            let lanes = self.active_lanes();
            let lanes = self.oriented(&lanes, pattern);
            self.out
                .intrinsic(vector, "masked.load", &[&start, &lanes, &vector.zero()])
        };
        self.oriented(&loaded, pattern)
    }

    /// Reads no byte past the last lane's last field.
    fn load_dense(&mut self, start: &Reg, ty: Type, count: u32, pitch: u32) -> Vec<Reg> {
        if ty.bytes() * pitch == 16 && count == pitch {
            return self.load_strided(start, 16, ty, count);
        }
        let (whole, unread) = (self.width * pitch, pitch - count);
        let pieces = if unread == 0 {
            [
                self.out.load(Ty::vector(ty, whole), start),
                Ty::vector(ty, whole).named("poison"),
            ]
        } else {
            [0, whole / 2 - unread].map(|skipped| {
                let address = self.out.offset_by(start, (skipped * ty.bytes()).into());
                self.out.load(Ty::vector(ty, whole / 2), &address)
            })
        };
        let position = |element: u32| {
            if element < whole / 2 {
                element
            } else {
                element + unread
            }
        };
        let field = |index: u32| {
            let picks = (0..self.width).map(|lane| position(lane * pitch + index));
            self.out.shuffle(&pieces[0], &pieces[1], picks)
        };
        (0..count).map(field).collect()
    }

    /// One lane's fields, in pieces: short vectors where they are to be transposed, else scalars.
    fn load_row(&mut self, address: &Reg, ty: Type, count: u32) -> Vec<Reg> {
        let per_piece = (ROW_BYTES as u32 / ty.bytes()).max(1);
        let piece = |first: u32| {
            let count = per_piece.min(count - first);
            let start = self.out.offset_by(address, (first * ty.bytes()).into());
            match self.transposes(ty, count) {
                true => vec![self.out.load(Ty::vector(ty, count), &start)],
                false => self.load_scalars(&start, Access::plain(1), ty, count),
            }
        };
        (0..count)
            .step_by(per_piece as usize)
            .flat_map(piece)
            .collect()
    }

    fn join_rows(&mut self, rows: &[Vec<Reg>]) -> Vec<Reg> {
        let fields = |index: usize| {
            let column: Vec<_> = rows.iter().map(|row| row[index].clone()).collect();
            match column[0].ty.lanes {
                Some(_) => self.rows_to_fields(&column),
                None => vec![self.out.build_vector(&column)],
            }
        };
        (0..rows[0].len()).flat_map(fields).collect()
    }

    pub(super) fn lane_address(&mut self, first: &Reg, stride: i64, lane: usize) -> Reg {
        self.out.offset_by(first, stride.wrapping_mul(lane as i64))
    }

    fn load_strided(&mut self, first: &Reg, stride: i64, ty: Type, count: u32) -> Vec<Reg> {
        let lanes = 0..self.width as usize;
        let row = |lane| {
            let address = self.lane_address(first, stride, lane);
            self.load_row(&address, ty, count)
        };
        let rows: Vec<_> = lanes.map(row).collect();
        self.join_rows(&rows)
    }

    fn gather(&mut self, address: Value, ty: Type, count: u32) -> Vec<Reg> {
        if self.has_gather_instruction(ty, count) {
            let (addresses, lanes) = (self.vector(address), self.active_lanes());
            let zero = self.lanes_of(ty).zero();
            return vec![self.out.intrinsic(
                zero.ty,
                "masked.gather",
                &[&addresses, &lanes, &zero],
            )];
        }
        // The inactive lanes repeat an active one's load, which needs no branch.
        let safe_indices = |this: &mut Self, leaf| {
            let vector = this.plain_vector(leaf);
            if this.is_full() {
                return vector;
            }
            let bits = this.active_bits();
            let lane = this.out.intrinsic(Type::I64, "cttz", &[&bits, &"i1 true"]);
            let safe = this.out.extract(&vector, &lane);
            let safe = this.out.splat(&safe, this.width);
            this.where_active(&vector, &safe)
        };
        let rows = self.unrolled(&[address], safe_indices, |this, _, lane| {
            this.load_row(&lane[0], ty, count)
        });
        self.join_rows(&rows)
    }
}
