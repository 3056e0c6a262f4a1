//! Checks a function's body and writes its IR.
//!
//! Each SPIR-V block becomes exactly one LLVM block, so nothing here may branch: what needs a loop
//! is a call to a helper. Blocks are translated as they are reached from the entry, which puts a
//! value's definition before each use that it dominates, whatever their order in the module.

mod atomic;
mod built_in;
mod call;
mod composite;
mod convert;
mod dispatch;
mod dominance;
mod extended;
mod float;
mod flow;
mod group;
mod image;
mod integer;
mod memory;
mod operands;
mod sub_group;

use std::collections::BTreeSet;
use std::fmt::Display;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use spirv::Op;

use crate::binary::{Id, Instruction, Operands};
use crate::error::{Error, Problem, Result, require};
use crate::index::{Decorations, FunctionInfo, Index, Signature};
use crate::ir::{Builder, Kind, Quoted, Ty, Value, list};
use crate::translation::LocalLayout;
use dispatch::Handler;
use flow::Flow;
use ursa_ir::intrinsics::LINE_PREFIX;

/// About as many as a body has for each value that it defines.
const WORDS_PER_VALUE: usize = 6;

/// What the functions of one translation share.
pub(crate) struct Context<'m> {
    pub index: &'m Index,
    pub ir: Builder,
    pub locals: LocalLayout,
    /// The struct and array types that the IR names.
    pub aggregates: BTreeSet<Id>,
    contraction_off: bool,
    /// The built-in functions that the library is known to define.
    library: FxHashSet<String>,
}

impl<'m> Context<'m> {
    pub fn new(index: &'m Index, ir: Builder, locals: LocalLayout, contraction_off: bool) -> Self {
        Self {
            index,
            ir,
            locals,
            aggregates: BTreeSet::new(),
            contraction_off,
            library: FxHashSet::default(),
        }
    }

    /// Arranges for a type's name to be defined.
    pub fn mention(&mut self, ty: Ty) -> Ty {
        if let Kind::Aggregate { origin, .. } = ty.kind {
            self.aggregates.insert(origin.0);
        }
        ty
    }

    pub fn mention_signature(&mut self, signature: &Signature) {
        for &ty in signature.parameters.iter().chain([&signature.result]) {
            self.mention(ty);
        }
    }
}

/// What a function refers to outside itself.
#[derive(Default)]
pub(crate) struct Uses {
    pub callees: BTreeSet<Id>,
    /// The variables and functions whose addresses it needs.
    pub addresses: BTreeSet<Id>,
    pub calls_indirectly: bool,
}

/// The name under which a translation defines a function.
pub(crate) fn internal_name(id: Id) -> impl Display {
    std::fmt::from_fn(move |f| write!(f, "@ursa.fn.{id}"))
}

/// Adds a function's definition, or an import's declaration, to the context's IR.
pub(crate) fn translate<'m>(context: &mut Context<'m>, info: &FunctionInfo) -> Result<Uses, Error> {
    let index = context.index;
    let signature = index.types.signature(info.type_id)?;
    context.mention_signature(signature);
    if !info.has_body {
        let (result, name) = (signature.result, Quoted(info.symbol().as_bytes()));
        let parameters = list(signature.parameters.iter());
        // An import that shares its name with a C library function is not that function.
        context.ir.declare(format_args!(
            "declare {result} @{name}({parameters}) convergent nounwind nobuiltin"
        ));
        return Ok(Uses::default());
    }
    let mut translator = Translator {
        index,
        ir: std::mem::take(&mut context.ir),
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
    };
    let outcome = translator.function(info);
    let Translator { ir, uses, word, .. } = translator;
    context.ir = ir;
    outcome.map_err(|problem| index.blame(word, info.id, problem))?;
    Ok(uses)
}

struct Translator<'c, 'm> {
    index: &'m Index,
    context: &'c mut Context<'m>,
    ir: Builder,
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
}

impl<'m> Translator<'_, 'm> {
    fn function(&mut self, info: &FunctionInfo) -> Result<()> {
        let earlier_functions = std::mem::take(&mut self.ir.text);
        let parameters = self.parameters(info)?;
        self.find_blocks(info.words.clone())?;
        while let Some(words) = self.flow.next_block() {
            self.products.clear();
            for instruction in self.index.binary.instructions_in(words) {
                self.instruction(instruction)?;
            }
            self.flow.finish_block(std::mem::take(&mut self.ir.text))?;
        }
        self.resolve_phis()?;
        self.check_dominance()?;
        self.ir.text = earlier_functions;
        let (result, name) = (self.signature.result, internal_name(info.id));
        let (parameters, prologue) = (list(parameters.iter()), &self.prologue);
        self.ir.write(format_args!(
            "\ndefine internal {result} {name}({parameters}) convergent nounwind {{\n\
             entry:\n{prologue}  br label %b0\n{}}}\n",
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
            if self.index.annotations.of(id).by_value && ty == Ty::PTR {
                value = self.in_prologue(|this| this.private_copy(id, value))?;
            }
            self.define(id, value, None)?;
        }
        Ok(passed)
    }

    fn instruction(&mut self, instruction: Instruction<'m>) -> Result<()> {
        if self.index.is_ignored(instruction) {
            if self.index.options.mark_lines && !self.flow.is_terminated() {
                self.mark_lines(instruction);
            }
            return Ok(());
        }
        (self.word, self.operands) = (instruction.word, instruction.operands);
        let op = instruction.op().ok_or(Problem::UnsupportedInstruction)?;
        let handler = dispatch::handler(op)?;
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
        self.ir.spend(0)
    }

    fn mark_lines(&mut self, instruction: Instruction) {
        for line in self.index.lines_begun(instruction) {
            let name = format!("{LINE_PREFIX}{line}");
            let name = Quoted(name.as_bytes());
            self.ir
                .declare(format_args!("declare void @{name}() nounwind"));
            self.ir.write(format_args!("  call void @{name}()\n"));
        }
    }

    fn define(&mut self, id: Id, value: Value<'m>, block: Option<usize>) -> Result<()> {
        self.index.check_unclaimed(id)?;
        if self.flow.is_label(id) || self.values.insert(id, (value, block)).is_some() {
            return Err(Problem::Redefined(id));
        }
        Ok(())
    }

    /// Sends what `write` writes to the prologue. It must not call this again.
    fn in_prologue<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.ir.text, &mut self.prologue);
        let result = write(self);
        std::mem::swap(&mut self.ir.text, &mut self.prologue);
        result
    }

    /// An instruction that only informs an optimiser.
    fn hint(&mut self, _: Op) -> Result<()> {
        self.operands.rest();
        Ok(())
    }
}
