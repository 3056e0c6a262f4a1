use super::*;
use crate::analysis::cfg::Cfg;
use crate::analysis::shape::{Scope, Shapes};

#[derive(Debug, PartialEq)]
enum Expected {
    Exact(i64),
    Guarded(i64),
    Varying,
}
use Expected::*;

/// Asserts the shape of `%x`, at width 8.
#[track_caller]
fn assert_shape(body: &str, ty: &str, expected: Expected) {
    let function = read(&format!("{body}\nstore {ty} %x, ptr %a, align 1"));
    let shapes = Shapes::of(&function, &Cfg::of(&function).unwrap(), Scope::Chunk(8));
    let shape = shapes[last_store(&function)[1]];
    let found = match shape.linear() {
        Some(linear) if shape.is_guarded() => Guarded(linear.stride),
        Some(linear) => Exact(linear.stride),
        None => Varying,
    };
    assert_eq!(found, expected, "{body}");
}

#[test]
fn arithmetic_on_ids_is_linear() {
    assert_shape("%x = mul i32 %i, 3", "i32", Exact(3));
    assert_shape("%x = sub i32 %m, %i", "i32", Exact(-1));
    assert_shape("%x = xor i32 %i, -1", "i32", Exact(-1));
    assert_shape("%x = mul i32 %i, %m", "i32", Varying);
    assert_shape("%x = zext i64 %id to i128", "i128", Varying);
}

#[test]
fn a_stride_wraps_in_its_type() {
    assert_shape(
        "%y = mul i32 %i, 255\n%x = trunc i32 %y to i8",
        "i8",
        Exact(-1),
    );
    assert_shape(
        "%y = mul i32 %i, 4\n%x = trunc i32 %y to i2",
        "i2",
        Exact(0),
    );
}

#[test]
fn an_aligned_chunk_needs_no_guard() {
    assert_shape("%x = sext i32 %i to i64", "i64", Exact(1));
    assert_shape("%x = and i32 %i, 15", "i32", Exact(1));
    assert_shape("%x = lshr i32 %i, 3", "i32", Exact(0));
    assert_shape("%x = icmp ult i32 %i, 24", "i1", Exact(0));
}

#[test]
fn what_changes_inside_every_chunk_is_varying() {
    assert_shape("%x = and i32 %i, 3", "i32", Varying);
    assert_shape("%x = urem i32 %i, 7", "i32", Varying);
    assert_shape("%x = icmp ult i32 %i, 20", "i1", Varying);
}

#[test]
fn what_changes_inside_a_few_chunks_is_guarded() {
    assert_shape(
        "%y = add i32 %i, %m\n%x = sext i32 %y to i64",
        "i64",
        Guarded(1),
    );
    assert_shape("%x = urem i32 %i, %m", "i32", Guarded(1));
    assert_shape("%x = udiv i32 %i, %m", "i32", Guarded(0));
    assert_shape(
        "%x = call i32 @llvm.smin.i32(i32 %i, i32 %m)",
        "i32",
        Guarded(1),
    );
}

#[test]
fn a_phi_is_uniform_only_behind_a_uniform_branch() {
    for (operand, expected) in [("%m", Exact(0)), ("%i", Varying)] {
        let branch = when(&format!("icmp eq i32 {operand}, 1"), "");
        assert_shape(
            &(branch + "\n%x = phi i32 [ 1, %then ], [ 2, %entry ]"),
            "i32",
            expected,
        );
    }
}

#[test]
fn a_counter_varies_once_lanes_have_left_its_loop_at_different_times() {
    for (bound, expected) in [("%n", Exact(0)), ("%id", Varying)] {
        assert_shape(
            &(repeated(bound, "") + "\n%x = phi i64 [ %k, %latch ]"),
            "i64",
            expected,
        );
    }
}

#[test]
fn a_private_element_differs_by_lane_however_long_the_guard_of_its_index() {
    for length in 18..26 {
        let step = |k| format!("%c{} = xor i64 %c{k}, %n\n", k + 1);
        let body = format!(
            "%p = alloca [64 x i32], align 4
            %c0 = udiv i64 %id, %n
            {}%q = getelementptr i32, ptr %p, i64 %c{length}
            store i32 %i, ptr %q, align 4",
            (0..length).map(step).collect::<String>()
        );
        let kernel = lowered(&body, 8);
        let address = kernel.shapes[last_store(&kernel.function)[0]];
        assert!(
            address.linear().is_none_or(|linear| linear.stride == 4),
            "{length}"
        );
    }
}
