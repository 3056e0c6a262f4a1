//! Joins one item's accesses to neighbouring addresses (the fields of a struct, the elements of a
//! `float4`), so that they become wide accesses and shuffles instead of one gather each.
//!
//! Loads move up to the first of their bundle and stores down to the last, never past an access
//! that may overlap. A bundle reads only between bytes that its loads read, and writes only what
//! its stores wrote. Volatile accesses to local memory, by which the lanes of a warp hand values to
//! each other, join only if nothing else comes between them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::analysis::address::Sum;
use crate::analysis::roots::Roots;
use crate::analysis::shape::Shapes;
use crate::ir::{Access, Builder, Function, Op, Rewrite, Type, Value};

/// The most fields in a bundle, and the most bytes in one lane's load or store.
pub const MOST_FIELDS: i64 = 4;
pub const ROW_BYTES: i64 = 16;
const MOST_OPEN_RUNS: usize = 32;

/// Accesses of one kind and size whose addresses differ by constants.
struct Run {
    address: Sum,
    stores: bool,
    size: i64,
    /// The constant of each address, with the access's position in its block.
    members: Vec<Member>,
    /// What may be stored while a run of loads is open, and so cannot be loaded early.
    written: Vec<Range<i64>>,
}

#[derive(Clone, Copy)]
struct Member {
    offset: i64,
    position: usize,
    access: Value,
}

/// Members that lie together, in the order of their addresses.
struct Bundle {
    members: Vec<Member>,
    size: i64,
}

pub fn bundle(function: &mut Function, shapes: &Shapes) {
    let roots = Roots::new(function);
    let mut bundles = FxHashMap::default();
    let mut fates = FxHashMap::default();
    for block in &function.blocks {
        for run in runs(function, shapes, &roots, &block.body) {
            let stores = run.stores;
            for bundle in run.into_bundles(function, shapes) {
                let by_position = bundle
                    .members
                    .iter()
                    .map(|m| (m.position, m.access, m.offset));
                let leader = if stores {
                    by_position.max()
                } else {
                    by_position.min()
                };
                fates.extend(bundle.members.iter().map(|member| (member.access, None)));
                bundles.extend(leader.map(|(_, access, offset)| (access, (bundle, offset))));
            }
        }
    }
    function.rewrite(|builder, value| {
        if let Some((bundle, offset)) = bundles.remove(&value) {
            let start = builder.function[value].args[0];
            let start = builder.offset_by(start, bundle.members[0].offset - offset);
            let loaded = bundle.emit(builder, start).into_iter();
            fates.extend(loaded.map(|(old, new)| (old, Some(new))));
        }
        match fates.get(&value) {
            None => Rewrite::Keep,
            Some(None) => Rewrite::Remove,
            Some(&Some(new)) => Rewrite::Replace(new),
        }
    });
}

fn runs(function: &Function, shapes: &Shapes, roots: &Roots, body: &[Value]) -> Vec<Run> {
    let (mut open, mut closed): (Vec<Run>, Vec<Run>) = Default::default();
    // Of the volatile access just before: whether it stores, and the address at which it ends.
    let mut volatile_end: Option<(bool, Sum)> = None;
    for (position, &access) in body.iter().enumerate() {
        let inst = &function[access];
        let is_in_step =
            |how: Access| how.ordering.is_none() && roots.is_scratch(function, inst.args[0]);
        // Stores of different lanes that overlap would change their order.
        let is_apart = || (shapes[inst.args[0]].stride()).is_some_and(|it| it >= ROW_BYTES);
        let (stores, is_volatile) = match inst.op {
            Op::Load(how) if how.is_plain() || is_in_step(how) => (false, how.volatile),
            Op::Store(how) if how.is_plain() || is_in_step(how) && is_apart() => {
                (true, how.volatile)
            }
            ref op => {
                if op.has_effect() {
                    closed.append(&mut open);
                }
                continue;
            }
        };
        let ty = function.accessed_type(access);
        let size = i64::from(ty.bytes());
        let address = Sum::of(function, inst.args[0], &|_| true);
        let (offset, bytes) = (address.constant, span(address.constant, size));
        let end = Sum {
            constant: bytes.end,
            ..address.clone()
        };
        let before = std::mem::replace(&mut volatile_end, is_volatile.then_some((stores, end)));
        let goes_on = before.map_or(!is_volatile, |(stored, end)| {
            is_volatile && stored == stores && end.is_beside(&address) && end.constant == offset
        });
        if !goes_on {
            closed.append(&mut open);
        }
        closed.extend(
            open.extract_if(.., |run| match run.address.is_beside(&address) {
                true => !run.admits(stores, &bytes),
                false => {
                    (run.stores || stores)
                        && roots.may_alias(function, run.address.root, address.root)
                }
            }),
        );
        let stride = shapes[inst.args[0]].stride().map(i64::unsigned_abs);
        if !ty.is_regular() || size > 8 || stride.is_some_and(|stride| stride <= size as u64) {
            continue;
        }
        let member = Member {
            offset,
            position,
            access,
        };
        let fits = |run: &&mut Run| {
            (run.stores, run.size) == (stores, size) && run.address.is_beside(&address)
        };
        match open.iter_mut().find(fits) {
            Some(run) => run.members.push(member),
            None => open.push(Run {
                written: pending_stores(&open, &address),
                address,
                stores,
                size,
                members: vec![member],
            }),
        }
        closed.extend(open.drain(..open.len().saturating_sub(MOST_OPEN_RUNS)));
    }
    closed.extend(open);
    closed
}

