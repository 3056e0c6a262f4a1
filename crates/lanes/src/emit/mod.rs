//! Writes the work-group function as LLVM IR.
//!
//! Values that cross blocks go through stack variables, so the emitter is free to rearrange and
//! repeat the control flow; LLVM rebuilds the SSA form afterwards.
//!
//! Invariants of the code: a block with effects runs only while at least one lane is active; an
//! inactive lane holds an arbitrary value but never poison; and it touches no memory other than the
//! thread's own scratch.

mod arithmetic;
mod atomics;
mod calls;
mod checks;
mod collectives;
mod contiguity;
mod control;
mod division;
mod guards;
mod lanewise;
mod loads;
mod lockstep;
mod loops;
mod masks;
mod prefetch;
mod shuffles;
mod stores;
mod tally;
mod values;
mod writer;
mod x86;
mod yields;

use rustc_hash::FxHashMap;

use crate::analysis::induction::Induction;
use crate::analysis::roots::Roots;
use crate::analysis::shape::{Shape, Shapes};
use crate::ir::{Access, Function, Op, PerValue, Type, Value};
use crate::plan::Plan;
use crate::{Counts, Machine, RUN, Variant};
use masks::Mask;
use tally::Tally;
use values::Cache;
use writer::{Label, Reg, Ty, Variable, Writer};

const PARAMETERS: &str =
    "ptr noalias readonly %args, ptr noalias readonly %frame, ptr %local, ptr noalias %state";

/// LLVM takes quadratic time on a function with many loops.
const REGIONS_PER_FUNCTION: usize = 24;

/// The definition of [`RUN`], and a count of what in it is slow.
pub fn work_group_function(plan: &Plan, variant: &Variant, machine: &Machine) -> (String, Counts) {
    let mut emitter = Emitter::new(plan, variant, machine);
    let (regions, mut text) = (plan.regions.len(), String::new());
    if regions <= REGIONS_PER_FUNCTION {
        emitter.loops();
    } else {
        for (index, first) in (0..regions).step_by(REGIONS_PER_FUNCTION).enumerate() {
            emitter.part(first..regions.min(first + REGIONS_PER_FUNCTION));
            let parameters = format!("{PARAMETERS}, ptr noalias %shared, i64 %outer, i32 %region");
            text += &emitter.finish_function(&format!("internal i32 @{RUN}.{index}({parameters})"));
        }
        emitter.loop_over_parts(REGIONS_PER_FUNCTION);
    }
    text += &emitter.finish_function(&format!("void @{RUN}({PARAMETERS})"));
    emitter.counts.barriers = regions as u32 - 1;
    (text + writer::METADATA, emitter.counts)
}

/// The function that a sieve calls for each item that passes, of a plan that is one lane wide.
pub fn item_function(plan: &Plan, variant: &Variant, machine: &Machine) -> String {
    let mut emitter = Emitter::new(plan, variant, machine);
    emitter.one_item();
    let parameters = format!("{PARAMETERS}, i64 %outer, i64 %item");
    emitter.finish_function(&format!(
        "internal void @{RUN}.item({parameters}) alwaysinline"
    ))
}

/// Masks are as wide as the values that they most often choose between.
fn mask_element(plan: &Plan, machine: &Machine) -> Type {
    let (function, shapes) = (&plan.kernel.function, &plan.kernel.shapes);
    let chosen = function.placed().filter(|&value| {
        let is_masked = matches!(function[value].op, Op::Select | Op::Phi(_) | Op::Load(_));
        shapes[value] == Shape::Varying && is_masked
    });
    let votes = chosen.map(|value| match function[value].ty.bits() {
        1 => 0,
        64 => 1,
        _ => -1,
    });
    match votes.sum::<i64>() {
        _ if machine.has_mask_registers => Type::BOOL,
        1.. => Type::I64,
        _ => Type::I32,
    }
}

struct Emitter<'a> {
    function: &'a Function,
    shapes: &'a Shapes,
    plan: &'a Plan,
    variant: &'a Variant,
    machine: &'a Machine,
    width: u32,
    /// The lane type of a varying boolean, in which true is all ones.
    mask_element: Type,
    roots: Roots,
    induction: Induction<'a>,
    uses: PerValue<u32>,

    out: Writer,
    cache: Cache,
    variables: FxHashMap<Purpose, Variable>,
    place: Place,
    tally: Option<Tally>,
    /// The loads whose streams the next item is likely to go on with.
    streams: Vec<Value>,
    /// Where the chunks that have given way in this region go on.
    resumptions: Vec<Label>,
    counts: Counts,
}

/// What a variable holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Purpose {
    Value(Value),
    Mask(usize),
    /// The index of the region that the group runs next.
    NextRegion,
    /// Whether the chunk has entered one of its region's gates.
    Busy,
    /// Whether a chunk has given way in this pass over the region.
    Unfinished,
    /// The iterations of waiting loops that are left until the chunk gives way.
    Patience,
    /// The address that a load had last.
    Previous(Value),
    /// The n-th array of this type through which lanes are taken one by one.
    Spill(Type, usize),
}

/// Where in the function the writer stands.
struct Place {
    outer: Reg,
    item: Reg,
    /// The address of the chunk's state.
    state: Reg,
    /// The address of the values that the group shares across barriers.
    shared: Reg,
    mask: Mask,
    /// Whether each block is in the region.
    blocks: Vec<bool>,
    is_in_loop: bool,
    /// Where whole vectors were loaded from, in this block and since its last effect.
    loaded_from: FxHashMap<Value, Reg>,
}

