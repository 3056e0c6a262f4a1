//! A kernel that cannot run fails by itself, and says why.

use std::sync::Arc;

use ursa_exec::{Error, Program};

use super::{Case, run};
use crate::harness::{assemble, build_source, build_spirv, fast};

/// The case's own kernel adds, and a second one, `other`, has this body.
fn beside_a_sound_kernel(declarations: &str, body: &str) -> String {
    format!(
        "OpEntryPoint Kernel %other \"other\"\n%Action = OpTypeFunction %void\n{declarations}\n\
         %other = OpFunction %void None %Action\n%start = OpLabel\n{body}\nOpReturn\nOpFunctionEnd\n\
         OpIAdd i32:1 i32:2 => i32:3"
    )
}

fn assert_refused(program: &Program, kernel: &str, cause: &str) {
    let executable = program.executable().unwrap();
    let refusal = executable.kernel(kernel).unwrap_err();
    assert!(matches!(refusal, Error::Refused { .. }), "{refusal}");
    assert!(refusal.to_string().contains(cause), "{refusal}");
    assert!(program.log().contains(cause), "{}", program.log());
    assert!(executable.kernels().iter().all(|it| it.name != kernel));
}

#[test]
fn the_other_kernels_of_its_module_run() {
    let helper = "%helper = OpFunction %void None %Action\n%first = OpLabel\n\
                  Op6000\nOpReturn\nOpFunctionEnd";
    let table = format!(
        "{helper}\n%pointer = OpConstantFunctionPointerINTEL %CodeSectionINTEL_Action %helper\n\
         %table = OpVariable %CrossWorkgroup_CodeSectionINTEL_Action CrossWorkgroup %pointer"
    );
    let import = |name| {
        format!(
            "OpDecorate %import LinkageAttributes \"{name}\" Import\n\
             %import = OpFunction %void None %Action\nOpFunctionEnd"
        )
    };
    let call = "%x = OpFunctionCall %void %import";
    let cases = [
        (
            "OpNop",
            "%x = OpIAdd %i32 f32=1 f32=2",
            "expected an integer",
        ),
        (helper, "%x = OpFunctionCall %void %helper", "opcode 6000"),
        (
            &table,
            "%x = OpLoad %CodeSectionINTEL_Action %table",
            "opcode 6000",
        ),
        (
            "%Pipe = OpTypePipe ReadOnly\n%Holder = OpTypeStruct %Pipe",
            "%x = OpVariable %Function_Holder Function",
            "OpTypePipe",
        ),
        (
            "%Pipe = OpTypePipe ReadOnly\n%Reader = OpTypeFunction %void %Pipe\n\
             %reader = OpFunction %void None %Reader\n%pipe = OpFunctionParameter %Pipe\n\
             %first = OpLabel\nOpReturn\nOpFunctionEnd",
            "%x = OpFunctionCall %void %reader i32=0",
            "OpTypePipe",
        ),
        (
            "%Nibbles = OpTypeVector %i4 2",
            "%x = OpUndef %Nibbles",
            "a vector of i4",
        ),
        (
            "OpDecorate %id BuiltIn !6136\n%id = OpVariable %Input_i32 Input",
            "%x = OpLoad %i32 %id",
            "built-in 6136",
        ),
        (
            "OpExecutionMode %other RoundingModeRTZ 32",
            "OpNop",
            "RoundingModeRTZ",
        ),
        (
            "OpExecutionMode %other SubgroupSize 5",
            "OpNop",
            "sub-groups of 5",
        ),
        (&import("_Z13__spirv_Magicv"), call, "`_Z13__spirv_Magicv`"),
        (&import("llvm.magic"), call, "`llvm.magic`"),
    ];
    for (declarations, body, cause) in cases {
        let text = beside_a_sound_kernel(declarations, body);
        let case = Case::parse(&text);
        let module = case.assemble();
        assert_eq!(run::check(&case, &module, fast()), [""; 0], "{cause}");
        assert_refused(&build_spirv(&module, fast()), "other", cause);
    }
}

#[test]
fn a_shader_or_a_kernel_in_opencl_c_is_refused_by_itself() {
    let module = Case::parse("OpEntryPoint GLCompute %kernel \"shader\"").assemble();
    assert_refused(&build_spirv(&module, fast()), "shader", "GLCompute");
    let source = "kernel __attribute__((intel_reqd_sub_group_size(128))) void wide(void) {}
                  kernel void plain(void) {}";
    let program = build_source(source, "", fast());
    assert_refused(&program, "wide", "sub-groups of 128");
    assert_eq!(program.executable().unwrap().kernels()[0].name, "plain");
}

#[test]
fn a_function_that_cannot_run_costs_only_the_kernels_that_import_it() {
    let types = "%void = OpTypeVoid\n%Action = OpTypeFunction %void";
    let function = |name: &str, body: &str| {
        format!("%{name} = OpFunction %void None %Action\n{body}\nOpFunctionEnd\n")
    };
    let module = |head: &str, linkage: &str, functions: [String; 2], kernels: &str| {
        let functions = functions.concat();
        assemble(&format!(
            "OpMemoryModel Physical64 OpenCL\n{head}\n\
             OpDecorate %good LinkageAttributes \"good\" {linkage}\n\
             OpDecorate %bad LinkageAttributes \"bad\" {linkage}\n{types}\n{functions}{kernels}"
        ))
    };
    let bodies = [
        function("good", "%a = OpLabel\nOpReturn"),
        function("bad", "%b = OpLabel\nOpKill"),
    ];
    let names = ["good", "bad"];
    let entries = names.map(|it| format!("OpEntryPoint Kernel %use_{it} \"use_{it}\"\n"));
    let kernels = names.map(|it| {
        let body = format!("%in_{it} = OpLabel\n%x_{it} = OpFunctionCall %void %{it}\nOpReturn");
        function(&format!("use_{it}"), &body)
    });
    let imports = names.map(|it| function(it, ""));
    let client = module(&entries.concat(), "Import", imports, &kernels.concat());
    let settings = Arc::new(fast());
    let [client, library] = [client, module("", "Export", bodies, "")].map(|module| {
        let mut program = Program::from_spirv(&module, settings.clone()).unwrap();
        program.compile("", &[]).unwrap();
        program
    });
    let (program, linked) = Program::link(&[&client, &library], "", settings.clone());
    linked.unwrap();
    assert_refused(&program, "use_bad", "OpKill");
    crate::harness::run(&program, "use_good", &[1], None, &[]);
    // What the program itself leaves out is still its fault.
    assert!(Program::link(&[&client], "", settings).1.is_err());
}
