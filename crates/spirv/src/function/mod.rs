//! Checks a function's body and writes its IR.
//!
//! Blocks are translated as they are reached from the entry, which puts a value's definition before
//! each use that it dominates, whatever their order in the module.

mod atomic;
mod built_in;
mod call;
mod composite;
mod convert;
mod debug;
mod dispatch;
mod dominance;
mod exit;
mod extended;
mod float;
mod flow;
mod group;
mod image;
mod integer;
mod locals;
mod memory;
mod operands;
mod sub_group;

use std::collections::BTreeSet;
use std::fmt::Display;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use spirv::Op;

use crate::binary::{Id, Instruction, Operands};
use crate::debug::Marker;
use crate::error::{Error, Fault, Problem, Result, require};
use crate::expect::Expect;
use crate::index::{Decorations, FunctionInfo, Index, Signature};
use crate::limits;
use dispatch::Handler;
use flow::Flow;
pub(crate) use locals::LocalLayout;
use ursa_ir::{Quoted, Type, Value, Writer, list};

/// About as many as a body has for each value that it defines.
const WORDS_PER_VALUE: usize = 6;

/// What the functions of one translation share.
pub(crate) struct Context<'m> {
    pub index: &'m Index,
    pub ir: &'m Writer,
    pub locals: LocalLayout,
    /// The struct and array types that the IR names.
    pub aggregates: BTreeSet<Id>,
    /// The functions that may [end the work-item](exit). The check takes none to.
    pub exiting: FxHashSet<Id>,
    /// `None` unless debug information is translated.
    pub marker: Option<Marker<'m>>,
    contraction_off: bool,
    /// The operations written so far, besides the instructions that the writer counts.
    extra_operations: u64,
    /// The built-in functions that the library is known to define.
    library: FxHashSet<String>,
}

impl<'m> Context<'m> {
    pub fn new(
        index: &'m Index,
        ir: &'m Writer,
        locals: LocalLayout,
        contraction_off: bool,
    ) -> Self {
        Self {
            index,
            ir,
            locals,
            aggregates: BTreeSet::new(),
            exiting: FxHashSet::default(),
            marker: None,
            contraction_off,
            extra_operations: 0,
            library: FxHashSet::default(),
        }
    }

    /// Arranges for a type's name to be defined.
    pub fn mention(&mut self, ty: Type) -> Type {
        if ty.is_aggregate() {
            self.aggregates.insert(ty.origin);
        }
        ty
    }

    pub fn mention_signature(&mut self, signature: &Signature) {
        for &ty in signature.parameters.iter().chain([&signature.result]) {
            self.mention(ty);
        }
    }

    pub fn operations(&self) -> u64 {
        self.extra_operations + u64::from(self.ir.count())
    }

    /// Counts `extra` operations, and fails if the IR has grown too large.
    fn spend(&mut self, extra: u64) -> Result<()> {
        self.extra_operations += extra;
        limits::OPERATIONS.admit(self.operations()).map(drop)
    }

    /// Counts the text of a name that may be very long.
    fn spend_on_name(&mut self, name: &str) -> Result<()> {
        self.spend(name.len() as u64 / 16)
    }
}

/// What a function refers to outside itself.
#[derive(Default)]
pub(crate) struct Uses {
    pub callees: BTreeSet<Id>,
    /// The variables and functions whose addresses it needs.
    pub addresses: BTreeSet<Id>,
    pub calls_indirectly: bool,
    pub exits: bool,
}

impl Uses {
    pub fn all(&self) -> impl Iterator<Item = Id> {
        self.callees.iter().chain(&self.addresses).copied()
    }
}

/// The name under which a translation defines a function.
pub(crate) fn internal_name(id: Id) -> impl Display {
    std::fmt::from_fn(move |f| write!(f, "ursa.fn.{id}"))
}

/// Adds a function's definition, or an import's declaration, to the context's IR.
pub(crate) fn translate<'m>(context: &mut Context<'m>, info: &FunctionInfo) -> Result<Uses, Fault> {
    let index = context.index;
    let signature = index.types.signature(info.type_id).map_err(Error::from)?;
    context.mention_signature(signature);
    if !info.has_body {
        let (result, name) = (signature.result, Quoted(info.symbol()));
        let parameters = list(signature.parameters.iter());
        // An import that shares its name with a C library function is not that function.
        context.ir.declare(format_args!(
            "declare {result} @{name}({parameters}) convergent nounwind nobuiltin"
        ));
        return Ok(Uses::default());
    }
    let mut translator = Translator {
        index,
        ir: context.ir,
        context,
        signature,
        word: info.words.start,
        operands: Operands::default(),
        decorations: index.annotations.of(info.id),
        values: FxHashMap::with_capacity_and_hasher(
            info.words.len() / WORDS_PER_VALUE,
            FxBuildHasher,
        ),
        products: FxHashMap::default(),
        prologue: String::new(),
        flow: Flow::default(),
        uses: Uses::default(),
        exit_flag: None,
    };
    let outcome = translator.function(info);
    outcome.map_err(|problem| index.fault(translator.word, info.id, problem))?;
    Ok(translator.uses)
}

