//! The floating-point mode of kernels: round to nearest, keep subnormals, trap on nothing.

/// Holds the thread in the kernels' mode, and gives it back its own mode and flags when dropped.
pub struct KernelFloatMode(register::State);

impl KernelFloatMode {
    #[inline]
    pub fn enter() -> Self {
        let saved = register::read();
        if !register::suits_kernels(saved) {
            register::write(register::FOR_KERNELS);
        }
        Self(saved)
    }
}

impl Drop for KernelFloatMode {
    #[inline]
    fn drop(&mut self) {
        if register::read() != self.0 {
            register::write(self.0);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    /// MXCSR.
    pub type State = u32;
    pub const FOR_KERNELS: State = 0x1f80;
    const EXCEPTION_FLAGS: State = 0x3f;

    pub fn suits_kernels(state: State) -> bool {
        state & !EXCEPTION_FLAGS == FOR_KERNELS
    }

    #[inline]
    pub fn read() -> State {
        let mut state = 0;
        // SAFETY: stores four bytes to `state`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &mut state, options(nostack, preserves_flags)) };
        state
    }

    #[inline]
    pub fn write(state: State) {
        // SAFETY: the value is the default mode, or one that this thread had before.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &state, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    /// FPCR and FPSR.
    pub type State = (u64, u64);
    pub const FOR_KERNELS: State = (0, 0);

    pub fn suits_kernels((control, _): State) -> bool {
        control == FOR_KERNELS.0
    }

    #[inline]
    pub fn read() -> State {
        let (control, status);
        // SAFETY: reads two registers that user code may read.
        unsafe { asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) control, out(reg) status) };
        (control, status)
    }

    #[inline]
    pub fn write((control, status): State) {
        // SAFETY: the value is the default mode, or one that this thread had before.
        unsafe { asm!("msr fpcr, {}", "msr fpsr, {}", in(reg) control, in(reg) status) };
    }
}
