//! The disk cache of machine code and of clang's output.
//!
//! An entry is written under a temporary name and renamed, and carries a checksum over its key
//! and contents. So any number of processes may share a folder, and an entry that is torn, foreign
//! or unreadable is only a miss. No failure here fails a build.
//!
//! An entry is code that this process will run, so nobody else may have written it. Its owner and
//! mode show that or, on a file system that does not keep them, a checksum under a [`secret`].

mod build_id;
mod secret;

use std::fs::{self, DirBuilder, Metadata, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use ursa_ir::Result;
use ursa_os::check_file_size;

use crate::settings::Settings;

/// The size near which the oldest entries are removed.
pub const CAPACITY_BYTES: u64 = 1 << 30;

/// Entries are spread over this many folders, each of which is trimmed by itself.
const SHARDS: u64 = 256;
/// A folder is trimmed about once for every so many bytes written to it.
const TRIM_INTERVAL_BYTES: usize = 1 << 16;
const ENTRY_SUFFIX: &str = ".ursa";
const PARTIAL_SUFFIX: &str = ".ursa-partial";
const OTHERS_WRITE: u32 = 0o022;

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

pub(crate) fn encode(record: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(record).expect("a record holds nothing that postcard refuses")
}

pub(crate) fn decode<T: DeserializeOwned>(entry: &[u8]) -> Option<T> {
    postcard::from_bytes(entry).ok()
}

/// The place of one entry.
pub(crate) struct Slot {
    key: blake3::Hash,
    shard: PathBuf,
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
        let shard = folder.join(&key.to_hex()[..2]);
        Some(Self { key, shard })
    }

    /// The slot beside this one that only holders of `secret` can name or fill.
    fn signed(&self, secret: &secret::Secret) -> Self {
        let key = blake3::keyed_hash(secret, self.key.as_bytes());
        let shard = self.shard.clone();
        Self { key, shard }
    }

    /// A name must not give away a signed slot's key.
    fn path(&self, is_signed: bool) -> PathBuf {
        let name = match is_signed {
            true => blake3::hash(self.key.as_bytes()),
            false => self.key,
        };
        self.shard
            .join(format!("{}{ENTRY_SUFFIX}", &name.to_hex()[2..]))
    }

    /// The entry of `slot`, or else what `make` gives, which then becomes its entry.
    pub fn fill<T: Serialize + DeserializeOwned>(
        slot: Option<Self>,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(found) = slot.as_ref().and_then(|slot| decode(&slot.read()?)) {
            return Ok(found);
        }
        let made = make()?;
        slot.inspect(|slot| slot.store(&made));
        Ok(made)
    }

    pub fn store(&self, record: &impl Serialize) {
        if let Err(cause) = self.write(&encode(record)) {
            let folder = self.shard.display();
            ursa_os::log::note(format_args!("not cached in {folder}: {cause}"));
        }
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        let signed = || self.signed(&secret::find()?).read_entry(true);
        self.read_entry(false).or_else(signed)
    }

    fn read_entry(&self, is_signed: bool) -> Option<Vec<u8>> {
        let is_trusted = |file: &Metadata| is_signed || is_ours(file, OTHERS_WRITE);
        let mut bytes = read_if(&self.path(is_signed), is_trusted)?;
        let checksum = bytes.split_off(bytes.len().checked_sub(blake3::OUT_LEN)?);
        (self.checksum(&bytes) == *checksum).then_some(bytes)
    }

    fn write(&self, contents: &[u8]) -> io::Result<()> {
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
        let signed = match is_ours(&file.as_file().metadata()?, OTHERS_WRITE) {
            true => None,
            false => Some(self.signed(&secret::find_or_make()?)),
        };
        let slot = signed.as_ref().unwrap_or(self);
        file.write_all(contents)?;
        file.write_all(slot.checksum(contents).as_bytes())?;
        file.persist(slot.path(signed.is_some()))?;
        Ok(())
    }

    fn checksum(&self, contents: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(self.key.as_bytes(), contents)
    }
}

fn read_if(path: &Path, is_trusted: impl Fn(&Metadata) -> bool) -> Option<Vec<u8>> {
    // Without O_NONBLOCK, a pipe in the file's place would hang the build.
    let flags = libc::O_NONBLOCK | libc::O_NOFOLLOW;
    let file = OpenOptions::new()
        .read(true)
        .custom_flags(flags)
        .open(path)
        .ok()?;
    let is_fit = |it: &Metadata| it.is_file() && it.len() <= CAPACITY_BYTES && is_trusted(it);
    let length = file.metadata().ok().filter(is_fit)?.len();
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize).ok()?;
    file.take(length).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// Whether the file is this user's, with none of the `forbidden` permissions.
fn is_ours(file: &Metadata, forbidden: u32) -> bool {
    let is_owner = file.uid() == user() || Some(file.uid()) == file_system_user();
    is_owner && file.mode() & forbidden == 0
}

fn user() -> libc::uid_t {
    // SAFETY: no precondition.
    unsafe { libc::geteuid() }
}

/// As whom this thread makes files, which a server may set apart from its user.
fn file_system_user() -> Option<libc::uid_t> {
    let status = fs::read_to_string("/proc/thread-self/status").ok()?;
    let ids = status.lines().find_map(|line| line.strip_prefix("Uid:"))?;
    ids.split_whitespace().nth(3)?.parse().ok()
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
