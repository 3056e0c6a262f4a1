use std::slice::from_ref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use ursa_runtime::{Command, Error, Event, Stage, Status};

use crate::rig::{OUT_OF_ORDER, Rig, Words, eventually};

fn fill(words: Words, value: u32) -> Command {
    Command::fill(words.span(), &value.to_ne_bytes()).unwrap()
}

fn inherited(cause: Error) -> Error {
    Error::DependencyFailed(Box::new(cause))
}

#[test]
fn callbacks_have_run_in_order_when_the_wait_returns() {
    let (rig, gate) = (Rig::new(2), Event::user());
    let event = rig
        .queue
        .enqueue(fill(rig.words(&[0]), 1), from_ref(&gate))
        .unwrap();
    let (sender, receiver) = mpsc::channel();
    let listen = |stage| {
        let sender = sender.clone();
        event.on(stage, move |status| sender.send(status).unwrap());
    };
    [Stage::Ended, Stage::Submitted, Stage::Running]
        .into_iter()
        .for_each(listen);
    assert_eq!(
        (gate.status(), event.status()),
        (Status::Submitted, Status::Queued)
    );
    assert_eq!(event.timestamps(), Err(Error::NotYetProfiled));
    gate.set_status(Ok(())).unwrap();
    event.wait().unwrap();
    listen(Stage::Running);
    let heard: Vec<_> = receiver.try_iter().collect();
    assert_eq!(
        heard,
        [
            Status::Submitted,
            Status::Running,
            Status::Complete,
            Status::Running
        ]
    );
    let times = event.timestamps().unwrap();
    assert!(
        [
            1,
            times.queued,
            times.submitted,
            times.started,
            times.ended,
            ursa_os::now()
        ]
        .is_sorted()
    );
}

#[test]
fn a_callback_may_enqueue_and_wait() {
    let (rig, gate) = (Rig::new(1), Event::user());
    let words = rig.words(&[0; 100_000]);
    let event = rig.queue.enqueue(fill(words, 1), from_ref(&gate)).unwrap();
    let (queue, own) = (rig.queue.clone(), event.clone());
    let (sender, receiver) = mpsc::channel();
    event.on(Stage::Ended, move |_| {
        own.wait().unwrap();
        queue.enqueue(fill(words, 2), &[]).unwrap();
        queue.finish().unwrap();
        sender.send(words.get(99_999)).unwrap();
    });
    gate.set_status(Ok(())).unwrap();
    assert_eq!(receiver.recv(), Ok(2));
}

#[test]
fn a_slow_callback_holds_up_finish_but_no_command() {
    let (rig, gate) = (Rig::new(2), Event::user());
    let words = rig.words(&[0]);
    let first = rig.queue.enqueue(fill(words, 1), from_ref(&gate)).unwrap();
    rig.queue.enqueue(fill(words, 2), &[]).unwrap();
    let returned = Arc::new(AtomicBool::new(false));
    let flag = returned.clone();
    first.on(Stage::Ended, move |_| {
        eventually(|| words.get(0) == 2);
        std::thread::sleep(std::time::Duration::from_millis(5));
        flag.store(true, Ordering::Relaxed);
    });
    gate.set_status(Ok(())).unwrap();
    rig.queue.finish().unwrap();
    assert!(returned.load(Ordering::Relaxed));
}

#[test]
fn a_failure_stops_its_dependants_and_spares_later_commands() {
    let (rig, gate) = (Rig::new(2), Event::user());
    let words = rig.words(&[0]);
    let direct = rig.queue.enqueue(fill(words, 1), from_ref(&gate)).unwrap();
    let behind = rig.queue.enqueue(fill(words, 2), &[]).unwrap();
    gate.set_status(Err(-7)).unwrap();
    assert!(gate.set_status(Ok(())).is_err() && direct.set_status(Ok(())).is_err());
    let late = rig
        .queue
        .enqueue(fill(words, 3), from_ref(&direct))
        .unwrap();
    for event in [direct, behind, late] {
        assert_eq!(event.wait(), Err(inherited(Error::UserEventFailed(-7))));
    }
    assert_eq!((rig.queue.finish(), words.get(0)), (Ok(()), 0));
    rig.run(Ok(fill(words, 4)));
    assert_eq!(words.get(0), 4);
}

#[test]
fn finish_reports_a_commands_own_failure_once() {
    let rig = Rig::new(2);
    let fails = Command::host_task(|| std::panic::resume_unwind(Box::new(())));
    rig.queue.enqueue(fails, &[]).unwrap();
    assert_eq!(
        (rig.queue.finish(), rig.queue.finish()),
        (Err(Error::Panicked), Ok(()))
    );
}

#[test]
fn an_abandoned_user_event_fails_a_chain_of_any_length() {
    let rig = Rig::new(1);
    let gate = Event::user();
    rig.queue
        .enqueue(Command::nothing(), from_ref(&gate))
        .unwrap();
    let last = (0..100_000)
        .map(|_| rig.queue.enqueue(Command::nothing(), &[]).unwrap())
        .reduce(|_, next| next);
    drop(gate);
    assert_eq!(
        last.unwrap().wait(),
        Err(inherited(Error::UserEventAbandoned))
    );
}

#[test]
fn out_of_order_only_a_barrier_holds_later_commands() {
    let (rig, gate) = (Rig::new(2), Event::user());
    let queue = rig.another_queue(OUT_OF_ORDER);
    let enqueue = |command| queue.enqueue(command, &[]).unwrap();
    queue.enqueue(Command::nothing(), from_ref(&gate)).unwrap();
    let marker = enqueue(Command::marker());
    let free = enqueue(Command::nothing());
    let narrow = queue.enqueue(Command::marker(), from_ref(&free)).unwrap();
    enqueue(Command::barrier());
    let held = enqueue(Command::nothing());
    let statuses = || [&marker, &free, &narrow, &held].map(Event::status);
    assert_eq!(
        statuses(),
        [
            Status::Queued,
            Status::Complete,
            Status::Complete,
            Status::Queued
        ]
    );
    assert!(!queue.is_empty());
    gate.set_status(Ok(())).unwrap();
    assert!(queue.is_empty() && statuses().iter().all(|status| *status == Status::Complete));
}
