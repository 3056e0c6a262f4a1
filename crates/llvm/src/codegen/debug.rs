//! Debug information: what the code generator is left with.

use std::collections::HashMap;
use std::ptr::null_mut;

use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;
use ursa_ir::debug::DEBUGGED;
use ursa_ir::{Quoted, Result};

use crate::{Location, Module, Value};

impl Module {
    /// Whether all of its debug information is to reach its object.
    pub fn is_debugged(&self) -> bool {
        self.has_metadata(DEBUGGED)
    }

    /// Makes it [debugged](Self::is_debugged). The function `entry` gets a subprogram, without which
    /// what is inlined into it would lose its own.
    pub fn begin_debugging(&mut self, entry: &str, source_folder: &[u8]) -> Result<()> {
        if let Some(entry) = self.function(entry) {
            // SAFETY: it is a function.
            if unsafe { LLVMGetSubprogram(entry.raw()) }.is_null() {
                let kind = LLVMDWARFEmissionKind::LLVMDWARFEmissionKindFull;
                Unit::new(self, kind).locate(entry, std::iter::repeat(None));
            }
        }
        let folder = Quoted(source_folder);
        self.link_ir(format!("!{DEBUGGED} = !{{!0}}\n!0 = !{{!{folder}}}"))
    }

    /// Leaves one compile unit, which has each instruction's [`location`](Value::location) and no more.
    pub(crate) fn keep_only_lines(&mut self) {
        let locations = |function: Value| function.instructions().map(Value::location).collect();
        let all: Vec<Vec<_>> = self.functions().map(locations).collect();
        self.strip_debug_info();
        let kind = LLVMDWARFEmissionKind::LLVMDWARFEmissionKindLineTablesOnly;
        let unit = Unit::new(self, kind);
        for (function, locations) in self.functions().zip(all) {
            if locations.iter().any(Option::is_some) {
                unit.locate(function, locations.into_iter());
            }
        }
    }
}

/// A compile unit that is being made.
struct Unit(LLVMDIBuilderRef);

impl Unit {
    fn new(module: &Module, kind: LLVMDWARFEmissionKind) -> Self {
        // A debugger takes what is inlined into a function to be of that one's language.
        let (language, none) = (
            LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageC_plus_plus,
            c"".as_ptr(),
        );
        // SAFETY: the module outlives each use of the builder here, and the strings are empty.
        unsafe {
            let unit = Self(LLVMCreateDIBuilder(module.raw()));
            let (builder, file) = (unit.0, unit.file("<ursa>"));
            LLVMDIBuilderCreateCompileUnit(
                builder, language, file, none, 0, 0, none, 0, 0, none, 0, kind, 0, 0, 0, none, 0,
                none, 0,
            );
            unit
        }
    }

    fn file(&self, path: &str) -> LLVMMetadataRef {
        // SAFETY: LLVM copies the name.
        unsafe {
            LLVMDIBuilderCreateFile(self.0, path.as_ptr().cast(), path.len(), c"".as_ptr(), 0)
        }
    }

    /// Gives a function a subprogram, and its instructions these locations, or line 0.
    fn locate(&self, function: Value, locations: impl Iterator<Item = Option<Location>>) {
        let (builder, file, name) = (self.0, self.file("<ursa>"), function.name());
        let (start, length, none) = (name.as_ptr().cast(), name.len(), c"".as_ptr());
        let function_raw = function.as_a(LLVMIsAFunction);
        // SAFETY: the kind is checked, LLVM copies the name, and each scope is the function's own.
        unsafe {
            let kind = LLVMDIBuilderCreateSubroutineType(builder, file, null_mut(), 0, 0);
            let subprogram = LLVMDIBuilderCreateFunction(
                builder, file, start, length, none, 0, file, 0, kind, 0, 1, 0, 0, 0,
            );
            LLVMSetSubprogram(function_raw, subprogram);
            let (context, mut scopes) = (LLVMGetValueContext(function_raw), HashMap::new());
            let in_file = |path: &String| {
                LLVMDIBuilderCreateLexicalBlockFile(builder, subprogram, self.file(path), 0)
            };
            for (instruction, location) in function.instructions().zip(locations) {
                let (line, scope) = location.map_or((0, subprogram), |at| {
                    (at.line, *scopes.entry(at.file).or_insert_with_key(in_file))
                });
                let at = LLVMDIBuilderCreateDebugLocation(context, line, 0, scope, null_mut());
                LLVMInstructionSetDebugLoc(instruction.raw(), at);
            }
        }
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        // SAFETY: this is the builder's only owner.
        unsafe {
            LLVMDIBuilderFinalize(self.0);
            LLVMDisposeDIBuilder(self.0);
        }
    }
}
