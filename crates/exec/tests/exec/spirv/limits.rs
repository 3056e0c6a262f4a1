//! Each limit on a module refuses by name, in little memory.

use ursa_ir::Root;
use ursa_llvm as llvm;
use ursa_spirv::limits::{self, Limit};

use super::{Case, check};
use crate::harness::{build_spirv, confined, kernel};

fn lines(count: u64, line: impl Fn(u64) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn assemble(text: &str) -> Vec<u8> {
    Case::parse(text.trim_end()).assemble()
}

fn assert_refused(module: &[u8], Limit { name, most }: Limit) {
    let error = check(module).err().expect(name).to_string();
    assert!(error.ends_with(&format!("{most} {name}")), "{error}");
}

fn nested(depth: u64) -> Vec<u8> {
    let levels = lines(depth, |n| format!("%T{} = OpTypeStruct %T{n}", n + 1));
    assemble(&format!(
        "%T0 = OpTypeInt 32 0\n{levels}%x = OpUndef %T{depth}"
    ))
}

/// The function `%f` of so many parameters, under so many kernels' names.
fn kernels(count: u64, parameters: u64, more: &str) -> Vec<u8> {
    let types = " %i8".repeat(parameters as usize);
    let names = lines(count, |n| format!("OpEntryPoint Kernel %f \"k{n}\""));
    let parameters = lines(parameters, |n| format!("%p{n} = OpFunctionParameter %i8"));
    assemble(&format!(
        "{names}%F = OpTypeFunction %void{types}\n%f = OpFunction %void None %F\n\
         {parameters}%start = OpLabel\nOpReturn\nOpFunctionEnd\n{more}"
    ))
}

#[test]
fn types_may_nest_up_to_the_limit() {
    let deepest = check(&nested(limits::TYPE_NESTING.most)).unwrap();
    llvm::Module::parse(deepest.translate(Root::Kernel(0), 0).unwrap()).unwrap();
}

#[test]
fn what_is_too_large_is_refused() {
    confined(|| {
        let mut module = assemble("OpNop");
        let mut huge = vec![0; limits::MODULE_BYTES.most as usize + 4];
        huge[..module.len()].copy_from_slice(&module);
        assert_refused(&huge, limits::MODULE_BYTES);
        module[12..16].fill(0xff);
        assert_refused(&module, limits::ID_BOUND);
        assert_refused(&nested(limits::TYPE_NESTING.most + 1), limits::TYPE_NESTING);
        let text = "%Huge = OpTypeArray %i64 i64=0x10000000000";
        assert_refused(&assemble(text), limits::TYPE_BYTES);
        let text =
            "%Long = OpTypeArray %i8 i32=4097\n%x = OpUndef %Long\n%y = OpCopyObject %Long %x";
        assert_refused(&assemble(text), limits::VALUE_ELEMENTS);
        let parameters = limits::PARAMETERS.most + 1;
        assert_refused(&kernels(1, parameters, ""), limits::PARAMETERS);
    });
}

#[test]
fn a_small_module_cannot_ask_for_endless_memory() {
    confined(|| {
        let array = |name: &str, element: &str, value: &str| {
            let values = format!(" {value}").repeat(4000);
            format!(
                "%{name} = OpTypeArray {element} i32=4000\n\
                 %all{name} = OpConstantComposite %{name}{values}\n"
            )
        };
        let row = array("Row", "%i8", "i8=1");
        let refused =
            |more: String, limit| assert_refused(&assemble(&(row.clone() + &more)), limit);
        let copy = |n| format!("%x{n} = OpCopyObject %Row %allRow");
        refused(lines(5000, copy), limits::OPERATIONS);
        let change = |n| format!("%x{n} = OpSpecConstantOp %Row CompositeInsert i8=2 %allRow 0");
        refused(lines(2000, change), limits::FOLDED_ELEMENTS);
        let cube = array("Plane", "%Row", "%allRow") + &array("Cube", "%Plane", "%allPlane");
        let variable = "%x = OpVariable %UniformConstant_Cube UniformConstant %allCube";
        refused(cube + variable, limits::INITIALISER_BYTES);

        assert_refused(&kernels(1100, 4096, ""), limits::KERNEL_ARGUMENTS);
        let name = format!("OpName %p0 \"{}\"", "x".repeat(60_000));
        assert_refused(&kernels(5000, 1, &name), limits::NAME_BYTES);
        let group = format!(
            "OpDecorate %group LinkageAttributes \"{}\" Export\n%group = OpDecorationGroup\n\
             OpGroupDecorate %group{}",
            "x".repeat(60_000),
            " %kernel".repeat(300)
        );
        assert_refused(&assemble(&group), limits::GROUP_NAME_BYTES);
    });
}

#[test]
fn a_small_module_that_would_swamp_the_vectoriser_is_left_to_the_reference_executor() {
    let array = "%Long = OpTypeArray %i64 i32=2000\n%p = OpBitcast %CrossWorkgroup_Long %data\n";
    let moves = lines(4, |n| {
        format!("%x{n} = OpLoad %Long %p Volatile\nOpStore %p %x{n} Volatile")
    });
    confined(|| {
        let program = build_spirv(&assemble(&format!("{array}{moves}")), Default::default());
        let report = kernel(&program, "test").explain(None).unwrap().to_string();
        assert!(report.contains("too large"), "{report}");
    });
}
