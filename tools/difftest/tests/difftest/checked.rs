//! Checked mode, on the kernels of `faults.cl`.

use crate::harness::Array;
use ursa_difftest::run::{self, Watcher};
use ursa_exec::check::{Fault, FaultKind, Level, Object, ObjectKind};
use ursa_exec::{Executor, NdRange, Program, Settings, Specialise};

const CORPUS: &str = include_str!("faults.cl");
const BUFFER_BYTES: usize = 256;

fn checking(level: Level) -> Settings {
    Settings {
        check: Some(level),
        target: Settings::from_env().unwrap().target,
        ..Settings::default()
    }
}

/// Quick code, tuned code with a chunk for each group, and the reference executor.
fn every_executor(level: Level) -> [Settings; 3] {
    let tuned = Settings {
        width: Some(16),
        specialise: Specialise::Always,
        ..checking(level)
    };
    let reference = Settings {
        executor: Executor::Reference,
        ..checking(level)
    };
    [checking(level), tuned, reference]
}

fn build(source: &str, settings: Settings, mended: bool) -> Program {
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
    for settings in every_executor(Level::Full) {
        let program = build(CORPUS, settings.clone(), false);
        for (name, expected) in corpus() {
            let found = kinds_and_lines(&run(&program, name).0);
            assert_eq!(found, [expected], "{name}, with {settings:?}");
        }
    }
}

#[test]
fn each_mended_twin_is_clean() {
    let program = build(CORPUS, checking(Level::Full), true);
    for (name, _) in corpus() {
        assert_eq!(run(&program, name).0, [], "{name}");
    }
}

#[test]
fn the_memory_level_leaves_out_only_races_and_initialisation() {
    let program = build(CORPUS, checking(Level::Memory), false);
    let left_out = [FaultKind::Race, FaultKind::Uninitialised].map(|kind| kind.to_string());
    for (name, expected) in corpus() {
        let expected = Vec::from_iter(Some(expected).filter(|(kind, _)| !left_out.contains(kind)));
        assert_eq!(kinds_and_lines(&run(&program, name).0), expected, "{name}");
    }
}

#[test]
fn a_bad_access_is_described_and_not_made_and_the_rest_are() {
    for settings in [Level::Memory, Level::Full]
        .into_iter()
        .flat_map(every_executor)
    {
        let program = build(CORPUS, settings, false);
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
        let is_right = |(at, &value)| value == i32::from((1..64).contains(&at));
        assert!(memory.iter().enumerate().all(is_right));
    }
}

#[test]
fn a_race_has_the_same_parties_whichever_ran_first() {
    let source = CORPUS.to_owned()
        + "KERNEL(in_one_chunk) { int seen = ID < 2 ? a[0] : 0; if (ID == 0) a[0] = seen + 1; b[ID] = seen; }
           KERNEL(across_groups) { if (ID == 3) a[0] = 1; if (ID == 50) b[0] = a[0]; }";
    for settings in every_executor(Level::Full) {
        let program = build(&source, settings, true);
        for (name, reader, writer) in [
            (
                "in_one_chunk",
                "[1] of group [0] reads 4",
                "[0] of group [0] wrote",
            ),
            (
                "across_groups",
                "[50] of group [3] reads 4",
                "[3] of group [0] wrote",
            ),
        ] {
            let text = run(&program, name).0[0].to_string();
            assert!(text.contains(reader) && text.contains(writer), "{text}");
        }
    }
}

#[test]
fn an_argument_may_point_outside_its_buffer() {
    let source = "kernel void shifted(global int *before) { before[get_global_id(0) + 8] = 1; }";
    for level in [Level::Memory, Level::Full] {
        let (program, memory) = (
            build(source, checking(level), true),
            Array::<i32>::zeroed(64),
        );
        let kernel = program.executable().unwrap().kernel("shifted").unwrap();
        let (start, mut watcher) = (memory.address(), Watcher::default());
        watcher.objects = vec![Object::new(
            ObjectKind::Buffer,
            start as usize,
            BUFFER_BYTES,
        )];
        // SAFETY: checked code makes no access outside its objects.
        unsafe {
            run::launch(
                &kernel,
                &NdRange::new(&[64], None),
                &[start - 32],
                &mut watcher,
            )
        }
        .unwrap();
        assert_eq!(
            (watcher.faults.take(), memory.to_vec()),
            (vec![], vec![1; 64])
        );
    }
}

#[test]
fn checked_kernels_are_vectorised() {
    let program = build(CORPUS, every_executor(Level::Full)[1].clone(), true);
    for name in ["private_array_overrun", "reduction_that_trusts_lock_step"] {
        let kernel = program.executable().unwrap().kernel(name).unwrap();
        let report = kernel.explain(Some(&NdRange::new(&[64], Some(&[16]))));
        assert_eq!(report.unwrap().width, Some(16), "{name}");
    }
}

#[test]
fn sound_idioms_raise_no_alarm() {
    let source = CORPUS.to_owned()
        + "KERNEL(one_flag_set_by_all) { if (ID % 3 == 0) a[0] = 1; }
           KERNEL(bytes_side_by_side) { ((global char *)a)[ID] = ID; }
           KERNEL(one_record_cleared_by_all) { *(global Record *)a = (Record){0}; }
           KERNEL(base_outside_its_buffer) { global int *volatile before = a - 8; before[ID + 8] = 1; }
           KERNEL(global_records_made_after_local_ones) {
               if (get_group_id(0) == 0) a[LID] += 1; else { tile[LID] = ID; b[ID] = tile[LID]; }
           }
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
    let program = build(&source, checking(Level::Full), true);
    let kernels = program.executable().unwrap().kernels();
    for kernel in &kernels[corpus().len()..] {
        assert_eq!(run(&program, &kernel.name).0, [], "{}", kernel.name);
    }
}
