//! Writes a function that makes several calls of another in step, an instruction of each in turn.
//!
//! The calls share one path through the blocks. Where they would take different edges, each puts its
//! live values in a record, and the original function takes them up there, one call after another.

use std::collections::{HashMap, HashSet};
use std::ffi::c_char;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::{Block, Module, Value};

const UNNAMED: *const c_char = c"".as_ptr();

/// What must be known of a function in order to interleave calls of it.
pub struct Interleaving<'m> {
    /// Its blocks, each after its dominators.
    pub blocks: Vec<Block<'m>>,
    /// The parameters and instructions that each call has for itself. The rest are made once.
    pub own: HashSet<Value<'m>>,
    /// The blocks that branch on such a value.
    pub forks: Vec<Fork<'m>>,
    /// Every instruction that is live at the end of a fork, or is its condition.
    pub recorded: Vec<Value<'m>>,
    /// Those of them that are recorded as they are made, and not when the calls part.
    pub early: HashSet<Value<'m>>,
}

pub struct Fork<'m> {
    pub block: Block<'m>,
    /// What has yet to be recorded if the calls part here.
    pub late: Vec<Value<'m>>,
}

impl<'m> Value<'m> {
    /// Defines `name`, which has `calls` parameters for each of this function's own, and one for
    /// each other.
    ///
    /// This function gives no result, has no `switch` and marks no lifetimes. Its last two
    /// parameters are unused, and `name` lacks them. They become the number of the fork to start at,
    /// as an `i32` that is 0 for the entry, and the address of the record.
    pub fn interleave(self, name: &str, calls: usize, plan: &Interleaving<'m>) {
        let mut parameters = Vec::from_iter(self.parameters());
        let added = parameters.split_off(parameters.len().saturating_sub(2));
        let [point, record] = added[..] else {
            panic!("the last two parameters are missing");
        };
        assert!(point.kind().integer_bits() == Some(32) && record.kind().is_pointer());
        assert!(calls > 0 && plan.blocks.first().copied() == self.blocks().next());
        // SAFETY: every instruction is built from values of the types that its original has, and
        // every new block gets a terminator. Nothing is deleted.
        unsafe {
            let context = LLVMGetValueContext(self.raw());
            let mut fields = Vec::from_iter(plan.recorded.iter().map(|it| it.kind().0));
            let editor = Editor {
                plan,
                original: self,
                builder: LLVMCreateBuilderInContext(context),
                context,
                record: LLVMStructTypeInContext(context, fields.as_mut_ptr(), fields.len() as _, 0),
                fields: plan.recorded.iter().copied().zip(0..).collect(),
            };
            Together::define(&editor, name, &parameters, calls);
            if !plan.forks.is_empty() {
                editor.let_resume(point, record);
            }
            LLVMDisposeBuilder(editor.builder);
        }
    }
}

/// Its methods are safe only as [`Value::interleave`] calls them.
struct Editor<'a, 'm> {
    plan: &'a Interleaving<'m>,
    original: Value<'m>,
    builder: LLVMBuilderRef,
    context: LLVMContextRef,
    record: LLVMTypeRef,
    fields: HashMap<Value<'m>, u32>,
}

