//! Every function that clang's `opencl-c.h` declares is defined, with the signature clang gives it.

use std::collections::BTreeMap;

use crate::{assert_valid, llvm_tool};

const EXTENSIONS: &str = "cl_khr_fp16 cl_khr_fp64 cl_khr_3d_image_writes cl_khr_depth_images \
    cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics \
    cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics \
    cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_ext_float_atomics \
    cl_khr_subgroups cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote \
    cl_khr_subgroup_ballot cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_shuffle \
    cl_khr_subgroup_shuffle_relative cl_khr_subgroup_clustered_reduce cl_khr_subgroup_rotate \
    cl_intel_subgroups cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_subgroups_long \
    cl_khr_extended_bit_ops cl_khr_integer_dot_product cl_khr_kernel_clock";

const FEATURES: &str = "fp64 int64 images 3d_image_writes read_write_images subgroups \
    generic_address_space work_group_collective_functions atomic_order_acq_rel \
    atomic_order_seq_cst atomic_scope_device atomic_scope_all_devices \
    ext_fp32_global_atomic_add ext_fp32_local_atomic_add ext_fp32_global_atomic_min_max \
    ext_fp64_global_atomic_add ext_fp64_global_atomic_min_max ext_fp16_global_atomic_load_store \
    integer_dot_product_input_4x8bit integer_dot_product_input_4x8bit_packed \
    kernel_clock_scope_device kernel_clock_scope_work_group kernel_clock_scope_sub_group";

/// Makes clang mangle the header's functions, by giving each an empty body.
fn header_as_definitions() -> String {
    let features = FEATURES
        .split_whitespace()
        .map(|feature| format!("__opencl_c_{feature}"));
    let enabled: Vec<_> = EXTENSIONS
        .split_whitespace()
        .map(str::to_owned)
        .chain(features)
        .collect();
    let clang = format!(
        "-x cl -target spir64 -cl-std=CL3.0 -cl-no-stdinc -w -Xclang -cl-ext=-all,+{} -o - -",
        enabled.join(",+")
    );
    let preprocess = format!(
        "-E -P -D__opencl_c_named_address_space_builtins -D{} {clang}",
        enabled.join(" -D")
    );
    let source: String = llvm_tool("clang", &preprocess, "#include <opencl-c.h>")
        .split_inclusive(';')
        // The header declares these twice, under two names for one type.
        .filter(|item| {
            !(item.contains("fetch_max") && item.contains("atomic_uintptr_t *, uintptr_t"))
        })
        .map(|item| {
            if item.contains("overloadable") {
                item.replace(';', "{}")
            } else {
                item.to_owned()
            }
        })
        .collect();
    llvm_tool(
        "clang",
        &format!("-S -emit-llvm -Xclang -disable-llvm-passes {clang}"),
        &source,
    )
}

/// Each defined function's result and parameter types, with opaque types as the library has them.
fn signatures(module: &str) -> BTreeMap<&str, Vec<&str>> {
    let headers = module.lines().filter(|line| line.starts_with("define "));
    headers
        .filter_map(|line| {
            let name = line.split_once('@')?.1.split_once('(')?.0;
            let end = line.find(" #").or(line.find(" alwaysinline"))?;
            let (result, parameters) = line[..end].split_once(name)?;
            let extension = ["signext", "zeroext"]
                .into_iter()
                .filter(|word| result.contains(word));
            Some((
                name,
                extension
                    .chain(types(result))
                    .chain(types(parameters))
                    .collect(),
            ))
        })
        .collect()
}

fn types(text: &str) -> impl Iterator<Item = &str> {
    // An image's type has `void` among its own parameters.
    text.split([' ', ',', '(', ')', '>'])
        .filter_map(|word| match word {
            "\"spirv.Image\"" | "\"spirv.Event\"" => Some("ptr"),
            "\"spirv.Sampler\"" => Some("i32"),
            "ptr" | "i1" | "i8" | "i16" | "i32" | "i64" | "half" | "float" | "double" => Some(word),
            _ => word.starts_with('<').then_some(word),
        })
}

#[test]
fn every_declared_function_is_defined_with_clangs_signature() {
    let declared = header_as_definitions();
    let declared = signatures(&declared);
    assert!(
        declared.len() > 12_000,
        "only {} functions were found",
        declared.len()
    );

    let module = ursa_builtins::module(declared.keys().copied(), crate::WITH_FMA);
    let defined = signatures(&module);
    let wrong: Vec<_> = declared
        .iter()
        .filter(|&(name, signature)| defined.get(name) != Some(signature))
        .map(|(name, signature)| format!("{name}: {signature:?}, not {:?}", defined.get(name)))
        .collect();
    assert!(
        wrong.is_empty(),
        "{} are wrong: {:#?}",
        wrong.len(),
        &wrong[..wrong.len().min(30)]
    );
    assert_valid(&module);
}
