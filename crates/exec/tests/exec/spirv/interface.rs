//! What a module shows to the outside: arguments, attributes, exports and imports.

use std::sync::Arc;

use ursa_exec::Program;
use ursa_ir::Root;

use super::check;
use crate::harness::{Arg, Buffer, assemble, build_spirv, executors, run};

fn module(text: &str) -> Vec<u8> {
    assemble(&format!("OpMemoryModel Physical64 OpenCL\n{text}"))
}

/// Stores its struct's last member, its vector's last component and its byte.
const ARGUMENTS: &str = r#"
    OpEntryPoint Kernel %kernel "k"
    OpExecutionMode %kernel LocalSize 1 1 1
    OpExecutionMode %kernel LocalSizeHint 8 2 1
    OpExecutionMode %kernel VecTypeHint 262149
    OpExecutionMode %kernel SubgroupSize 8
    OpName %out "out"
    OpDecorate %record FuncParamAttr ByVal
    %void = OpTypeVoid
    %i8 = OpTypeInt 8 0
    %i64 = OpTypeInt 64 0
    %v3 = OpTypeVector %i64 3
    %Record = OpTypeStruct %i8 %i64
    %Private = OpTypePointer Function %Record
    %Out = OpTypePointer CrossWorkgroup %v3
    %Kernel = OpTypeFunction %void %i8 %Private %v3 %Out
    %kernel = OpFunction %void None %Kernel
    %byte = OpFunctionParameter %i8
    %record = OpFunctionParameter %Private
    %vector = OpFunctionParameter %v3
    %out = OpFunctionParameter %Out
    %entry = OpLabel
    %whole = OpLoad %Record %record
    %a = OpCompositeExtract %i64 %whole 1
    %b = OpCompositeExtract %i64 %vector 2
    %c = OpUConvert %i64 %byte
    %all = OpCompositeConstruct %v3 %a %b %c
    OpStore %out %all
    OpReturn
    OpFunctionEnd"#;

#[test]
fn arguments_lie_at_their_natural_alignment() {
    let module = module(ARGUMENTS);
    let checked = check(&module).unwrap();
    let kernel = &checked.interface().kernels[0];
    let places: Vec<_> = kernel
        .args
        .iter()
        .map(|each| (each.offset, each.size))
        .collect();
    assert_eq!(places, [(0, 1), (8, 16), (32, 32), (64, 8)]);
    assert_eq!(kernel.args[3].declaration.as_ref().unwrap().name, "out");
    assert_eq!(
        kernel.attributes,
        "reqd_work_group_size(1,1,1) work_group_size_hint(8,2,1) vec_type_hint(float4) \
         intel_reqd_sub_group_size(8)"
    );
    for settings in executors() {
        let out = Buffer::<u64>::zeroed(4);
        let (record, vector) = (Arg::value([1u64, 2]), Arg::value([3u64, 4, 5, 6]));
        let args = [Arg::value(7u8), record, vector, out.arg()];
        run(&build_spirv(&module, settings), "k", &[1], None, &args);
        assert_eq!(out.to_vec()[..3], [2, 5, 7]);
    }
}

#[test]
fn no_argument_is_aligned_further_than_the_block() {
    let wider = ARGUMENTS.replace("%Kernel = ", "%wide = OpTypeVector %i64 64\n%Kernel = ");
    let wider = wider.replace("%v3 %Out", "%v3 %Out %wide");
    let wider = wider.replace("%entry = ", "%last = OpFunctionParameter %wide\n%entry = ");
    let checked = check(&module(&wider)).unwrap();
    let last = &checked.interface().kernels[0].args[4];
    assert_eq!((last.offset, last.size), (128, 512));
}

