//! A linked program: its kernels, variables and functions, and the code loaded for them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use ursa_spirv::Variable;
use ursa_spirv::intrinsics::ADDRESS_PREFIX;

use super::callables::Callables;
use super::globals::{Global, Globals};
use super::link::VARIABLE_PREFIX;
use super::symbols::Symbols;
use crate::cache::Slot;
use crate::front::Unit;
use crate::isolate::isolated;
use crate::kernel::{Artifact, KernelState, Traits};
use crate::load::Image;
use crate::wire::Writer;
use crate::{Error, Kernel, KernelInfo, Result, Settings, check, host, reference};

/// A linked program. Clones share its variables and code, which are freed with the last clone and
/// the last of its kernels.
#[derive(Clone)]
pub struct Executable(Arc<Linked>);

struct Linked {
    settings: Arc<Settings>,
    symbols: Arc<Symbols>,
    kernels: Arc<[KernelInfo]>,
    states: Vec<KernelState>,
    globals: Globals,
    callables: Callables,
    /// Stands for the units in the keys of the disk cache.
    digest: OnceLock<blake3::Hash>,
    artifacts: Arc<Artifacts>,
}

/// The cache entries that the copies of an executable have made for each other, by their keys.
type Artifacts = Mutex<HashMap<Vec<Vec<u8>>, Vec<u8>>>;

impl Executable {
    /// Runs inside `isolated`.
    pub(super) fn link(units: &[Arc<Unit>], settings: &Arc<Settings>) -> Result<Self> {
        let units = units
            .iter()
            .enumerate()
            .map(|(position, unit)| unit.at(position, settings));
        let symbols = Symbols::resolve(units.collect::<Result<_>>()?)?;
        let kernels = (0..symbols.kernels.places.len()).map(|number| KernelInfo {
            local_bytes: symbols.local_bytes(number),
            ..symbols.kernel(number).clone()
        });
        Self::place(settings, kernels.collect(), symbols.into(), Arc::default())
    }

    /// The same program with variables of its own, at their first values. Without any, all is shared.
    pub(super) fn for_another_device(&self) -> Result<Self> {
        let linked = &*self.0;
        let may_change = |it: &Variable| !it.constant || it.host_access_name.is_some();
        if !linked.symbols.all_variables().any(may_change) {
            return Ok(self.clone());
        }
        let (kernels, symbols) = (linked.kernels.clone(), linked.symbols.clone());
        isolated(|| Self::place(&linked.settings, kernels, symbols, linked.artifacts.clone()))
    }

    fn place(
        settings: &Arc<Settings>,
        kernels: Arc<[KernelInfo]>,
        symbols: Arc<Symbols>,
        artifacts: Arc<Artifacts>,
    ) -> Result<Self> {
        let program = Self(Arc::new(Linked {
            settings: settings.clone(),
            states: kernels.iter().map(|_| KernelState::default()).collect(),
            globals: Globals::place(&symbols)?,
            callables: Callables::default(),
            digest: OnceLock::new(),
            kernels,
            symbols,
            artifacts,
        }));
        program.store_addresses()?;
        Ok(program)
    }

    /// Fills in the pointers in the initial values of variables.
    fn store_addresses(&self) -> Result<()> {
        let Linked {
            symbols,
            globals,
            callables,
            ..
        } = &*self.0;
        for (number, variable) in symbols.all_variables().enumerate() {
            for relocation in &variable.relocations {
                let target = match symbols.variables.number(&relocation.symbol) {
                    Some(target) => globals.places[target].address,
                    None => self.bind(&relocation.symbol, |f| callables.address(self, f))?,
                };
                let bytes = target
                    .wrapping_add_signed(relocation.addend as isize)
                    .to_le_bytes();
                // SAFETY: `place` has not returned yet.
                unsafe { globals.initialise(number, relocation.offset as usize, &bytes) };
            }
        }
        Ok(())
    }

    /// The kernels, in the order of their modules.
    #[inline]
    pub fn kernels(&self) -> &[KernelInfo] {
        &self.0.kernels
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let number = self.0.symbols.kernels.number(name);
        let number = number.ok_or_else(|| Error::NoSuchKernel(name.to_owned()))?;
        Ok(Kernel::new(self.clone(), number))
    }

    /// A program-scope variable, by its host-access name, its linkage name or its name in the source.
    pub fn global(&self, name: &str) -> Result<Global> {
        let names: [fn(&Variable) -> Option<&String>; 3] = [
            |variable| variable.host_access_name.as_ref(),
            |variable| variable.export.as_ref().map(|export| &export.name),
            |variable| variable.debug_name.as_ref(),
        ];
        let number = names.into_iter().find_map(|name_of| {
            let mut variables = self.0.symbols.all_variables();
            variables.position(|variable| name_of(variable).is_some_and(|known| known == name))
        });
        let number = number.ok_or_else(|| Error::NoSuchGlobal(name.to_owned()))?;
        Ok(self.0.globals.places[number])
    }

