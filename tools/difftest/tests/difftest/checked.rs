//! Checked mode, on the kernels of `faults.cl`.

use crate::harness::Array;
use ursa_difftest::run::{self, Watcher};
use ursa_exec::check::{Fault, FaultKind, Level, Object, ObjectKind, Turn, Written};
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

/// Gives the faults, and then all the buffers end to end.
fn run(program: &Program, name: &str) -> (Vec<Fault>, Vec<i32>) {
    let memory = Array::<i32>::zeroed(3 * BUFFER_BYTES);
    (run_on(&memory, program, name, None), memory.to_vec())
}

fn run_on(memory: &Array<i32>, program: &Program, name: &str, turn: Option<Turn>) -> Vec<Fault> {
    // A buffer's end is never another's start.
    let [a, b, freed, host, fresh, fixed] =
        [0, 2, 4, 6, 8, 10].map(|index| memory.address() + (index * BUFFER_BYTES) as u64);
    let buffer = |start| Object {
        serial: start,
        ..Object::new(ObjectKind::Buffer, start as usize, BUFFER_BYTES)
    };
    let mut watcher = Watcher::default();
    watcher.turn = turn;
    watcher.written = vec![Written::new(buffer(fresh).range()).unwrap().into()];
    watcher.objects = vec![
        buffer(a),
        buffer(b),
        buffer(fresh),
        Object {
            is_read_only: true,
            ..buffer(fixed)
        },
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
            &[a, b, 128, 128, freed, host, 64, fresh, fixed],
            &mut watcher,
        )
    }
    .unwrap();
    watcher.faults.take()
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
    let mut wrong = Vec::new();
    for settings in every_executor(Level::Full) {
        let program = build(CORPUS, settings.clone(), false);
        for (name, expected) in corpus() {
            let found = kinds_and_lines(&run(&program, name).0);
            let (executor, width) = (&settings.executor, settings.width);
            wrong.extend(
                (found != [expected])
                    .then(|| format!("{name}, {executor:?}, {width:?}: {found:?}")),
            );
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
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
    let left_out = [
        FaultKind::Race,
        FaultKind::UnsetPrivate,
        FaultKind::UnsetLocal,
        FaultKind::UnsetGlobal,
    ]
    .map(|kind| kind.to_string());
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
           KERNEL(only_the_last_item_counts) { if (get_local_id(0) == 15) a[atomic_inc(b)] = ID; }
           KERNEL(pointers_kept_in_memory) {
               global int *local *kept = (global int *local *)tile;
               kept[LID] = a + ID;
               SYNC;
               *kept[LID ^ 1] += 1;
           }
           KERNEL(pointer_to_the_end) { local int *volatile end = tile + 32; end[-1 - LID] = 1; }
           KERNEL(exchange_in_a_sub_group) { tile[LID] = ID; sub_group_barrier(CLK_LOCAL_MEM_FENCE); a[ID] = tile[LID ^ 1]; }
           KERNEL(asynchronous_copy) {
               event_t copied = async_work_group_copy(tile, b, 32, 0);
               wait_group_events(1, &copied);
               a[ID] = tile[31 - LID] + sin((float)ID * 1e9f);
           }";
    assert_all_clean(&source);
}

/// Of the kernels that `source` has after those of the corpus.
fn assert_all_clean(source: &str) {
    let mut faults = Vec::new();
    for settings in every_executor(Level::Full) {
        let program = build(source, settings, true);
        let kernels = program.executable().unwrap().kernels();
        for kernel in &kernels[corpus().len()..] {
            let found = run(&program, &kernel.name).0.into_iter();
            faults.extend(found.map(|it| format!("{} in {}{it}", it.kind, kernel.name)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn items_may_share_a_vector_by_its_components() {
    let source = CORPUS.to_owned()
        + "KERNEL(one_each) { global int2 *p = (global int2 *)a + ID / 2; if (ID % 2) p->y = ID; else p->x = ID; }
           KERNEL(two_each) { global int4 *p = (global int4 *)a + ID / 4; if (ID % 4 == 0) p->xz = ID; if (ID % 4 == 1) p->yw = ID; }
           KERNEL(by_index) { ((global int4 *)a)[ID / 4][ID % 4] = ID; }
           KERNEL(one_read_and_one_written) { global int2 *p = (global int2 *)a + ID / 2; if (ID % 2) p->y = ID; else b[ID] = p->x; }
           KERNEL(of_three) { local int3 t[8]; if (LID % 2) t[LID / 2].z = 1; else t[LID / 2].x = 2; SYNC; a[ID] = t[LID / 2].x + t[LID / 2].z; }";
    assert_all_clean(&source);
    let memory = run(&build(&source, checking(Level::Full), true), "one_each").1;
    assert_eq!(memory[..64], Vec::from_iter(0..64));
}

#[test]
fn unset_bytes_may_be_moved_and_thrown_away() {
    assert_all_clean(
        &(CORPUS.to_owned()
            + "typedef struct { long key; int index; } Padded;
           typedef int __attribute__((may_alias)) Word;
           KERNEL(struct_with_an_unset_field) { Record r; r.value = ID; if (ID < 21) ((global Record *)a)[ID] = r; }
           KERNEL(padding_copied_by_words) {
               local Padded pairs[4];
               if (LID < 4) pairs[LID].key = 1, pairs[LID].index = 2;
               SYNC;
               a[ID] = ((local Word *)pairs)[LID];
           }
           KERNEL(unused_half_of_a_buffer_copied) { if (ID < 32) fresh[ID] = 1; a[ID] = fresh[ID]; }
           KERNEL(vector_with_an_unset_component) { int4 v; v.xyz = ID; if (ID < 16) ((global int4 *)a)[ID] = v * 2; }
           KERNEL(idle_items_compute_with_rubbish) {
               if (LID < 10) tile[LID] = ID;
               SYNC;
               float rubbish = exp((float)tile[LID]);
               next[LID] = rubbish;
               SYNC;
               if (LID < 10) a[ID] = rubbish + next[LID];
           }
           KERNEL(bits_set_one_by_one) { int flags; flags &= ~1; flags |= 2; if (flags & 1) a[ID] = 1; }
           KERNEL(times_zero) { a[ID] = 1 + b[ID] * fresh[ID]; }
           KERNEL(set_on_the_first_round) { int last; for (int i = 0; i < n; i++) { if (i > 0 && last > 3) a[ID] = last; last = i; } }
           KERNEL(set_by_a_built_in) { int power; a[ID] = frexp((float)ID, &power) + power; }
           KERNEL(read_moved_out_of_its_condition) {
               local int cell;
               int early = cell;
               a[ID] = n < 0 ? early + 1 : 0;
               if (LID == 5) cell = 1;
           }
           KERNEL(read_moved_out_of_its_loop) {
               local int cell;
               if (LID == 5) cell = 1;
               int early = cell;
               for (int i = 0; i < n; i++) if (b[i]) a[ID] += early;
           }
           KERNEL(volatile_flag_that_is_polled) {
               volatile local int flag;
               if (LID == 0) flag = 0;
               SYNC;
               if (LID == 0) flag = 1;
               while (!flag) {}
           }
           KERNEL(base_inside_another_buffer) { global int *volatile before = a + 8; before[b - a - 8 + ID] = 1; }"),
    );
}

#[test]
fn launches_race_unless_they_are_ordered_or_apart() {
    let source = CORPUS.to_owned()
        + "KERNEL(low_half) { if (ID < 32) a[ID] = ID + 1; }
           KERNEL(high_half) { if (ID >= 32) a[ID] = ID + 1; }
           KERNEL(reader) { b[ID] = a[ID]; }";
    let program = build(&source, checking(Level::Full), true);
    let cases = [
        ("reader", 0, Some(FaultKind::LaunchRace)),
        ("reader", 1, None),
        ("high_half", 0, None),
        ("low_half", 0, None),
    ];
    for (round, (second, before, expected)) in (1..).zip(cases) {
        let (memory, number) = (Array::<i32>::zeroed(3 * BUFFER_BYTES), round * 1000);
        let turn = |number, before| {
            Some(Turn {
                number,
                before,
                seen: 0,
            })
        };
        assert_eq!(run_on(&memory, &program, "low_half", turn(number, 0)), []);
        let faults = run_on(&memory, &program, second, turn(number + 1, before));
        assert_eq!(faults.first().map(|fault| fault.kind), expected, "{second}");
        assert!(
            faults
                .iter()
                .all(|it| it.to_string().contains("in kernel low_half"))
        );
    }
}
