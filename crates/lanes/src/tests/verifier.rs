//! Faults that LLVM would refuse in a file, and that only a pass can make.

use ursa_llvm::Module;

use crate::ir::{Block, Function, Op, Type, Value};

const KERNEL: &str = "define void @ursa.item_kernel(ptr %args) {
entry:
    %m = load i32, ptr %args
    %test = icmp eq i32 %m, 0
    br i1 %test, label %then, label %after
then:
    %sum = add i32 %m, 1
    br label %after
after:
    %either = phi i32 [ %sum, %then ], [ 2, %entry ]
    %square = mul i32 %either, %either
    ret void
}";

/// What the verifier says once `damage` has had the sum, the phi and the square.
fn fault(damage: impl FnOnce(&mut Function, [Value; 3])) -> String {
    let mut function = crate::import::kernel(&Module::parse(KERNEL).unwrap()).unwrap();
    assert_eq!(function.verify(), Ok(()));
    let values: Vec<_> = function.placed().collect();
    damage(&mut function, *values.last_chunk().unwrap());
    function.verify().unwrap_err()
}

#[test]
fn a_definition_must_dominate_its_uses() {
    let fault = fault(|function, [sum, _, square]| function.values[square].args[0] = sum);
    assert!(fault.contains("does not dominate"), "{fault}");
}

#[test]
fn a_phi_must_cover_its_predecessors() {
    let fault = fault(|function, [_, phi, _]| {
        function.values[phi].op = Op::Phi(vec![Block::new(1)]);
        function.values[phi].args.pop();
    });
    assert!(fault.contains("predecessors"), "{fault}");
}

#[test]
fn operands_must_have_the_right_types() {
    let fault = fault(|function, [_, _, square]| function.values[square].ty = Type::I64);
    assert!(fault.contains("wrong type"), "{fault}");
}

#[test]
#[should_panic(expected = "after `latches`")]
fn a_fault_is_reported_after_the_pass_that_ran_last() {
    fault(|function, [sum, _, square]| {
        function.values[square].args[0] = sum;
        function.verifies = true;
        let latches = crate::passes::named().find(|(name, _)| *name == "latches");
        let mut chunk = crate::passes::Chunk::new(8);
        crate::passes::run(latches.unwrap().1, function, &mut chunk).unwrap();
    });
}
