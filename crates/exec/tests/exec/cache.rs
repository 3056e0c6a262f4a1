//! The disk cache never gives a wrong result, and never fails a build.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use ursa_exec::{Settings, cache};

use crate::harness::*;
use crate::programs::{count, counter, oldest_cpu};

/// A kernel's outline, and its code.
const ENTRIES: u64 = 2;

fn cached_in(folder: &Path) -> Settings {
    Settings {
        cache_dir: Some(folder.into()),
        target: Default::default(),
        ..reference()
    }
}

/// Builds the counter with a step, and checks what it gives.
fn count_by(step: i32, settings: Settings) {
    let mut program = counter(settings);
    program.set_spec_constant(7, &step.to_le_bytes()).unwrap();
    assert_eq!(count(&built(program, "")), 100 + step);
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let list = |folder: &Path| {
        fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    list(folder)
        .filter(|path| path.is_dir())
        .flat_map(|shard| list(&shard))
        .collect()
}

#[test]
fn a_second_program_loads_the_entry_and_binds_its_own_variables() {
    let folder = tempfile::tempdir().unwrap();
    let first = built(counter(cached_in(folder.path())), "");
    assert_eq!(
        cache::usage(folder.path()).unwrap().entries,
        0,
        "a build compiles nothing"
    );
    assert_eq!([count(&first), count(&first)], [101, 102]);
    let [entry, _] = &files(folder.path())[..] else {
        panic!("a kernel has {ENTRIES} entries")
    };
    let written = entry.metadata().unwrap();
    assert_eq!(
        (written.mode() | entry.parent().unwrap().metadata().unwrap().mode()) & 0o077,
        0
    );
    assert_eq!(count(&built(counter(cached_in(folder.path())), "")), 101);
    assert_eq!(
        entry.metadata().unwrap().ino(),
        written.ino(),
        "the entry was written again"
    );
}

#[test]
fn values_options_and_cpus_have_entries_of_their_own() {
    let folder = tempfile::tempdir().unwrap();
    let settings = cached_in(folder.path());
    count_by(2, settings.clone());
    count_by(3, settings.clone());
    count_by(
        3,
        Settings {
            target: oldest_cpu().target,
            ..settings.clone()
        },
    );
    for options in ["", "-cl-mad-enable"] {
        assert_eq!(count(&built(counter(settings.clone()), options)), 101);
    }
    assert_eq!(cache::usage(folder.path()).unwrap().entries, 5 * ENTRIES);
}

#[test]
fn a_bad_entry_is_a_miss_and_is_replaced() {
    let [folder, other] = [0; 2].map(|_| tempfile::tempdir().unwrap());
    count_by(2, cached_in(folder.path()));
    count_by(3, cached_in(other.path()));
    let (entry, foreign) = (&files(folder.path())[0], &files(other.path())[0]);
    let good = fs::read(entry).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    for bad in [
        &[][..],
        &good[..good.len() - 1],
        &flipped,
        &fs::read(foreign).unwrap(),
    ] {
        fs::write(entry, bad).unwrap();
        count_by(2, cached_in(folder.path()));
        assert_eq!(fs::read(entry).unwrap(), good);
    }
    fs::set_permissions(entry, Permissions::from_mode(0o666)).unwrap();
    count_by(2, cached_in(folder.path()));
    assert_eq!(
        entry.metadata().unwrap().mode() & 0o777,
        0o600,
        "others could have written it"
    );
}

#[test]
fn a_folder_that_cannot_be_used_only_costs_time() {
    let folder = tempfile::tempdir().unwrap();
    let [file, read_only, deep] =
        ["file", "read-only", "not/yet/there"].map(|name| folder.path().join(name));
    fs::write(&file, "").unwrap();
    fs::create_dir(&read_only).unwrap();
    fs::set_permissions(&read_only, Permissions::from_mode(0o500)).unwrap();
    for place in [&file, &read_only, &deep] {
        count_by(4, cached_in(place));
    }
    assert_eq!(cache::usage(&deep).unwrap().entries, ENTRIES);
}

#[test]
fn an_entry_over_the_file_size_limit_leaves_no_file_and_raises_no_signal() {
    in_child(|| {
        let folder = tempfile::tempdir().unwrap();
        // SAFETY: the call changes only this process, which runs no other test.
        unsafe {
            libc::setrlimit(
                libc::RLIMIT_FSIZE,
                &libc::rlimit {
                    rlim_cur: 16,
                    rlim_max: 16,
                },
            );
        }
        count_by(5, cached_in(folder.path()));
        assert_eq!(files(folder.path()), [] as [PathBuf; 0]);
    });
}

#[test]
fn clearing_removes_the_entries_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    count_by(2, cached_in(folder.path()));
    let bystander = files(folder.path())[0].with_file_name("notes.txt");
    fs::write(&bystander, "mine").unwrap();
    let usage = cache::usage(folder.path()).unwrap();
    assert!(usage.entries == ENTRIES && usage.bytes > 0);
    assert_eq!(cache::clear(folder.path()).unwrap(), usage);
    assert_eq!(files(folder.path()), [bystander]);
}

#[test]
fn processes_fill_one_cache_while_some_are_killed() {
    const FOLDER: &str = "EXEC_TEST_FOLDER";
    let (processes, kernels) = if scale() > 1 { (16, 200) } else { (6, 20) };
    let Some(mut command) = rerun() else {
        let settings = cached_in(Path::new(&std::env::var_os(FOLDER).unwrap()));
        return (0..kernels).for_each(|step| count_by(step, settings.clone()));
    };
    let folder = tempfile::tempdir().unwrap();
    command.env(FOLDER, folder.path()).stdout(Stdio::null());
    let mut children: Vec<_> = (0..processes).map(|_| command.spawn().unwrap()).collect();
    let mut victims = children.split_off(processes / 2);
    for (entries, victim) in (1..).zip(&mut victims) {
        while files(folder.path()).len() < 2 * entries && victim.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        victim.kill().unwrap();
        victim.wait().unwrap();
    }
    assert!(
        children
            .iter_mut()
            .all(|child| child.wait().unwrap().success())
    );
    let whole = files(folder.path())
        .into_iter()
        .filter(|path| path.extension().unwrap() == "ursa");
    assert_eq!(whole.count() as u64, kernels as u64 * ENTRIES);
    (0..kernels).for_each(|step| count_by(step, cached_in(folder.path())));
}

#[test]
fn the_variables_choose_the_folder() {
    let folder = |variables: &[(&str, &str)]| {
        let lookup = |name: &str| {
            variables
                .iter()
                .find(|set| set.0 == name)
                .map(|set| set.1.into())
        };
        Settings::from_variables(ursa_os::settings::Variables::with(lookup))
            .unwrap()
            .cache_dir
    };
    let (home, xdg) = (("HOME", "/h"), ("XDG_CACHE_HOME", "/x"));
    assert_eq!(folder(&[home]), Some("/h/.cache/ursa".into()));
    assert_eq!(folder(&[home, xdg]), Some("/x/ursa".into()));
    assert_eq!(
        folder(&[home, xdg, ("URSA_CACHE_DIR", "/u")]),
        Some("/u".into())
    );
    assert_eq!(folder(&[home, ("URSA_CACHE_DIR", "")]), None);
}
