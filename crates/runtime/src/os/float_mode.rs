//! The floating-point mode of kernels: round to nearest, trap on nothing, and keep subnormals
//! unless the program asks otherwise.

/// Holds the thread in the kernels' mode, and gives it back its own mode and flags when dropped.
pub struct KernelFloatMode(register::State);

impl KernelFloatMode {
    #[inline]
    pub fn enter(flush_subnormals: bool) -> Self {
        let wanted = match flush_subnormals {
            true => register::FLUSHING,
            false => register::IEEE,
        };
        let saved = register::read();
        if register::without_flags(saved) != wanted {
            register::write(wanted);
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
    pub const IEEE: State = 0x1f80;
    /// With "flush to zero" and "denormals are zeros".
    pub const FLUSHING: State = IEEE | 0x8040;
    const EXCEPTION_FLAGS: State = 0x3f;

    pub fn without_flags(state: State) -> State {
        state & !EXCEPTION_FLAGS
    }

    pub fn read() -> State {
        let mut state = 0;
        // SAFETY: stores four bytes to `state`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &mut state, options(nostack, preserves_flags)) };
        state
    }

    pub fn write(state: State) {
        // SAFETY: the value is a mode that traps on nothing, or one that this thread had before.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &state, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    /// FPCR and FPSR.
    pub type State = (u64, u64);
    pub const IEEE: State = (0, 0);
    /// With the FZ bit.
    pub const FLUSHING: State = (1 << 24, 0);

    pub fn without_flags((control, _): State) -> State {
        (control, 0)
    }

    pub fn read() -> State {
        let (control, status);
        // SAFETY: reads two registers that user code may read.
        unsafe { asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) control, out(reg) status) };
        (control, status)
    }

    pub fn write((control, status): State) {
        // SAFETY: the value is a mode that traps on nothing, or one that this thread had before.
        unsafe { asm!("msr fpcr, {}", "msr fpsr, {}", in(reg) control, in(reg) status) };
    }
}
