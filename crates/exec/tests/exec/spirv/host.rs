//! `printf` and `assert`, whose effects only another process can watch.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output};

use super::run;

const IN_CHILD: &str = "SPIRV_TEST_IN_CHILD";

/// The formats are `<%d %v2hlf %s %hhx>\n` and `ok`.
pub const PRINTF: &str = "range 2 local 2
%Text = OpTypeArray %i64 i32=3
%format = OpConstantComposite %Text i64=0x683276252064253c i64=0x682520732520666c i64=0x0a3e7868
%formatPlace = OpVariable %UniformConstant_Text UniformConstant %format
%word = OpVariable %UniformConstant_i32 UniformConstant i32=0x6b6f
std.printf %formatPlace i32:-7|8 v2f32:1.5,2 %word i8:-1|10 => i32:0";

/// The module's own `__devicelib_assert_fail` does nothing. All three strings are `ok`.
const ASSERT: &str = "range 4
%Fail = OpTypeFunction %void %Generic_i32 %Generic_i32 %i32 %Generic_i32 %i64 %i64 %i64 %i64 %i64 %i64
OpName %fail \"__devicelib_assert_fail\"
%fail = OpFunction %void None %Fail
%expression = OpFunctionParameter %Generic_i32
%file = OpFunctionParameter %Generic_i32
%line = OpFunctionParameter %i32
%function = OpFunctionParameter %Generic_i32
%g0 = OpFunctionParameter %i64
%g1 = OpFunctionParameter %i64
%g2 = OpFunctionParameter %i64
%l0 = OpFunctionParameter %i64
%l1 = OpFunctionParameter %i64
%l2 = OpFunctionParameter %i64
%start = OpLabel
OpReturn
OpFunctionEnd
%word = OpVariable %CrossWorkgroup_i32 CrossWorkgroup i32=0x6b6f
%text = OpPtrCastToGeneric %Generic_i32 %word
OpBranchConditional bool:0|0|1|0 %fails %done
%fails = OpLabel
%none = OpFunctionCall %void %fail %text %text i32=12 %text %item i64=0 i64=0 i64=3 i64=4 i64=5
OpBranch %done
%done = OpLabel";

/// Runs the named test again in a child, which runs `case`. Gives `None` in that child.
fn in_child(test: &str, case: &str) -> Option<Output> {
    if std::env::var_os(IN_CHILD).is_some() {
        run::check_all([case].into_iter());
        return None;
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child
        .args(["--exact", &format!("spirv::host::{test}")])
        .env(IN_CHILD, "1");
    Some(child.output().unwrap())
}

#[test]
fn printf_takes_scalars_vectors_and_strings() {
    if let Some(output) = in_child("printf_takes_scalars_vectors_and_strings", PRINTF) {
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success(), "{text}");
        for line in [
            "<-7 1.500000,2.000000 ok ff>\n",
            "<8 1.500000,2.000000 ok a>\n",
        ] {
            assert_eq!(text.matches(line).count(), 3, "{text}");
        }
    }
}

#[test]
fn a_failed_assertion_aborts_with_its_message() {
    if let Some(output) = in_child("a_failed_assertion_aborts_with_its_message", ASSERT) {
        let text = String::from_utf8_lossy(&output.stderr);
        assert!(
            text.contains("ok:12: ok: global id: [2,0,0], local id: [3,4,5]"),
            "{text}"
        );
        assert_eq!(output.status.signal(), Some(libc::SIGABRT));
    }
}
