//! LLVM contexts, and recovery from the errors that LLVM reports through them.

use std::cell::{Cell, RefCell};
use std::collections::hash_map::{Entry, HashMap};
use std::ffi::{CStr, c_char, c_void};
use std::rc::Rc;
use std::sync::Once;

use corosensei::{Coroutine, CoroutineResult, Yielder};
use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::core::*;
use llvm_sys::error_handling::LLVMInstallFatalErrorHandler;
use llvm_sys::prelude::*;
use llvm_sys::target_machine::LLVMTargetMachineRef;

use crate::target::Machine;
use crate::{Effort, Target, take_message};
use ursa_ir::{Error, Result};
use ursa_os::large_stack;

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

thread_local! {
    /// The way out of the LLVM call that this thread is in.
    static ESCAPE: Cell<*const Yielder<(), String>> = const { Cell::new(std::ptr::null()) };
}

impl Default for Context {
    fn default() -> Self {
        static START: Once = Once::new();
        START.call_once(|| {
            crate::target::register_host();
            // SAFETY: this copy of LLVM is ours alone, so the handler is too.
            unsafe { LLVMInstallFatalErrorHandler(Some(escape)) };
        });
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

    /// Makes a call into LLVM on a stack of its own. After a fatal error that stack is dropped
    /// without being unwound, and the context leaks.
    pub(crate) fn guarded<T>(&self, call: impl FnOnce() -> T) -> Result<T> {
        let body = |yielder: &Yielder<(), String>, ()| {
            ESCAPE.set(yielder);
            call()
        };
        // SAFETY: the coroutine ends in this function, so it outlives nothing that `call` borrows.
        let mut coroutine = unsafe { Coroutine::with_stack_unchecked(large_stack()?, body) };
        let outcome = coroutine.resume(());
        ESCAPE.set(std::ptr::null());
        let errors = self.0.errors.take();
        match outcome {
            CoroutineResult::Return(value) if errors.is_empty() => Ok(value),
            CoroutineResult::Return(_) => Err(Error::Backend(errors.join("\n"))),
            CoroutineResult::Yield(reason) => {
                self.0.abandoned.set(true);
                // SAFETY: only the abandoned context can refer to the frames that are dropped.
                unsafe { coroutine.force_reset() };
                Err(Error::Backend(reason))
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

/// LLVM ends the process if this returns.
extern "C" fn escape(reason: *const c_char) {
    // SAFETY: LLVM passes a C string, and `ESCAPE` is set only while its coroutine runs.
    unsafe {
        if let Some(yielder) = ESCAPE.get().as_ref() {
            yielder.suspend(CStr::from_ptr(reason).to_string_lossy().into_owned());
        }
    }
}
