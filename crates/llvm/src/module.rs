//! Modules: parsing, linking, optimising and generating code.

use std::ffi::CStr;
use std::fmt;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::core::*;
use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use llvm_sys::prelude::*;
use llvm_sys::target_machine::{LLVMCodeGenFileType, LLVMTargetMachineEmitToMemoryBuffer};
use llvm_sys::transforms::pass_builder::*;

use crate::target::{LAYOUT, TRIPLE};
use crate::{Context, Effort, Target, Value, c_string, take_message};
use ursa_ir::{Error, Result};

/// A module of LLVM IR, with the host's triple and data layout. `Display` prints it as text.
///
/// After a call has failed the module is only good for dropping.
pub struct Module {
    raw: LLVMModuleRef,
    context: Context,
}

/// Relocatable machine code.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Object {
    /// An ELF object file.
    pub bytes: Vec<u8>,
    /// The stack frames of all its functions together: a bound on any chain of calls within it
    /// that does not recurse.
    pub frame_bytes: u64,
}

/// What a call adds to the frame that LLVM reports: the return address and the red zone.
const CALL_BYTES: u64 = 256;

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

    /// Checks that the IR is well formed, which passes and the code generator take for granted.
    pub fn verify(&self) -> Result<()> {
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

    /// Adds definitions, whose text may name any symbol of this module without declaring it.
    pub fn append(&mut self, definitions: &str) -> Result<()> {
        *self = Self::parse(self.to_string() + definitions)?;
        Ok(())
    }

    /// Deletes the function `name`, unless it is used.
    pub fn discard(&mut self, name: &str) {
        if let Some(function) = self.function(name).filter(|function| !function.is_used()) {
            // SAFETY: nothing uses the function, and no other handle borrows the module.
            unsafe { LLVMDeleteFunction(function.raw()) };
        }
    }

    /// Runs a pipeline, written as for `opt -passes=`, on a module that verifies.
    pub fn run_passes(&mut self, target: &Target, pipeline: &str) -> Result<()> {
        let (raw, pipeline) = (self.raw(), c_string(pipeline)?);
        let machine = target.machine(Effort::Default)?;
        // SAFETY: the module, machine and options are live for the call; the error is consumed.
        self.context.guarded(|| unsafe {
            let options = LLVMCreatePassBuilderOptions();
            let error = LLVMRunPasses(raw, pipeline.as_ptr(), machine.0, options);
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

    /// Generates position-independent code for a module that verifies.
    pub fn emit_object(self, target: &Target, effort: Effort) -> Result<Object> {
        let mut frame_bytes = 0;
        for function in self.functions().filter(|f| !f.is_declaration()) {
            // The C API tells a frame's size only in this warning.
            function.set_attribute("warn-stack-size", "0");
            // A frame larger than a page must not step over the stack's guard.
            function.set_attribute("probe-stack", "inline-asm");
            // The size leaves out what is skipped to align the frame.
            let variables = function.instructions().filter(|value| value.is_alloca());
            frame_bytes += CALL_BYTES + variables.map(Value::alignment).max().unwrap_or(0);
        }
        let bytes = self.emit(target, effort, LLVMCodeGenFileType::LLVMObjectFile)?;
        let warnings = self.context.take_warnings();
        let frames = warnings.iter().filter_map(|warning| frame_size(warning));
        let frame_bytes = frames.fold(frame_bytes, u64::saturating_add);
        Ok(Object { bytes, frame_bytes })
    }

    /// Generates assembly text for a module that verifies.
    pub fn emit_assembly(self, target: &Target, effort: Effort) -> Result<String> {
        let bytes = self.emit(target, effort, LLVMCodeGenFileType::LLVMAssemblyFile)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn emit(&self, target: &Target, effort: Effort, kind: LLVMCodeGenFileType) -> Result<Vec<u8>> {
        let (raw, machine) = (self.raw(), target.machine(effort)?);
        let (mut buffer, mut message) = (null_mut(), null_mut());
        // SAFETY: the module and machine are live, and LLVM sets the message or the buffer.
        self.context.guarded(|| unsafe {
            match LLVMTargetMachineEmitToMemoryBuffer(
                machine.0,
                raw,
                kind,
                &mut message,
                &mut buffer,
            ) {
                0 => Ok(take_buffer(buffer)),
                _ => Err(Error::Backend(take_message(message))),
            }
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
unsafe fn take_buffer(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    // SAFETY: the start and size describe the live buffer.
    unsafe {
        let start = LLVMGetBufferStart(buffer).cast::<u8>();
        let bytes = std::slice::from_raw_parts(start, LLVMGetBufferSize(buffer)).to_vec();
        LLVMDisposeMemoryBuffer(buffer);
        bytes
    }
}

fn frame_size(warning: &str) -> Option<u64> {
    let (_, rest) = warning.split_once("stack frame size (")?;
    rest.split_once(')')?.0.parse().ok()
}