impl<'m> Editor<'_, 'm> {
    fn number(&self, number: usize) -> LLVMValueRef {
        // SAFETY: the context is live.
        unsafe { LLVMConstInt(LLVMInt32TypeInContext(self.context), number as u64, 0) }
    }

    unsafe fn field(&self, record: LLVMValueRef, value: Value<'m>) -> LLVMValueRef {
        let index = self.fields[&value];
        // SAFETY: the builder has a position, and the record has that field.
        unsafe { LLVMBuildStructGEP2(self.builder, self.record, record, index, UNNAMED) }
    }

    /// Gives the original an entry that goes to the branch of the fork `point`.
    unsafe fn let_resume(&self, point: Value<'m>, record: Value<'m>) {
        let (builder, function, start) = (self.builder, self.original.raw(), self.plan.blocks[0]);
        // SAFETY: a copy of a branch is a new edge, for which each phi gets the operand of the old.
        unsafe {
            let new_block = || LLVMAppendBasicBlockInContext(self.context, function, UNNAMED);
            let resume = |fork: &Fork<'m>| {
                let mut block = new_block();
                LLVMPositionBuilderAtEnd(builder, block);
                LLVMInsertIntoBuilder(builder, LLVMInstructionClone(terminator(fork.block)));
                for phi in fork.block.successors().into_iter().flat_map(phis) {
                    let (_, operand) = (phi.incoming().find(|it| it.0 == fork.block))
                        .expect("a phi has an operand for each edge");
                    LLVMAddIncoming(phi.raw(), &mut operand.raw(), &mut block, 1);
                }
                block
            };
            let resumes = Vec::from_iter(self.plan.forks.iter().map(resume));
            let entry = LLVMInsertBasicBlockInContext(self.context, start.raw(), UNNAMED);
            let restore = new_block();
            for &value in &self.plan.recorded {
                LLVMPositionBuilderAtEnd(builder, entry);
                let variable = LLVMBuildAlloca(builder, value.kind().0, UNNAMED);
                self.keep_in(variable, value);
                LLVMPositionBuilderAtEnd(builder, restore);
                let field = self.field(record.raw(), value);
                let recorded = LLVMBuildLoad2(builder, value.kind().0, field, UNNAMED);
                LLVMBuildStore(builder, recorded, variable);
            }
            LLVMPositionBuilderAtEnd(builder, restore);
            let switch = LLVMBuildSwitch(builder, point.raw(), resumes[0], resumes.len() as u32);
            for (index, &block) in resumes.iter().enumerate().skip(1) {
                LLVMAddCase(switch, self.number(index + 1), block);
            }
            LLVMPositionBuilderAtEnd(builder, entry);
            for variable in Vec::from_iter(start.instructions().filter(|it| it.is_alloca())) {
                LLVMInstructionRemoveFromParent(variable.raw());
                LLVMInsertIntoBuilder(builder, variable.raw());
            }
            let switch = LLVMBuildSwitch(builder, point.raw(), restore, 1);
            LLVMAddCase(switch, self.number(0), start.raw());
        }
    }

    /// Has the uses of `value` in other blocks read it from `variable`.
    unsafe fn keep_in(&self, variable: LLVMValueRef, value: Value<'m>) {
        let (builder, home) = (self.builder, value.block().expect("it is placed"));
        // A phi must have one operand for two edges from one block.
        let mut at_ends = HashMap::new();
        // SAFETY: each use gets a load of its own type, which comes before it.
        unsafe {
            let load_before = |place| {
                LLVMPositionBuilderBefore(builder, place);
                LLVMBuildLoad2(builder, value.kind().0, variable, UNNAMED)
            };
            for user in value.users() {
                let Some(index) = user
                    .operands()
                    .position(|it| it == value)
                    .map(|it| it as u32)
                else {
                    continue;
                };
                if !user.is(LLVMIsAPHINode) {
                    if user.block() != Some(home) {
                        LLVMSetOperand(user.raw(), index, load_before(user.raw()));
                    }
                    continue;
                }
                for (index, (from, operand)) in (0..).zip(user.incoming()) {
                    if operand == value && from != home {
                        let load = at_ends.entry(from);
                        let load = load.or_insert_with(|| load_before(terminator(from)));
                        LLVMSetOperand(user.raw(), index, *load);
                    }
                }
            }
            LLVMPositionBuilderBefore(builder, terminator(home));
            LLVMBuildStore(builder, value.raw(), variable);
        }
    }
}

/// The new function, as it is written.
struct Together<'a, 'm> {
    editor: &'a Editor<'a, 'm>,
    function: LLVMValueRef,
    calls: usize,
    /// What stands for each of the original's values: one for each call, or one for all.
    copies: HashMap<Value<'m>, Vec<LLVMValueRef>>,
    starts: HashMap<Block<'m>, LLVMBasicBlockRef>,
    records: Vec<LLVMValueRef>,
}

