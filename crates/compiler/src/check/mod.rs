//! Checked mode: the reference executor, with every use of memory judged before it is made.
//!
//! [`instrument`] adds calls of [`hooks`], which go to the launch's [`session`]. That asks
//! [`bounds`] whether an address is sound, and [`history`] and [`order`] whether it is raced for.

mod bounds;
mod fault;
mod history;
mod hooks;
mod instrument;
mod order;
mod session;

use std::ops::Range;

use bounds::Bounds;
pub use fault::{Fault, FaultKind, Object, ObjectKind, Party};
pub(crate) use hooks::symbol;
pub(crate) use instrument::instrument;
use session::Session;

use crate::image::Descriptor;
use crate::wire::{Reader, Writer};
use crate::{ArgumentKind, Executor, Kernel, Launch, Result};

/// How much is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// Addresses and barriers.
    Memory,
    /// Also races, and the initialisation of local memory.
    Full,
}

/// What the checker needs from the runtime for one launch.
pub trait Host {
    /// The allocations, live or lately freed, that hold `address` or end at it.
    fn objects_at(&self, address: usize) -> Vec<Object>;
    /// Where the local arguments lie in a group's local memory.
    fn local_arguments(&self) -> &[Range<u64>];
    /// Called once for each kind of fault at each place in the kernel.
    fn report(&self, fault: &Fault);
}

/// What instrumenting a kernel leaves for its launches.
#[derive(Default)]
pub(crate) struct Sites {
    /// `file:line` for each site, or nothing.
    lines: Vec<String>,
    /// Their offsets, in order.
    local_variables: Vec<u64>,
}

impl Sites {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Writer::default();
        out.number(self.local_variables.len() as u64);
        self.local_variables
            .iter()
            .for_each(|&offset| out.number(offset));
        self.lines
            .iter()
            .for_each(|line| out.bytes(line.as_bytes()));
        out.0
    }

    /// Code that is not checked has no bytes here.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let (mut reader, mut sites) = (Reader(bytes), Self::default());
        if !bytes.is_empty() {
            sites.local_variables = (0..reader.number()?)
                .map(|_| reader.number())
                .collect::<Result<_>>()?;
        }
        while !reader.0.is_empty() {
            sites.lines.push(reader.text()?.to_owned());
        }
        Ok(sites)
    }
}

impl Kernel {
    /// As [`Launch::run`], but if the settings ask for checks, faults go to `host`. Races are found
    /// only among the units of one call.
    ///
    /// # Safety
    /// As for [`Launch::run`] of a launch of this kernel, except that checked code may be given any
    /// pointers.
    pub unsafe fn run_checked(
        &self,
        launch: &Launch,
        args: *const u8,
        scratch: *mut u8,
        units: Range<u64>,
        host: &dyn Host,
    ) {
        // SAFETY: as the caller promises.
        let run = || unsafe { launch.run(args, scratch, units) };
        let (Executor::Checked(level), Some((sites, code))) =
            (self.settings().executor, self.state().reference.checked())
        else {
            return run();
        };
        let info = self.info();
        // A variable is taken to reach up to the next.
        let ends = sites
            .local_variables
            .iter()
            .skip(1)
            .chain([&info.local_bytes]);
        let variables = sites
            .local_variables
            .iter()
            .zip(ends)
            .map(|(&start, &end)| start..end);
        let local: Vec<_> = variables
            .chain(host.local_arguments().iter().cloned())
            .collect();
        let in_scratch = |kind, range: &Range<u64>| {
            Object::new(
                kind,
                scratch as usize + range.start as usize,
                (range.end - range.start) as usize,
            )
        };
        let local_end = local.iter().map(|range| range.end).max().unwrap_or(0);
        let stacks = in_scratch(
            ObjectKind::Private,
            &(local_end..local_end.max(launch.scratch_bytes as u64)),
        );
        let mut own: Vec<_> = local
            .iter()
            .map(|range| in_scratch(ObjectKind::Local, range))
            .collect();
        // SAFETY: the caller vouches for the block.
        own.extend(self.fixed_objects(
            unsafe { std::slice::from_raw_parts(args, info.args_bytes) },
            code,
        ));

        let bounds = Bounds::new(host, stacks, own);
        let mut session = Session::new(
            level,
            launch.geometry,
            info.sub_group_size,
            &sites.lines,
            host,
            bounds,
        );
        hooks::while_watching(&mut session, run);
        session.settle_overwrite();
    }

    /// The program's variables, the constants in `code`, and what the arguments are passed in.
    fn fixed_objects(&self, args: &[u8], code: Range<usize>) -> Vec<Object> {
        let variables = self
            .executable()
            .variables()
            .iter()
            .map(|global| (global.address, global.size));
        let variables = variables.chain([(code.start, code.len())]);
        let images = self
            .info()
            .args
            .iter()
            .filter(|arg| matches!(arg.kind, ArgumentKind::Image(_)));
        let descriptors = images.filter_map(|arg| args[arg.offset..].first_chunk());
        let passed =
            descriptors.map(|&address| (usize::from_ne_bytes(address), size_of::<Descriptor>()));
        let passed = passed.chain([(args.as_ptr() as usize, args.len())]);
        let variables =
            variables.map(|(start, bytes)| Object::new(ObjectKind::Variable, start, bytes));
        variables
            .chain(passed.map(|(start, bytes)| Object::new(ObjectKind::Private, start, bytes)))
            .collect()
    }
}
