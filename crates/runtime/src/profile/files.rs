//! Gives each process of a run a trace file of its own, and removes those of earlier runs.
//!
//! The first process takes `FILE`, and the others `FILE.PID`. A trace's first line says which run
//! and rank wrote it, and its writer holds a lock on it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, iter, process};

use crate::os::settings::Variables;
use crate::os::{self, fork};

/// What comes before and after the run and the rank in a trace's first line.
const HEAD: [&str; 2] = [r#"{"otherData":{"ursa":""#, r#""},"traceEvents":["#];

/// The variables in which launchers give a process its rank, and the number of ranks.
const RANKS: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["SLURM_PROCID", "SLURM_NTASKS"],
];

/// A command, with all the processes that it starts.
pub struct Run {
    file: PathBuf,
    name: String,
    /// When it began, if that is known, or else when this process began to profile.
    started: SystemTime,
    rank: u64,
    ranks: u64,
}

fn number(variable: &str) -> Option<u64> {
    env::var(variable).ok()?.parse().ok()
}

/// The id and start time of the oldest of this process and its ancestors to have been started
/// with this setting.
fn first_process_with(setting: &[u8]) -> String {
    let (mut id, mut name) = (process::id().to_string(), None);
    while let Ok(stat) = fs::read(format!("/proc/{id}/stat")) {
        let stat = String::from_utf8_lossy(&stat);
        let fields: Vec<_> = stat.rsplit(')').next().unwrap_or("").split(' ').collect();
        let variables = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
        let has_it = variables.split(|&byte| byte == 0).any(|it| it == setting);
        match (fields.get(2), fields.get(20)) {
            (Some(&parent), Some(started)) if has_it || name.is_none() => {
                name = Some(format!("{id}-{started}"));
                id = parent.to_owned();
            }
            _ => break,
        }
    }
    name.unwrap_or_else(|| format!("{id}-{}", os::now()))
}

impl Run {
    /// `None` unless a profile is wanted.
    pub fn from_env() -> Option<Self> {
        let Variables {
            profile,
            profile_start,
            ..
        } = Variables::read();
        let file = profile.value?;
        let (name, started) = match profile_start.text().and_then(|it| it.parse::<u64>().ok()) {
            Some(nanos) => (
                nanos.to_string(),
                SystemTime::UNIX_EPOCH + Duration::from_nanos(nanos),
            ),
            None => (
                first_process_with(&[profile.name.as_bytes(), b"=", file.as_bytes()].concat()),
                SystemTime::now(),
            ),
        };
        let ranks = RANKS
            .iter()
            .find_map(|[rank, ranks]| Some((number(rank)?, number(ranks).unwrap_or(u64::MAX))));
        let (rank, ranks) = ranks.unwrap_or((0, 1));
        Some(Self {
            file: std::path::absolute(file).ok()?,
            name,
            started,
            rank,
            ranks,
        })
    }

    /// Opens this process's file, and writes a trace's beginning, up to its list of events.
    pub fn claim(&self) -> (PathBuf, io::Result<File>) {
        let begin = |mut file: File| {
            let [before, after] = HEAD;
            let head = format!("{before}{} {}{after}", self.name, self.rank);
            if file.metadata()?.is_file() {
                os::check_file_size(head.len())?;
            }
            file.write_all(head.as_bytes())?;
            Ok(file)
        };
        if fs::metadata(&self.file).is_ok_and(|found| !found.is_file()) {
            return (self.file.clone(), File::create(&self.file).and_then(begin));
        }
        let is_forked = fork::generation() > 0;
        let _ = self.remove_stale(is_forked);
        // An id is not unique: a process may run another program, and hosts may share the folder.
        let longer = |path: &PathBuf| Some(path.with_added_extension(process::id().to_string()));
        let paths = iter::successors(Some(self.file.clone()), longer).skip(is_forked.into());
        let mut claims = paths.map(|path| Some((self.take(&path).transpose()?, path)));
        let (file, path) = claims
            .find_map(|claim| claim)
            .expect("a name grows too long");
        (path, file.and_then(begin))
    }

    /// The file, emptied and locked, unless another process has it.
    fn take(&self, path: &Path) -> io::Result<Option<File>> {
        let mut options = File::options();
        let file = options.read(true).write(true).create(true).open(path)?;
        let is_free = lock(&file) && self.is_stale(&file).unwrap_or(true);
        is_free.then(|| file.set_len(0).map(|()| file)).transpose()
    }

    /// Of `FILE.PID`, and of `FILE` too if this process will not take it.
    fn remove_stale(&self, with_first: bool) -> io::Result<()> {
        let first = self.file.as_os_str().as_bytes();
        for entry in fs::read_dir(self.file.parent().unwrap_or(&self.file))? {
            let (path, kind) = entry.and_then(|it| Ok((it.path(), it.file_type()?)))?;
            let is_trace = match path.as_os_str().as_bytes().strip_prefix(first) {
                Some([]) => with_first,
                Some([b'.', ids @ ..]) => ids.iter().all(|&c| c.is_ascii_digit() || c == b'.'),
                _ => false,
            };
            if is_trace
                && kind.is_file()
                && let Ok(file) = File::options().read(true).write(true).open(&path)
                && self.is_stale(&file) == Some(true)
                && lock(&file)
                // Its writer may have begun and ended since the first look.
                && self.is_stale(&file) == Some(true)
            {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    /// Whether an earlier run wrote it, or `None` if it is no trace. Ranks cannot tell whether they
    /// are of one run, so each leaves alone the traces of the others.
    fn is_stale(&self, file: &File) -> Option<bool> {
        let mut head = [0; 128];
        file.read_at(&mut head, 0).ok()?;
        let head = String::from_utf8_lossy(&head);
        let (writer, _) = head.strip_prefix(HEAD[0])?.split_once(HEAD[1])?;
        let (name, rank) = writer.split_once(' ')?;
        let (rank, written) = (
            rank.parse::<u64>().ok()?,
            file.metadata().ok()?.modified().ok()?,
        );
        // A time that is yet to come is from the clock of a file server.
        let is_recent = (self.started..=SystemTime::now()).contains(&written);
        Some(name != self.name && !is_recent && (rank == self.rank || rank >= self.ranks))
    }
}

/// Says whether the file is now this process's alone, and still has its name. Some file systems
/// have no locks.
fn lock(file: &File) -> bool {
    !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
        && file.metadata().is_ok_and(|found| found.nlink() > 0)
}
