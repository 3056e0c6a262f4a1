//! Keeps each access inside its object.
//!
//! An access gets a quick test, against its base's bounds or else those of the object that it last
//! used, and a copy of itself for when that fails. The copy asks the host for the address to use:
//!
//! ```text
//! value = inside(address, start, room) ? *address : *access(address, base, site)
//! ```
//!
//! The test decides nothing but speed.

use ursa_llvm::Operand::{self, Null, Number};
use ursa_llvm::Value;

use super::pass::{Access, Pass};
use super::sites::Origin;

/// A wrong copy or fill that is longer gets a length of 0, rather than other memory to use.
const LONGEST_REDIRECTED: u64 = 4096;

/// Whether the access is guarded by [`block`], rather than by [`guard`].
pub fn is_long(Access { used, .. }: &Access) -> bool {
    (used.bytes).is_none_or(|bytes| used.is_block && bytes > LONGEST_REDIRECTED)
}

/// `value` has the bytes that it will write, or is null.
pub fn block<'m>(
    pass: &mut Pass<'_, 'm>,
    instruction: Value<'m>,
    access: &Access<'m>,
    site: usize,
    value: Operand<'m>,
) {
    let length = instruction.operands().nth(2).expect("it has a length");
    let (address, base, site) = (access.used.address, access.base, Number(site as u64));
    let operands = [address.into(), base.into(), site, value, length.into()];
    instruction.set_operand(2, pass.call("block", instruction, &operands));
}

/// Makes `instruction` safe as to one of its addresses. Gives the slow copy, if it made one.
pub fn guard<'m>(
    pass: &mut Pass<'_, 'm>,
    instruction: Value<'m>,
    access: &Access<'m>,
    site: usize,
) -> Option<Value<'m>> {
    let slow = quick_test(pass, instruction, access, site).map(|test| instruction.fork(test));
    let (judged, used) = (slow.unwrap_or(instruction), &access.used);
    let (address, base) = match access.site.origin {
        Origin::Private(_) => (pass.offset(judged, used.address, access.base), Null),
        _ => (used.address, access.base.into()),
    };
    let safe = pass.call(
        "access",
        judged,
        &[address.into(), base, Number(site as u64)],
    );
    judged.set_operand(used.operand, safe);
    slow
}

fn quick_test<'m>(
    pass: &mut Pass<'_, 'm>,
    instruction: Value<'m>,
    Access { used, base, site }: &Access<'m>,
    number: usize,
) -> Option<Value<'m>> {
    match site.origin {
        Origin::Private(size) | Origin::Variable(size) => {
            let offset = pass.offset(instruction, used.address, *base);
            let room = size.saturating_sub(site.bytes - 1);
            Some(pass.fits(instruction, offset, room, site.align))
        }
        Origin::Base(index) if pass.is_kernel() => {
            let bounds = pass.table.bounds(index);
            let start = pass.in_table("word", bounds, None);
            let room = pass.in_table("room", bounds + 8, Some(site.bytes));
            let operands = [used.address.into(), start, room, Number(site.align as u64)];
            Some(pass.call("inside", instruction, &operands))
        }
        Origin::Unknown if pass.is_kernel() => {
            let allowed = pass.in_table("pointer", pass.table.allowed(), None);
            let [number, align] = [number, site.align].map(|it| Number(it as u64));
            let operands = [used.address.into(), (*base).into(), allowed, number, align];
            Some(pass.call("again", instruction, &operands))
        }
        _ => None,
    }
}
