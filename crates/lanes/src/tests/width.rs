use super::*;
use crate::WidthReason;

fn choice(body: &str, variant: &Variant) -> (u32, WidthReason) {
    let vectorised = vectorised(body, variant);
    (vectorised.width, vectorised.reason)
}

#[test]
fn light_code_takes_several_registers_once_it_is_hot() {
    assert_eq!(choice(STORE, &variant(None)), (32, WidthReason::Registers));
    let quick = Variant {
        tier: Tier::Quick,
        ..variant(None)
    };
    assert_eq!(choice(STORE, &quick).0, 8);
}

#[test]
fn a_chunk_stays_within_a_row_of_its_group() {
    let loops = Loops::Groups(LocalSize::Known([4, 16, 1]));
    assert_eq!(
        choice(
            STORE,
            &Variant {
                loops,
                ..variant(None)
            }
        ),
        (4, WidthReason::Range)
    );
}

#[test]
fn sub_groups_override_a_forced_width() {
    assert_eq!(choice(STORE, &variant(Some(2))), (2, WidthReason::Forced));
    let body = "call void @ursa.sub_group_barrier()";
    assert_eq!(
        choice(body, &variant(Some(2))),
        (16, WidthReason::SubGroups)
    );
}

#[test]
fn huge_private_arrays_are_kept_for_one_item() {
    let body = "%p = alloca [1000000 x i32], align 4\ncall void @f(ptr %p)";
    assert_eq!(
        choice(body, &variant(None)),
        (1, WidthReason::PrivateMemory)
    );
}

#[test]
fn items_that_reach_a_barrier_in_different_iterations_run_alone() {
    let body = repeated("%n", &when("icmp eq i64 %k, %id", BARRIER));
    assert_eq!(
        choice(&body, &variant(Some(8))),
        (1, WidthReason::DriftingBarrier)
    );
}

#[test]
fn a_kernel_that_moves_its_own_vectors_keeps_them() {
    let body = "%from = getelementptr <8 x float>, ptr %b, i64 %id
        %to = getelementptr <8 x float>, ptr %a, i64 %id
        %x = load <8 x float>, ptr %from, align 32
        store <8 x float> %x, ptr %to, align 32";
    let vectorised = vectorised(body, &variant(None));
    assert_eq!(vectorised.reason, WidthReason::OwnVectors);
    assert_counts(
        vectorised.text,
        &[("load <8 x float>", 1), ("@ursa.item()", 0)],
    );
}

#[test]
fn a_loop_that_divides_takes_a_second_register_even_if_it_spills() {
    let width = |operation: &str| {
        let load = |n| {
            format!(
                "%p{n} = getelementptr double, ptr %row, i64 {n}000\n%x{n} = load double, ptr %p{n}, align 8\n"
            )
        };
        let store = |n| format!("store double %y{n}, ptr %p{n}, align 8\n");
        let compute = |n| format!("%y{n} = {operation} double %x{n}, %x{}\n", (n + 1) % 8);
        let body: String = (0..8)
            .map(load)
            .chain((0..8).map(compute))
            .chain((0..8).map(store))
            .collect();
        let body = format!("%row = getelementptr double, ptr %b, i64 %id\n{body}");
        choice(&repeated("%n", &body), &variant(None)).0
    };
    assert_eq!([width("fadd"), width("fdiv")], [8, 16]);
}

fn width_with_avx_512(body: &str) -> u32 {
    let vectorised = crate::vectorise(&mut parse(&module(body)), &variant(None), &AVX_512);
    vectorised.unwrap().width
}

#[test]
fn masked_accesses_stay_within_the_mask_registers() {
    let width = |ty: &str| {
        let store =
            format!("%p = getelementptr {ty}, ptr %b, i64 %id\nstore {ty} 1, ptr %p, align 4");
        width_with_avx_512(&when("icmp ult i32 %i, %m", &store))
    };
    assert_eq!([width("i32"), width("i64")], [64, 32]);
}

#[test]
fn a_kernel_that_only_gathers_structs_stays_scalar_despite_gather_instructions() {
    let body = "%index = load i32, ptr %own, align 4
        %from = getelementptr <4 x float>, ptr %b, i32 %index
        %x = load <4 x float>, ptr %from, align 16
        %y = fmul <4 x float> %x, %x
        store <4 x float> %y, ptr %from, align 16";
    assert_eq!(width_with_avx_512(body), 1);
}
