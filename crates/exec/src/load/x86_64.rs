//! Relocations and jumps on x86-64.

use object::elf::*;

use super::Reference;

pub const STUB_BYTES: usize = 8;

/// Code at `address` that jumps to the address stored at `slot`.
pub fn stub(address: u64, slot: u64) -> Option<[u8; STUB_BYTES]> {
    let [a, b, c, d] = i32::try_from(slot.wrapping_sub(address + 6) as i64)
        .ok()?
        .to_le_bytes();
    // jmp *slot(%rip); int3; int3
    Some([0xff, 0x25, a, b, c, d, 0xcc, 0xcc])
}

/// Patches the start of `place`. `None` if the kind is unknown or the target out of reach.
pub fn relocate(kind: RelocationType, place: &mut [u8], to: &Reference) -> Option<()> {
    let absolute = |target: u64| target.wrapping_add_signed(to.addend);
    let relative = |target: u64| absolute(target).wrapping_sub(to.place) as i64;
    let near = match kind {
        R_X86_64_64 => return super::put(place, absolute(to.symbol).to_le_bytes()),
        R_X86_64_PC64 => return super::put(place, relative(to.symbol).to_le_bytes()),
        R_X86_64_PC32 => to.symbol,
        R_X86_64_PLT32 => to.callee,
        R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX => to.slot,
        _ => return None,
    };
    super::put(place, i32::try_from(relative(near)).ok()?.to_le_bytes())
}

/// Instruction fetch sees earlier stores on this architecture.
pub fn flush_instructions(_address: usize, _length: usize) {}

pub fn fetch_afresh() {}
