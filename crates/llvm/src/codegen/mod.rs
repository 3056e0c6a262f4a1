//! Generating machine code.

mod debug;

use std::ptr::null_mut;

use llvm_sys::target_machine::{LLVMCodeGenFileType, LLVMTargetMachineEmitToMemoryBuffer};

use crate::module::take_buffer;
use crate::{Effort, Module, Target, Value, take_message};
use ursa_ir::debug::SourceFile;
use ursa_ir::{Error, Result};

/// Relocatable machine code.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Object {
    /// An ELF object file.
    pub bytes: Vec<u8>,
    /// The stack frames of all its functions together: a bound on any chain of calls within it
    /// that does not recurse.
    pub frame_bytes: u64,
    /// `Some` if it is for a debugger.
    pub sources: Option<Vec<SourceFile>>,
}

/// What a call adds to the frame that LLVM reports: the return address and the red zone.
const CALL_BYTES: u64 = 256;

impl Module {
    /// Generates position-independent code.
    pub fn emit_object(mut self, target: &Target, effort: Effort) -> Result<Object> {
        if self.has_debug_info() && !self.is_debugged() {
            self.keep_only_lines();
        }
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
        let warnings = self.context().take_warnings();
        let frames = warnings.iter().filter_map(|warning| frame_size(warning));
        let frame_bytes = frames.fold(frame_bytes, u64::saturating_add);
        Ok(Object {
            bytes,
            frame_bytes,
            sources: None,
        })
    }

    /// Generates assembly text.
    pub fn emit_assembly(mut self, target: &Target, effort: Effort) -> Result<String> {
        self.strip_debug_info();
        let bytes = self.emit(target, effort, LLVMCodeGenFileType::LLVMAssemblyFile)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn emit(&self, target: &Target, effort: Effort, kind: LLVMCodeGenFileType) -> Result<Vec<u8>> {
        if effort == Effort::None {
            // At this level LLVM mishandles loads that it may fold: it widens a selected float's to 16
            // bytes, and can combine those of `<3 x i64>` for ever. It leaves volatile ones alone.
            let instructions = self.functions().flat_map(Value::instructions);
            instructions.for_each(Value::make_volatile_if_load);
        } else if cfg!(target_arch = "x86_64") {
            let is_rare = |it: &Value| it.has_flag("cold") && it.has_flag("noinline");
            let rare = self.functions().filter(|it| !it.is_declaration());
            (rare.filter(is_rare)).for_each(|it| keep_callers_registers(it, target));
        }
        self.verify()?;
        let (raw, machine) = (self.raw(), self.context().machine(target, effort)?);
        let (mut buffer, mut message) = (null_mut(), null_mut());
        // SAFETY: the module and machine are live, and LLVM sets the message or the buffer.
        self.context().guarded(|| unsafe {
            match LLVMTargetMachineEmitToMemoryBuffer(machine, raw, kind, &mut message, &mut buffer)
            {
                0 => Ok(take_buffer(buffer)),
                _ => Err(Error::Backend(take_message(message))),
            }
        })?
    }
}

/// A call may change every vector register, so a loop that might make one keeps its values on the
/// stack. A function that is seldom called had better save the few that it uses.
fn keep_callers_registers(function: Value, target: &Target) {
    function.set_attribute("no_caller_saved_registers", "");
    // Either would undo that, just after the registers are restored.
    let features = format!("{},-vzeroupper", target.features());
    function.set_attribute("target-features", &features);
    function.set_attribute("disable-tail-calls", "true");
}

fn frame_size(warning: &str) -> Option<u64> {
    let (_, rest) = warning.split_once("stack frame size (")?;
    rest.split_once(')')?.0.parse().ok()
}
