//! The few options of LLVM that have no setting for each module. The copy of LLVM is Ursa's own,
//! so they do not reach one that the host may have.

use llvm_sys::support::LLVMParseCommandLineOptions;

/// Keeps x86 code in the order of the IR, in which the registers of a chunk take turns.
///
/// The scheduler counts each hoisted constant as a register in use. So in a long polynomial it
/// would finish one register's chain before it starts the next, and each would wait for itself.
pub fn set() {
    if cfg!(target_arch = "x86_64") {
        let words = [c"ursa", c"-enable-misched=false", c"-disable-post-ra"].map(|it| it.as_ptr());
        // SAFETY: the count is the array's, and nothing has used LLVM yet.
        unsafe { LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), c"".as_ptr()) };
    }
}