    /// The size of the variables that kernels can write, all together.
    pub fn global_bytes(&self) -> u64 {
        let variables = self
            .0
            .symbols
            .all_variables()
            .filter(|variable| !variable.constant);
        variables.map(|variable| variable.size).sum()
    }

    /// The address of a kernel, or of a function that is exported or has its address taken. It has
    /// C's ABI, and stays the same while the executable lives. A kernel takes its argument block.
    pub fn function_pointer(&self, name: &str) -> Result<usize> {
        let symbols = &self.0.symbols;
        let kernel =
            (symbols.kernels.number(name)).map(|number| symbols.functions.places.len() + number);
        let number = kernel
            .or_else(|| symbols.functions.number(name))
            .or_else(|| symbols.function_named(name));
        let number = number.ok_or_else(|| Error::NoSuchFunction(name.to_owned()))?;
        isolated(|| self.0.callables.address(self, number))
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn variables(&self) -> &[Global] {
        &self.0.globals.places
    }

    pub(crate) fn symbols(&self) -> &Symbols {
        &self.0.symbols
    }

    pub(crate) fn callables(&self) -> &Callables {
        &self.0.callables
    }

    pub(crate) fn state(&self, kernel: usize) -> &KernelState {
        &self.0.states[kernel]
    }

    pub(super) fn units(&self) -> &[Arc<Unit>] {
        &self.0.symbols.units
    }

    /// Code for the kernel or function `name`, from another device or the disk cache, or else from
    /// `compile`. Runs inside `isolated`.
    pub(crate) fn cached(
        &self,
        name: &str,
        variant: &[&[u8]],
        compile: impl FnOnce() -> Result<(Traits, Artifact)>,
    ) -> Result<(Traits, Artifact)> {
        let artifacts = || (self.0.artifacts.lock()).unwrap_or_else(PoisonError::into_inner);
        let parts = variant.iter().copied().chain([name.as_bytes()]);
        let key: Vec<_> = parts.map(<[u8]>::to_vec).collect();
        if let Some(entry) = artifacts().get(&key) {
            return Artifact::decode(entry);
        }
        let (traits, artifact) = self.cached_on_disk(name, variant, compile)?;
        if Arc::strong_count(&self.0.artifacts) > 1 {
            artifacts().insert(key, artifact.encode(traits));
        }
        Ok((traits, artifact))
    }

    fn cached_on_disk(
        &self,
        name: &str,
        variant: &[&[u8]],
        compile: impl FnOnce() -> Result<(Traits, Artifact)>,
    ) -> Result<(Traits, Artifact)> {
        let settings = self.settings();
        let slot = settings.cache_dir.as_ref().and_then(|_| {
            let program = [self.digest().as_bytes(), name.as_bytes()];
            Slot::new(settings, &[&program, variant].concat())
        });
        let entry = slot.as_ref().and_then(Slot::read);
        if let Some(found) = entry.and_then(|entry| Artifact::decode(&entry).ok()) {
            settings.note(format_args!("found {name} in the cache"));
            return Ok(found);
        }
        let start = Instant::now();
        let (traits, artifact) = compile()?;
        settings.note(format_args!("compiled {name} in {:.1?}", start.elapsed()));
        if let Some(slot) = slot {
            slot.write(settings, &artifact.encode(traits));
        }
        Ok((traits, artifact))
    }

    fn digest(&self) -> &blake3::Hash {
        self.0.digest.get_or_init(|| {
            let Settings {
                target,
                executor,
                check,
                width,
                specialise,
                ..
            } = self.settings();
            let mut key = Writer::default();
            key.bytes(
                format!("{target:?} {executor:?} {check:?} {width:?} {specialise:?}").as_bytes(),
            );
            self.units()
                .iter()
                .for_each(|unit| super::binary::write_input(&mut key, &unit.input));
            blake3::hash(&key.0)
        })
    }

    /// Loads an object, and binds it to this program's variables and functions.
    pub(crate) fn load(&self, object: &[u8]) -> Result<Image> {
        self.load_with(object, |function| self.0.callables.address(self, function))
    }

    pub(super) fn load_with(
        &self,
        object: &[u8],
        mut function_address: impl FnMut(usize) -> Result<usize>,
    ) -> Result<Image> {
        Image::load(object, |name| self.bind(name, &mut function_address))
    }

    fn bind(
        &self,
        name: &str,
        function_address: impl FnOnce(usize) -> Result<usize>,
    ) -> Result<usize> {
        let function = name.strip_prefix(ADDRESS_PREFIX);
        if let Some(number) = function.and_then(|symbol| self.0.symbols.functions.number(symbol)) {
            return function_address(number);
        }
        let variable = || {
            let number: usize = name.strip_prefix(VARIABLE_PREFIX)?.parse().ok()?;
            Some(self.0.globals.places.get(number)?.address)
        };
        let address = variable()
            .or_else(|| reference::symbol(name))
            .or_else(|| check::symbol(name))
            .or_else(|| host::symbol(name));
        address.ok_or_else(|| {
            Error::Backend(format!("the code needs `{name}`, which nothing defines"))
        })
    }
}
