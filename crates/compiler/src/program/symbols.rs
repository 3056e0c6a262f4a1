//! Matches the imports of a program's units with their exports.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ursa_spirv::{Export, Function, Import, Root, Variable};

use crate::front::Unit;
use crate::{Error, KernelInfo, Result, limits};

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
    link_once: Vec<bool>,
}

impl Table {
    pub fn number(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    /// Of several definitions that may be merged the first is kept, unless one may not be.
    fn define(&mut self, name: &str, link_once: bool, place: Place) -> Result<(), String> {
        match self.number(name) {
            None => {
                self.numbers.insert(name.to_owned(), self.places.len());
                self.places.push(place);
                self.link_once.push(link_once);
            }
            Some(_) if link_once => {}
            Some(first) if self.link_once[first] => {
                (self.places[first], self.link_once[first]) = (place, false);
            }
            Some(_) => return Err(format!("`{name}` is defined more than once")),
        }
        Ok(())
    }
}

/// Everything that a program defines. Functions and variables go by their symbols in IR.
#[derive(Default)]
pub struct Symbols {
    pub units: Vec<Arc<Unit>>,
    pub kernels: Table,
    pub functions: Table,
    pub variables: Table,
    /// The local memory of all the functions that one unit takes from another.
    pub imported_local_bytes: u64,
}

impl Symbols {
    /// Fails with a line for each symbol that is missing, mismatched or defined twice.
    pub fn resolve(units: Vec<Arc<Unit>>) -> Result<Self> {
        let mut symbols = Self::default();
        let mut checks: Vec<_> = units
            .iter()
            .flat_map(|unit| symbols.define_all(unit))
            .collect();
        symbols.units = units;
        for unit in &symbols.units {
            checks.extend(
                unit.interface
                    .imports
                    .iter()
                    .map(|import| symbols.check(unit, import)),
            );
        }
        symbols.imported_local_bytes = symbols.sum_imported_local_bytes();
        let faults = checks.into_iter().filter_map(Result::err);
        let log: String = faults.map(|fault| format!("error: {fault}\n")).collect();
        if log.is_empty() {
            Ok(symbols)
        } else {
            Err(Error::Link(log))
        }
    }

    fn sum_imported_local_bytes(&self) -> u64 {
        let imports = self.units.iter().flat_map(|unit| &unit.interface.imports);
        let imported: HashSet<usize> = imports
            .filter_map(|import| match import {
                Import::Function { name, .. } => self.functions.number(name),
                Import::Variable { .. } => None,
            })
            .collect();
        let places = imported
            .into_iter()
            .map(|number| self.functions.places[number]);
        let sizes =
            places.map(|Place { unit, index }| self.units[unit].local_bytes(Root::Function(index)));
        sizes.map(aligned).fold(0, u64::saturating_add)
    }

    fn define_all(&mut self, unit: &Unit) -> Vec<Result<(), String>> {
        let place = |index| Place {
            unit: unit.position,
            index,
        };
        let link_once = |export: &Option<Export>| export.as_ref().is_some_and(|e| e.link_once);
        let kernels = (unit.interface.kernels.iter().enumerate())
            .map(|(index, kernel)| self.kernels.define(&kernel.name, false, place(index)));
        let functions = (unit.interface.functions.iter().enumerate()).map(|(index, f)| {
            self.functions
                .define(&f.symbol, link_once(&f.export), place(index))
        });
        let variables = (unit.interface.variables.iter().enumerate()).map(|(index, v)| {
            self.variables
                .define(&v.symbol, link_once(&v.export), place(index))
        });
        kernels.chain(functions).chain(variables).collect()
    }

    fn check(&self, importer: &Unit, import: &Import) -> Result<(), String> {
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
                None => Err(format!("undefined function `{name}`")),
            },
            Import::Variable { name, size } => match self.variables.number(name) {
                Some(number) if self.variable(number).size >= *size => Ok(()),
                Some(_) => Err(format!("`{name}` is used with {size} bytes, but has fewer")),
                None => Err(format!("undefined variable `{name}`")),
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

    pub fn variable(&self, number: usize) -> &Variable {
        let Place { unit, index } = self.variables.places[number];
        &self.units[unit].interface.variables[index]
    }

    pub fn all_variables(&self) -> impl Iterator<Item = &Variable> {
        (0..self.variables.places.len()).map(|number| self.variable(number))
    }
}

/// Where local variables may start after so many bytes of others.
pub fn aligned(local_bytes: u64) -> u64 {
    local_bytes
        .checked_next_multiple_of(limits::ALIGNMENT as u64)
        .unwrap_or(u64::MAX)
}
