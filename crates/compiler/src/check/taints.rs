//! Follows unset values from where they are read to where they are used.
//!
//! Each component that may be unset has a [`Taint`], computed beside it. A value is used if it
//! decides a branch, makes an address or an atomic's operand, or is a result in global memory.
//! Wherever some bits of a value may be set, all of it counts as set.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use ursa_ir::graph::closure;
use ursa_llvm::IntPredicate::{LLVMIntUGE, LLVMIntUGT};
use ursa_llvm::{Block, Opcode, Value};

use super::components::count;
use super::flow;
use super::origins::is_maths;
use super::pass::{Access, Pass};
use super::sites::{Origin, Role, Site, Taint};
use super::twins::Twins;
use super::{moves, unset};

/// A taint that covers more leaves becomes a leaf itself.
const MOST_LEAVES: usize = 8;

/// A taint in the code.
#[derive(Clone)]
struct Shade<'m> {
    value: Value<'m>,
    /// It is the greatest of these, so joining it with some of them takes no code.
    leaves: Rc<BTreeSet<usize>>,
}

/// `None` for a component that is sure to be set.
type Part<'m> = Option<Shade<'m>>;

/// The taints of the watched loads, by component.
pub type Loaded<'m> = HashMap<Value<'m>, Vec<Option<Value<'m>>>>;

struct Taints<'p, 'a, 'm> {
    pass: &'p mut Pass<'a, 'm>,
    twins: Twins<'m>,
    known: HashMap<Value<'m>, Vec<Part<'m>>>,
    leaves: usize,
    /// The phis, each with a variable for the taint of each component.
    phis: Vec<(Value<'m>, Vec<Value<'m>>)>,
    /// The taints whose use has been looked for in this block.
    tested: HashSet<Value<'m>>,
}

/// `blocks` has the function's own instructions, in an order in which definitions come first.
pub fn follow<'m>(
    pass: &mut Pass<'_, 'm>,
    blocks: &[(Block<'m>, Vec<Value<'m>>)],
    accesses: &HashMap<Value<'m>, Vec<Access<'m>>>,
    loaded: &Loaded<'m>,
    twins: Twins<'m>,
) {
    let reads_twin = |it: Value<'m>| {
        let access = accesses.get(&it).and_then(|list| list.first());
        it.loaded_from().is_some() && access.is_some_and(|access| twins.has(access.base))
    };
    let is_source =
        |&it: &Value<'m>| loaded.contains_key(&it) || unset::is_marker(it) || reads_twin(it);
    let sources = blocks
        .iter()
        .flat_map(|it| &it.1)
        .copied()
        .filter(is_source);
    let suspects = closure(sources, |it| it.users().collect());
    let mut this = Taints {
        pass,
        twins,
        known: HashMap::new(),
        leaves: 0,
        phis: Vec::new(),
        tested: HashSet::new(),
    };
    for (block, instructions) in blocks {
        let fields = moves::field_stores(this.pass.module, *block);
        this.tested.clear();
        for &instruction in instructions {
            let accesses = accesses.get(&instruction).map_or(&[][..], Vec::as_slice);
            this.test_uses(instruction, accesses, fields.contains(&instruction));
            let parts = match loaded.get(&instruction) {
                Some(taints) => this.leaves_of(taints),
                None if suspects.contains(&instruction) => this.result(instruction, accesses),
                None => continue,
            };
            this.known.insert(instruction, parts);
        }
    }
    this.close_phis();
}

