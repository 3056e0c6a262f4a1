//! The disk cache of machine code and of clang's output.
//!
//! An entry is written under a temporary name and renamed, and carries a checksum over its key
//! and contents. So any number of processes may share a folder, and an entry that is torn, foreign
//! or unreadable is only a miss. No failure here fails a build.

mod build_id;

use std::fs::{self, DirBuilder, Metadata, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::Settings;

/// The size near which the oldest entries are removed.
pub const CAPACITY_BYTES: u64 = 1 << 30;

/// Entries are spread over this many folders, each of which is trimmed by itself.
const SHARDS: u64 = 256;
/// A folder is trimmed about once for every so many bytes written to it.
const TRIM_INTERVAL_BYTES: usize = 1 << 16;
const ENTRY_SUFFIX: &str = ".ursa";
const PARTIAL_SUFFIX: &str = ".ursa-partial";

/// What a cache folder holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub entries: u64,
    /// Space taken on the disk.
    pub bytes: u64,
}

/// Counts the entries under `folder`. A missing folder is an empty cache.
pub fn usage(folder: &Path) -> io::Result<Usage> {
    Ok(total(&all_entries(folder)?))
}

/// Removes the entries under `folder`, and nothing else that it holds. Returns what went.
pub fn clear(folder: &Path) -> io::Result<Usage> {
    let entries = all_entries(folder)?;
    for (path, _) in &entries {
        unless_missing(fs::remove_file(path))?;
    }
    Ok(total(&entries))
}

/// A hash of a list of byte strings, in which no two lists collide.
pub(crate) fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize()
}

/// The place of one entry.
pub(crate) struct Slot {
    key: blake3::Hash,
    shard: PathBuf,
    path: PathBuf,
}

impl Slot {
    /// The slot of whatever `parts` identify in this build of Ursa, if there is a cache.
    pub fn new(settings: &Settings, parts: &[&[u8]]) -> Option<Self> {
        Self::for_any_build(settings, &[parts, &[build_id::of_this_code()?]].concat())
    }

    /// The slot of something that another program makes, which so outlives an upgrade of Ursa.
    pub fn for_any_build(settings: &Settings, parts: &[&[u8]]) -> Option<Self> {
        let folder = settings.cache_dir.as_ref()?;
        let key = digest(parts.iter().copied());
        let name = key.to_hex();
        let shard = folder.join(&name[..2]);
        let path = shard.join(format!("{}{ENTRY_SUFFIX}", &name[2..]));
        Some(Self { key, shard, path })
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        // Without O_NONBLOCK, a pipe in the entry's place would hang the build.
        let flags = libc::O_NONBLOCK | libc::O_NOFOLLOW;
        let mut file = OpenOptions::new()
            .read(true)
            .custom_flags(flags)
            .open(&self.path)
            .ok()?;
        if !is_trusted(&file.metadata().ok()?) {
            return None;
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let checksum = bytes.split_off(bytes.len().checked_sub(blake3::OUT_LEN)?);
        (self.checksum(&bytes) == *checksum).then_some(bytes)
    }

    pub fn write(&self, settings: &Settings, contents: &[u8]) {
        if let Err(cause) = self.try_write(contents) {
            settings.note(format_args!(
                "not cached in {}: {cause}",
                self.shard.display()
            ));
        }
    }

    fn try_write(&self, contents: &[u8]) -> io::Result<()> {
        check_file_size(contents.len() + blake3::OUT_LEN)?;
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.shard)?;
        // The key's bits stand in for a counter that processes would have to share.
        let [_, low, high, ..] = *self.key.as_bytes();
        if usize::from(u16::from_le_bytes([low, high])) % TRIM_INTERVAL_BYTES
            < contents.len().max(4096)
        {
            trim(&self.shard, CAPACITY_BYTES / SHARDS)?;
        }
        let mut file = tempfile::Builder::new()
            .suffix(PARTIAL_SUFFIX)
            .tempfile_in(&self.shard)?;
        file.write_all(contents)?;
        file.write_all(self.checksum(contents).as_bytes())?;
        file.persist(&self.path)?;
        Ok(())
    }

    fn checksum(&self, contents: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(self.key.as_bytes(), contents)
    }
}

/// Writing past `ulimit -f` raises a signal that would end the host.
pub(crate) fn check_file_size(bytes: usize) -> io::Result<()> {
    let mut limit = libc::rlimit {
        rlim_cur: libc::RLIM_INFINITY,
        rlim_max: libc::RLIM_INFINITY,
    };
    // SAFETY: the call only writes `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    match bytes as u64 <= limit.rlim_cur {
        true => Ok(()),
        false => Err(io::ErrorKind::FileTooLarge.into()),
    }
}

/// An entry is code that this process will run, so nobody else may have written it.
fn is_trusted(file: &Metadata) -> bool {
    // SAFETY: no precondition.
    let user = unsafe { libc::geteuid() };
    file.is_file() && file.uid() == user && file.mode() & 0o022 == 0 && file.len() <= CAPACITY_BYTES
}

type Entry = (PathBuf, Metadata);

fn all_entries(folder: &Path) -> io::Result<Vec<Entry>> {
    let shards = (0..SHARDS).map(|shard| entries(&folder.join(format!("{shard:02x}"))));
    Ok(shards.collect::<io::Result<Vec<_>>>()?.concat())
}

fn entries(shard: &Path) -> io::Result<Vec<Entry>> {
    let mut found = Vec::new();
    for entry in unless_missing(fs::read_dir(shard))?.into_iter().flatten() {
        let entry = entry?;
        let name = entry.file_name();
        let ours = |suffix: &&str| name.as_encoded_bytes().ends_with(suffix.as_bytes());
        if [ENTRY_SUFFIX, PARTIAL_SUFFIX].iter().any(ours) {
            let file = unless_missing(entry.metadata())?.filter(|file| !file.is_dir());
            found.extend(file.map(|file| (entry.path(), file)));
        }
    }
    Ok(found)
}

/// Removes the least recently used entries until `capacity` bytes are left.
fn trim(shard: &Path, capacity: u64) -> io::Result<()> {
    let mut entries = entries(shard)?;
    entries.sort_by_key(|(_, file)| std::cmp::Reverse(file.atime().max(file.mtime())));
    let mut kept = 0;
    for (path, file) in entries {
        kept += disk_bytes(&file);
        if kept > capacity {
            unless_missing(fs::remove_file(path))?;
        }
    }
    Ok(())
}

fn total(entries: &[Entry]) -> Usage {
    Usage {
        entries: entries.len() as u64,
        bytes: entries.iter().map(|(_, file)| disk_bytes(file)).sum(),
    }
}

fn disk_bytes(file: &Metadata) -> u64 {
    file.len().max(file.blocks() * 512)
}

/// Another process may remove a file at any moment.
fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn trimming_keeps_the_most_recently_used_entries_and_all_other_files() {
        let shard = tempfile::tempdir().unwrap();
        let names = ["new.ursa", "notes.txt", "old.ursa", "torn.ursa-partial"];
        for (age, name) in names.into_iter().enumerate() {
            let path = shard.path().join(name);
            fs::write(&path, vec![1; 1 << 16]).unwrap();
            let used = SystemTime::now() - Duration::from_secs(100 * age as u64);
            let times = fs::FileTimes::new().set_accessed(used).set_modified(used);
            fs::File::open(path).unwrap().set_times(times).unwrap();
        }
        trim(shard.path(), 100_000).unwrap();
        let left = names.map(|name| shard.path().join(name).exists());
        assert_eq!(left, [true, true, false, false]);
    }
}
