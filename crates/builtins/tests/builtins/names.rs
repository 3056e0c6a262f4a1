//! Which names have a definition, and what comes with it.

use ursa_builtins::{Cpu, defines, module};

use crate::{WITH_FMA, assert_valid};

#[test]
fn a_module_holds_only_what_its_names_need() {
    let names = ["ursa.ocl.sin.v2f32.v2f32", "printf", "_Z7barrierj"];
    let text = module(names, WITH_FMA);
    let defined = text
        .lines()
        .filter(|line| line.starts_with("define "))
        .count();
    assert_eq!(
        defined, 4,
        "vector and scalar sine, the rare path and the barrier:\n{text}"
    );
    assert!(text.contains("declare void @ursa.barrier()"));
    assert_valid(&text);
}

#[test]
fn multiply_adds_are_never_left_to_the_optimiser() {
    let names = [
        "ursa.ocl.exp.f32.f32",
        "_Z3madDv3_dS_S_",
        "_Z10smoothstepffDv4_f",
    ];
    for has_fma in [false, true] {
        let text = module(
            names,
            Cpu {
                has_fma,
                ..WITH_FMA
            },
        );
        assert!(!text.contains("fmuladd"));
        assert_eq!(text.contains("@llvm.fma"), has_fma);
        assert_valid(&text);
    }
}

#[test]
fn rsqrt_is_iterated_only_where_the_divider_is_slow() {
    for name in ["ursa.ocl.rsqrt.f64.f64", "_Z5rsqrtDv4_f"] {
        for divides_slowly in [false, true] {
            let text = module(
                [name],
                Cpu {
                    divides_slowly,
                    ..WITH_FMA
                },
            );
            assert_eq!(text.contains("@llvm.fma"), divides_slowly, "{text}");
            assert_valid(&text);
        }
    }
}

#[test]
fn malformed_names_are_undefined() {
    let deep = format!("_Z3exp{}f", "P".repeat(100_000));
    let names = [
        "",
        "exp",
        "_Z",
        "_Z3exp",
        "_Z99expf",
        "_Z3expS_",
        "_Z3expDv5_f",
        "_Z3expi",
        "_Z1é",
        &deep,
        "ursa.barrier",
        "ursa.divisor.f32",
        "ursa.quotient.",
        "ursa.ocl.",
        "ursa.ocl.exp",
        "ursa.ocl.exp.f32",
        "ursa.ocl.exp.f32.f64",
        "ursa.ocl.exp.v2f32.f32",
        "ursa.ocl.exp.f8.f8",
        "ursa.ocl.unheard_of.f32.f32",
    ];
    for name in names {
        assert!(!defines(name), "{name}");
    }
}

/// Every list of up to `length` of the `items`.
fn lists(items: &[&str], length: u32) -> Vec<String> {
    let mut lists = vec![String::new()];
    for _ in 0..length {
        let longer = lists
            .iter()
            .flat_map(|list| items.iter().map(move |item| format!("{list}{item}")));
        lists = longer.chain([String::new()]).collect();
    }
    lists
}

/// SPIR-V is not validated before it names a built-in, so any types may come with any name.
#[test]
fn any_signature_is_either_undefined_or_valid() {
    let instructions = "exp ilogb ldexp frexp fma mad fmax nextafter smoothstep nan s_abs u_upsample \
        s_mad_sat clz select bitselect shuffle shuffle2 cross length normalize vloadn vload_half \
        vstoren vstore_half_r_rtz convert_sat convert_rtp read_image_2d write_image_1d get_image_width";
    let types = lists(
        &[
            ".void", ".ptr", ".i8", ".i64", ".f16", ".f64", ".v3f32", ".v2i32",
        ],
        4,
    );
    let standard = instructions.split_whitespace().flat_map(|name| {
        types
            .iter()
            .map(move |types| format!("ursa.ocl.{name}{types}"))
    });

    let functions = "get_global_id barrier atomic_add atomic_cmpxchg atomic_load atomic_store_explicit \
        atomic_init atomic_compare_exchange_weak async_work_group_copy any isnan vload4 get_fence \
        sub_group_ballot sub_group_shuffle sub_group_clustered_reduce_min work_group_broadcast \
        bit_reverse bitfield_extract_signed dot dot_acc_sat_4x8packed_us_int intel_sub_group_shuffle_up \
        intel_sub_group_block_read4 intel_sub_group_block_write";
    let parameters = lists(
        &["v", "j", "m", "f", "Dv4_j", "Pi", "Pv", "PPf", "9ocl_event"],
        3,
    );
    let mangled = functions.split_whitespace().flat_map(|name| {
        parameters
            .iter()
            .map(move |parameters| format!("_Z{}{name}{parameters}", name.len()))
    });

    let names: Vec<_> = standard.chain(mangled).collect();
    assert_valid(&module(names.iter().map(String::as_str), Cpu::default()));
}
