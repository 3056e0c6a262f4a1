//! Compiles SPIR-V and OpenCL C programs to machine code.
