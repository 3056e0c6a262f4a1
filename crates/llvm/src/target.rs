//! The CPU that code is generated for.

use std::ffi::CStr;
use std::sync::Mutex;

use llvm_sys::target::*;
use llvm_sys::target_machine::*;

use crate::{c_string, take_message};
use ursa_ir::{Error, Result};

#[cfg(target_arch = "x86_64")]
mod host {
    use super::*;

    pub const TRIPLE: &CStr = c"x86_64-unknown-linux-gnu";
    pub const LAYOUT: &CStr =
        c"e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";
    /// Each level of the psABI, with the features that it adds to the one before.
    pub const LEVELS: &[(&str, &str)] = &[
        ("x86-64", "+sse2"),
        (
            "x86-64-v2",
            "+cx16,+popcnt,+sahf,+sse3,+sse4.1,+sse4.2,+ssse3",
        ),
        (
            "x86-64-v3",
            "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave",
        ),
        (
            "x86-64-v4",
            "+avx512bw,+avx512cd,+avx512dq,+avx512f,+avx512vl",
        ),
    ];
    pub const REGISTER: [unsafe extern "C" fn(); 4] = [
        LLVMInitializeX86TargetInfo,
        LLVMInitializeX86Target,
        LLVMInitializeX86TargetMC,
        LLVMInitializeX86AsmPrinter,
    ];
}

#[cfg(target_arch = "aarch64")]
mod host {
    use super::*;

    pub const TRIPLE: &CStr = c"aarch64-unknown-linux-gnu";
    pub const LAYOUT: &CStr =
        c"e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32";
    pub const LEVELS: &[(&str, &str)] = &[("generic", "+neon")];
    pub const REGISTER: [unsafe extern "C" fn(); 4] = [
        LLVMInitializeAArch64TargetInfo,
        LLVMInitializeAArch64Target,
        LLVMInitializeAArch64TargetMC,
        LLVMInitializeAArch64AsmPrinter,
    ];
}

pub(crate) use host::{LAYOUT, TRIPLE};

/// Naming the one back end here keeps the others out of the library.
pub(crate) fn register_host() {
    for register in host::REGISTER {
        // SAFETY: called once, before any other use of LLVM.
        unsafe { register() };
    }
}

/// A CPU whose code this host can run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    cpu: String,
    features: String,
}

/// How hard the code generator works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effort {
    None,
    Less,
    Default,
}

impl Default for Target {
    fn default() -> Self {
        Self::host()
    }
}

impl Target {
    /// This machine's CPU, with all its features.
    pub fn host() -> Self {
        // SAFETY: both calls only query the CPU, and return messages to free.
        let (cpu, features) = unsafe {
            let cpu = take_message(LLVMGetHostCPUName());
            (cpu, take_message(LLVMGetHostCPUFeatures()))
        };
        Self { cpu, features }
    }

    /// An architecture level such as `x86-64-v2`, which the host must support.
    pub fn level(name: &str) -> Result<Self> {
        let this_cpu = Self::host();
        let runs_here = |added: &str| added.split(',').all(|f| this_cpu.has(&f[1..]));
        // Every CPU has the baseline, even where the system does not say what it has.
        let (baseline, later) = host::LEVELS.split_at(1);
        let levels = (baseline.iter()).chain(later.iter().take_while(|level| runs_here(level.1)));
        let (names, features): (Vec<&str>, Vec<&str>) = levels.copied().unzip();
        match names.iter().position(|&level| level == name) {
            Some(last) => Ok(Self {
                cpu: name.to_owned(),
                features: features[..=last].join(","),
            }),
            None => Err(Error::InvalidSetting {
                name: "URSA_CPU",
                value: name.to_owned(),
                expected: format!("this machine runs {}", names.join(", ")),
            }),
        }
    }

    /// LLVM's name for the CPU.
    pub fn cpu(&self) -> &str {
        &self.cpu
    }

    /// LLVM's feature string.
    pub fn features(&self) -> &str {
        &self.features
    }

    /// Whether the CPU has a feature, by LLVM's name for it: `fma`, `avx512f`.
    pub fn has(&self, feature: &str) -> bool {
        let mut features = self.features.split(',');
        features.any(|entry| entry.strip_prefix('+') == Some(feature))
    }

    /// Whether multiply-adds are fused in hardware.
    pub fn has_fma(&self) -> bool {
        cfg!(target_arch = "aarch64") || self.has("fma")
    }

    /// Whether this is one of AMD's Zen cores.
    pub fn is_zen(&self) -> bool {
        self.cpu.starts_with("znver")
    }

    /// The width of the widest registers that do both integer and float arithmetic.
    pub fn vector_bits(&self) -> u32 {
        match (self.has("avx512vl"), self.has("avx2")) {
            (true, _) => 512,
            (_, true) => 256,
            _ => 128,
        }
    }

    /// This CPU with vectors of 256 bits at most.
    pub fn narrowed(&self) -> Self {
        let mut narrowed = self.clone();
        if self.vector_bits() > 256 {
            narrowed.features = self.features.replace("+avx512", "-avx512") + ",-avx512f";
        }
        narrowed
    }

    /// Needs the back end to be registered, which making a context does.
    fn machine(&self, effort: Effort) -> Result<Machine> {
        let level = match effort {
            Effort::None => LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
            Effort::Less => LLVMCodeGenOptLevel::LLVMCodeGenLevelLess,
            Effort::Default => LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
        };
        let (cpu, features) = (c_string(&self.cpu)?, c_string(&self.features)?);
        let (mut target, mut message) = (std::ptr::null_mut(), std::ptr::null_mut());
        // SAFETY: the strings outlive the calls, and the CPU's name is one that LLVM knows.
        unsafe {
            if LLVMGetTargetFromTriple(TRIPLE.as_ptr(), &mut target, &mut message) != 0 {
                return Err(Error::Backend(take_message(message)));
            }
            Ok(Machine(LLVMCreateTargetMachine(
                target,
                TRIPLE.as_ptr(),
                cpu.as_ptr(),
                features.as_ptr(),
                level,
                LLVMRelocMode::LLVMRelocPIC,
                LLVMCodeModel::LLVMCodeModelSmall,
            )))
        }
    }
}

/// One compilation's code generator; LLVM's cannot be shared between threads.
pub(crate) struct Machine(pub LLVMTargetMachineRef);

// SAFETY: a machine belongs to no context or thread, and keeps nothing of a module.
unsafe impl Send for Machine {}

/// Setting up a machine takes as long as several passes over a small kernel, so some are kept. Nobody
/// waits for the lock, which a fork could leave held.
static IDLE: Mutex<Vec<((Target, Effort), Machine)>> = Mutex::new(Vec::new());
const MOST_IDLE: usize = 4;

impl Machine {
    pub fn borrow(target: &Target, effort: Effort) -> Result<Machine> {
        let kept = IDLE.try_lock().ok().and_then(|mut idle| {
            let mut kinds = idle.iter().map(|(kind, _)| (&kind.0, kind.1));
            let index = kinds.position(|kind| kind == (target, effort))?;
            Some(idle.remove(index).1)
        });
        kept.map_or_else(|| target.machine(effort), Ok)
    }

    pub fn give_back(self, kind: (Target, Effort)) {
        if let Ok(mut idle) = IDLE.try_lock() {
            idle.insert(0, (kind, self));
            idle.truncate(MOST_IDLE);
        }
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // SAFETY: this is the machine's only owner.
        unsafe { LLVMDisposeTargetMachine(self.0) };
    }
}
