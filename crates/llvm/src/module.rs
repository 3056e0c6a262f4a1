//! Modules: parsing, linking and optimising.

use std::ffi::CStr;
use std::fmt;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::core::*;
use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use llvm_sys::prelude::*;
use llvm_sys::transforms::pass_builder::*;

use crate::target::{LAYOUT, TRIPLE};
use crate::{Context, Effort, Target, c_string, take_message};
use ursa_ir::{Error, Result};

/// A module of LLVM IR, with the host's triple and data layout. `Display` prints it as text.
///
/// After a call has failed the module is only good for dropping.
pub struct Module {
    raw: LLVMModuleRef,
    context: Context,
}

impl Module {
    /// Parses text or bitcode in a context of its own, without verifying it.
    pub fn parse(ir: impl AsRef<[u8]>) -> Result<Self> {
        Self::parse_in(&Context::default(), ir)
    }

    /// Parses text or bitcode, without verifying it.
    pub fn parse_in(context: &Context, ir: impl AsRef<[u8]>) -> Result<Self> {
        let (ir, raw_context) = (ir.as_ref(), context.raw());
        let (mut raw, mut message) = (null_mut(), null_mut());
        // The parser gives unaligned accesses their alignment from the layout, so it comes first.
        let header = match ir.starts_with(b"BC\xc0\xde") {
            true => String::new(),
            false => format!("target datalayout = {LAYOUT:?} "),
        };
        let ir = [header.as_bytes(), ir].concat();
        // SAFETY: the buffer is a NUL-terminated copy, which the parser does not keep.
        let failed = context.guarded(|| unsafe {
            let (start, name) = (ir.as_ptr().cast(), c"module".as_ptr());
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(start, ir.len(), name);
            let failed = llvm_sys::ir_reader::LLVMParseIRInContext2(
                raw_context,
                buffer,
                &mut raw,
                &mut message,
            );
            LLVMDisposeMemoryBuffer(buffer);
            failed != 0
        })?;
        // SAFETY: LLVM has set the message or the module.
        unsafe {
            if failed {
                return Err(Error::Backend(take_message(message)));
            }
            LLVMSetTarget(raw, TRIPLE.as_ptr());
            LLVMSetDataLayout(raw, LAYOUT.as_ptr());
        }
        let context = context.clone();
        Ok(Self { raw, context })
    }

    pub(crate) fn raw(&self) -> LLVMModuleRef {
        assert!(!self.context.is_abandoned(), "LLVM failed in this module");
        self.raw
    }

    /// The context in which to parse a module that is to be linked into this one.
    pub fn context(&self) -> &Context {
        &self.context
    }

    pub(crate) fn has_metadata(&self, name: &str) -> bool {
        // SAFETY: the module is live, and LLVM reads only `name`'s bytes.
        !unsafe { LLVMGetNamedMetadata(self.raw(), name.as_ptr().cast(), name.len()) }.is_null()
    }

    pub fn has_debug_info(&self) -> bool {
        self.has_metadata("llvm.dbg.cu")
    }

    /// Checks that the IR is well formed, which LLVM's passes and code generator take for granted.
    /// Any edit through a handle may break it, so they are never run without this check.
    /// If only the debug information is at fault, that is dropped.
    pub fn verify(&self) -> Result<()> {
        self.run_verifier().or_else(|_| {
            // SAFETY: the module is live, and this deletes no value.
            unsafe { llvm_sys::debuginfo::LLVMStripModuleDebugInfo(self.raw()) };
            self.run_verifier()
        })
    }

    fn run_verifier(&self) -> Result<()> {
        let action = LLVMVerifierFailureAction::LLVMReturnStatusAction;
        let mut message = null_mut();
        // SAFETY: the module is live, and the message is ours to free.
        unsafe {
            let broken = LLVMVerifyModule(self.raw(), action, &mut message) != 0;
            let message = take_message(message);
            if broken {
                Err(Error::Backend(message))
            } else {
                Ok(())
            }
        }
    }

    /// Moves the definitions of `other`, which must share this module's context, into this one.
    pub fn link(&mut self, other: Module) -> Result<()> {
        assert_eq!(self.context.raw(), other.context.raw());
        let mut other = ManuallyDrop::new(other);
        let (into, from) = (self.raw(), other.raw());
        // SAFETY: the linker consumes the module, so only the context is left to drop.
        unsafe { std::ptr::drop_in_place(&mut other.context) };
        // SAFETY: both modules are live and distinct. A failure arrives as a diagnostic.
        let link = || unsafe { llvm_sys::linker::LLVMLinkModules2(into, from) };
        self.context.guarded(link).map(drop)
    }

    /// Parses `ir` and links it into this module.
    pub fn link_ir(&mut self, ir: impl AsRef<[u8]>) -> Result<()> {
        self.link(Self::parse_in(&self.context, ir)?)
    }

    /// Runs a pipeline, written as for `opt -passes=`.
    pub fn run_passes(&mut self, target: &Target, pipeline: &str) -> Result<()> {
        self.verify()?;
        let (raw, pipeline) = (self.raw(), c_string(pipeline)?);
        // Passes pay no heed to the effort, so this is the machine that the first code needs anyway.
        let machine = self.context.machine(target, Effort::Less)?;
        // SAFETY: the module, machine and options are live for the call; the error is consumed.
        self.context.guarded(|| unsafe {
            let options = LLVMCreatePassBuilderOptions();
            let error = LLVMRunPasses(raw, pipeline.as_ptr(), machine, options);
            LLVMDisposePassBuilderOptions(options);
            if error.is_null() {
                return Ok(());
            }
            let message = LLVMGetErrorMessage(error);
            let text = CStr::from_ptr(message).to_string_lossy().into_owned();
            LLVMDisposeErrorMessage(message);
            Err(Error::Backend(text))
        })?
    }

    /// The module as bitcode.
    pub fn to_bitcode(&self) -> Vec<u8> {
        // SAFETY: the module is live, and the buffer is new.
        unsafe {
            take_buffer(llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer(
                self.raw(),
            ))
        }
    }
}

impl fmt::Display for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // SAFETY: the module is live, and the text is ours to free.
        formatter.write_str(&unsafe { take_message(LLVMPrintModuleToString(self.raw())) })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        if !self.context.is_abandoned() {
            // SAFETY: this is the module's only owner, and its context is dropped after it.
            unsafe { LLVMDisposeModule(self.raw) };
        }
    }
}

/// # Safety
/// `buffer` is live, and nothing else frees it.
pub(crate) unsafe fn take_buffer(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    // SAFETY: the start and size describe the live buffer.
    unsafe {
        let start = LLVMGetBufferStart(buffer).cast::<u8>();
        let bytes = std::slice::from_raw_parts(start, LLVMGetBufferSize(buffer)).to_vec();
        LLVMDisposeMemoryBuffer(buffer);
        bytes
    }
}
