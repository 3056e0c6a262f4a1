//! Relocations and jumps on AArch64.

use object::elf::*;

use super::Reference;

pub const STUB_BYTES: usize = 12;

/// Code at `address` that jumps to the address stored at `slot`.
pub fn stub(address: u64, slot: u64) -> Option<[u8; STUB_BYTES]> {
    // adrp x16, slot; ldr x16, [x16, :lo12:slot]; br x16
    let words = [
        0x9000_0010 | page(slot, address)?,
        0xf940_0210 | low_bits(slot, 3),
        0xd61f_0200,
    ];
    words.map(u32::to_le_bytes).as_flattened().try_into().ok()
}

/// Patches the start of `place`. `None` if the kind is unknown or the target out of reach.
pub fn relocate(kind: RelocationType, place: &mut [u8], to: &Reference) -> Option<()> {
    let symbol = to.symbol.wrapping_add_signed(to.addend);
    let relative = |target: u64| target.wrapping_sub(to.place) as i64;
    let field = match kind {
        R_AARCH64_ABS64 => return super::put(place, symbol.to_le_bytes()),
        R_AARCH64_PREL32 => signed(relative(symbol), 32)?,
        R_AARCH64_CALL26 | R_AARCH64_JUMP26 => {
            signed(relative(to.callee.wrapping_add_signed(to.addend)) >> 2, 26)?
        }
        R_AARCH64_ADR_PREL_PG_HI21 => page(symbol, to.place)?,
        R_AARCH64_ADD_ABS_LO12_NC | R_AARCH64_LDST8_ABS_LO12_NC => low_bits(symbol, 0),
        R_AARCH64_LDST16_ABS_LO12_NC => low_bits(symbol, 1),
        R_AARCH64_LDST32_ABS_LO12_NC => low_bits(symbol, 2),
        R_AARCH64_LDST64_ABS_LO12_NC => low_bits(symbol, 3),
        R_AARCH64_LDST128_ABS_LO12_NC => low_bits(symbol, 4),
        R_AARCH64_ADR_GOT_PAGE => page(to.slot, to.place)?,
        R_AARCH64_LD64_GOT_LO12_NC => low_bits(to.slot, 3),
        _ => return None,
    };
    let word = u32::from_le_bytes(*place.first_chunk()?);
    super::put(place, (word | field).to_le_bytes())
}

/// The immediate of an `adrp` at `place`.
fn page(target: u64, place: u64) -> Option<u32> {
    let pages = signed((target >> 12) as i64 - (place >> 12) as i64, 21)?;
    Some((pages & 3) << 29 | (pages >> 2) << 5)
}

/// The immediate of an add, or of an access of `1 << scale` bytes.
fn low_bits(target: u64, scale: u32) -> u32 {
    (target as u32 & 0xfff) >> scale << 10
}

fn signed(value: i64, bits: u32) -> Option<u32> {
    let half = 1 << (bits - 1);
    (-half..half)
        .contains(&value)
        .then_some((value & (2 * half - 1)) as u32)
}

pub fn flush_instructions(address: usize, length: usize) {
    unsafe extern "C" {
        fn __clear_cache(start: usize, end: usize);
    }
    // SAFETY: the range is mapped, and the call only synchronises caches.
    unsafe { __clear_cache(address, address + length) };
}

/// The flush makes only the loading core fetch afresh. Any other must, before it runs new code.
pub fn fetch_afresh() {
    // SAFETY: a barrier, which changes no state.
    unsafe { std::arch::asm!("isb", options(nostack, preserves_flags)) };
}
