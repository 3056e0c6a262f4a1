//! Walks SPIR-V's grammar: each instruction is either run by a case, or refused by name.

use std::collections::BTreeSet;

use spirv::{Op, OpenclStd100Op};
use ursa_spirv::{Error, Problem};

use super::{bytes, check, executed_modules, instructions, words};

/// Parts of the names of the core instructions that are out of scope.
const OUT_OF_SCOPE: &[&str] = &[
    // Shaders.
    "Matrix",
    "Transpose",
    "OuterProduct",
    "ArrayLength",
    "DPd",
    "Fwidth",
    "Vertex",
    "Primitive",
    "Kill",
    "ImplicitLod",
    "Dref",
    "Proj",
    "Sparse",
    "Gather",
    "Fetch",
    "TexelPointer",
    "QueryLod",
    // Pipes, and device-side enqueue with its events.
    "Pipe",
    "ReserveId",
    "Enqueue",
    "GetKernel",
    "Queue",
    "BuildNDRange",
    "DeviceEvent",
    "RetainEvent",
    "ReleaseEvent",
    "UserEvent",
    "ValidEvent",
    "EventProfiling",
    // OpenCL extensions that the device does not report.
    "NamedBarrier",
    "QuerySamples",
];

fn is_core(op: Op) -> bool {
    let dot_products = Op::SDot as u32..=Op::SUDotAccSat as u32;
    op as u32 <= Op::PtrDiff as u32 || dot_products.contains(&(op as u32))
}

/// The instructions of the modules that the tests run, each as its opcode and operands.
fn executed() -> Vec<(u32, Vec<u32>)> {
    let mut found = Vec::new();
    for module in executed_modules() {
        let words = words(module);
        found.extend(instructions(&words).map(|each| (each[0] & 0xffff, each[1..].to_vec())));
    }
    found
}

/// Whether the instruction is refused, by name, both among the declarations and in a function.
fn is_refused(op: Op) -> bool {
    let encode = |op: Op, operands: &[u32]| {
        [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
    };
    let probe = encode(op, &[9, 9, 9]);
    let start = [
        vec![spirv::MAGIC_NUMBER, 0x10600, 0, 10, 0],
        encode(Op::MemoryModel, &[2, 2]),
        encode(Op::TypeVoid, &[1]),
        encode(Op::TypeFunction, &[2, 1]),
    ];
    let function = [
        encode(Op::Function, &[1, 3, 0, 2]),
        encode(Op::Label, &[4]),
        probe.clone(),
        encode(Op::FunctionEnd, &[]),
    ];
    [probe, function.concat()].into_iter().all(|end| {
        match check(&bytes(&[start.concat(), end].concat())) {
            Err(
                Error::Declaration {
                    instruction,
                    problem,
                    ..
                }
                | Error::Instruction {
                    instruction,
                    problem,
                    ..
                },
            ) => instruction == format!("Op{op:?}") && problem == Problem::UnsupportedInstruction,
            _ => false,
        }
    })
}

#[test]
fn each_instruction_is_executed_or_refused_by_name() {
    let executed: BTreeSet<u32> = executed().into_iter().map(|(opcode, _)| opcode).collect();
    let mut faults = Vec::new();
    for op in (0..=0xffff).filter_map(Op::from_u32) {
        let name = format!("{op:?}");
        let in_scope = is_core(op) && !OUT_OF_SCOPE.iter().any(|part| name.contains(part));
        if (in_scope || !is_refused(op)) && !executed.contains(&(op as u32)) {
            faults.push(name);
        }
    }
    assert_eq!(faults, [""; 0], "no case runs these");
}

#[test]
fn each_standard_function_is_executed() {
    // The cases import OpenCL.std first, so it has the lowest id of their sets.
    let calls = executed()
        .into_iter()
        .filter(|(opcode, _)| *opcode == Op::ExtInst as u32);
    let called: BTreeSet<u32> = calls
        .filter(|call| call.1[2] == 1)
        .map(|call| call.1[3])
        .collect();
    let all = (0..=0xffff).filter_map(OpenclStd100Op::from_u32);
    let missed: Vec<_> = all
        .filter(|&function| !called.contains(&(function as u32)))
        .collect();
    assert_eq!(missed, []);
}