impl<'a, 'm> Together<'a, 'm> {
    unsafe fn define(editor: &'a Editor<'a, 'm>, name: &str, given: &[Value<'m>], calls: usize) {
        let (plan, builder) = (editor.plan, editor.builder);
        let count = |value: &Value| if plan.own.contains(value) { calls } else { 1 };
        // SAFETY: as for `Value::interleave`.
        unsafe {
            let types = given.iter().flat_map(|it| vec![it.kind().0; count(it)]);
            let (mut types, void) = (Vec::from_iter(types), LLVMVoidTypeInContext(editor.context));
            let kind = LLVMFunctionType(void, types.as_mut_ptr(), types.len() as u32, 0);
            let function = Module::declare(LLVMGetGlobalParent(editor.original.raw()), name, kind);
            let mut parameters = (0..).map(|index| LLVMGetParam(function, index));
            let copy = |it: &Value<'m>| (*it, parameters.by_ref().take(count(it)).collect());
            let mut this = Together {
                editor,
                function,
                calls,
                copies: given.iter().map(copy).collect(),
                starts: HashMap::new(),
                records: Vec::new(),
            };
            this.starts = (plan.blocks.iter().map(|&it| (it, this.new_block()))).collect();
            LLVMPositionBuilderAtEnd(builder, this.starts[&plan.blocks[0]]);
            let record = |_| LLVMBuildAlloca(builder, editor.record, UNNAMED);
            this.records = (0..calls).map(record).collect();
            let point = (!plan.forks.is_empty()).then(|| this.finish_apart(given));

            let forks = plan.forks.iter().enumerate();
            let forks: HashMap<_, _> = forks.map(|(index, it)| (it.block, index)).collect();
            let mut ends = HashMap::new();
            for &block in &plan.blocks {
                LLVMPositionBuilderAtEnd(builder, this.starts[&block]);
                let body = || (block.instructions()).filter(|it| it.raw() != terminator(block));
                for value in body() {
                    let copies = (0..count(&value)).map(|call| this.copy(value, call));
                    this.copies.insert(value, copies.collect());
                }
                (body().filter(|it| plan.early.contains(it))).for_each(|it| this.record(it));
                if let Some((&fork, point)) = forks.get(&block).zip(point) {
                    this.part_unless_agreed(fork, point);
                }
                ends.insert(block, LLVMGetInsertBlock(builder));
                this.copy(Value::new(terminator(block)).expect("it has one"), 0);
            }
            for phi in plan.blocks.iter().copied().flat_map(phis) {
                for (from, operand) in phi.incoming() {
                    // An unreachable block has no copy.
                    let Some(end) = ends.get_mut(&from) else {
                        continue;
                    };
                    for (call, &copy) in this.copies[&phi].iter().enumerate() {
                        LLVMAddIncoming(copy, &mut this.get(operand, call), end, 1);
                    }
                }
            }
        }
    }

    fn new_block(&self) -> LLVMBasicBlockRef {
        // SAFETY: the function is of that context.
        unsafe { LLVMAppendBasicBlockInContext(self.editor.context, self.function, UNNAMED) }
    }

    fn get(&self, value: Value<'m>, call: usize) -> LLVMValueRef {
        (self.copies.get(&value)).map_or(value.raw(), |copies| copies[call % copies.len()])
    }

    /// A phi gets its operands later.
    unsafe fn copy(&self, value: Value<'m>, call: usize) -> LLVMValueRef {
        let builder = self.editor.builder;
        // SAFETY: the builder has a position, and each operand is replaced by one of its kind.
        unsafe {
            if value.is(LLVMIsAPHINode) {
                return LLVMBuildPhi(builder, value.kind().0, UNNAMED);
            }
            let copy = LLVMInstructionClone(value.raw());
            for (index, operand) in (0..).zip(value.operands()) {
                let block = (operand.is(LLVMIsABasicBlock))
                    .then(|| Block::new(LLVMValueAsBasicBlock(operand.raw())));
                let operand = match block.flatten() {
                    Some(block) => LLVMBasicBlockAsValue(self.starts[&block]),
                    None => self.get(operand, call),
                };
                LLVMSetOperand(copy, index, operand);
            }
            LLVMInsertIntoBuilder(builder, copy);
            copy
        }
    }

    unsafe fn record(&self, value: Value<'m>) {
        for (call, &record) in self.records.iter().enumerate() {
            // SAFETY: the builder has a position.
            unsafe {
                let field = self.editor.field(record, value);
                LLVMBuildStore(self.editor.builder, self.get(value, call), field);
            }
        }
    }

    /// Writes the block that has the original finish each call, and gives its phi for the fork.
    unsafe fn finish_apart(&self, given: &[Value<'m>]) -> LLVMValueRef {
        let (builder, original) = (self.editor.builder, self.editor.original.raw());
        // SAFETY: the arguments are of the types of the original's parameters.
        unsafe {
            LLVMPositionBuilderAtEnd(builder, self.new_block());
            let point = LLVMBuildPhi(builder, LLVMTypeOf(self.editor.number(0)), UNNAMED);
            for (call, &record) in self.records.iter().enumerate() {
                let arguments = given.iter().map(|&it| self.get(it, call));
                let mut arguments = Vec::from_iter(arguments.chain([point, record]));
                let (kind, count) = (LLVMGlobalGetValueType(original), arguments.len() as u32);
                LLVMBuildCall2(
                    builder,
                    kind,
                    original,
                    arguments.as_mut_ptr(),
                    count,
                    UNNAMED,
                );
            }
            LLVMBuildRetVoid(builder);
            point
        }
    }

    /// Leaves the builder in a block that is reached only if all calls take one edge of the fork.
    unsafe fn part_unless_agreed(&self, fork: usize, point: LLVMValueRef) {
        let (builder, Fork { block, late }) = (self.editor.builder, &self.editor.plan.forks[fork]);
        let (together, mut apart) = (self.new_block(), self.new_block());
        // SAFETY: a fork ends in a conditional branch, and the builder has a position.
        unsafe {
            let condition = Value::new(LLVMGetCondition(terminator(*block))).expect("it has one");
            let first = self.get(condition, 0);
            let mut differ = LLVMConstNull(LLVMTypeOf(first));
            for call in 1..self.calls {
                let other = LLVMBuildXor(builder, first, self.get(condition, call), UNNAMED);
                differ = LLVMBuildOr(builder, other, differ, UNNAMED);
            }
            self.mark_unlikely(LLVMBuildCondBr(builder, differ, apart, together));
            LLVMPositionBuilderAtEnd(builder, apart);
            late.iter().for_each(|&value| self.record(value));
            LLVMBuildBr(builder, LLVMGetInstructionParent(point));
            LLVMAddIncoming(point, &mut self.editor.number(fork + 1), &mut apart, 1);
            LLVMPositionBuilderAtEnd(builder, together);
        }
    }

    /// Says that a branch seldom takes its first edge.
    unsafe fn mark_unlikely(&self, branch: LLVMValueRef) {
        let (context, title) = (self.editor.context, "branch_weights");
        // SAFETY: the lengths are those of the strings and of the array.
        unsafe {
            let title = LLVMMDStringInContext2(context, title.as_ptr().cast(), title.len());
            let [rare, usual] = [1, 2000].map(|it| LLVMValueAsMetadata(self.editor.number(it)));
            let node = LLVMMDNodeInContext2(context, [title, rare, usual].as_mut_ptr(), 3);
            let kind = LLVMGetMDKindIDInContext(context, c"prof".as_ptr(), 4);
            LLVMSetMetadata(branch, kind, LLVMMetadataAsValue(context, node));
        }
    }
}

fn terminator(block: Block) -> LLVMValueRef {
    // SAFETY: the block is live.
    unsafe { LLVMGetBasicBlockTerminator(block.raw()) }
}

fn phis(block: Block<'_>) -> impl Iterator<Item = Value<'_>> {
    block.instructions().take_while(|it| it.is(LLVMIsAPHINode))
}
