//! Program binaries and cache entries. Inputs come without their checksum and get a good one here,
//! so that the parsers behind it are reached.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;
use ursa_exec::{Program, Result, Settings, Specialise};

use crate::module::builds;

/// A binary or cache entry as the checks here take it.
pub fn without_checksum(stored: &[u8]) -> &[u8] {
    &stored[..stored.len() - blake3::OUT_LEN]
}

/// Whether the binary builds. One that loads can be saved and loaded again.
pub fn check_binary(contents: &[u8]) -> bool {
    let binary = [contents, blake3::hash(contents).as_bytes()].concat();
    let load = |binary: &[u8]| Program::from_binary(binary, Arc::default());
    let program = load(&binary);
    if let Ok(saved) = program.as_ref().map(Program::binary) {
        assert!(load(&saved).unwrap().binary() == saved);
    }
    builds(program, "", None)
}

/// A cache folder that holds the code of one kernel.
pub struct Cache {
    program: Program,
    entry: PathBuf,
    key: blake3::Hash,
    _folder: TempDir,
}

impl Cache {
    /// Compiles the first kernel of `module`.
    pub fn new(module: &[u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let settings = Settings {
            cache_dir: Some(folder.path().into()),
            // Tuning would add entries that a later load may or may not read.
            specialise: Specialise::Never,
            ..Settings::default()
        };
        let program = Program::from_spirv(module, Arc::new(settings)).unwrap();
        load_kernel(program.clone()).unwrap();
        // The other entry is the kernel's outline, of a few bytes.
        let entries = children(folder.path()).flat_map(|shard| children(&shard));
        let entry = entries
            .max_by_key(|it| it.metadata().unwrap().len())
            .unwrap();
        let name = [entry.parent().unwrap(), &entry]
            .map(|path| path.file_stem().unwrap().to_str().unwrap());
        Self {
            program,
            key: name.concat().parse().unwrap(),
            entry,
            _folder: folder,
        }
    }

    pub fn contents(&self) -> Vec<u8> {
        without_checksum(&fs::read(&self.entry).unwrap()).to_vec()
    }

    /// Whether the kernel is loaded from an entry with these contents.
    pub fn check_entry(&self, contents: &[u8]) -> bool {
        let checksum = blake3::keyed_hash(self.key.as_bytes(), contents);
        fs::write(&self.entry, [contents, checksum.as_bytes()].concat()).unwrap();
        load_kernel(self.program.clone()).is_ok() && self.contents() == contents
    }
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|it| it.unwrap().path())
}

fn load_kernel(mut program: Program) -> Result<()> {
    program.build("")?;
    let executable = program.executable()?;
    let kernel = executable.kernel(&executable.kernels()[0].name)?;
    kernel.explain(None).map(drop)
}
