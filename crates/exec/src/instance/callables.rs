//! Functions that are called through pointers, from C or from kernels.
//!
//! A function's address is an entry of a jump table, so it is known before the function is
//! compiled. That lets functions hold each other's addresses. No address leaves this module
//! before all the functions that it leads to are in place.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use ursa_ir::intrinsics::KERNEL;

use ursa_compiler::{CALLABLE, Traits, reference};
use ursa_ir::Result;

use super::Instance;
use crate::load::{Image, JumpTable};
use crate::settings::Executor;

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
}

impl Instance {
    /// The address of a function, by its number. The kernels are numbered after the functions.
    /// Runs inside `isolated`.
    pub fn function_address(&self, number: usize) -> Result<usize> {
        let mut compiled = self
            .callables
            .compiled
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let functions = self.shared.linked.functions.places.len();
        let count = functions + self.shared.kernels.len();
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
                let image = self.load_callable(next, |other| {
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

    fn load_callable(
        &self,
        number: usize,
        mut function_address: impl FnMut(usize) -> Result<usize>,
    ) -> Result<Image> {
        let (linked, settings) = (&self.shared.linked, &self.shared.settings);
        let kernel = number.checked_sub(linked.functions.places.len());
        let (name, kind) = match kernel {
            Some(kernel) => (&linked.kernel(kernel).name, "entry"),
            None => (&linked.function(number).symbol, "function"),
        };
        let (traits, object) = self.shared.cached(name, kind, || {
            let module = kernel.map_or_else(
                || linked.function_module(number),
                |kernel| linked.kernel_module(kernel),
            )?;
            let is_oracle = settings.executor == Executor::Reference;
            Ok((
                Traits::of(&module),
                reference::compile(module, &settings.target, is_oracle)?,
            ))
        })?;
        let Callables {
            frame_bytes,
            synchronises,
            polls,
            ..
        } = &self.callables;
        frame_bytes.fetch_max(object.frame_bytes, Ordering::Release);
        synchronises.fetch_or(traits.synchronises, Ordering::Release);
        polls.fetch_or(traits.polls, Ordering::Release);
        let mut image = Image::load(&object.bytes, |name| self.bind(name, &mut function_address))?;
        let name = || format!("device function {name}");
        image.announce(&object, settings.names_crashes.then(name))?;
        Ok(image)
    }
}