/// The bytes beside `address` whose stores have been passed, but may yet move down.
fn pending_stores(open: &[Run], address: &Sum) -> Vec<Range<i64>> {
    let runs = open
        .iter()
        .filter(|run| run.stores && run.address.is_beside(address));
    runs.flat_map(|run| {
        run.members
            .iter()
            .map(|member| span(member.offset, run.size))
    })
    .collect()
}

fn span(offset: i64, size: i64) -> Range<i64> {
    offset..offset.saturating_add(size)
}

impl Run {
    /// Whether the run can stay open past an access beside it.
    fn admits(&mut self, stores: bool, bytes: &Range<i64>) -> bool {
        let overlaps = |other: &Range<i64>| other.start < bytes.end && bytes.start < other.end;
        match (self.stores, stores) {
            (true, _) => !self
                .members
                .iter()
                .any(|m| overlaps(&span(m.offset, self.size))),
            (false, false) => !self.written.iter().any(overlaps),
            (false, true) => {
                self.written.push(bytes.clone());
                true
            }
        }
    }

    fn into_bundles(mut self, function: &Function, shapes: &Shapes) -> Vec<Bundle> {
        let size = self.size;
        let address = function[self.members[0].access].args[0];
        let stride = shapes[address].stride();
        let dense = stride.filter(|&s| s > 0 && s % size == 0 && s / size <= MOST_FIELDS);
        let longest = if self.stores { ROW_BYTES } else { i64::MAX };
        let window = dense.unwrap_or(longest.min(MOST_FIELDS * size));
        self.members.sort_by_key(|member| member.offset);
        let mut bundles: Vec<Bundle> = Vec::new();
        for member in self.members {
            let joins = |bundle: &&mut Bundle| {
                let distance = member.offset.saturating_sub(bundle.members[0].offset);
                let has_no_gap = distance == size * bundle.members.len() as i64;
                distance < window && distance % size == 0 && (has_no_gap || !self.stores)
            };
            match bundles.last_mut().filter(joins) {
                Some(bundle) => bundle.members.push(member),
                None => bundles.push(Bundle {
                    members: vec![member],
                    size,
                }),
            }
        }
        // Of three narrow fields, such as a pixel's, two still make one integer.
        for bundle in bundles.iter_mut().filter(|_| size < 4 && dense.is_none()) {
            if bundle.count() == 3 {
                bundle.members.pop();
            }
        }
        bundles.retain(|b| b.count() > 1 && (size >= 4 || dense.is_some() || b.packed().is_some()));
        bundles
    }
}

impl Bundle {
    fn field(&self, member: &Member) -> usize {
        ((member.offset - self.members[0].offset) / self.size) as usize
    }

    fn count(&self) -> usize {
        self.members.last().map_or(0, |last| self.field(last) + 1)
    }

    /// The integer that holds all of its narrow fields, which shifts take apart better than shuffles.
    fn packed(&self) -> Option<Type> {
        let ty = Type::Int(8 * self.size as u32 * self.count() as u32);
        (self.size < 4 && ty.is_regular()).then_some(ty)
    }

    /// Makes the joint access, and returns what replaces each load.
    fn emit(&self, builder: &mut Builder, start: Value) -> Vec<(Value, Value)> {
        let first = self.members[0].access;
        let ty = match builder.function.accessed_type(first) {
            Type::Ptr => Type::I64,
            ty => ty,
        };
        let access = Access::plain(1);
        if let Op::Store(_) = builder.function[first].op {
            let stored =
                |member: &Member| builder.reinterpret(builder.function[member.access].args[1], ty);
            let fields: Vec<_> = self.members.iter().map(stored).collect();
            let fields = builder.repack(&fields, self.packed().unwrap_or(ty));
            builder.store(access, start, &fields);
            return Vec::new();
        }
        let fields = if let Some(packed) = self.packed() {
            let whole = builder.push(Op::Load(access), packed, &[start]);
            builder.repack(&[whole], ty)
        } else {
            let op = Op::LoadFields(access, ty, self.count() as u32);
            let load = builder.push(op, Type::Void, &[start]);
            (0..self.count())
                .map(|field| builder.push(Op::Extract(field), ty, &[load]))
                .collect()
        };
        let replacement = |member: &Member| {
            let (field, ty) = (fields[self.field(member)], builder.ty(member.access));
            (member.access, builder.reinterpret(field, ty))
        };
        self.members.iter().map(replacement).collect()
    }
}
