//! Matches the imports of a program's units with their exports.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use ursa_ir::{Export, Function, Import, Linkage, Refusals, Root, Variable};

use crate::config::Config;
use crate::front::{Format, Input, Unit};
use ursa_ir::{Error, KernelInfo, Result, limits};
use ursa_opencl_c::options::{Options, Step};

/// An entry in one of the lists of a unit's interface.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub unit: usize,
    pub index: usize,
}

/// The kernels, functions or variables of a program, numbered across its units.
#[derive(Default)]
pub struct Table {
    pub places: Vec<Place>,
    numbers: HashMap<String, usize>,
    linkages: Vec<Linkage>,
}

impl Table {
    pub fn number(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    fn define(&mut self, name: &str, linkage: Linkage, place: Place) -> Result<(), String> {
        match self.number(name) {
            None => {
                self.numbers.insert(name.to_owned(), self.places.len());
                self.places.push(place);
                self.linkages.push(linkage);
            }
            Some(first) if self.linkages[first] < linkage => {
                (self.places[first], self.linkages[first]) = (place, linkage);
            }
            Some(_) if linkage != Linkage::Strong => {}
            Some(_) => return Err(format!("`{name}` is defined more than once")),
        }
        Ok(())
    }

    /// Takes entries out, and numbers the rest anew.
    pub(super) fn remove(&mut self, numbers: &HashSet<usize>) {
        let old = std::mem::take(self);
        let mut kept = Vec::from_iter(
            old.numbers
                .into_iter()
                .filter(|it| !numbers.contains(&it.1)),
        );
        kept.sort_by_key(|&(_, number)| number);
        for (name, number) in kept {
            self.numbers.insert(name, self.places.len());
            self.places.push(old.places[number]);
            self.linkages.push(old.linkages[number]);
        }
    }

    /// Whether `unit` must use another unit's definition in place of its own.
    pub fn replaces(&self, unit: &Unit, export: &Option<Export>) -> bool {
        export.as_ref().is_some_and(|Export { name, linkage }| {
            let number = self.numbers[name];
            match linkage {
                Linkage::Weak => self.places[number].unit != unit.position,
                Linkage::LinkOnce => self.linkages[number] == Linkage::Strong,
                Linkage::Inline | Linkage::Strong => false,
            }
        })
    }
}

/// Everything that a program defines. Functions and variables go by their symbols in IR.
pub struct Linked {
    pub config: Config,
    pub units: Vec<Arc<Unit>>,
    pub kernels: Table,
    pub functions: Table,
    pub variables: Table,
    /// The local memory of all the functions that one unit takes from another.
    pub imported_local_bytes: u64,
    /// Whether each name that nothing defines is a function's or a variable's.
    pub undefined: BTreeMap<String, &'static str>,
    /// Whether a local size must divide the global size, as the language or options of any unit say.
    pub needs_uniform_groups: bool,
    /// What the tables lack because it cannot run.
    pub refusals: Refusals,
    /// For each unit, the definitions that give way to another unit's: their names in its
    /// translations, and their symbols.
    pub(super) replaced: Vec<HashMap<String, String>>,
}

impl Linked {
    /// Fails with a line for each symbol that is mismatched, defined twice, or needed and missing.
    pub fn new(units: &[Arc<Unit>], config: Config) -> Result<Self> {
        let units = units
            .iter()
            .enumerate()
            .map(|(position, unit)| unit.at(position, &config));
        let units = units.collect::<Result<Vec<_>>>()?;
        let mut symbols = Self {
            config,
            units: units.clone(),
            kernels: Table::default(),
            functions: Table::default(),
            variables: Table::default(),
            imported_local_bytes: 0,
            undefined: BTreeMap::new(),
            needs_uniform_groups: units.iter().any(|unit| needs_uniform_groups(&unit.input)),
            refusals: Refusals::default(),
            replaced: Vec::new(),
        };
        let mut checks: Vec<_> = units
            .iter()
            .flat_map(|unit| symbols.define_all(unit))
            .collect();
        let mut imports = Vec::new();
        for unit in &units {
            for import in symbols.imports(unit) {
                checks.push(symbols.check(unit, &import));
                imports.push(import);
            }
        }
        let faults = checks.into_iter().filter_map(Result::err);
        let log: String = faults.map(|fault| format!("error: {fault}\n")).collect();
        if !log.is_empty() {
            return Err(Error::Link(log));
        }
        for Place { unit, index } in symbols.places_of_functions(&imports) {
            units[unit].prepare(index)?;
            let bytes = aligned(units[unit].local_bytes(Root::Function(index)));
            symbols.imported_local_bytes = symbols.imported_local_bytes.saturating_add(bytes);
        }
        symbols.replaced = units.iter().map(|unit| symbols.replaced_in(unit)).collect();
        symbols.check_undefined()?;
        Ok(symbols)
    }

    /// What a unit declares, and what it defines in vain.
    fn imports(&self, unit: &Unit) -> Vec<Import> {
        let functions = (unit.interface.functions.iter())
            .filter(|function| self.functions.replaces(unit, &function.export))
            .map(|function| Import::Function {
                name: function.symbol.clone(),
                signature: function.signature.clone(),
            });
        let variables = (unit.interface.variables.iter())
            .filter(|variable| self.variables.replaces(unit, &variable.export))
            .map(|variable| Import::Variable {
                name: variable.symbol.clone(),
                size: variable.size,
            });
        let declared = unit.interface.imports.iter().cloned();
        declared.chain(functions).chain(variables).collect()
    }

