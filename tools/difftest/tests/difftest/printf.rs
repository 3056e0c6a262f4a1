//! `printf`, byte for byte.

use crate::harness::Source;
use std::ffi::CStr;
use std::sync::Mutex;

/// What one work-item of the kernel prints, which has to be the same on both executors.
fn printed(source: &Source) -> String {
    unsafe extern "C" {
        static mut stdout: *mut libc::FILE;
    }
    static C_OUTPUT: Mutex<()> = Mutex::new(());
    let [reference, fast] = source.on(["reference", "auto-generic"]).map(|runner| {
        let _alone = C_OUTPUT.lock().unwrap();
        let mut text = [0u8; 1024];
        // SAFETY: only these tests use C's stream, under the lock; `text` outlives the stream put over it.
        unsafe {
            let (real, memory) = (
                stdout,
                libc::fmemopen(text.as_mut_ptr().cast(), text.len(), c"w".as_ptr()),
            );
            stdout = memory;
            let outcome = runner.try_run(&[1], &[], &[]);
            stdout = real;
            libc::fclose(memory);
            outcome.unwrap();
        }
        CStr::from_bytes_until_nul(&text)
            .unwrap()
            .to_str()
            .unwrap()
            .to_owned()
    });
    assert_eq!(reference, fast);
    fast
}

/// A module that calls `printf` once, with the ids in `operands`.
fn assembled_printf(format: &str, declarations: &str, operands: &str) -> Source {
    let bytes = || format.bytes().chain([0]).enumerate();
    let characters: String = bytes()
        .map(|(at, byte)| format!("%c{at} = OpConstant %char {byte}\n"))
        .collect();
    let names: String = bytes().map(|(at, _)| format!(" %c{at}")).collect();
    Source::assembly(&format!(
        "{characters}
         %length = OpConstant %int {}
         %string = OpTypeArray %char %length
         %constant_string = OpTypePointer UniformConstant %string
         %constant_char = OpTypePointer UniformConstant %char
         %text = OpConstantComposite %string {names}
         %variable = OpVariable %constant_string UniformConstant %text
         {declarations}
         %signature = OpTypeFunction %void
         %test = OpFunction %void None %signature
         %entry = OpLabel
         %format = OpBitcast %constant_char %variable
         %status = OpExtInst %int %std printf %format {operands}
         OpReturn
         OpFunctionEnd",
        format.len() + 1
    ))
}

const VECTOR_FORMAT: &str = "%v2hu %.2v3hlf %v16lg";
const VECTOR_TEXT: &str = "1,65535 0.50,-2.00,0.50 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16";

#[test]
fn small_and_wide_vectors_print_from_source() {
    let source = Source::opencl_c(&format!(
        "kernel void test(void) {{
             printf({VECTOR_FORMAT:?}, (ushort2)(1, 65535), (float3)(0.5f, -2.0f, 0.5f),
                    (double16)(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16));
         }}"
    ));
    assert_eq!(printed(&source), VECTOR_TEXT);
}

#[test]
fn small_and_wide_vectors_print_from_spirv() {
    let doubles: String = (1..=16)
        .map(|value| format!("%d{value} = OpConstant %double {value}\n"))
        .collect();
    let names: String = (1..=16).map(|value| format!(" %d{value}")).collect();
    let declarations = format!(
        "%short = OpTypeInt 16 0
         %double = OpTypeFloat 64
         %short2 = OpTypeVector %short 2
         %float3 = OpTypeVector %float 3
         %double16 = OpTypeVector %double 16
         %one = OpConstant %short 1
         %most = OpConstant %short 65535
         %half = OpConstant %float 0.5
         %minus_two = OpConstant %float -2
         {doubles}
         %shorts = OpConstantComposite %short2 %one %most
         %floats = OpConstantComposite %float3 %half %minus_two %half
         %doubles = OpConstantComposite %double16 {names}"
    );
    assert_eq!(
        printed(&assembled_printf(
            VECTOR_FORMAT,
            &declarations,
            "%shorts %floats %doubles"
        )),
        VECTOR_TEXT
    );
}

#[test]
fn a_float_that_was_not_promoted_prints_as_itself() {
    let source = assembled_printf(
        "%a %e %f %g",
        "%two = OpConstant %float 2",
        "%two %two %two %two",
    );
    assert_eq!(printed(&source), "0x1p+1 2.000000e+00 2.000000 2");
}
