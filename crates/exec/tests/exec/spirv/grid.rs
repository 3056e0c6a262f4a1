//! Barriers across the groups of a cooperative launch.

use ursa_exec::{GridBarrier, NdRange};

use super::Case;
use crate::harness::{Arg, Buffer, build_spirv, executors, kernel, pack, run_units};

const GROUP: u64 = 24;
/// One more group than take part, which returns at once.
const GROUPS: u64 = 4;
const ITEMS: u64 = GROUP * (GROUPS - 1);
const ROUNDS: u64 = 50;

/// In each round an item takes over the value of its counterpart in the next group, plus one.
fn rotation() -> String {
    format!(
        "%isIdle = OpUGreaterThanEqual %bool %item i64={ITEMS}
        %values = OpBitcast %CrossWorkgroup_i64 %data
        %ahead = OpIAdd %i64 %item i64={GROUP}
        %next = OpUMod %i64 %ahead i64={ITEMS}
        %mine = OpPtrAccessChain %CrossWorkgroup_i64 %values %item
        %theirs = OpPtrAccessChain %CrossWorkgroup_i64 %values %next
        OpBranchConditional %isIdle %done %loop
        %loop = OpLabel
        %round = OpPhi %i64 i64=0 %entry %later %loop
        %value = OpLoad %i64 %theirs
        OpControlBarrier i32=1 i32=1 i32=0x310
        %more = OpIAdd %i64 %value i64=1
        OpStore %mine %more
        OpControlBarrier i32=1 i32=1 i32=0x310
        %later = OpIAdd %i64 %round i64=1
        %goesOn = OpULessThan %bool %later i64={ROUNDS}
        OpBranchConditional %goesOn %loop %done
        %done = OpLabel"
    )
}

#[test]
fn groups_wait_for_each_other_and_not_for_one_that_has_ended() {
    let module = Case::parse(&rotation()).assemble();
    for settings in executors() {
        let kernel = kernel(&build_spirv(&module, settings), "test");
        let values = Buffer::from(&Vec::from_iter(0..ITEMS));
        let mut args = vec![values.arg(), Arg::Local(4)];
        let unused = kernel.info().args[2..].iter();
        args.extend(unused.map(|it| Arg::Bytes(vec![0; it.size])));
        let (block, local_bytes) = pack(&kernel, &args);
        let range = NdRange::new(&[GROUP * GROUPS], Some(&[GROUP]));
        let launch = kernel.prepare_cooperative(&range, &block, local_bytes, 2);
        let (launch, barrier) = (launch.unwrap(), GridBarrier::new(GROUPS));
        let group = |n| barrier.attend(|| run_units(&kernel, &launch, &block, n..n + 1).unwrap());
        std::thread::scope(|scope| (0..GROUPS).for_each(|n| _ = scope.spawn(move || group(n))));
        let expected = (0..ITEMS).map(|item| (item + ROUNDS * GROUP) % ITEMS + ROUNDS);
        assert_eq!(values.to_vec(), Vec::from_iter(expected));
    }
}