impl<'m> Taints<'_, '_, 'm> {
    fn leaf(&mut self, value: Value<'m>) -> Part<'m> {
        self.leaves += 1;
        let leaves = Rc::new(BTreeSet::from([self.leaves]));
        (!value.is_zero()).then_some(Shade { value, leaves })
    }

    fn leaves_of(&mut self, taints: &[Option<Value<'m>>]) -> Vec<Part<'m>> {
        let runs = taints.chunk_by(PartialEq::eq);
        let parts = runs.flat_map(|run| vec![run[0].and_then(|it| self.leaf(it)); run.len()]);
        parts.collect()
    }

    fn part(&self, value: Value<'m>, index: usize) -> Part<'m> {
        self.known.get(&value)?.get(index)?.clone()
    }

    /// Unset if either is.
    fn either(&mut self, at: Value<'m>, a: Part<'m>, b: Part<'m>) -> Part<'m> {
        let (a, b) = match (a, b) {
            (Some(a), Some(b)) if a.leaves.is_superset(&b.leaves) => return Some(a),
            (Some(a), Some(b)) if b.leaves.is_superset(&a.leaves) => return Some(b),
            (Some(a), Some(b)) => (a, b),
            (a, b) => return a.or(b),
        };
        let build = at.builder();
        let value = build.select(
            build.compare(LLVMIntUGT, a.value, b.value),
            a.value,
            b.value,
        );
        let leaves = Rc::new(&*a.leaves | &*b.leaves);
        match leaves.len() {
            ..=MOST_LEAVES => Some(Shade { value, leaves }),
            _ => self.leaf(value),
        }
    }

    /// Unset only if both are.
    fn both(&mut self, at: Value<'m>, a: Part<'m>, b: Part<'m>) -> Part<'m> {
        let (a, b) = (a?, b?);
        if a.value == b.value {
            return Some(a);
        }
        let build = at.builder();
        let is_greater = build.compare(LLVMIntUGT, a.value, b.value);
        self.leaf(build.select(is_greater, b.value, a.value))
    }

    fn choice(&mut self, at: Value<'m>, test: Value<'m>, a: Part<'m>, b: Part<'m>) -> Part<'m> {
        let build = at.builder();
        let [yes, no] = [&a, &b].map(|it| it.as_ref().map_or(build.int(32, 0), |it| it.value));
        match yes == no {
            true => a,
            false => self.leaf(build.select(test, yes, no)),
        }
    }

    /// Unset only if all of these components are.
    fn all(&mut self, at: Value<'m>, of: Value<'m>, indices: std::ops::Range<usize>) -> Part<'m> {
        let parts = Vec::from_iter(indices.map(|index| self.part(of, index)));
        parts.into_iter().reduce(|a, b| self.both(at, a, b))?
    }

    fn source(&mut self, site: Site, is_grave: bool, at: Value<'m>) -> Value<'m> {
        let site = self.pass.sites.add(Site {
            role: Role::Source,
            ..site
        });
        at.builder().int(32, Taint::new(site, is_grave).0.into())
    }

    fn result(&mut self, instruction: Value<'m>, accesses: &[Access<'m>]) -> Vec<Part<'m>> {
        let (kind, components) = (instruction.kind(), count(instruction));
        if kind.is_void() || kind.member_count().is_some() && kind.vector().is_none() {
            return Vec::new();
        }
        let build = instruction.builder();
        if unset::is_marker(instruction) {
            if !instruction.is_used() {
                return Vec::new();
            }
            let (bytes, is_dense) = unset::described_by(instruction);
            let origin = Origin::Private(bytes);
            let taint = self.source(
                Site {
                    origin,
                    ..Site::default()
                },
                is_dense,
                instruction,
            );
            return vec![self.leaf(taint); components];
        }
        match (instruction.opcode(), accesses) {
            (Some(Opcode::LLVMPHI), _) => self.open_phi(instruction),
            (Some(Opcode::LLVMLoad), [Access { used, base, site }]) => {
                let Some(is_unset) = self.twins.is_unset(self.pass, instruction, used) else {
                    return Vec::new();
                };
                let is_dense = unset::is_dense(self.pass.module, base.element_type());
                let taint = self.source(site.clone(), is_dense, instruction);
                vec![self.leaf(build.select(is_unset, taint, build.int(32, 0))); components]
            }
            _ => (0..components)
                .map(|index| self.component(instruction, index))
                .collect(),
        }
    }

    fn component(&mut self, instruction: Value<'m>, index: usize) -> Part<'m> {
        use Opcode::*;
        let (build, operands) = (
            instruction.builder(),
            Vec::from_iter(instruction.operands()),
        );
        let opcode = instruction.opcode()?;
        let is_boolean = instruction.kind().scalar().integer_bits() == Some(1);
        match (opcode, &operands[..]) {
            (LLVMExtractElement, &[vector, at]) => self.part(vector, at.integer()? as usize),
            (LLVMInsertElement, &[rest, new, at]) => match at.integer()? as usize == index {
                true => self.part(new, 0),
                false => self.part(rest, index),
            },
            (LLVMShuffleVector, &[first, _]) => {
                let pick = instruction.mask().nth(index)??;
                self.part(operands[pick / count(first)], pick % count(first))
            }
            (LLVMBitCast, &[from]) => {
                let (old, new) = (count(from), count(instruction));
                self.all(
                    instruction,
                    from,
                    index * old / new..((index + 1) * old).div_ceil(new),
                )
            }
            (LLVMSelect, &[test, yes, no]) => {
                let doubt = self.part(test, index.min(count(test) - 1));
                let (yes, no) = (self.part(yes, index), self.part(no, index));
                let chosen = match yes.is_some() || no.is_some() {
                    true => self.choice(instruction, build.component(test, index), yes, no),
                    false => None,
                };
                // `unset && false` is a select too, and has one value.
                if is_boolean {
                    chosen
                } else {
                    self.either(instruction, doubt, chosen)
                }
            }
            (LLVMXor, &[a, b]) if is_boolean || b.is_constant() => {
                self.either(instruction, self.part(a, index), self.part(b, index))
            }
            // A set operand may decide the result, as when bit fields are written.
            (LLVMAnd | LLVMOr | LLVMXor | LLVMMul, &[a, b]) => {
                let (of_a, of_b) = (self.part(a, index), self.part(b, index));
                let mut result = self.both(instruction, of_a.clone(), of_b.clone());
                for (unset, other) in [(of_a, b), (of_b, a)] {
                    if unset.is_some() && (is_boolean || opcode == LLVMMul) {
                        let other = build.component(other, index);
                        let passes = match opcode {
                            LLVMOr => build.is_zero(other),
                            _ => build.is_nonzero(other),
                        };
                        let passed = match passes.integer() {
                            Some(constant) => unset.filter(|_| constant != 0),
                            None => self.choice(instruction, passes, unset, None),
                        };
                        result = self.either(instruction, result, passed);
                    }
                }
                result
            }
            (LLVMLoad | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMAlloca | LLVMExtractValue, _) => {
                None
            }
            (LLVMCall, _) if !instruction.callee().is_some_and(is_arithmetic) => None,
            _ => {
                let alike = operands
                    .iter()
                    .filter(|&&it| count(it) == count(instruction));
                let parts = Vec::from_iter(alike.map(|&it| self.part(it, index)));
                parts
                    .into_iter()
                    .reduce(|a, b| self.either(instruction, a, b))?
            }
        }
    }

    fn open_phi(&mut self, phi: Value<'m>) -> Vec<Part<'m>> {
        let start = phi
            .block()
            .and_then(Block::start)
            .expect("a block has an end");
        let entry = self.pass.start().builder();
        let variables = Vec::from_iter((0..count(phi)).map(|_| entry.variable(32, 1, 4)));
        let load = |&variable| self.leaf(start.builder().load(32, variable, 4));
        let parts = variables.iter().map(load).collect();
        self.phis.push((phi, variables));
        parts
    }

    fn close_phis(&self) {
        for (phi, variables) in &self.phis {
            for (from, value) in phi.incoming() {
                let build = flow::terminator(from).builder();
                for (index, &variable) in variables.iter().enumerate() {
                    let taint = self.part(value, index).map(|it| it.value);
                    build.store(taint.unwrap_or(build.int(32, 0)), variable, 4);
                }
            }
        }
    }

    fn test_uses(&mut self, instruction: Value<'m>, accesses: &[Access<'m>], is_field: bool) {
        let build = instruction.builder();
        let is_update = matches!(
            instruction.opcode(),
            Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg)
        );
        let operand = instruction.operands().last().filter(|_| is_update);
        let addresses = accesses.iter().map(|access| access.used.address);
        for used in addresses.chain(operand).chain(flow::condition(instruction)) {
            self.test(instruction, self.part(used, 0), 1);
        }
        let Some(Access { used, base, site }) = accesses.last().filter(|it| it.used.writes) else {
            return;
        };
        let written = instruction.stored_value().or(instruction.filler());
        let part = written.and_then(|value| self.all(instruction, value, 0..count(value)));
        let is_unset = part.as_ref().map(|part| build.is_nonzero(part.value));
        match site.origin {
            Origin::Private(_) => {
                let uses = self.pass.module.memory_uses(instruction);
                self.twins.write(self.pass, instruction, &uses, is_unset);
            }
            _ if used.is_block || site.is_atomic => {}
            // The pointer may be to private or local memory.
            Origin::Unknown => {}
            origin if self.pass.sites.is_local(origin) => {
                let site = Site {
                    role: Role::Spoil,
                    ..site.clone()
                };
                if let Some((is_unset, next)) = is_unset.zip(instruction.next_instruction()) {
                    let pointers = [used.address.into(), (*base).into()];
                    self.pass.watch(next, is_unset.into(), site, &pointers);
                }
            }
            _ if written.is_some_and(moves::is_computed) => self.test(instruction, part, 1),
            _ if is_field => {}
            _ => self.test(instruction, part, Taint::GRAVE),
        }
    }

    /// Has a use reported if its taint is at least `least`.
    fn test(&mut self, instruction: Value<'m>, part: Part<'m>, least: u32) {
        let is_new = |it: &Shade<'m>| !self.tested.contains(&it.value);
        let Some(Shade { value, .. }) = part.filter(is_new) else {
            return;
        };
        self.tested.extend((least == 1).then_some(value));
        let (build, site) = (
            instruction.builder(),
            self.pass.site(Role::Use, instruction),
        );
        let wanted = build.compare(LLVMIntUGE, value, build.int(32, least.into()));
        let taint = build.to_pointer(value);
        self.pass
            .watch(instruction, wanted.into(), site, &[taint.into()]);
    }
}

fn is_arithmetic(function: Value) -> bool {
    let name = function.name();
    // A funnel shift may drop all the bits of one operand.
    is_maths(function) || name.starts_with("llvm.") && !name.starts_with("llvm.fsh")
}
