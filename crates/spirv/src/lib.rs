//! Reads and checks SPIR-V, and translates it to LLVM IR.