/// One kernel stores the size of its sub-groups. The other calls a function that touches a lock,
/// and stores the sum of two collectives over that size.
const CRITICAL: &str = r#"
    OpEntryPoint Kernel %locking "locking"
    OpEntryPoint Kernel %free "free"
    OpDecorate %lock LinkageAttributes ".gomp_critical_user_.AS1.var" Export
    OpDecorate %size BuiltIn SubgroupMaxSize
    %void = OpTypeVoid
    %i32 = OpTypeInt 32 0
    %Global = OpTypePointer CrossWorkgroup %i32
    %Input = OpTypePointer Input %i32
    %Kernel = OpTypeFunction %void %Global
    %zero = OpConstant %i32 0
    %sub_group = OpConstant %i32 3
    %lock = OpVariable %Global CrossWorkgroup %zero
    %size = OpVariable %Input Input
    %enter = OpFunction %void None %Kernel
    %a = OpFunctionParameter %Global
    %enter_start = OpLabel
    %old = OpAtomicIIncrement %i32 %lock %zero %zero
    %first = OpLoad %i32 %size
    %total = OpGroupNonUniformIAdd %i32 %sub_group Reduce %first
    %before = OpGroupNonUniformIMul %i32 %sub_group ExclusiveScan %first
    %sum = OpIAdd %i32 %total %before
    OpStore %a %sum
    OpReturn
    OpFunctionEnd
    %locking = OpFunction %void None %Kernel
    %b = OpFunctionParameter %Global
    %locking_start = OpLabel
    %call = OpFunctionCall %void %enter %b
    OpReturn
    OpFunctionEnd
    %free = OpFunction %void None %Kernel
    %c = OpFunctionParameter %Global
    %free_start = OpLabel
    %second = OpLoad %i32 %size
    OpStore %c %second
    OpReturn
    OpFunctionEnd"#;

#[test]
fn items_that_may_enter_a_critical_section_are_sub_groups_by_themselves() {
    for settings in executors() {
        let usual = settings.device.default_sub_group_size;
        let program = build_spirv(&module(CRITICAL), settings);
        for (name, size) in [("locking", 1 + 1), ("free", usual)] {
            let out = Buffer::<u32>::zeroed(1);
            run(&program, name, &[64], Some(&[64]), &[out.arg()]);
            assert_eq!(out.to_vec(), [size], "{name}");
        }
    }
}

/// The types that both sides of a link have, under different ids.
const SHARED: &str = "
    %i8 = OpTypeInt 8 0
    %Pair = OpTypeStruct %i8 %i8
    %Global = OpTypePointer CrossWorkgroup %i8
    %Subtract = OpTypeFunction %i8 %Pair
    %Negate = OpTypeFunction %i8 %i8";

fn library() -> Vec<u8> {
    module(&format!(
        r#"OpDecorate %subtract LinkageAttributes "subtract" Export
        OpDecorate %negate LinkageAttributes "negate" Export
        OpDecorate %negate FuncParamAttr Sext
        OpDecorate %base LinkageAttributes "base" Export
        {SHARED}
        %fifty = OpConstant %i8 50
        %base = OpVariable %Global CrossWorkgroup %fifty
        %subtract = OpFunction %i8 None %Subtract
        %pair = OpFunctionParameter %Pair
        %entry = OpLabel
        %a = OpCompositeExtract %i8 %pair 0
        %b = OpCompositeExtract %i8 %pair 1
        %difference = OpISub %i8 %a %b
        OpReturnValue %difference
        OpFunctionEnd
        %negate = OpFunction %i8 None %Negate
        %x = OpFunctionParameter %i8
        %start = OpLabel
        %negated = OpSNegate %i8 %x
        OpReturnValue %negated
        OpFunctionEnd"#
    ))
}

/// Stores `callback(subtract({base, 8}))`.
fn client() -> Vec<u8> {
    module(&format!(
        r#"OpEntryPoint Kernel %kernel "k"
        OpDecorate %subtract LinkageAttributes "subtract" Import
        OpDecorate %base LinkageAttributes "base" Import
        %void = OpTypeVoid
        {SHARED}
        %Callback = OpTypePointer CodeSectionINTEL %Negate
        %Kernel = OpTypeFunction %void %Global %Callback
        %eight = OpConstant %i8 8
        %base = OpVariable %Global CrossWorkgroup
        %subtract = OpFunction %i8 None %Subtract
        %pair = OpFunctionParameter %Pair
        OpFunctionEnd
        %kernel = OpFunction %void None %Kernel
        %out = OpFunctionParameter %Global
        %callback = OpFunctionParameter %Callback
        %entry = OpLabel
        %first = OpLoad %i8 %base
        %both = OpCompositeConstruct %Pair %first %eight
        %difference = OpFunctionCall %i8 %subtract %both
        %result = OpFunctionPointerCallINTEL %i8 %callback %difference
        OpStore %out %result
        OpReturn
        OpFunctionEnd"#
    ))
}

