//! A kernel's arguments and attributes, from clang's metadata, and its entry function.

use ursa_ir::{Access, ArgumentKind, Declaration, KernelInfo, Writer, emit};
use ursa_llvm::{Module, Type, Value};

use crate::types;

/// Clang puts a kernel's body in a function of this prefix, which other kernels may call.
pub const BODY_PREFIX: &str = "__clang_ocl_kern_imp_";
pub const SAMPLER_TYPE: &str = "target(\"spirv.Sampler\")";
const IMAGE_TYPE: &str = "target(\"spirv.Image\"";
const CONSTANT_SPACE: u32 = 2;
pub const LOCAL_SPACE: u32 = 3;

pub fn describe(module: &Module, kernel: Value) -> KernelInfo {
    let sub_group_size = numbers(kernel, "intel_reqd_sub_group_size");
    let sub_group_size = sub_group_size.first().map(|&size| size as u32);
    let mut info = KernelInfo::new(kernel.name(), sub_group_size, attributes(kernel));
    info.required_local_size = numbers(kernel, "reqd_work_group_size").try_into().ok();
    add_arguments(&mut info, module, kernel);
    info
}

fn numbers(kernel: Value, name: &str) -> Vec<u64> {
    let numbers = kernel.metadata(name).into_iter().filter_map(Value::integer);
    numbers.map(|number| u64::from(number as u32)).collect()
}

fn add_arguments(info: &mut KernelInfo, module: &Module, kernel: Value) {
    let [names, types, qualifiers, accesses] = ["name", "type", "type_qual", "access_qual"]
        .map(|list| kernel.metadata(&format!("kernel_arg_{list}")));
    for (index, parameter) in kernel.parameters().enumerate() {
        let entry = |list: &[Value]| {
            list.get(index)
                .map(|text| text.string())
                .unwrap_or_default()
        };
        let size = |kind| module.layout().size(kind);
        let (kind, value) = match (kernel.by_value(index), parameter.kind()) {
            (Some((content, align)), _) => (ArgumentKind::Value, (size(content), align)),
            (None, kind) => (kind_of(kind, &entry(&accesses)), (size(kind), size(kind))),
        };
        let qualified = |word| entry(&qualifiers).contains(word);
        let declaration = Declaration {
            name: entry(&names),
            type_name: entry(&types),
            is_const: qualified("const"),
            is_restrict: qualified("restrict"),
            is_volatile: qualified("volatile"),
        };
        info.add_argument(kind, value, Some(declaration));
    }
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

/// Defines the function that unpacks the argument block and calls the kernel. The kernel is
/// renamed, so that its name needs no quoting.
pub fn define_entry(ir: &Writer, module: &Module, kernel: Value, index: usize) {
    let (info, entry) = (describe(module, kernel), entry_name(index));
    kernel.set_name(&format!("{entry}.kernel"));
    info.define_entry(ir, &entry, |block| {
        let mut operands = Vec::new();
        for (n, (argument, parameter)) in info.args.iter().zip(kernel.parameters()).enumerate() {
            operands.push(if let Some((content, align)) = kernel.by_value(n) {
                let copy = emit!(
                    ir,
                    ursa_ir::Type::POINTER,
                    "alloca {content}, align {align}"
                );
                let bytes = ursa_ir::Value::ulong(argument.size as u64);
                ir.copy((copy, align), argument.place(ir, block), bytes, false);
                format!("ptr byval({content}) align {align} {copy:#}")
            } else {
                let mut extensions = ["signext", "zeroext"].into_iter();
                let extension = extensions.find(|name| kernel.has_attribute(Some(n), name));
                let value = argument.load(ir, block, types::any(ir, parameter.kind()));
                format!("{} {} {value:#}", value.ty, extension.unwrap_or_default())
            });
        }
        ir.line(format_args!(
            "call void @{entry}.kernel({})",
            operands.join(", ")
        ));
    });
}
