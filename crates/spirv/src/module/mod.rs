//! A checked module, and what it offers to the program that it is part of.

mod translation;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::binary::{Binary, Id};
use crate::bodies;
use crate::error::{Error, Problem, Result, require};
use crate::function::{LocalLayout, Uses, internal_name};
use crate::index::{Index, Storage};
use crate::interface::Options;
use crate::kernel::Modes;
use crate::limits;
use crate::variable::Initialisers;
use ursa_ir::graph::closure;
use ursa_ir::{Function, Import, Interface, Root};

/// A specialised module in which every function is known to translate.
pub struct Module {
    index: Index,
    /// What each of the index's functions refers to.
    uses: Vec<Uses>,
    /// The local variables of functions that are called through pointers. Those functions are
    /// compiled once for all kernels, so these have one place in all of them.
    shared_locals: LocalLayout,
    /// The position among the interface's variables of each variable's id.
    variable_numbers: FxHashMap<Id, usize>,
    contraction_off: Vec<bool>,
    /// The id of each of the interface's functions.
    function_ids: Vec<Id>,
    interface: Interface,
}

impl Module {
    /// Specialises and checks the whole module, in time proportional to its size.
    ///
    /// Specialisation folds floats, so it needs the default floating-point mode.
    pub fn new(binary: &Binary, options: &Options) -> Result<Self, Error> {
        let index = Index::new(binary, options)?;
        let uses = bodies::check(&index)?;
        let mut module = Self {
            index,
            uses,
            shared_locals: LocalLayout::default(),
            variable_numbers: FxHashMap::default(),
            contraction_off: Vec::new(),
            function_ids: Vec::new(),
            interface: Interface::default(),
        };
        module.describe_kernels()?;
        module.describe_functions()?;
        let pointed_at = module.describe_variables()?;
        module.describe_imports(pointed_at)?;
        module.check_linkage_names()?;
        Ok(module)
    }

    /// A declaration that nothing uses is not among its imports.
    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    /// The bytes that the local variables of a root's call graph take.
    ///
    /// # Panics
    /// If the root's index is out of range.
    pub fn local_bytes(&self, root: Root) -> u64 {
        self.local_layout(root, &self.reachable([self.function_of(root)]))
            .bytes
    }

    /// The scalar IR of a root's call graph. Its local variables start `local_offset` bytes, a
    /// multiple of 128, into local memory.
    ///
    /// # Panics
    /// If the root's index is out of range.
    pub fn translate(&self, root: Root, local_offset: u64) -> Result<String, Error> {
        translation::translate(self, root, local_offset)
    }

    /// The name under which translations define and call one of the interface's functions.
    pub fn body_name(&self, function: usize) -> String {
        internal_name(self.function_ids[function]).to_string()
    }

    fn function_of(&self, root: Root) -> Id {
        match root {
            Root::Kernel(number) => self.index.entry_points[number].function,
            Root::Function(number) => self.function_ids[number],
        }
    }

    /// The positions, in the index, of the functions that `roots` call and of themselves.
    fn reachable(&self, roots: impl IntoIterator<Item = Id>) -> BTreeSet<usize> {
        let number = |id| self.index.function_number(id).ok();
        let callees = |of: usize| {
            self.uses[of]
                .callees
                .iter()
                .copied()
                .filter_map(number)
                .collect()
        };
        BTreeSet::from_iter(closure(roots.into_iter().filter_map(number), callees))
    }

    fn local_layout(&self, root: Root, reached: &BTreeSet<usize>) -> LocalLayout {
        let uses = reached.iter().map(|&number| &self.uses[number]);
        let shares = matches!(root, Root::Function(n) if self.interface.functions[n].address_taken)
            || uses.clone().any(|uses| uses.calls_indirectly);
        let start = shares.then(|| self.shared_locals.clone());
        start.unwrap_or_default().extended(&self.index, uses)
    }