#[test]
fn modules_link_and_a_function_pointer_works_in_c_and_in_a_kernel() {
    for settings in executors().map(Arc::new) {
        let [client, library] = [client(), library()].map(|module| {
            let mut program = Program::from_spirv(&module, settings.clone()).unwrap();
            program.compile("", &[]).unwrap();
            program
        });
        let (program, linked) = Program::link(&[&client, &library], "", settings);
        linked.unwrap();
        let address = program
            .executable()
            .unwrap()
            .function_pointer("negate")
            .unwrap();
        // SAFETY: it has this type, and C's ABI.
        let negate = unsafe { std::mem::transmute::<usize, extern "C" fn(i8) -> i8>(address) };
        assert_eq!(negate(5), -5);
        let out = Buffer::<i8>::zeroed(1);
        run(&program, "k", &[1], None, &[out.arg(), Arg::value(address)]);
        assert_eq!(out.to_vec(), [-42]);
    }
}

#[test]
fn a_translation_holds_one_call_graph_and_its_local_variables() {
    let kernels = |each: fn(usize) -> String| (0..1000).map(each).collect::<String>();
    let module = module(&format!(
        "{}%void = OpTypeVoid
        %i64 = OpTypeInt 64 0
        %Local = OpTypePointer Workgroup %i64
        %Kernel = OpTypeFunction %void
        {}{}",
        kernels(|k| format!("OpEntryPoint Kernel %k{k} \"k{k}\"\n")),
        kernels(|k| format!("%c{k} = OpConstant %i64 {k} %v{k} = OpVariable %Local Workgroup\n")),
        kernels(|k| format!(
            "%k{k} = OpFunction %void None %Kernel %l{k} = OpLabel \
             OpStore %v{k} %c{k} OpReturn OpFunctionEnd\n"
        )),
    ));
    let module = check(&module).unwrap();
    assert_eq!(module.interface().kernels.len(), 1000);
    assert_eq!(module.local_bytes(Root::Kernel(777)), 8);
    let ir = module.translate(Root::Kernel(777), 0).unwrap();
    let stores: Vec<&str> = ir.lines().filter(|line| line.contains("store")).collect();
    assert!(
        matches!(stores[..], [store] if store.contains("i64 777")),
        "{ir}"
    );
}

#[test]
fn threads_that_check_a_module_together_find_each_fault() {
    const KERNELS: usize = 300;
    let with_faults = |faulty: &[usize]| {
        let entry = |k| format!("OpEntryPoint Kernel %k{k} \"k{k}\"\n");
        let function = |k| {
            let sum = |n| format!("%sum{k}_{n} = OpIAdd %i32 %one %one\n");
            let fault = if faulty.contains(&k) {
                "OpKill"
            } else {
                "OpReturn"
            };
            let sums: String = (0..100).map(sum).collect();
            format!(
                "%k{k} = OpFunction %void None %Kernel\n%b{k} = OpLabel\n{sums}{fault}\nOpFunctionEnd\n"
            )
        };
        let types = "%void = OpTypeVoid\n%Kernel = OpTypeFunction %void\n\
                     %i32 = OpTypeInt 32 0\n%one = OpConstant %i32 1\n";
        let entries: String = (0..KERNELS).map(entry).collect();
        let functions: String = (0..KERNELS).map(function).collect();
        let bytes = module(&(entries + types + &functions));
        let mut program = Program::from_spirv(&bytes, Arc::default()).unwrap();
        program.build("").map(|()| program)
    };
    let sound = with_faults(&[]).unwrap();
    assert_eq!(sound.executable().unwrap().kernels().len(), KERNELS);
    for faulty in [&[299][..], &[100, 200]] {
        let program = with_faults(faulty).unwrap();
        let (log, left) = (program.log(), program.executable().unwrap().kernels().len());
        assert_eq!(left, KERNELS - faulty.len());
        assert!(
            faulty.iter().all(|k| log.contains(&format!("`k{k}`"))),
            "{log}"
        );
    }
    let log = with_faults(&Vec::from_iter(0..KERNELS)).err().unwrap();
    assert!(log.to_string().contains("`k0`"), "{log}");
}
