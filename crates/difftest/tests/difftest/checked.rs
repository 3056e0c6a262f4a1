//! Checked mode, on the kernels of `faults.cl`.

use crate::harness::Array;
use ursa_compiler::check::{Fault, FaultKind, Level, Object, ObjectKind};
use ursa_compiler::{Executor, NdRange, Program, Settings};
use ursa_difftest::run::{self, Watcher};

const CORPUS: &str = include_str!("faults.cl");
const BUFFER_BYTES: usize = 256;

fn build(source: &str, level: Level, mended: bool) -> Program {
    let settings = Settings {
        executor: Executor::Checked(level),
        ..Settings::default()
    };
    let mut program = Program::from_opencl_c(source.as_bytes(), settings.into()).unwrap();
    program
        .build(&format!("-cl-std=CL3.0 -w -DMENDED={}", u8::from(mended)))
        .unwrap();
    program
}

/// Gives the faults, and then `a`, `b`, `freed` and `host` end to end.
fn run(program: &Program, name: &str) -> (Vec<Fault>, Vec<i32>) {
    // A buffer's end is never another's start.
    let memory = Array::<i32>::zeroed(2 * BUFFER_BYTES);
    let [a, b, freed, host] =
        [0, 2, 4, 6].map(|index| memory.address() + (index * BUFFER_BYTES) as u64);
    let buffer = |start| Object::new(ObjectKind::Buffer, start as usize, BUFFER_BYTES);
    let mut watcher = Watcher::default();
    watcher.objects = vec![
        buffer(a),
        buffer(b),
        Object {
            is_freed: true,
            ..buffer(freed)
        },
    ];
    let (kernel, range) = (
        program.executable().unwrap().kernel(name).unwrap(),
        NdRange::new(&[64], Some(&[16])),
    );
    // SAFETY: checked code makes no access outside its objects.
    unsafe {
        run::launch(
            &kernel,
            &range,
            &[a, b, 128, 128, freed, host, 64],
            &mut watcher,
        )
    }
    .unwrap();
    (watcher.faults.take(), memory.to_vec())
}

/// Each kernel's name, and its fault's kind and line.
fn corpus() -> Vec<(&'static str, (String, String))> {
    let place = |index: usize| format!("<stdin>:{}", index + 1);
    let helper = CORPUS
        .lines()
        .position(|line| line.ends_with("// helper"))
        .unwrap();
    let (mut name, mut expected) = (None, Vec::new());
    for (index, line) in CORPUS.lines().enumerate() {
        name = line
            .strip_prefix("KERNEL(")
            .and_then(|rest| rest.strip_suffix(") {"))
            .or(name);
        if let (Some(name), Some((_, kind))) = (name, line.split_once("; // ")) {
            let (kind, index) = kind
                .strip_suffix(" in helper")
                .map_or((kind, index), |kind| (kind, helper));
            expected.push((name, (kind.to_owned(), place(index))));
        }
    }
    assert_eq!(expected.len(), CORPUS.matches("\nKERNEL(").count());
    expected
}

fn kinds_and_lines(faults: &[Fault]) -> Vec<(String, String)> {
    let mut found: Vec<_> = faults
        .iter()
        .map(|fault| {
            (
                fault.kind.to_string(),
                fault.culprit.line.clone().unwrap_or_default(),
            )
        })
        .collect();
    found.dedup();
    found
}

#[test]
fn each_bug_is_reported_with_its_kind_and_line() {
    let program = build(CORPUS, Level::Full, false);
    for (name, expected) in corpus() {
        assert_eq!(
            kinds_and_lines(&run(&program, name).0),
            [expected],
            "{name}"
        );
    }
}

#[test]
fn each_mended_twin_is_clean() {
    let program = build(CORPUS, Level::Full, true);
    for (name, _) in corpus() {
        assert_eq!(run(&program, name).0, [], "{name}");
    }
}

#[test]
fn the_memory_level_leaves_out_only_races_and_initialisation() {
    let program = build(CORPUS, Level::Memory, false);
    let left_out = [FaultKind::Race, FaultKind::Uninitialised].map(|kind| kind.to_string());
    for (name, expected) in corpus() {
        let expected = Vec::from_iter(Some(expected).filter(|(kind, _)| !left_out.contains(kind)));
        assert_eq!(kinds_and_lines(&run(&program, name).0), expected, "{name}");
    }
}

#[test]
fn a_bad_access_is_described_and_not_made_and_the_rest_are() {
    let program = build(CORPUS, Level::Full, false);
    let (faults, memory) = run(&program, "write_one_past_the_end");
    let text = faults[0].to_string();
    assert!(
        text.contains("work-item [63] of group [3] writes 4 bytes at <stdin>:"),
        "{text}"
    );
    assert!(
        text.ends_with("is at offset 256 of a buffer of 256 bytes"),
        "{text}"
    );
    assert!(
        memory
            .iter()
            .enumerate()
            .all(|(at, &value)| value == i32::from((1..64).contains(&at)))
    );

    let text = run(&program, "groups_that_write_one_place").0[0].to_string();
    assert!(
        text.contains("[16] of group [1] writes") && text.contains("[0] of group [0] wrote there"),
        "{text}"
    );
}

#[test]
fn sound_idioms_raise_no_alarm() {
    let source = CORPUS.to_owned()
        + "KERNEL(one_flag_set_by_all) { if (ID % 3 == 0) a[0] = 1; }
           KERNEL(bytes_side_by_side) { ((global char *)a)[ID] = ID; }
           KERNEL(lock) {
               for (bool done = false; !done;)
                   if (atomic_cmpxchg(b, 0, 1) == 0) { a[0] += ID; atomic_xchg(b, 0); done = true; }
           }
           KERNEL(pointer_to_the_end) { local int *volatile end = tile + 32; end[-1 - LID] = 1; }
           KERNEL(exchange_in_a_sub_group) { tile[LID] = ID; sub_group_barrier(CLK_LOCAL_MEM_FENCE); a[ID] = tile[LID ^ 1]; }
           KERNEL(asynchronous_copy) {
               event_t copied = async_work_group_copy(tile, b, 32, 0);
               wait_group_events(1, &copied);
               a[ID] = tile[31 - LID] + sin((float)ID * 1e9f);
           }";
    let program = build(&source, Level::Full, true);
    let kernels = program.executable().unwrap().kernels();
    for kernel in &kernels[corpus().len()..] {
        assert_eq!(run(&program, &kernel.name).0, [], "{}", kernel.name);
    }
}