    fn replaced_in(&self, unit: &Unit) -> HashMap<String, String> {
        let functions = (unit.interface.functions.iter().enumerate())
            .filter(|(_, function)| self.functions.replaces(unit, &function.export))
            .map(|(index, function)| (unit.body_name(index), function.symbol.clone()));
        let variables = (unit.interface.variables.iter())
            .filter(|variable| self.variables.replaces(unit, &variable.export))
            .map(|variable| (variable.symbol.clone(), variable.symbol.clone()));
        functions.chain(variables).collect()
    }

    /// False only if no kernel of `unit` can lead to a name that nothing defines.
    pub(super) fn may_need_undefined(&self, unit: &Unit) -> bool {
        self.imports(unit).iter().any(|import| {
            let (Import::Function { name, .. } | Import::Variable { name, .. }) = import;
            let is_open =
                self.undefined.contains_key(name) || self.functions.number(name).is_some();
            is_open && unit.kernels_may_use(name)
        })
    }

    fn places_of_functions(&self, imports: &[Import]) -> Vec<Place> {
        let imported: HashSet<usize> = (imports.iter())
            .filter_map(|import| match import {
                Import::Function { name, .. } => self.functions.number(name),
                Import::Variable { .. } => None,
            })
            .collect();
        imported
            .into_iter()
            .map(|number| self.functions.places[number])
            .collect()
    }

    fn define_all(&mut self, unit: &Unit) -> Vec<Result<(), String>> {
        let place = |index| Place {
            unit: unit.position,
            index,
        };
        let linkage =
            |export: &Option<Export>| export.as_ref().map_or(Linkage::Strong, |e| e.linkage);
        let weak: HashSet<_> = unit.interface.weak_kernels.iter().collect();
        let Refusals { kernels, exports } = unit.refusals.clone();
        self.refusals.kernels.extend(kernels);
        self.refusals.exports.extend(exports);
        let kernels = (unit.interface.kernels.iter().enumerate())
            .filter(|(_, kernel)| !unit.refusals.kernels.contains_key(&kernel.name));
        let kernels = kernels.map(|(index, kernel)| {
            let linkage = if weak.contains(&kernel.name) {
                Linkage::Weak
            } else {
                Linkage::Strong
            };
            self.kernels.define(&kernel.name, linkage, place(index))
        });
        let functions = (unit.interface.functions.iter().enumerate()).map(|(index, f)| {
            self.functions
                .define(&f.symbol, linkage(&f.export), place(index))
        });
        let variables = (unit.interface.variables.iter().enumerate()).map(|(index, v)| {
            self.variables
                .define(&v.symbol, linkage(&v.export), place(index))
        });
        kernels.chain(functions).chain(variables).collect()
    }

    /// Notes a missing name, since that is a fault only where it is reached.
    fn miss(&mut self, name: &str, kind: &'static str) -> Result<(), String> {
        self.undefined.insert(name.to_owned(), kind);
        // LLVM would take it for one of its own.
        match name.starts_with("llvm.") {
            true => Err(format!("undefined {kind} `{name}`")),
            false => Ok(()),
        }
    }

    fn check(&mut self, importer: &Unit, import: &Import) -> Result<(), String> {
        match import {
            Import::Function { name, signature } => match self.functions.number(name) {
                Some(number) => {
                    let exporter = &self.units[self.functions.places[number].unit];
                    // Each front end spells types in its own way.
                    let comparable = exporter.input.format == importer.input.format;
                    let defined = &self.function(number).signature;
                    match comparable && defined != signature {
                        true => Err(format!("`{name}` is used as {signature}, but is {defined}")),
                        false => Ok(()),
                    }
                }
                None if ursa_builtins::defines(name) => Ok(()),
                None => self.miss(name, "function"),
            },
            Import::Variable { name, size } => match self.variables.number(name) {
                Some(number) if self.variable(number).size >= *size => Ok(()),
                Some(_) => Err(format!("`{name}` is used with {size} bytes, but has fewer")),
                None => self.miss(name, "variable"),
            },
        }
    }

    pub fn kernel(&self, number: usize) -> &KernelInfo {
        let Place { unit, index } = self.kernels.places[number];
        &self.units[unit].interface.kernels[index]
    }

    pub fn function(&self, number: usize) -> &Function {
        let Place { unit, index } = self.functions.places[number];
        &self.units[unit].interface.functions[index]
    }

    /// The first function that has no linkage name, and this name in the source.
    pub fn function_named(&self, name: &str) -> Option<usize> {
        let mut numbers = 0..self.functions.places.len();
        numbers.find(|&number| self.function(number).debug_name.as_deref() == Some(name))
    }

    pub fn variable(&self, number: usize) -> &Variable {
        let Place { unit, index } = self.variables.places[number];
        &self.units[unit].interface.variables[index]
    }

    pub fn all_variables(&self) -> impl Iterator<Item = &Variable> {
        (0..self.variables.places.len()).map(|number| self.variable(number))
    }
}

fn needs_uniform_groups(input: &Input) -> bool {
    let options = Options::parse(&input.options, Step::Compile).unwrap_or_default();
    let is_opencl_c_1 = options.standard.is_none_or(|it| it.starts_with("CL1."));
    input.format == Format::Bitcode && is_opencl_c_1 || options.has("-cl-uniform-work-group-size")
}

/// Where local variables may start after so many bytes of others.
pub fn aligned(local_bytes: u64) -> u64 {
    local_bytes
        .checked_next_multiple_of(limits::ALIGNMENT as u64)
        .unwrap_or(u64::MAX)
}
