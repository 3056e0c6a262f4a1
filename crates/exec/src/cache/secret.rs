//! The secret that signs cache entries on a file system that does not keep owners. Where NFS
//! squashes them, another user's file looks just like ours, so the secret stays on this machine.

use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{is_ours, read_if, user};

pub type Secret = [u8; blake3::KEY_LEN];

pub fn find() -> Option<Secret> {
    places().iter().find_map(|path| read(path))
}

pub fn find_or_make() -> io::Result<Secret> {
    let made = || {
        places().iter().find_map(|path| {
            // If another process is first, its secret counts.
            let _ = make(path);
            read(path)
        })
    };
    let cause = "its files have another owner, and no temporary folder can hold a secret";
    find().or_else(made).ok_or_else(|| io::Error::other(cause))
}

fn places() -> [PathBuf; 2] {
    let name = format!("ursa-{}.secret", user());
    ["/var/tmp".into(), std::env::temp_dir()].map(|folder: PathBuf| folder.join(&name))
}

/// Anyone can put a file in those folders, or a link to one of ours whose contents they know.
fn read(path: &Path) -> Option<Secret> {
    let is_private = |file: &Metadata| is_ours(file, 0o077) && file.nlink() == 1;
    read_if(path, is_private)?.try_into().ok()
}

fn make(path: &Path) -> io::Result<()> {
    let mut secret = Secret::default();
    File::open("/dev/urandom")?.read_exact(&mut secret)?;
    let mut file = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    if is_ours(&file.as_file().metadata()?, 0o077) {
        file.write_all(&secret)?;
        file.persist_noclobber(path)?;
    }
    Ok(())
}
