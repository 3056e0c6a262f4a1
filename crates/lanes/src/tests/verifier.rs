use super::*;

#[track_caller]
fn assert_fault(function: &Function, fault: &str) {
    assert_counts(function.verify().unwrap_err(), &[(fault, 1)]);
}

#[test]
fn a_definition_must_dominate_its_uses() {
    let body = when("icmp eq i32 %m, 0", "%x = add i32 %i, 1") + "\nstore i32 %x, ptr %a, align 4";
    assert_fault(&unverified(&body), "does not dominate");
}

#[test]
fn a_phi_must_cover_its_predecessors() {
    let body = when("icmp eq i32 %m, 0", "") + "\n%x = phi i32 [ 1, %then ]";
    assert_fault(&unverified(&body), "predecessors");
}

#[test]
fn operands_must_have_the_right_types() {
    let mut function = unverified("%x = add i32 %i, %m");
    let sum = function.placed().last().unwrap();
    function.values[sum].ty = crate::ir::Type::I64;
    assert_fault(&function, "wrong type");
}
