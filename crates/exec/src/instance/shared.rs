//! What all devices' copies of a program share: its IR, and what has been compiled from that.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use serde::Serialize;
use serde::de::DeserializeOwned;
use ursa_compiler::Linked;
use ursa_compiler::binary::{self, BinaryType};
use ursa_ir::{KernelInfo, Result};

use crate::attempt::attempt;
use crate::cache::{self, Slot};
use crate::settings::Settings;

pub struct Shared {
    pub settings: Arc<Settings>,
    pub linked: Linked,
    pub kernels: Vec<KernelInfo>,
    /// Stands for the units and the settings in the keys of the disk cache.
    digest: blake3::Hash,
    /// The cache entries that the copies have made for each other.
    artifacts: Mutex<HashMap<blake3::Hash, Vec<u8>>>,
}

impl Shared {
    pub fn new(linked: Linked, settings: &Arc<Settings>) -> Arc<Self> {
        let kernels = (0..linked.kernels.places.len()).map(|number| KernelInfo {
            local_bytes: linked.local_bytes(number),
            ..linked.kernel(number).clone()
        });
        Arc::new(Self {
            settings: settings.clone(),
            kernels: kernels.collect(),
            digest: digest(&linked, settings),
            linked,
            artifacts: Mutex::default(),
        })
    }

    /// The `variant` of the kernel or function `name`, from another device or the disk cache, or else
    /// from `compile`. Runs inside `isolated`.
    pub fn cached<T: Serialize + DeserializeOwned>(
        self: &Arc<Self>,
        name: &str,
        variant: &str,
        compile: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let artifacts = || {
            self.artifacts
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let key = cache::digest([name, variant].map(str::as_bytes));
        if let Some(found) = artifacts().get(&key).and_then(|entry| cache::decode(entry)) {
            return Ok(found);
        }
        let mut start = None;
        let artifact = Slot::fill(self.slot(name, variant), || {
            start = Some(Instant::now());
            let job = || cache::digest([self.digest.as_bytes(), key.as_bytes()].map(|it| &it[..]));
            // SAFETY: the callers only make scalar IR, and compile it.
            unsafe { attempt(job, compile) }
        })?;
        match start {
            Some(start) => {
                ursa_os::log::note(format_args!("compiled {name} in {:.1?}", start.elapsed()))
            }
            None => ursa_os::log::note(format_args!("found {name} in the cache")),
        }
        if Arc::strong_count(self) > 1 {
            artifacts().insert(key, cache::encode(&artifact));
        }
        Ok(artifact)
    }

    /// The place in the disk cache of something about the kernel or function `name`.
    pub(crate) fn slot(&self, name: &str, label: &str) -> Option<Slot> {
        self.settings.cache_dir.as_ref()?;
        let parts = [self.digest.as_bytes(), name.as_bytes(), label.as_bytes()];
        Slot::new(&self.settings, &parts)
    }
}

fn digest(linked: &Linked, settings: &Settings) -> blake3::Hash {
    let Settings {
        device,
        target,
        executor,
        check,
        width,
        debugging,
        ..
    } = settings;
    let sources = debugging.as_ref().map(|it| &it.source_folder);
    let settings = format!("{device:?} {target:?} {executor:?} {check:?} {width:?} {sources:?}");
    let inputs = linked.units.iter().map(|unit| &unit.input);
    let binary = binary::encode(BinaryType::Executable, inputs);
    // A binary ends in a hash of all of it.
    cache::digest([
        settings.as_bytes(),
        &binary[binary.len() - blake3::OUT_LEN..],
    ])
}
