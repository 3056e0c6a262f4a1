//! What checking and profiling leave behind, however many processes there are and however they end.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use serde_json::Value;
use ursa_runtime::{Command, Device, Kernel, Program, Settings};

use crate::rig::{OUT_OF_ORDER, Rig, in_own_process, items, launch_command};

fn folder() -> tempfile::TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

/// Runs a kernel of this name that writes `past` words beyond the start of a one-word array.
fn launch(name: &str, past: u32) {
    let settings = Settings {
        cache_dir: None,
        names_code: false,
        ..Settings::from_env().unwrap()
    };
    let rig = Rig::on(Device::with_settings(settings, Some(1)));
    let source = format!("kernel void {name}(global int *out) {{ out[{past}] = 1; }}");
    let program = Program::from_source(&rig.context, source.as_bytes()).unwrap();
    program.build("").unwrap();
    let kernel = Kernel::new(&program, name).unwrap();
    let out = rig.words(&[0]);
    kernel.set_argument(0, out.argument()).unwrap();
    rig.run(launch_command(&kernel, &items(1), &rig.device));
    rig.context.free(out.pointer()).unwrap();
}

/// The exit status of a forked child that runs `body`, and then ends by `end`.
fn status_of(body: impl FnOnce(), end: unsafe extern "C" fn(i32) -> !) -> i32 {
    let mut status = 0;
    // SAFETY: the test has its process to itself.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            body();
            end(0);
        }
        libc::waitpid(child, &mut status, 0);
    }
    assert!(libc::WIFEXITED(status));
    libc::WEXITSTATUS(status)
}

#[test]
fn a_fault_fails_the_process_after_its_exit_handlers() {
    extern "C" fn handler() {
        launch("late", 1);
        // SAFETY: the text ends in a NUL. It stays in C's buffer.
        unsafe { libc::printf(c"the handler ran".as_ptr()) };
    }
    let output = in_own_process(&[("URSA_CHECK", "1")], || {
        let body = || {
            // SAFETY: the handler is a plain function.
            unsafe { libc::atexit(handler) };
            launch("early", 1);
        };
        assert_eq!(status_of(body, libc::exit), 1);
    });
    assert!(output.stdout.ends_with(b"the handler ran"));
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(errors.ends_with("2 × out-of-bounds access\n"), "{errors}");
}

#[test]
fn the_command_hears_of_a_fault_as_it_is_found() {
    let file = tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let variables = [
        ("URSA_CHECK", "1"),
        ("URSA_CHECK_FINDINGS", file.path().to_str().unwrap()),
    ];
    let output = in_own_process(&variables, || {
        fs::remove_file(file.path()).unwrap();
        launch("clean", 0);
        assert_eq!(status_of(|| launch("overrun", 1), libc::_exit), 0);
    });
    let heard = fs::read_to_string(file.path()).unwrap();
    assert!(heard.starts_with("\n00\tout-of-bounds access\t\"overrun\""));
    assert!(!String::from_utf8_lossy(&output.stderr).contains("no faults"));
}

fn spans(trace: &Path) -> Vec<Value> {
    let trace: Value = serde_json::from_slice(&fs::read(trace).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap().iter();
    events.filter(|it| it["ph"] == "X").cloned().collect()
}

#[test]
fn each_process_keeps_its_trace_until_the_next_run() {
    let body = || {
        let name = env::var("KERNEL").unwrap();
        launch(&name, 0);
        if name == "parent" {
            status_of(|| launch("child", 0), libc::_exit);
        }
    };
    if env::var_os("KERNEL").is_some() {
        in_own_process(&[], body);
    }
    let folder = folder();
    let (first, other) = (folder.path().join("t.json"), folder.path().join("t.json.1"));
    fs::write(&other, "not a trace").unwrap();
    let run = |name, more: &[(&str, &str)]| {
        let always = [("URSA_PROFILE", first.to_str().unwrap()), ("KERNEL", name)];
        in_own_process(&[&always, more].concat(), body);
        let files = fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path());
        let last_span = |file: &Path| spans(file).pop().unwrap()["name"].to_string();
        let traces = files.filter(|file| *file != other);
        let mut kernels: Vec<_> = traces.map(|it| (it != first, last_span(&it))).collect();
        kernels.sort();
        let kernels: Vec<_> = kernels.iter().map(|it| it.1.trim_matches('"')).collect();
        kernels.join(" ")
    };
    let one_run = [("URSA_PROFILE_START", "1")];
    assert_eq!(run("a", &one_run), "a");
    assert_eq!(run("parent", &one_run), "a child parent");
    assert_eq!(run("b", &[]), "b");
    let rank = |rank| [("PMI_RANK", rank), ("PMI_SIZE", "2")];
    assert_eq!(run("c", &rank("1")), "b c");
    assert_eq!(run("d", &rank("0")), "d c");
    assert_eq!(run("e", &rank("1")), "d e");
    assert_eq!(run("f", &[]), "f");
    assert!(other.exists());
}

#[test]
fn commands_that_run_at_once_have_tracks_of_their_own() {
    let folder = folder();
    let path = folder.path().join("trace.json");
    in_own_process(&[("URSA_PROFILE", path.to_str().unwrap())], || {
        fs::remove_dir(folder.path()).unwrap();
        let queue = Rig::new(2).another_queue(OUT_OF_ORDER);
        let both = std::sync::Arc::new(std::sync::Barrier::new(2));
        for both in [both.clone(), both] {
            let meet = Command::host_task(move || _ = both.wait());
            queue.enqueue(meet, &[]).unwrap();
        }
        queue.finish().unwrap();
    });
    let spans = spans(&path);
    let tracks: BTreeMap<_, _> = spans.iter().map(|it| (it["tid"].as_u64(), it)).collect();
    assert_eq!((spans.len(), tracks.len()), (2, 2));
}