    fn describe_kernels(&mut self) -> Result<(), Error> {
        let index = &self.index;
        let mut all_modes = FxHashMap::default();
        for &function in index.modes.keys() {
            all_modes.insert(function, Modes::read(index, function)?);
        }
        let mut names = FxHashSet::default();
        let (mut name_bytes, mut arguments) = (0, 0);
        for entry in &index.entry_points {
            let modes = all_modes.entry(entry.function).or_default();
            let mut describe = || {
                require(names.insert(&entry.name), "another kernel has its name")?;
                let kernel = modes.describe(index, entry)?;
                limits::KERNEL_ARGUMENTS.spend(&mut arguments, kernel.args.len() as u64)?;
                for declared in kernel.args.iter().flat_map(|it| &it.declaration) {
                    limits::NAME_BYTES.spend(&mut name_bytes, declared.name.len() as u64)?;
                }
                Ok(kernel)
            };
            let blame = |problem| index.blame(entry.word, entry.function, problem);
            self.interface.kernels.push(describe().map_err(blame)?);
            self.contraction_off.push(modes.contraction_off);
        }
        Ok(())
    }

    fn describe_functions(&mut self) -> Result<(), Error> {
        let index = &self.index;
        let mut taken = FxHashSet::default();
        for &(id, word) in &index.address_taken {
            index
                .function(id)
                .map_err(|problem| index.binary.instruction(word).blame(problem))?;
            taken.insert(id);
        }
        for info in index.functions.iter().filter(|info| info.has_body) {
            let decorations = index.annotations.of(info.id);
            if decorations.referenced_indirectly {
                taken.insert(info.id);
            }
            let (export, address_taken) = (decorations.export(), taken.contains(&info.id));
            if export.is_some() || address_taken {
                self.function_ids.push(info.id);
                let name = index.annotations.name(info.id).filter(|_| export.is_none());
                self.interface.functions.push(Function {
                    symbol: info.symbol().into(),
                    export,
                    debug_name: name.map(String::from),
                    address_taken,
                    signature: index.types.signature(info.type_id)?.text(),
                });
            }
        }
        let reached = self.reachable(taken);
        let uses = reached.iter().map(|&number| &self.uses[number]);
        self.shared_locals = LocalLayout::default().extended(index, uses);
        Ok(())
    }

    /// Gives the ids of the variables and functions that initialisers point at.
    fn describe_variables(&mut self) -> Result<Vec<Id>, Error> {
        let mut globals: Vec<_> = self.index.globals.iter().collect();
        globals.sort_by_key(|(_, global)| global.word);
        let mut initialisers = Initialisers::new(&self.index);
        for (&id, global) in globals {
            let blame = |problem| self.index.binary.instruction(global.word).blame(problem);
            if let Some(variable) = initialisers.describe(id, global).map_err(blame)? {
                self.variable_numbers
                    .insert(id, self.interface.variables.len());
                self.interface.variables.push(variable);
            }
        }
        Ok(initialisers.targets)
    }

    fn describe_imports(&mut self, pointed_at: Vec<Id>) -> Result<()> {
        let index = &self.index;
        let used = self
            .uses
            .iter()
            .flat_map(|uses| uses.callees.iter().chain(&uses.addresses));
        for &id in used.chain(&pointed_at).collect::<BTreeSet<_>>() {
            let Some(name) = index.annotations.of(id).import().map(String::from) else {
                continue;
            };
            match index.globals.get(&id) {
                Some(global) if matches!(global.storage, Storage::Imported(_)) => {
                    let size = global.size;
                    self.interface.imports.push(Import::Variable { name, size });
                }
                Some(_) => {}
                None => {
                    let signature = index.types.signature(index.function(id)?.type_id)?.text();
                    self.interface
                        .imports
                        .push(Import::Function { name, signature });
                }
            }
        }
        Ok(())
    }

    /// A linkage name becomes a symbol, so it must not clash with another, or with one of ours.
    fn check_linkage_names(&self) -> Result<()> {
        let functions = self
            .interface
            .functions
            .iter()
            .map(|function| &function.export);
        let variables = self
            .interface
            .variables
            .iter()
            .map(|variable| &variable.export);
        let exports = functions.chain(variables).flatten();
        let imports = self.interface.imports.iter().map(|import| match import {
            Import::Function { name, .. } | Import::Variable { name, .. } => (name, Some(import)),
        });
        let mut meanings = FxHashMap::default();
        for (name, import) in exports.map(|export| (&export.name, None)).chain(imports) {
            let reserved = name.is_empty()
                || name.starts_with("ursa.")
                || import.is_none() && name.starts_with("llvm.");
            let earlier = meanings.insert(name, import);
            if reserved || earlier.is_some_and(|earlier| import.is_none() || earlier != import) {
                return Err(Problem::LinkageName(name.clone()));
            }
        }
        Ok(())
    }
}