struct Translator<'c, 'm> {
    index: &'m Index,
    context: &'c mut Context<'m>,
    ir: &'m Writer,
    signature: &'m Signature,
    /// The position of the current instruction, its unread operands and its result's decorations.
    word: usize,
    operands: Operands<'m>,
    decorations: &'m Decorations,
    /// Each id's value, and the block that defines it unless the prologue does.
    values: FxHashMap<Id, (Value<'m>, Option<usize>)>,
    /// The factors of this block's products that may fuse with an addition, by register.
    products: FxHashMap<u32, [Value<'m>; 2]>,
    /// What runs before the first block: allocations, and values that never change.
    prologue: String,
    flow: Flow<'m>,
    uses: Uses,
    exit_flag: Option<Value<'m>>,
}

impl<'m> Translator<'_, 'm> {
    fn function(&mut self, info: &FunctionInfo) -> Result<()> {
        let earlier_functions = self.ir.replace_text(String::new());
        let parameters = self.parameters(info)?;
        self.mark_function(info.id);
        self.find_blocks(info.words.clone())?;
        while let Some(words) = self.flow.next_block(self.ir) {
            self.products.clear();
            self.mark_block();
            for instruction in self.index.binary.instructions_in(words) {
                self.instruction(instruction)?;
            }
            self.flow.finish_block(self.ir)?;
        }
        self.resolve_phis()?;
        self.check_dominance()?;
        self.ir.replace_text(earlier_functions);
        let (result, name) = (self.signature.result, internal_name(info.id));
        let (parameters, prologue) = (list(parameters.iter()), &self.prologue);
        self.ir.line(format_args!(
            "define internal {result} @{name}({parameters}) convergent nounwind {{\n\
             entry:\n{prologue}{}}}",
            self.flow
        ));
        Ok(())
    }

    /// Gives the parameters as they are passed. The callee copies what it takes by value, so that
    /// a caller needs to know only the function's type.
    fn parameters(&mut self, info: &FunctionInfo) -> Result<Vec<Value<'m>>> {
        let mut passed = Vec::new();
        for (&id, &ty) in info.parameters.iter().zip(&self.signature.parameters) {
            let mut value = self.ir.register(ty);
            passed.push(value);
            if self.index.annotations.of(id).by_value && ty == Type::POINTER {
                value = self.in_prologue(|this| this.private_copy(id, value))?;
            }
            self.define(id, value, None)?;
        }
        if self.context.exiting.contains(&info.id) {
            passed.push(*self.exit_flag.insert(self.ir.register(Type::POINTER)));
        }
        Ok(passed)
    }

    fn instruction(&mut self, instruction: Instruction<'m>) -> Result<()> {
        if self.index.is_ignored(instruction) {
            self.follow_ignored(instruction);
            return Ok(());
        }
        (self.word, self.operands) = (instruction.word, instruction.operands);
        let (op, handler) = dispatch::handler(instruction.opcode)?;
        require(!self.flow.is_terminated(), "it follows the end of a block")?;
        match handler {
            Handler::Statement(write) => write(self, op)?,
            Handler::Expression(write) => {
                let [type_id, id] = self.operands.words()?;
                let ty = self.context.mention(self.index.types.of_value(type_id)?);
                self.decorations = self.index.annotations.of(id);
                let value = write(self, op, ty)?;
                value.ty.expect(ty)?;
                self.define(id, value.retyped(ty), Some(self.flow.current()))?;
            }
        }
        require(self.operands.is_empty(), "it has too many operands")?;
        self.context.spend(0)
    }

    fn define(&mut self, id: Id, value: Value<'m>, block: Option<usize>) -> Result<()> {
        self.index.check_unclaimed(id)?;
        if self.flow.is_label(id) || self.values.insert(id, (value, block)).is_some() {
            return Err(Problem::Redefined(id));
        }
        Ok(())
    }

    /// Sends what `write` writes to the prologue. It must not branch, or call this again.
    fn in_prologue<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let block = self.ir.replace_text(std::mem::take(&mut self.prologue));
        let result = write(self);
        self.prologue = self.ir.replace_text(block);
        result
    }

    /// An instruction that only informs an optimiser.
    fn hint(&mut self, _: Op) -> Result<()> {
        self.operands.rest();
        Ok(())
    }
}
