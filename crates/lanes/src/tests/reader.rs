use super::*;

fn refusal(module: &str) -> String {
    crate::import::kernel(&parse(module))
        .unwrap_err()
        .to_string()
}

#[test]
fn vectors_become_scalars() {
    let body = "%v = load <3 x float>, ptr %b, align 16
        %w = fmul fast <3 x float> %v, splat (float 2.000000e+00)
        %s = shufflevector <3 x float> %w, <3 x float> poison, <2 x i32> <i32 2, i32 poison>
        store <2 x float> %s, ptr %a, align 8";
    let counts = [
        ("float = load", 3),
        ("= fmul nsz", 3),
        ("nnan", 0),
        ("= store", 2),
    ];
    assert_counts(read(body), &counts);
}

#[test]
fn fields_lie_where_llvm_puts_them() {
    let types = "%\"a = b\" = type { i8, <3 x i32>, <{ i8, i64 }>, i24, i128 }\n";
    for (indices, offset) in [("1", 16), ("2, i32 1", 33), ("3", 44), ("4", 48)] {
        let body = format!(
            "%p = getelementptr inbounds nuw %\"a = b\", ptr %args, i64 1, i32 {indices}
            %x = load i8, ptr %p, align 1
            store i8 %x, ptr %a, align 1"
        );
        let function = crate::import::kernel(&parse(&(types.to_owned() + &module(&body)))).unwrap();
        assert_counts(function, &[(&format!("Argument({})", 64 + offset), 1)]);
    }
}

#[test]
fn quoted_names_may_hold_punctuation() {
    let body = "%\"x, (y)\" = call fastcc noundef range(i32 0, 9) i32 @\"f<a>\"(i32 signext %i)
        br label %\"next: [1]\"
        \"next: [1]\":      ; preds = %entry
        store i32 %\"x, (y)\", ptr %own, align 4";
    assert_counts(
        read(body),
        &[("call @\"f<a>\"", 1), ("jump b1", 1), ("= store", 1)],
    );
}

#[test]
fn constant_expressions_are_kept_as_text() {
    let address = "getelementptr inbounds nuw (i8, ptr @table, i64 4)";
    let body = format!("store i32 %i, ptr {address}, align 4");
    assert_counts(read(&body), &[(address, 1)]);
}

#[test]
fn hints_and_stores_to_the_arguments_are_dropped() {
    let body = "store i32 7, ptr %args.m, align 1
        call void @llvm.assume(i1 true) [ \"align\"(ptr %a, i64 16) ]";
    assert_counts(read(body), &[("store", 0), ("call", 0)]);
}

#[test]
fn overflow_is_checked_at_twice_the_width() {
    let body = "%r = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %id, i64 %n)";
    assert_counts(read(body), &[("i128 = mul", 1), ("i1 = ne", 1)]);
}

#[test]
fn what_is_not_understood_is_declined_by_name() {
    for (body, reason) in [
        ("call void %b()", "function pointer"),
        ("%x = load <8 x i1>, ptr %a, align 1", "<8 x i1>"),
        ("%x = load fp128, ptr %a, align 16", "fp128"),
        ("%x = alloca i32, i64 %n, align 4", "alloca"),
        (
            "%x = atomicrmw uinc_wrap ptr %a, i32 1 monotonic, align 4",
            "uinc_wrap",
        ),
    ] {
        assert_counts(refusal(&module(body)), &[(reason, 1)]);
    }
    let outlined = format!("define void @f() {{\n  {BARRIER}\n  ret void\n}}\n");
    assert_counts(refusal(&(module("") + &outlined)), &[("ursa.barrier", 1)]);
    assert_counts(refusal(&outlined), &[("no kernel", 1)]);
}
