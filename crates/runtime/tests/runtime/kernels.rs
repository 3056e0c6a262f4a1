use std::slice::from_ref;

use ursa_runtime::{
    Argument, BuildStatus, Command, CompilerError, Error, Event, Kernel, NdRange, Program,
};

use crate::rig::{Rig, Start, affine, items, kernel, launch_command};

#[test]
fn a_bad_argument_is_named_and_changes_nothing() {
    let rig = Rig::new(1);
    let data = rig.words(&[2]);
    let kernel = affine(data, 3, 4);
    let refusal = |index, argument| {
        kernel
            .set_argument(index, argument)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        refusal(2, Argument::Value(&[0; 8])),
        "argument 2 of kernel affine takes 4 bytes, got 8"
    );
    assert_eq!(
        refusal(3, Argument::Local(4)),
        "kernel affine has 3 arguments, so none has the index 3"
    );
    assert_eq!(
        refusal(0, Argument::Local(4)),
        "argument 0 of kernel affine takes a buffer or a pointer, got local memory"
    );
    rig.run(launch_command(&kernel, &items(1), &rig.device));
    assert_eq!(data.get(0), 10);
}

#[test]
fn a_launch_needs_every_argument_alive_and_then_keeps_it() {
    let (rig, gate) = (Rig::new(2), Event::user());
    let (out, buffer) = (rig.words(&[0]), rig.buffer(&9_u32.to_ne_bytes()));
    let kernel = kernel("mix_in", &[out.argument()]);
    let launch = || rig.queue.start(&kernel, &items(1), from_ref(&gate));
    let not_set = Some(Error::ArgumentNotSet {
        kernel: "mix_in".into(),
        index: 1,
    });
    assert_eq!(launch().err(), not_set);
    kernel.set_argument(1, Argument::Buffer(&buffer)).unwrap();
    let event = launch().unwrap();
    drop(buffer);
    gate.set_status(Ok(())).unwrap();
    event.wait().unwrap();
    assert_eq!((out.get(0), launch().err()), (9, not_set));
}

#[test]
fn launches_and_clones_keep_the_arguments_that_they_were_made_with() {
    let rig = Rig::new(2);
    let data = rig.words(&[0]);
    let kernel = affine(data, 10, 1);
    let (recorded, clone) = (
        launch_command(&kernel, &items(1), &rig.device),
        kernel.clone(),
    );
    kernel
        .set_argument(2, Argument::Value(&2_u32.to_ne_bytes()))
        .unwrap();
    rig.run(recorded.clone());
    rig.queue.start(&kernel, &items(1), &[]).unwrap();
    rig.queue.start(&clone, &items(1), &[]).unwrap();
    rig.run(recorded);
    assert_eq!(data.get(0), 1211);
}

#[test]
fn local_arguments_get_aligned_places_of_their_own() {
    let rig = Rig::new(3);
    let out = rig.words(&[0; 700]);
    let kernel = kernel(
        "two_locals",
        &[out.argument(), Argument::Local(7), Argument::Local(28)],
    );
    assert_eq!(kernel.local_bytes(&rig.device), 128 + 28);
    let range = NdRange::new(&[700], Some(&[7]));
    rig.run(launch_command(&kernel, &range, &rig.device));
    assert_eq!(
        out.to_vec(),
        [6006, 5005, 4004, 3003, 2002, 1001, 0].repeat(100)
    );
    kernel.set_argument(1, Argument::Local(usize::MAX)).unwrap();
    let refusal = rig.queue.start(&kernel, &range, &[]).err();
    assert!(matches!(
        refusal,
        Some(Error::Compiler(CompilerError::TooMuchLocalMemory { .. }))
    ));
}

#[test]
fn a_program_is_rebuilt_only_without_kernels() {
    let rig = Rig::new(1);
    let source = b"global uint total = START; kernel void add() { total += 1; }";
    let program = Program::from_source(&rig.context, source).unwrap();
    assert!(Kernel::new(&program, "add").is_err());
    for start in [5_u32, 70] {
        program
            .build(&format!("-cl-std=CL2.0 -DSTART={start}"))
            .unwrap();
        let clone = Kernel::new(&program, "add").unwrap().clone();
        assert_eq!(program.build(""), Err(Error::ProgramHasKernels));
        assert_eq!(program.state().status(), BuildStatus::Success);
        rig.run(launch_command(&clone, &items(1), &rig.device));
        let total = program.global(&rig.device, "total").unwrap();
        assert_eq!(
            rig.read(total.span(0, 4).unwrap()),
            (start + 1).to_ne_bytes()
        );
        assert!(total.span(1, 4).is_err());
    }
}

#[test]
fn the_groups_of_a_cooperative_launch_run_at_once() {
    let rig = Rig::new(3);
    let arrivals = rig.words(&[0]);
    let kernel = kernel("meet", &[arrivals.argument()]);
    let launch = |groups| {
        let range = NdRange::new(&[groups], Some(&[1]));
        // SAFETY: the kernel only counts in its word.
        unsafe { Command::cooperative_launch(&kernel, &range, &rig.device) }
    };
    assert!(matches!(launch(4), Err(Error::OutOfResources(_))));
    rig.run(launch(3));
    assert_eq!(arrivals.get(0), 3);
}

#[test]
fn a_launch_that_is_repeated_often_still_follows_its_range_and_arguments() {
    let rig = Rig::new(1);
    let data = rig.words(&[0; 3]);
    let (kernel, mut expected) = (affine(data, 1, 0), [0; 3]);
    for step in 0..1000_u32 {
        let count = 2 + step as usize / 5 % 2;
        let addend = step.to_ne_bytes();
        kernel.set_argument(2, Argument::Value(&addend)).unwrap();
        rig.queue
            .start(&kernel, &items(count), &[])
            .unwrap()
            .wait()
            .unwrap();
        expected[..count].iter_mut().for_each(|sum| *sum += step);
    }
    assert_eq!(data.to_vec(), expected);
}
