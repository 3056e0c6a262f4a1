//! A kernel's scalar IR, from which either executor gets its code.

use std::fmt::{self, Write};
use std::sync::{Arc, OnceLock};

use ursa_compiler::Outline;
use ursa_ir::{KernelInfo, Result};
use ursa_lanes::{Strategy, Variant};
use ursa_llvm::{Module, Object};

use crate::cache::{self, Slot};
use crate::instance::Instance;
use crate::load::{Image, perf};
use crate::settings::{Listings, Settings};

/// Its methods that reach LLVM or the cache run inside `isolated`.
pub struct Source {
    pub instance: Arc<Instance>,
    number: usize,
    pub outline: OnceLock<Outline>,
}

/// The scalar IR that was made for the outline, and that the first variant can use.
pub type Spare = Option<Module>;

/// How a kernel runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The work-items that run at once in SIMD lanes, or `None` on the reference executor.
    pub width: Option<u32>,
    /// What the compiler did or could not do, a sentence each.
    pub facts: Vec<String>,
}

impl Source {
    pub fn new(instance: Arc<Instance>, number: usize) -> Self {
        Self {
            instance,
            number,
            outline: OnceLock::new(),
        }
    }

    #[inline]
    pub fn info(&self) -> &KernelInfo {
        &self.instance.shared.kernels[self.number]
    }

    #[inline]
    pub fn settings(&self) -> &Settings {
        &self.instance.shared.settings
    }

    #[inline]
    pub fn needs_uniform_groups(&self) -> bool {
        self.instance.shared.linked.needs_uniform_groups
    }

    #[inline]
    pub fn outline(&self, spare: &mut Spare) -> Result<&Outline> {
        if let Some(outline) = self.outline.get() {
            return Ok(outline);
        }
        let outline = self.cached("outline", || {
            let (outline, module) = Outline::of(&self.instance.shared.linked, self.number)?;
            *spare = Some(module);
            Ok(outline)
        })?;
        Ok(self.outline.get_or_init(|| outline))
    }

    pub fn scalar_ir(&self, spare: &mut Spare) -> Result<Module> {
        let outline = self.outline(spare)?;
        spare.take().map_or_else(
            || outline.scalar_ir(&self.instance.shared.linked, self.number),
            Ok,
        )
    }

    /// The program, its options, the kernel, the settings and Ursa's build are part of the key too.
    pub fn cached<T>(&self, variant: &str, compile: impl FnOnce() -> Result<T>) -> Result<T>
    where
        T: serde::Serialize + serde::de::DeserializeOwned,
    {
        self.instance
            .shared
            .cached(&self.info().name, variant, compile)
    }

    /// Whether the disk cache has that.
    pub fn is_cached(&self, variant: &str) -> bool {
        self.slot(variant).is_some_and(|slot| slot.read().is_some())
    }

    /// What any process last had the disk cache [`remember`](Self::remember).
    pub fn recall<T: serde::de::DeserializeOwned>(&self, label: &str) -> Option<T> {
        cache::decode(&self.slot(label)?.read()?)
    }

    pub fn remember(&self, label: &str, record: &impl serde::Serialize) {
        self.slot(label).inspect(|slot| slot.store(record));
    }

    fn slot(&self, label: &str) -> Option<Slot> {
        self.instance.shared.slot(&self.info().name, label)
    }

    /// A variant's strategies, best first.
    pub fn candidates(&self, variant: &Variant) -> Result<Vec<Strategy>> {
        let (traits, target) = (self.outline(&mut None)?.traits, &self.settings().target);
        ursa_compiler::fast::candidates(self.scalar_ir(&mut None)?, traits, variant, target)
    }

    pub fn load(&self, object: &Object) -> Result<Image> {
        let mut image = self.instance.load(&object.bytes)?;
        let name = || format!("kernel {}", readable_name(&self.info().name));
        image.announce(object, self.settings().names_crashes.then(name))?;
        if self.settings().names_code
            && let Err(cause) = perf::name_code(image.span(), &readable_name(&self.info().name))
        {
            ursa_os::log::note(format_args!("cannot name the code for perf: {cause}"));
        }
        Ok(image)
    }

    /// Text that starts with the kernel's name.
    pub fn describe(
        &self,
        purpose: &str,
        report: &Report,
        variant: Option<&Variant>,
        listings: Listings,
    ) -> Result<String> {
        let mut text = format!("{}{purpose}: {report}", readable_name(&self.info().name));
        if listings.ir {
            let mut ir = self.scalar_ir(&mut None)?;
            ir.strip_debug_info();
            let _ = writeln!(text, "\n{ir}");
        }
        if let Some(variant) = variant.filter(|_| listings.assembly && report.width.is_some()) {
            let assembly = ursa_compiler::fast::assembly(
                self.scalar_ir(&mut None)?,
                variant,
                &self.settings().target,
            )?;
            let _ = writeln!(text, "\n{assembly}");
        }
        Ok(text)
    }
}

/// A SYCL kernel is named after its type's `typeinfo name`.
pub fn readable_name(name: &str) -> String {
    let demangled = cpp_demangle::Symbol::new(name)
        .ok()
        .filter(|_| name.starts_with("_Z"));
    let demangled = demangled.and_then(|symbol| symbol.demangle().ok());
    demangled
        .as_deref()
        .unwrap_or(name)
        .trim_start_matches("typeinfo name for ")
        .to_owned()
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.width {
            None => writeln!(
                formatter,
                "runs on the reference executor, one work-item at a time"
            )?,
            Some(1) => writeln!(formatter, "runs as scalar code")?,
            Some(width) => writeln!(formatter, "runs vectorised, {width} work-items at a time")?,
        }
        self.facts
            .iter()
            .try_for_each(|fact| writeln!(formatter, "  {fact}"))
    }
}
