//! A kernel's arguments and attributes, from clang's metadata, and its entry function.

use ursa_ir::intrinsics::Intrinsic;

use ursa_ir::{Access, Argument, ArgumentKind, Declaration, KernelInfo, limits};
use ursa_llvm::{Module, Type, Value};

/// Clang puts a kernel's body in a function of this prefix, which other kernels may call.
pub const BODY_PREFIX: &str = "__clang_ocl_kern_imp_";
pub const SAMPLER_TYPE: &str = "target(\"spirv.Sampler\")";
const IMAGE_TYPE: &str = "target(\"spirv.Image\"";
const CONSTANT_SPACE: u32 = 2;
pub const LOCAL_SPACE: u32 = 3;

pub fn describe(module: &Module, kernel: Value) -> KernelInfo {
    let args = arguments(module, kernel);
    let required_sub_group_size = numbers(kernel, "intel_reqd_sub_group_size")
        .first()
        .map(|&n| n as u32);
    KernelInfo {
        name: kernel.name(),
        args_bytes: args.last().map_or(0, |last| last.offset + last.size),
        args,
        local_bytes: 0,
        required_local_size: numbers(kernel, "reqd_work_group_size").try_into().ok(),
        max_group_size: limits::WORK_GROUP_SIZE,
        sub_group_size: required_sub_group_size.unwrap_or(limits::DEFAULT_SUB_GROUP_SIZE),
        required_sub_group_size,
        attributes: attributes(kernel),
    }
}

fn numbers(kernel: Value, name: &str) -> Vec<u64> {
    let numbers = kernel.metadata(name).into_iter().filter_map(Value::integer);
    numbers.map(|number| u64::from(number as u32)).collect()
}

fn arguments(module: &Module, kernel: Value) -> Vec<Argument> {
    let [names, types, qualifiers, accesses] = ["name", "type", "type_qual", "access_qual"]
        .map(|list| kernel.metadata(&format!("kernel_arg_{list}")));
    let mut end = 0;
    let describe = |(index, parameter): (usize, Value)| {
        let entry = |list: &[Value]| {
            list.get(index)
                .map(|text| text.string())
                .unwrap_or_default()
        };
        let by_value = kernel.by_value(index);
        let kind = match by_value {
            Some(_) => ArgumentKind::Value,
            None => kind_of(parameter.kind(), &entry(&accesses)),
        };
        let size = match kind {
            ArgumentKind::Value => module
                .layout()
                .size(by_value.map_or(parameter.kind(), |(kind, _)| kind)),
            ArgumentKind::Sampler => 4,
            _ => 8,
        } as usize;
        let align = by_value.map_or(size, |(_, align)| align as usize);
        let offset = usize::next_multiple_of(end, align.clamp(1, limits::ALIGNMENT));
        end = offset + size;
        let qualified = |word| entry(&qualifiers).contains(word);
        let declaration = Declaration {
            name: entry(&names),
            type_name: entry(&types),
            is_const: qualified("const"),
            is_restrict: qualified("restrict"),
            is_volatile: qualified("volatile"),
        };
        Argument {
            kind,
            offset,
            size,
            declaration: Some(declaration),
        }
    };
    kernel.parameters().enumerate().map(describe).collect()
}

fn kind_of(kind: Type, access: &str) -> ArgumentKind {
    match (kind.address_space(), kind.to_string().as_str()) {
        (Some(CONSTANT_SPACE), _) => ArgumentKind::Constant,
        (Some(LOCAL_SPACE), _) => ArgumentKind::Local,
        (Some(_), _) => ArgumentKind::Global,
        (None, SAMPLER_TYPE) => ArgumentKind::Sampler,
        (None, name) if name.starts_with(IMAGE_TYPE) => ArgumentKind::Image(match access {
            "write_only" => Access::WriteOnly,
            "read_write" => Access::ReadWrite,
            _ => Access::ReadOnly,
        }),
        (None, _) => ArgumentKind::Value,
    }
}

fn attributes(kernel: Value) -> String {
    let sizes = [
        "reqd_work_group_size",
        "work_group_size_hint",
        "intel_reqd_sub_group_size",
    ];
    let sizes = sizes.into_iter().filter_map(|name| {
        let sides: Vec<_> = numbers(kernel, name).iter().map(u64::to_string).collect();
        (!sides.is_empty()).then(|| format!("{name}({})", sides.join(",")))
    });
    let hint = match kernel.metadata("vec_type_hint")[..] {
        [value, signed] => Some(format!(
            "vec_type_hint({})",
            type_name(value.kind(), signed.integer() != Some(0))
        )),
        _ => None,
    };
    sizes.chain(hint).collect::<Vec<_>>().join(" ")
}

fn type_name(kind: Type, signed: bool) -> String {
    let lanes = kind
        .vector()
        .map(|(_, lanes)| lanes.to_string())
        .unwrap_or_default();
    let sign = if signed { "" } else { "u" };
    match kind.scalar().integer_bits() {
        Some(8) => format!("{sign}char{lanes}"),
        Some(16) => format!("{sign}short{lanes}"),
        Some(32) => format!("{sign}int{lanes}"),
        Some(_) => format!("{sign}long{lanes}"),
        None => format!("{}{lanes}", kind.scalar()),
    }
}

pub fn entry_name(index: usize) -> String {
    format!("ursa.entry.{index}")
}

/// The function that unpacks the argument block and calls the kernel, in clang's types. The kernel
/// is renamed, so that its name needs no quoting.
pub fn define_entry(module: &Module, kernel: Value, index: usize) -> String {
    let mut body = String::new();
    let mut operands = Vec::new();
    for (n, (argument, parameter)) in arguments(module, kernel)
        .iter()
        .zip(kernel.parameters())
        .enumerate()
    {
        let Argument { offset, size, .. } = *argument;
        let (kind, align) = (
            parameter.kind(),
            1 << (offset | limits::ALIGNMENT).trailing_zeros(),
        );
        body += &format!("  %at{n} = getelementptr inbounds i8, ptr %args, i64 {offset}\n");
        let extension = ["signext", "zeroext"]
            .into_iter()
            .find(|name| kernel.has_attribute(Some(n), name));
        let mut passing = extension.unwrap_or_default().to_owned();
        body += &if let Some((content, wanted)) = kernel.by_value(n) {
            passing = format!("byval({content}) align {wanted}");
            format!(
                "  %a{n} = alloca {content}, align {wanted}
  call void @llvm.memcpy.p0.p0.i64(ptr align {wanted} %a{n}, ptr align {align} %at{n}, i64 {size}, i1 false)\n"
            )
        } else if argument.kind == ArgumentKind::Local {
            format!(
                "  %offset{n} = load i64, ptr %at{n}, align {align}
  %base{n} = call ptr @{}()
  %a{n} = getelementptr inbounds i8, ptr %base{n}, i64 %offset{n}\n",
                Intrinsic::LocalBase
            )
        } else {
            format!("  %a{n} = load {kind}, ptr %at{n}, align {align}\n")
        };
        operands.push(format!("{kind} {passing} %a{n}"));
    }
    let (entry, operands) = (entry_name(index), operands.join(", "));
    kernel.set_name(&format!("{entry}.kernel"));
    format!(
        "define void @{entry}(ptr %args) nounwind {{\n{body}  call void @{entry}.kernel({operands})\n  ret void\n}}\n"
    )
}
