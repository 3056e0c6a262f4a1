//! LLVM contexts, and recovery from the errors that LLVM reports through them.

use std::cell::{Cell, RefCell};
use std::collections::hash_map::{Entry, HashMap};
use std::ffi::c_void;
use std::rc::Rc;
use std::sync::Once;

use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target_machine::LLVMTargetMachineRef;

use crate::target::Machine;
use crate::{Effort, Target, take_message};
use ursa_ir::{Error, Result};
use ursa_os::recover::{Stopped, recoverable, uninterrupted};

/// Owns the types and constants of modules. Only modules of one context can be linked.
#[derive(Clone)]
pub struct Context(Rc<Shared>);

struct Shared {
    raw: LLVMContextRef,
    errors: RefCell<Vec<String>>,
    warnings: RefCell<Vec<String>>,
    machines: RefCell<HashMap<(Target, Effort), Machine>>,
    /// LLVM gave up in the middle of a call, so nothing in the context may be touched again.
    abandoned: Cell<bool>,
}

impl Default for Context {
    fn default() -> Self {
        static START: Once = Once::new();
        let start = || {
            crate::target::register_host();
            crate::options::set();
            crate::failure::install_handlers();
        };
        uninterrupted(|| START.call_once(start));
        let shared = Rc::new(Shared {
            // SAFETY: no precondition.
            raw: unsafe { LLVMContextCreate() },
            errors: RefCell::default(),
            warnings: RefCell::default(),
            machines: RefCell::default(),
            abandoned: Cell::new(false),
        });
        let state = Rc::as_ptr(&shared).cast_mut().cast();
        // SAFETY: `shared` outlives the context. Without a handler LLVM exits on an error.
        unsafe { LLVMContextSetDiagnosticHandler(shared.raw, Some(record), state) };
        Self(shared)
    }
}

impl Context {
    pub(crate) fn raw(&self) -> LLVMContextRef {
        assert!(!self.is_abandoned(), "LLVM failed in this context");
        self.0.raw
    }

    pub(crate) fn is_abandoned(&self) -> bool {
        self.0.abandoned.get()
    }

    pub(crate) fn take_warnings(&self) -> Vec<String> {
        self.0.warnings.take()
    }

    /// A code generator that is this context's for as long as it lives.
    pub(crate) fn machine(&self, target: &Target, effort: Effort) -> Result<LLVMTargetMachineRef> {
        let mut machines = self.0.machines.borrow_mut();
        Ok(match machines.entry((target.clone(), effort)) {
            Entry::Occupied(known) => known.get().0,
            Entry::Vacant(place) => place.insert(Machine::borrow(target, effort)?).0,
        })
    }

    /// Makes a call into LLVM. After a fatal error, or when memory runs out, the context leaks.
    pub(crate) fn guarded<T>(&self, call: impl FnOnce() -> T) -> Result<T> {
        // SAFETY: only the abandoned context can refer to the frames that are dropped.
        let outcome = unsafe { recoverable(call) };
        let errors = self.0.errors.take();
        match outcome {
            Ok(value) if errors.is_empty() => Ok(value),
            Ok(_) => Err(Error::Backend(errors.join("\n"))),
            Err(cause) => {
                self.0.abandoned.set(!matches!(cause, Stopped::NoRoom(_)));
                Err(cause.into())
            }
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if !self.abandoned.get() {
            // SAFETY: every module holds its context, so none is left.
            unsafe { LLVMContextDispose(self.raw) };
            for (kind, machine) in self.machines.take() {
                machine.give_back(kind);
            }
        }
    }
}

extern "C" fn record(diagnostic: LLVMDiagnosticInfoRef, state: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the state that was registered with this handler.
    unsafe {
        let shared = &*state.cast::<Shared>();
        let list = match LLVMGetDiagInfoSeverity(diagnostic) {
            LLVMDiagnosticSeverity::LLVMDSError => &shared.errors,
            LLVMDiagnosticSeverity::LLVMDSWarning => &shared.warnings,
            _ => return,
        };
        let text = take_message(LLVMGetDiagInfoDescription(diagnostic));
        list.borrow_mut().push(text);
    }
}
