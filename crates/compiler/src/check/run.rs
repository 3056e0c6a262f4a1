//! Sets up a session for a piece of a launch, and runs that.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use super::bounds::Bounds;
use super::inspection::Inspection;
use super::order::Order;
use super::reporter::Reporter;
use super::session::Session;
use super::sites::{Base, Sites, Table};
use super::targets::{LocalMemory, Targets};
use super::{Host, Object, ObjectKind, hooks};
use crate::image::Descriptor;
use crate::limits::ALIGNMENT;
use crate::{ArgumentKind, Kernel, Launch, Result};

/// A thread's copy of the arguments, with room for the table.
struct Block {
    memory: Vec<u8>,
    start: usize,
}

impl Block {
    fn new(args: &[u8], bytes: usize) -> Self {
        let mut memory = vec![0; bytes + ALIGNMENT];
        let start = memory.as_ptr().align_offset(ALIGNMENT);
        memory[start..][..args.len()].copy_from_slice(args);
        Self { memory, start }
    }

    fn address(&self) -> usize {
        self.memory.as_ptr() as usize + self.start
    }

    fn word(&self, offset: usize) -> usize {
        let bytes = self.memory[self.start + offset..].first_chunk();
        bytes.map_or(0, |&bytes| usize::from_ne_bytes(bytes))
    }

    fn set_word(&mut self, offset: usize, word: usize) {
        self.memory[self.start + offset..][..8].copy_from_slice(&word.to_ne_bytes());
    }
}

impl Kernel {
    /// As [`Launch::run`], but if the settings ask for checks, faults go to `host`. It fails if
    /// there is no memory for the records of the race check.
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
    ) -> Result<()> {
        let (Some(level), Some(checked)) = (self.settings().check, self.state().checked.get())
        else {
            // SAFETY: as the caller promises.
            return unsafe { launch.run(args, scratch, units) };
        };
        let (sites, info, geometry) = (&checked.sites, self.info(), launch.geometry);
        let begin = || Inspection::new(launch, sites, level);
        let inspection = &*host
            .inspector()
            .join(launch, units.end - units.start, begin)?;

        let table = Table::after(info.args_bytes);
        // SAFETY: the caller vouches for the block.
        let args = unsafe { std::slice::from_raw_parts(args, info.args_bytes) };
        let mut block = Block::new(args, table.bounds(sites.bases.len()));
        let local_start = scratch as usize + launch.local_offset();
        let mut own = self.local_objects(sites, host, local_start);
        let local_end = own
            .iter()
            .map(|object| object.range().end)
            .fold(local_start, usize::max);
        let private_bytes = (scratch as usize + launch.scratch_bytes).saturating_sub(local_end);
        own.push(Object::new(ObjectKind::Private, local_end, private_bytes));
        own.extend(self.fixed_objects(&block, launch));

        let bases = sites.bases.iter().map(|&base| match base {
            Base::Argument(offset) => block.word(offset),
            Base::LocalArgument(offset) => local_start + block.word(offset),
            Base::LocalVariable(offset) => local_start + offset,
        });
        let local = LocalMemory {
            range: local_start..local_end,
            history: OnceCell::new(),
        };
        let targets = Targets::new(
            level,
            sites,
            inspection,
            Bounds::new(host, own),
            bases,
            &local,
        );
        for (base, range) in targets.free_ranges().enumerate() {
            block.set_word(table.bounds(base), range.start);
            block.set_word(table.bounds(base) + 8, range.len());
        }
        let group_size = if sites.counts_by_groups {
            geometry.group_size() as u32
        } else {
            0
        };
        let seats = vec![Cell::new(0); 2 * group_size as usize];
        let waiting: [_; 2] = seats.split_at(group_size as usize).into();
        for (whole_group, seats) in [false, true].into_iter().zip(waiting) {
            block.set_word(table.waiting(whole_group), seats.as_ptr() as usize);
        }

        let arguments = block.address() as *const u8;
        let mut session = Session {
            sites: &sites.all,
            reporter: Reporter {
                geometry,
                sites,
                inspection,
                host,
            },
            order: Order::new(
                inspection.numbering,
                inspection.releases(),
                group_size,
                info.sub_group_size,
            ),
            targets,
            arguments,
            waiting,
            sub_group_size: info.sub_group_size as usize,
            decoy: Vec::new(),
        };
        let mut outcome = Ok(());
        // SAFETY: the copy has the arguments and the table, and the caller vouches for the rest.
        hooks::while_watching(&mut session, || unsafe {
            outcome = launch.run(arguments, scratch, units);
        });
        session.targets.failure.map_or(outcome, Err)
    }

    /// A variable is taken to reach up to the next.
    fn local_objects(&self, sites: &Sites, host: &dyn Host, start: usize) -> Vec<Object> {
        let offset = |base: &Base| match *base {
            Base::LocalVariable(offset) => Some(offset as u64),
            _ => None,
        };
        let mut edges: Vec<u64> = sites.bases.iter().filter_map(offset).collect();
        edges.push(self.info().local_bytes);
        edges.sort_unstable();
        let variables = edges.windows(2).map(|pair| pair[0]..pair[1]);
        let object = |range: Range<u64>| {
            let bytes = (range.end - range.start) as usize;
            Object::new(ObjectKind::Local, start + range.start as usize, bytes)
        };
        let arguments = host.local_arguments().iter().cloned();
        variables.chain(arguments).map(object).collect()
    }

    /// The program's variables, the constants in the code, and what the arguments are passed in.
    fn fixed_objects(&self, block: &Block, launch: &Launch) -> impl Iterator<Item = Object> {
        let (info, code) = (self.info(), self.code_span(launch));
        let globals = self.executable().variables().iter();
        let variables = globals.map(|global| (global.address, global.size));
        let variables = variables.chain([(code.start, code.len())]);
        let images = info
            .args
            .iter()
            .filter(|arg| matches!(arg.kind, ArgumentKind::Image(_)));
        let descriptors = images.map(|arg| (block.word(arg.offset), size_of::<Descriptor>()));
        let passed = descriptors.chain([(block.address(), info.args_bytes)]);
        let of_kind = |kind| move |(start, bytes)| Object::new(kind, start, bytes);
        (variables.map(of_kind(ObjectKind::Variable)))
            .chain(passed.map(of_kind(ObjectKind::Private)))
    }
}
