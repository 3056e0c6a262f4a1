//! Replaces each variadic call of `printf` with a call of a function made for its arguments.

use ursa_ir::intrinsics::HOST_PRINTF;

use ursa_llvm::{Module, Type, Value};

pub const NAME: &str = "printf";
/// Followed by a number, names the function of one call.
pub const PREFIX: &str = "ursa.printf.";

/// Redirects the calls, which keep their variadic type, and gives the text of their new callees.
pub fn redirect_calls(module: &Module) -> String {
    let Some(printf) = module
        .function(NAME)
        .filter(|printf| printf.is_declaration())
    else {
        return String::new();
    };
    let instructions = module.functions().flat_map(Value::instructions);
    let calls: Vec<_> = instructions
        .filter(|call| call.callee() == Some(printf))
        .collect();
    let mut text = format!("declare i32 @{HOST_PRINTF}(ptr, ptr, ptr, i32) nounwind\n");
    for (number, call) in calls.into_iter().enumerate() {
        let name = format!("{PREFIX}{number}");
        let mut kinds: Vec<_> = call.operands().skip(1).map(Value::kind).collect();
        kinds.pop();
        call.redirect_call(&name);
        text += &define(&name, &kinds);
    }
    text
}

fn define(name: &str, kinds: &[Type]) -> String {
    let (mut parameters, mut body) = (String::new(), String::new());
    let mut descriptors = Vec::new();
    let mut slots = 0;
    for (n, kind) in kinds.iter().enumerate() {
        parameters += &format!(", {kind} %a{n}");
        let element = kind.scalar();
        let (class, bits) = match (element.integer_bits(), element.float_bits()) {
            (Some(bits), _) => (0, bits.min(64)),
            (_, Some(bits)) => (1, bits),
            _ => (2, 64),
        };
        // Anything else, such as a sampler, has no element to print.
        let printable = class != 2 || element.is_pointer();
        let lanes = kind
            .vector()
            .map_or(u32::from(printable), |(_, lanes)| lanes);
        descriptors.push(format!("i32 {}", lanes | bits << 8 | class << 16));
        for lane in 0..lanes {
            body += &match kind.vector() {
                Some(_) => format!("  %e{slots} = extractelement {kind} %a{n}, i32 {lane}\n"),
                None => format!("  %e{slots} = bitcast {kind} %a{n} to {kind}\n"),
            };
            let (cast, wide) = match (class, bits) {
                (0, ..64) => ("zext", "i64".to_owned()),
                (0, _) if element.integer_bits() > Some(64) => ("trunc", "i64".to_owned()),
                (1, ..64) => ("fpext", "double".to_owned()),
                _ => ("bitcast", element.to_string()),
            };
            body += &format!(
                "  %w{slots} = {cast} {element} %e{slots} to {wide}
  %p{slots} = getelementptr inbounds i64, ptr %values, i64 {slots}
  store {wide} %w{slots}, ptr %p{slots}, align 8\n"
            );
            slots += 1;
        }
    }
    let (count, descriptors) = (kinds.len(), descriptors.join(", "));
    format!(
        "@{name}.arguments = private constant [{count} x i32] [{descriptors}]
define internal i32 @{name}(ptr %format{parameters}) nounwind {{
  %values = alloca [{slots} x i64], align 8
{body}  %result = call i32 @{HOST_PRINTF}(ptr %format, ptr @{name}.arguments, ptr %values, i32 {count})
  ret i32 %result
}}
"
    )
}
