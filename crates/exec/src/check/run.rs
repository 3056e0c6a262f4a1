//! Sets up a session for a piece of a launch, and runs that.

use std::cell::Cell;
use std::ops::Range;

use super::bounds::Bounds;
use super::inspection::Inspection;
use super::local::LocalMemory;
use super::order::Order;
use super::reporter::Reporter;
use super::session::Session;
use super::targets::Targets;
use super::{Host, Level, Object, ObjectKind, hooks, visit};
use crate::launch::Prepared;
use crate::source::Source;
use ursa_compiler::check::{Base, Sites, Table};
use ursa_ir::Result;
use ursa_ir::limits::ALIGNMENT;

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

/// Some units of a launch, about to run on this thread.
pub struct Piece<'a> {
    pub level: Level,
    pub sites: &'a Sites,
    pub source: &'a Source,
    pub launch: Prepared<()>,
    pub units: u64,
    pub args: &'a [u8],
    /// The thread's local memory, and the private memory after it.
    pub scratch: Range<usize>,
    /// The memory that holds the code and its constants.
    pub code: Range<usize>,
}

impl Piece<'_> {
    /// Calls `run` with the argument block that checked code needs, and sends its faults to `host`.
    pub fn watch(&self, host: &dyn Host, run: impl FnOnce(*const u8) -> Result<()>) -> Result<()> {
        let (level, sites, launch) = (self.level, self.sites, &self.launch);
        let (info, geometry, local_start) =
            (self.source.info(), launch.geometry, self.scratch.start);
        let begin = || Inspection::new(launch, &info.name, sites, level, host);
        let inspection = &*host.inspector().join(launch, self.units, begin)?;

        let table = Table::after(info.args_bytes);
        let mut block = Block::new(self.args, table.bounds(sites.bases.len()));
        let bases = Vec::from_iter(sites.bases.iter().map(|&base| match base {
            Base::Argument(offset) => block.word(offset),
            Base::LocalArgument(offset) => local_start + block.word(offset),
            Base::LocalVariable(offset) => local_start + offset,
        }));
        let mut own = self.local_objects(sites, host, local_start);
        let local_end = own
            .iter()
            .map(|object| object.range().end)
            .fold(local_start, usize::max);
        let sees_all = level == Level::Full && !sites.has_unchecked_calls;
        let watched = if sees_all { &own[..] } else { &[] };
        let local = LocalMemory::new(local_start..local_end, watched, &bases);
        let private_bytes = self.scratch.end.saturating_sub(local_end);
        own.push(Object::new(ObjectKind::Private, local_end, private_bytes));
        own.extend(self.fixed_objects(&block));

        let bounds = Bounds::new(host, own);
        let mut targets = Targets::new(level, sites, inspection, bounds, &bases, &local);
        for base in 0..bases.len() {
            let range = targets.open(base);
            block.set_word(table.bounds(base), range.start);
            block.set_word(table.bounds(base) + 8, range.len());
        }
        block.set_word(table.wanted(), local.wanted.as_ptr() as usize);
        let allowed = vec![Cell::new([0; 2]); sites.all.len()];
        block.set_word(table.allowed(), allowed.as_ptr() as usize);
        let group_size = if sites.counts_by_groups {
            geometry.group_size() as u32
        } else {
            0
        };
        let places = vec![Cell::new(0); 2 * group_size as usize];
        let waiting: [_; 2] = places.split_at(group_size as usize).into();
        for (whole_group, places) in [false, true].into_iter().zip(waiting) {
            block.set_word(table.waiting(whole_group), places.as_ptr() as usize);
        }

        let flags = vec![Cell::new(false); 2 * sites.all.len()];
        let (suspected, grave) = flags.split_at(sites.all.len());
        let arguments = block.address() as *const u8;
        let mut session = Session {
            sites: &sites.all,
            reporter: Reporter {
                sites,
                inspection,
                host,
            },
            order: Order::new(
                inspection.roll.numbering,
                inspection.releases(),
                group_size,
                info.sub_group_size,
            ),
            targets,
            visitor: visit::visitor(),
            arguments,
            waiting,
            allowed: &allowed,
            sub_group_size: info.sub_group_size as usize,
            decoy: Vec::new(),
            suspected,
            grave,
        };
        let mut outcome = Ok(());
        hooks::while_watching(&mut session, || outcome = run(arguments));
        session.targets.failure.map_or(outcome, Err)
    }

    /// A variable is taken to reach up to the next.
    fn local_objects(&self, sites: &Sites, host: &dyn Host, start: usize) -> Vec<Object> {
        let offset = |base: &Base| match *base {
            Base::LocalVariable(offset) => Some(offset as u64),
            _ => None,
        };
        let mut edges: Vec<u64> = sites.bases.iter().filter_map(offset).collect();
        edges.push(self.source.info().local_bytes);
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
    fn fixed_objects(&self, block: &Block) -> impl Iterator<Item = Object> {
        let (info, code) = (self.source.info(), &self.code);
        let globals = self.source.instance.globals.places.iter();
        let variables = globals.map(|global| (global.address, global.size));
        let variables = variables.chain([(code.start, code.len())]);
        let passed = [(block.address(), info.args_bytes)];
        let of_kind = |kind| move |(start, bytes)| Object::new(kind, start, bytes);
        (variables.map(of_kind(ObjectKind::Variable)))
            .chain(passed.map(of_kind(ObjectKind::Private)))
    }
}