impl Default for Place {
    fn default() -> Place {
        Place {
            outer: writer::long(0),
            item: writer::long(0),
            state: parameter("%state"),
            shared: parameter("null"),
            mask: Mask::Full,
            blocks: Vec::new(),
            is_in_loop: false,
            loaded_from: FxHashMap::default(),
        }
    }
}

fn parameter(name: &str) -> Reg {
    Ty::from(Type::Ptr).named(name)
}

impl<'a> Emitter<'a> {
    fn new(plan: &'a Plan, variant: &'a Variant, machine: &'a Machine) -> Self {
        let function = &plan.kernel.function;
        Emitter {
            function,
            shapes: &plan.kernel.shapes,
            width: plan.kernel.width,
            mask_element: mask_element(plan, machine),
            roots: Roots::new(function),
            induction: Induction::new(function, &plan.kernel.cfg),
            uses: function.use_counts(),
            plan,
            variant,
            machine,
            out: Writer::default(),
            cache: Cache::default(),
            variables: FxHashMap::default(),
            place: Place::default(),
            tally: None,
            streams: Vec::new(),
            resumptions: Vec::new(),
            counts: Counts::default(),
        }
    }

    /// Takes what was written as the body of a function, and starts afresh.
    fn finish_function(&mut self, signature: &str) -> String {
        (self.cache, self.variables, self.place) = Default::default();
        let (body, bits) = (
            std::mem::take(&mut self.out).finish(),
            self.machine.vector_bits,
        );
        format!(
            "define {signature} nounwind \"min-legal-vector-width\"=\"{bits}\" \
             \"prefer-vector-width\"=\"{bits}\" {{\n{body}}}\n"
        )
    }

    fn variable(&mut self, purpose: Purpose, ty: impl Into<Ty>) -> Variable {
        self.variables
            .entry(purpose)
            .or_insert_with(|| self.out.variable(ty))
            .clone()
    }

    /// A vector with a lane for each item, in which booleans are single bits.
    fn lanes_of(&self, element: Type) -> Ty {
        Ty::vector(element, self.width)
    }

    /// Runs `likely` if there is no condition or it holds, else `otherwise`, and joins their results.
    fn choose(
        &mut self,
        condition: Option<Reg>,
        likely: impl FnOnce(&mut Self) -> Vec<Reg>,
        otherwise: impl FnOnce(&mut Self) -> Vec<Reg>,
    ) -> Vec<Reg> {
        let Some(condition) = condition else {
            return likely(self);
        };
        let [yes, no] = [(); 2].map(|()| self.out.label());
        self.out.likely_branch(&condition, yes, no);
        self.diamond([yes, no], likely, otherwise)
    }

    /// As [`choose`](Self::choose), for a condition that is as likely to fail.
    fn either(
        &mut self,
        condition: &Reg,
        then: impl FnOnce(&mut Self) -> Vec<Reg>,
        otherwise: impl FnOnce(&mut Self) -> Vec<Reg>,
    ) -> Vec<Reg> {
        let [yes, no] = [(); 2].map(|()| self.out.label());
        self.out.branch(condition, yes, no);
        self.diamond([yes, no], then, otherwise)
    }

    fn diamond(
        &mut self,
        [yes, no]: [Label; 2],
        then: impl FnOnce(&mut Self) -> Vec<Reg>,
        otherwise: impl FnOnce(&mut Self) -> Vec<Reg>,
    ) -> Vec<Reg> {
        let join = self.out.label();
        self.out.start(yes);
        let (first, first_end) = (self.scoped(then), self.out.current);
        self.out.jump(join);
        self.out.start(no);
        let (second, second_end) = (self.scoped(otherwise), self.out.current);
        self.out.jump(join);
        self.out.start(join);
        let phi = |(a, b): (&Reg, &Reg)| {
            let incoming = format_args!("[{}, {first_end}], [{}, {second_end}]", a.name, b.name);
            self.out.op(a.ty, format_args!("phi {} {incoming}", a.ty))
        };
        first.iter().zip(&second).map(phi).collect()
    }

    /// Only one thread sees local and private memory, and its lanes run in step.
    fn needed(&self, value: Value, access: Access) -> Access {
        match self
            .roots
            .is_scratch(self.function, self.function[value].args[0])
        {
            true => Access::plain(access.align),
            false => access,
        }
    }

    /// Emits one instruction of a block's body.
    fn instruction(&mut self, value: Value) {
        let results = match &self.function[value].op {
            Op::Load(access) => self.load(value, self.needed(value, *access), 1),
            Op::LoadFields(access, _, count) => self.load(value, *access, *count),
            Op::Store(access) => return self.store(value, self.needed(value, *access)),
            Op::AtomicRmw(update, ordering) => self.update(value, *update, *ordering),
            Op::CompareExchange(success, failure) => {
                self.compare_exchange(value, [*success, *failure])
            }
            Op::Fence(ordering) => return self.out.line(format_args!("fence {ordering}")),
            Op::Call(callee) => self.call(value, callee),
            Op::RunItem => return self.run_items(value),
            Op::Inside(align) => vec![self.inside(value, *align)],
            Op::Redirect(callee) => vec![self.redirect(value, callee)],
            Op::SubGroup(collective) => vec![self.sub_group(value, *collective)],
            Op::Ballot => vec![self.ballot(value)],
            // The lanes run in step, so their accesses are in program order already.
            Op::CompilerFence | Op::SubGroupBarrier => return,
            Op::Extract(index) => vec![self.cache.result(self.function[value].args[0], *index)],
            _ => return self.pure_instruction(value),
        };
        match results.first() {
            Some(result) if self.function[value].ty != Type::Void => {
                self.assign(value, result.clone())
            }
            _ => self.cache.set_results(value, results),
        }
    }
}
