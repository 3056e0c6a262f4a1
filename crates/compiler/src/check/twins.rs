//! Keeps track of the unset bytes of private arrays, in a twin of each: a byte there is all ones
//! while its counterpart is unset.

use std::collections::HashMap;

use ursa_ir::graph::closure;
use ursa_llvm::{IntPredicate, MemoryUse, Opcode, Value};

use super::helpers::HELPER_PREFIX;
use super::pass::Pass;
use super::unset;
use crate::bases::base_of;

/// A load of more pieces is taken to be set.
const MOST_PIECES: u64 = 16;

pub struct Twins<'m>(HashMap<Value<'m>, Value<'m>>);

/// The twin of what an access touches.
struct Place<'m> {
    address: Value<'m>,
    /// Whether the access is made at all. If not, the address is the twin's start.
    fits: Value<'m>,
    bytes: u64,
    align: u32,
}

impl<'m> Twins<'m> {
    /// For the variables that start unset, and that nothing can write unseen.
    pub fn new(pass: &Pass<'_, 'm>) -> Self {
        let module = pass.module;
        let is_marked = |variable: Value| {
            let mut written = variable
                .users()
                .filter_map(|it| it.filler().or(it.stored_value()));
            written.any(unset::is_marker)
        };
        let variables = pass.function.instructions().filter(|it| it.is_alloca());
        let variables = Vec::from_iter(variables.filter(|&it| is_marked(it)));
        let twin = |variable: Value<'m>| {
            let bytes = module.object_bytes(variable)?;
            let (build, align) = (pass.start().builder(), variable.alignment() as u32);
            stays_in_sight(pass, variable, bytes).then(|| {
                let twin = build.variable(8, bytes, align);
                (variable, twin)
            })
        };
        Self(variables.into_iter().filter_map(twin).collect())
    }

    pub fn has(&self, variable: Value<'m>) -> bool {
        self.0.contains_key(&variable)
    }

    fn place(&self, pass: &Pass<'_, 'm>, at: Value<'m>, used: &MemoryUse<'m>) -> Option<Place<'m>> {
        let (variable, build) = (base_of(used.address), at.builder());
        let (twin, bytes) = (*self.0.get(&variable)?, used.bytes.filter(|&it| it > 0)?);
        let room = pass.module.object_bytes(variable)? - (bytes - 1);
        let align = if used.is_block { 1 } else { used.align };
        let offset = pass.offset(at, used.address, variable);
        let fits = pass.fits(at, offset, room as usize, align as usize);
        let offset = build.select(fits, at.insert_address_of(offset), build.int(64, 0));
        Some(Place {
            address: build.offset(twin, offset),
            fits,
            bytes,
            align: used.align.min(variable.alignment() as u32),
        })
    }

    /// Whether all the bytes that a load reads are unset.
    pub fn is_unset(
        &self,
        pass: &Pass<'_, 'm>,
        load: Value<'m>,
        used: &MemoryUse<'m>,
    ) -> Option<Value<'m>> {
        let (place, build) = (self.place(pass, load, used)?, load.builder());
        let piece = 1u32 << (place.bytes | 8).trailing_zeros();
        let (count, ones) = (place.bytes / u64::from(piece), build.int(8 * piece, !0));
        let is_unset = |index| {
            let address = build.offset(place.address, build.int(64, index * u64::from(piece)));
            let bits = build.load(8 * piece, address, piece.min(place.align));
            build.compare(IntPredicate::LLVMIntEQ, bits, ones)
        };
        let all = |so_far, each| build.and(so_far, each);
        (count <= MOST_PIECES).then(|| (0..count).map(is_unset).fold(place.fits, all))
    }

    /// Follows a store, a fill or a copy. `is_unset` tells of the value or the byte.
    pub fn write(
        &self,
        pass: &Pass<'_, 'm>,
        instruction: Value<'m>,
        uses: &[MemoryUse<'m>],
        is_unset: Option<Value<'m>>,
    ) -> Option<()> {
        let (written, build) = (uses.last().filter(|it| it.writes)?, instruction.builder());
        let to = self.place(pass, instruction, written)?;
        if let [source, _] = uses
            && let Some(from) = self.place(pass, instruction, source)
        {
            // A copy with a wrong end is reported, and must not lead to further reports.
            let address = build.select(build.and(to.fits, from.fits), from.address, to.address);
            let plain = [source, written].map(|it| pass.is_plainly_inside(it)) == [true; 2];
            let (address, align) = match plain {
                true => (from.address, to.align.min(from.align)),
                false => (address, 1),
            };
            build.copy(to.address, address, to.bytes, align);
            return Some(());
        }
        let is_unset = build.and(is_unset.unwrap_or(build.int(1, 0)), to.fits);
        match to.bytes {
            1 | 2 | 4 | 8 => {
                let bits = build.resize(is_unset, 8 * to.bytes as u32);
                build.store(bits, to.address, to.align)
            }
            _ => build.fill(to.address, build.resize(is_unset, 8), to.bytes, to.align),
        }
        Some(())
    }
}

/// Whether every pointer into the variable is used only for accesses that are traced back to it.
fn stays_in_sight(pass: &Pass, variable: Value, size: u64) -> bool {
    let derives = |user: &Value| user.offset_from().is_some() || user.choices().is_some();
    let pointers = closure([variable], |it| it.users().filter(derives).collect());
    let is_seen = |pointer: Value, user: Value| {
        let name = user.callee().map(Value::name).unwrap_or_default();
        let mut uses = pass.module.memory_uses(user);
        uses.retain(|used| used.address == pointer);
        let is_small = |used: &MemoryUse| used.bytes.is_some_and(|bytes| bytes <= size);
        let mentions = user.operands().filter(|&it| it == pointer).count();
        derives(&user)
            || user.opcode() == Some(Opcode::LLVMICmp)
            || name.starts_with("llvm.lifetime")
            || name.starts_with(HELPER_PREFIX)
            || uses.len() == mentions && uses.iter().all(is_small)
    };
    pointers.into_iter().all(|pointer| {
        base_of(pointer) == variable && pointer.users().all(|user| is_seen(pointer, user))
    })
}
