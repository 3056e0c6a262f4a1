//! LLVM must accept the vectoriser's text for any machine, whether or not this one can run it.

use ursa_lanes::{LocalSize, Loops, Machine, Tier, Variant};
use ursa_llvm::Module;

fn machine(vector_bits: u32) -> Machine {
    Machine {
        vector_bits,
        vector_registers: 16,
        has_mask_registers: vector_bits == 512,
        has_masked_memory: vector_bits >= 256,
        masks_stores_quickly: vector_bits == 512,
        has_avx2: vector_bits >= 256,
        gathers_quickly: vector_bits == 512,
        has_streaming_stores: true,
    }
}

/// The vector code of a kernel that moves values of type `ty` in every way.
fn vectorised(ty: &str, vector_bits: u32, width: u32, tier: Tier) -> String {
    let variant = Variant {
        loops: Loops::Groups(LocalSize::Row),
        is_small: true,
        tier,
        least_items: 0,
        scalars: Vec::new(),
        sub_group_size: 16,
        largest_group: 1024,
        width: Some(width),
        verifies: true,
    };
    let arithmetic = match ty {
        "ptr" => "getelementptr i8, ptr %gathered, i64 %id".into(),
        "half" | "float" | "double" => format!("fdiv {ty} %gathered, %own"),
        _ => format!("sdiv {ty} %gathered, %own"),
    };
    let text = include_str!("any_type.ll")
        .replace("ARITHMETIC", &arithmetic)
        .replace("TYPE", ty);
    ursa_lanes::vectorise(
        &mut Module::parse(text).unwrap(),
        &variant,
        &machine(vector_bits),
    )
    .unwrap()
    .text
}

#[test]
fn llvm_accepts_the_text_for_odd_types_at_any_width() {
    for ty in ["i1", "i8", "i24", "i33", "i128", "half", "double", "ptr"] {
        for case in [
            (128, 1, Tier::Hot),
            (128, 2, Tier::Tuned),
            (256, 64, Tier::Quick),
            (512, 2, Tier::Quick),
            (512, 16, Tier::Tuned),
        ] {
            let text = vectorised(ty, case.0, case.1, case.2);
            let verdict = Module::parse(text).and_then(|module| module.verify());
            verdict.unwrap_or_else(|error| panic!("{ty}, {case:?}: {error}"));
        }
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_text_for_avx_512_becomes_code_with_mask_registers() {
    use ursa_llvm::{Effort, Target};
    let cpu = "nounwind \"target-cpu\"=\"x86-64-v4\" \"target-features\"=\"\"";
    let text = vectorised("float", 512, 16, Tier::Hot).replace("nounwind", cpu);
    let (mut module, target) = (Module::parse(text).unwrap(), Target::host());
    module
        .run_passes(&target, "function(sroa,instsimplify,simplifycfg)")
        .unwrap();
    let assembly = module.emit_assembly(&target, Effort::Less).unwrap();
    for part in ["zmm", "{%k", "vgather", "vscatter"] {
        assert!(assembly.contains(part), "no {part} in\n{assembly}");
    }
}
