//! A checked module, and what it offers to the program that it is part of.

mod critical;
mod faults;
mod translation;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::binary::{Binary, Id};
use crate::bodies;
use crate::debug::Records;
use crate::error::{Error, Fault, Problem, Result};
use crate::function::{LocalLayout, Uses, internal_name};
use crate::index::{Index, Storage};
use crate::interface::Options;
use crate::kernel::Modes;
use crate::limits;
use crate::variable::Initialisers;
use faults::Faults;
use ursa_ir::graph::closure;
use ursa_ir::{Function, Import, Interface, Refusals, Root, Variable};

/// A specialised module, in whose interface everything is known to translate.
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
    /// The function of each of the interface's kernels.
    kernel_ids: Vec<Id>,
    /// The id of each of the interface's functions.
    function_ids: Vec<Id>,
    interface: Interface,
    refusals: Refusals,
    /// Found by the first translation.
    debug_records: OnceLock<Option<Records>>,
}

/// A variable of the program, and the variables and functions that its initialiser points at.
struct Defined {
    id: Id,
    variable: Variable,
    targets: Vec<Id>,
}

impl Module {
    /// Specialises and checks the whole module, in time proportional to its size. A fault in a
    /// function, or a declaration that is not supported, fails it only if no kernel is left.
    ///
    /// Specialisation folds floats, so it needs the default floating-point mode.
    pub fn new(binary: &Binary, options: &Options) -> Result<Self, Error> {
        let index = Index::new(binary, options)?;
        let (mut faults, mut uses) = (Faults::new(&index), Vec::new());
        for (info, verdict) in index.functions.iter().zip(bodies::check(&index)?) {
            uses.push(verdict.unwrap_or_else(|fault| {
                faults.add(info.id, fault);
                Uses::default()
            }));
        }
        let mut variables = define_variables(&index, &mut faults)?;
        let of_functions = (index.functions.iter().zip(&uses))
            .flat_map(|(info, uses)| uses.all().map(|needed| (info.id, needed)));
        let of_variables =
            (variables.iter()).flat_map(|it| it.targets.iter().map(|&needed| (it.id, needed)));
        faults.spread(of_functions.chain(of_variables));
        variables.retain(|it| faults.get(it.id).is_none());
        for (info, uses) in index.functions.iter().zip(&mut uses) {
            if faults.get(info.id).is_some() {
                *uses = Uses::default();
            }
        }
        let mut module = Self {
            index,
            uses,
            shared_locals: LocalLayout::default(),
            variable_numbers: FxHashMap::default(),
            contraction_off: Vec::new(),
            kernel_ids: Vec::new(),
            function_ids: Vec::new(),
            interface: Interface::default(),
            debug_records: OnceLock::new(),
            refusals: Refusals::default(),
        };
        module.describe_kernels(&mut faults)?;
        module.describe_functions(&faults)?;
        let pointed_at = module.describe_variables(variables);
        module.describe_imports(pointed_at)?;
        module.check_linkage_names()?;
        module.describe_refused_exports(faults)?;
        Ok(module)
    }

