//! Functions that are called through pointers, from C or from kernels.
//!
//! A function's address is an entry of a jump table, so it is known before the function is
//! compiled. That lets functions hold each other's addresses. No address leaves this module
//! before all the functions that it leads to are in place.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use ursa_spirv::intrinsics::KERNEL;

use super::Executable;
use super::link::CALLABLE;
use crate::kernel::{Artifact, Traits};
use crate::load::{Image, JumpTable};
use crate::{Result, reference};

#[derive(Default)]
pub struct Callables {
    compiled: Mutex<Option<Compiled>>,
    /// The largest stack frames of any of them.
    frame_bytes: AtomicU64,
    /// Whether any has a barrier or a collective.
    synchronises: AtomicBool,
    polls: AtomicBool,
}

struct Compiled {
    table: JumpTable,
    /// By the function's number.
    images: Vec<Option<Image>>,
}

impl Callables {
    /// What a kernel must allow for when it calls through a pointer: stack, barriers and polls.
    pub fn needs(&self) -> (u64, bool, bool) {
        (
            self.frame_bytes.load(Ordering::Acquire),
            self.synchronises.load(Ordering::Acquire),
            self.polls.load(Ordering::Acquire),
        )
    }

    /// The address of a function, by its number. The kernels are numbered after the functions.
    /// Runs inside `isolated`.
    pub fn address(&self, program: &Executable, number: usize) -> Result<usize> {
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        let functions = program.symbols().functions.places.len();
        let count = functions + program.kernels().len();
        let compiled = match &mut *compiled {
            Some(compiled) => compiled,
            none => none.insert(Compiled {
                table: JumpTable::new(count)?,
                images: std::iter::repeat_with(|| None).take(count).collect(),
            }),
        };
        let mut loaded: Vec<(usize, Image)> = Vec::new();
        let mut wanted = vec![number];
        while let Some(next) = wanted.pop() {
            if compiled.images[next].is_none() && loaded.iter().all(|(done, _)| *done != next) {
                let image = self.load(program, next, |other| {
                    wanted.push(other);
                    Ok(compiled.table.address(other))
                })?;
                let symbol = if next < functions { CALLABLE } else { KERNEL };
                compiled.table.aim(next, image.symbol(symbol)?);
                loaded.push((next, image));
            }
        }
        for (done, image) in loaded {
            compiled.images[done] = Some(image);
        }
        Ok(compiled.table.address(number))
    }

    fn load(
        &self,
        program: &Executable,
        number: usize,
        function_address: impl FnMut(usize) -> Result<usize>,
    ) -> Result<Image> {
        let (symbols, target) = (program.symbols(), &program.settings().target);
        let kernel = number.checked_sub(symbols.functions.places.len());
        let (name, kind) = match kernel {
            Some(kernel) => (&symbols.kernel(kernel).name, "entry"),
            None => (&symbols.function(number).symbol, "function"),
        };
        let (traits, artifact) = program.cached(name, &[kind.as_bytes()], || {
            let module = match kernel {
                Some(kernel) => symbols.kernel_module(kernel, target)?,
                None => symbols.function_module(number, target)?,
            };
            let traits = Traits::of(&module);
            let object = reference::compile(module, program.settings())?;
            Ok((
                traits,
                Artifact {
                    object,
                    metadata: Vec::new(),
                },
            ))
        })?;
        self.frame_bytes
            .fetch_max(artifact.object.frame_bytes, Ordering::Release);
        self.synchronises
            .fetch_or(traits.synchronises, Ordering::Release);
        self.polls.fetch_or(traits.polls, Ordering::Release);
        program.load_with(&artifact.object.bytes, function_address)
    }
}
