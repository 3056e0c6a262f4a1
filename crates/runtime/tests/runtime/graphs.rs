//! Random graphs of commands, held against running them one after another.

use fastrand::Rng;
use ursa_runtime::{Command, Event};

use crate::rig::{IN_ORDER, OUT_OF_ORDER, Rig, Start, affine, items, kernel};

const ARRAYS: usize = 5;
const STEPS: usize = 150;

fn check_graph(rig: &Rig, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let length = [1, 64, 3000][rng.usize(0..3)];
    let queues = [IN_ORDER, IN_ORDER, OUT_OF_ORDER, OUT_OF_ORDER].map(|it| rig.another_queue(it));
    let arrays = [(); ARRAYS].map(|()| rig.words(&vec![1; length]));
    let mut model = [1_u32; ARRAYS];
    // The last command to touch each array, and its queue.
    let mut last: [Option<(Event, usize)>; ARRAYS] = Default::default();
    let mut gates = Vec::new();

    for _ in 0..STEPS {
        let (to, on, value) = (
            rng.usize(0..ARRAYS),
            rng.usize(0..queues.len()),
            rng.u32(..),
        );
        let from = (to + rng.usize(1..ARRAYS)) % ARRAYS;
        let (queue, by_barrier) = (&queues[on], rng.u8(0..6) == 0);
        if by_barrier {
            queue.enqueue(Command::barrier(), &[]).unwrap();
        }
        let is_implied = |other| other == on && (by_barrier || !queue.options().out_of_order);
        let earlier = [to, from]
            .into_iter()
            .filter_map(|array| last[array].clone());
        let mut waits: Vec<_> = earlier
            .filter(|it| !is_implied(it.1))
            .map(|it| it.0)
            .collect();
        if rng.u8(0..12) == 0 {
            let gate = Event::user();
            gates.push(gate.clone());
            waits.push(gate);
        }
        let (target, source) = (arrays[to], arrays[from]);
        let (event, result) = match rng.u8(0..8) {
            0 => (
                queue.enqueue(Command::copy(target.span(), source.span()).unwrap(), &waits),
                model[from],
            ),
            1..4 => (
                queue.start(&affine(target, 5, value), &items(length), &waits),
                model[to].wrapping_mul(5).wrapping_add(value),
            ),
            _ => (
                queue.start(
                    &kernel("mix_in", &[target.argument(), source.argument()]),
                    &items(length),
                    &waits,
                ),
                model[to].wrapping_mul(31).wrapping_add(model[from]),
            ),
        };
        let event = event.unwrap();
        model[to] = result;
        (last[to], last[from]) = (Some((event.clone(), on)), Some((event.clone(), on)));
        if rng.u8(0..10) == 0 {
            rng.shuffle(&mut gates);
            gates
                .drain(..)
                .for_each(|gate| gate.set_status(Ok(())).unwrap());
            if rng.bool() {
                event.wait().unwrap();
                assert_eq!(target.get(length - 1), result, "seed {seed}");
            }
        }
    }
    gates
        .iter()
        .for_each(|gate| gate.set_status(Ok(())).unwrap());
    queues.iter().for_each(|queue| queue.finish().unwrap());
    for (array, value) in arrays.into_iter().zip(model) {
        assert!(array.to_vec() == vec![value; length], "seed {seed}");
        rig.context.free(array.pointer()).unwrap();
    }
}

#[test]
fn random_graphs_from_many_threads_agree_with_a_serial_run() {
    let seeds = crate::rig::scaled(6) as u64;
    for threads in [1, 2, 4] {
        let rig = &Rig::new(threads);
        std::thread::scope(|scope| {
            for host in 0..3 {
                scope.spawn(move || (0..seeds).for_each(|seed| check_graph(rig, 3 * seed + host)));
            }
        });
    }
}

#[test]
fn threads_that_share_a_queue_and_a_kernel_lose_no_launch() {
    const THREADS: u32 = 8;
    let launches = crate::rig::scaled(1000) as u32;
    let rig = &Rig::new(2);
    let data = rig.words(&[0; 16]);
    let shared = &affine(data, 1, 0);
    let add_often = move |addend: u32| {
        for launch in 0..launches {
            let bytes = addend.to_ne_bytes();
            let arguments = [(2, ursa_runtime::Argument::Value(&bytes))];
            // SAFETY: the items keep within their words, and the queue is in order.
            let event = unsafe { rig.queue.launch(shared, arguments, &items(16), &[]) }.unwrap();
            if launch % 100 == addend {
                event.wait().unwrap();
            }
        }
    };
    std::thread::scope(|scope| {
        (1..=THREADS).for_each(|addend| _ = scope.spawn(move || add_often(addend)))
    });
    rig.queue.finish().unwrap();
    assert_eq!(
        data.to_vec(),
        [launches.wrapping_mul((1..=THREADS).sum()); 16]
    );
}