    /// A declaration that nothing uses is not among its imports.
    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    /// The kernels and exports that the interface lacks, and why.
    pub fn refusals(&self) -> &Refusals {
        &self.refusals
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
            Root::Kernel(number) => self.kernel_ids[number],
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

    fn describe_kernels(&mut self, faults: &mut Faults) -> Result<(), Error> {
        let index = &self.index;
        let (mut all_modes, mut names) = (FxHashMap::default(), FxHashSet::default());
        let (mut name_bytes, mut arguments) = (0, 0);
        let mut first_fault = None;
        let entrants = critical::entrants(index, &self.uses);
        for entry in &index.entry_points {
            let blame = |problem| index.blame(entry.word, entry.function, problem);
            if !names.insert(&entry.name) {
                return Err(blame(Problem::Invalid("another kernel has its name")));
            }
            let modes = (all_modes.entry(entry.function))
                .or_insert_with(|| Modes::read(index, entry.function));
            let describe = || -> Result<_, Fault> {
                faults.get(entry.function).cloned().map_or(Ok(()), Err)?;
                let modes = modes.as_ref().map_err(Arc::clone)?;
                let kernel = (modes.describe(index, entry))
                    .map_err(|problem| index.fault(entry.word, entry.function, problem))?;
                Ok((kernel, modes.contraction_off))
            };
            let (mut kernel, contraction_off) = match describe() {
                Ok(described) => described,
                Err(fault) => {
                    (self.refusals.kernels).insert(entry.name.clone(), faults.cause(&fault)?);
                    first_fault.get_or_insert(fault);
                    continue;
                }
            };
            kernel.has_lone_items =
                kernel.required_sub_group_size.is_none() && entrants.contains(&entry.function);
            let declared = kernel.args.iter().flat_map(|it| &it.declaration);
            let bytes = declared.map(|it| it.name.len() as u64).sum();
            (limits::KERNEL_ARGUMENTS.spend(&mut arguments, kernel.args.len() as u64))
                .and_then(|()| limits::NAME_BYTES.spend(&mut name_bytes, bytes))
                .map_err(blame)?;
            self.interface.kernels.push(kernel);
            self.kernel_ids.push(entry.function);
            self.contraction_off.push(contraction_off);
        }
        match first_fault.filter(|_| self.kernel_ids.is_empty()) {
            Some(fault) => Err(Arc::unwrap_or_clone(fault)),
            None => Ok(()),
        }
    }

    /// Fails if the module is a library of which nothing is left.
    fn describe_refused_exports(&mut self, mut faults: Faults) -> Result<(), Error> {
        let is_empty = self.kernel_ids.is_empty()
            && self.function_ids.is_empty()
            && self.variable_numbers.is_empty();
        if let Some(fault) = faults.first.take().filter(|_| is_empty) {
            return Err(Arc::unwrap_or_clone(fault));
        }
        for (id, fault) in faults.all() {
            if let Some(export) = self.index.annotations.of(id).export() {
                (self.refusals.exports).insert(export.name, faults.cause(&fault)?);
            }
        }
        Ok(())
    }

    fn describe_functions(&mut self, faults: &Faults) -> Result<(), Error> {
        let index = &self.index;
        let mut taken = FxHashSet::default();
        let is_usable = |id| faults.get(id).is_none();
        for &(id, word) in index.address_taken.iter().filter(|it| is_usable(it.0)) {
            index
                .function(id)
                .map_err(|problem| index.binary.instruction(word).blame(problem))?;
            taken.insert(id);
        }
        for info in (index.functions.iter()).filter(|info| info.has_body && is_usable(info.id)) {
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
    fn describe_variables(&mut self, variables: Vec<Defined>) -> Vec<Id> {
        let mut pointed_at = Vec::new();
        for (number, defined) in variables.into_iter().enumerate() {
            self.variable_numbers.insert(defined.id, number);
            self.interface.variables.push(defined.variable);
            pointed_at.extend(defined.targets);
        }
        pointed_at
    }

    fn describe_imports(&mut self, pointed_at: Vec<Id>) -> Result<()> {
        let index = &self.index;
        let used = self.uses.iter().flat_map(Uses::all);
        for id in used.chain(pointed_at).collect::<BTreeSet<_>>() {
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

/// In the module's order.
fn define_variables(index: &Index, faults: &mut Faults) -> Result<Vec<Defined>, Error> {
    let mut globals: Vec<_> = index.globals.iter().collect();
    globals.sort_by_key(|(_, global)| global.word);
    let (mut initialisers, mut defined) = (Initialisers::new(index), Vec::new());
    for (&id, global) in globals {
        let outcome = initialisers.describe(id, global);
        let targets = std::mem::take(&mut initialisers.targets);
        match outcome {
            Ok(None) => {}
            Ok(Some(variable)) => defined.push(Defined {
                id,
                variable,
                targets,
            }),
            Err(problem) => {
                let declaration = index.binary.instruction(global.word);
                faults.add(id, index.confine(declaration, problem)?);
            }
        }
    }
    Ok(defined)
}
