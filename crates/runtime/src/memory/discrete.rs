//! Reports the host's accesses to a checked GPU's device memory.

use ursa_exec::check::FaultKind;

use super::watched::{self, Watched};
use crate::CompilerError;
use crate::check::pages::{self, Guarded};
use crate::check::{self, Report, Stack};
use crate::os::fault::{self, Fault, Turn, Verdict};
use crate::os::isolated;

/// # Safety
/// The block is [`Watched::in_pages`], and outlives the result.
pub unsafe fn guard(block: &Watched) -> Guarded {
    fault::watch(Turn::First, report);
    // SAFETY: as the caller promises.
    unsafe { Guarded::new(block.address(), block.room()) }
}

fn report(fault: &Fault) -> Verdict {
    let is_data = |&address: &usize| fault.signal == libc::SIGSEGV && address != fault.instruction;
    let address = fault.address.filter(is_data);
    let Some((address, start)) = address.zip(address.and_then(pages::expose)) else {
        return Verdict::Unknown;
    };
    // The program was using its own data, so it is not inside the allocator or inside Ursa.
    let _ = isolated(|| {
        let (stack, objects) = (
            Stack::at_fault(fault.instruction),
            watched::objects_at(start),
        );
        let finding = (FaultKind::HostAccess, String::new(), Ok(stack.place()));
        if let Some(object) = objects.first() {
            check::print_if_new(finding, || {
                Report::of_host_access(address, object)
                    .with_stack("used", Some(&stack))
                    .with_stack("allocated", watched::stack(object).as_ref())
            });
        }
        Ok::<_, CompilerError>(())
    });
    Verdict::Mended
}
