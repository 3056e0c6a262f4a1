//! Which lanes of a value are a constant distance apart, where its shape says only that it varies.
//!
//! The ids of a chunk that spans several rows of its group are like that, and so is `2 * y + x % 2`.
//! The lanes fall into *classes*. A lane's value is its class's base plus its own constant offset,
//! wrapping in its type. As for a linear value, that holds of the inactive lanes too.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::cfg::Cfg;
use super::shape::Shapes;
use crate::ir::{Binary, Cast, Function, Inst, Op, PerValue, Type, Value};

/// After so many sweeps, nothing is known of any phi.
const MOST_SWEEPS: u32 = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Lanes {
    /// Each lane's class, named by its first lane, and its offset.
    pub places: Vec<(usize, i64)>,
    /// How many low bits of every base are zero. At 64 the offsets are the values.
    pub zeros: u32,
}

pub struct Offsets {
    /// Of the values that are not uniform, unless nothing is known.
    known: PerValue<Option<Lanes>>,
}

/// Names each lane's class by the first lane that has the same key.
pub fn classes<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut first = FxHashMap::default();
    let name = |(lane, key)| *first.entry(key).or_insert(lane);
    keys.enumerate().map(name).collect()
}

impl Offsets {
    /// Takes the phi of a loop to stay as it starts, until its back edge shows otherwise.
    pub fn of(function: &Function, cfg: &Cfg, shapes: &Shapes) -> Offsets {
        let (known, blends) = (function.per_value(None), shapes.blends(function, cfg));
        let mut this = Offsets { known };
        let mut node_of = vec![0; function.blocks.len()];
        (cfg.nodes()).for_each(|node| node_of[cfg.blocks[node].index()] = node);
        for sweep in 0..=MOST_SWEEPS {
            let mut changed = false;
            for node in cfg.nodes() {
                let block = cfg.block(function, node);
                for &phi in &block.phis {
                    let edges = || (function.incoming(phi)).map(|(b, v)| (node_of[b.index()], v));
                    let seen = edges().filter(|&(from, _)| sweep > 0 || from < node);
                    let operands = seen.map(|(_, operand)| this.get(function, shapes, operand));
                    let before = (sweep > 0).then(|| this.known[phi].clone());
                    let joined = (before.into_iter().chain(operands))
                        .reduce(|a, b| Some(a?.join(&b?, function[phi].ty)))
                        .filter(|_| !blends[cfg.blocks[node]] && sweep < MOST_SWEEPS);
                    let joined = joined.flatten().filter(Lanes::says_something);
                    changed |= this.known[phi] != joined;
                    this.known[phi] = joined;
                }
                for &value in &block.body {
                    this.known[value] = this.of_instruction(function, shapes, value);
                }
            }
            if !changed {
                break;
            }
        }
        this
    }

    pub fn get(&self, function: &Function, shapes: &Shapes, value: Value) -> Option<Lanes> {
        let ty = function[value].ty;
        let in_line = |start: i64, stride: i64, zeros| {
            let offset = |lane: u32| start.wrapping_add(stride.wrapping_mul(lane.into()));
            Lanes::new(
                ty,
                zeros,
                (0..shapes.width()).map(|lane| ((), offset(lane))),
            )
        };
        match (function.constant(value), shapes[value].exact()) {
            _ if ty.bits() > 64 => None,
            (Some(constant), _) => Some(in_line(constant, 0, 64)),
            (None, None) => self.known[value].clone(),
            (None, Some(linear)) => (self.known[value].clone().filter(Lanes::is_one_class))
                .or_else(|| Some(in_line(0, linear.stride, linear.zeros))),
        }
    }

    fn of_instruction(&self, function: &Function, shapes: &Shapes, value: Value) -> Option<Lanes> {
        let inst = &function[value];
        let is_known = |&arg: &Value| shapes[arg].exact().is_some() || self.known[arg].is_some();
        // An indexed or tiled address depends on more than its operands.
        let is_plain = inst.op.is_pure() && !matches!(inst.op, Op::Indexed(_) | Op::Tiled(_));
        let is_integer = !inst.ty.is_float() && inst.ty.bits() <= 64;
        if !is_plain || !is_integer || shapes[value].is_uniform() || !inst.args.iter().all(is_known)
        {
            return None;
        }
        let operands = inst.args.iter().map(|&arg| self.get(function, shapes, arg));
        let operands: Vec<_> = operands.collect::<Option<_>>()?;
        let lanes = rule(function, inst, &operands).unwrap_or_else(|| alike(inst, &operands));
        Some(lanes).filter(Lanes::says_something)
    }
}

impl Lanes {
    /// Lanes with equal keys share a base.
    fn new<K: Hash + Eq>(ty: Type, zeros: u32, lanes: impl Iterator<Item = (K, i64)>) -> Lanes {
        let (keys, offsets): (Vec<_>, Vec<_>) = lanes.unzip();
        let is_constant = zeros >= ty.bits();
        let classes = classes(keys.into_iter().map(|key| (!is_constant).then_some(key)));
        let offsets = offsets.into_iter().map(|offset| ty.wrap(offset));
        Lanes {
            places: classes.into_iter().zip(offsets).collect(),
            zeros: if is_constant { 64 } else { zeros },
        }
    }

    pub fn is_constant(&self) -> bool {
        self.zeros == 64
    }

    /// Whether each offset lies in the bits that are zero in its base, so that none carries.
    pub fn is_aligned(&self) -> bool {
        !self.is_constant() && self.split().all(|((_, high), _)| high == 0)
    }

    fn is_one_class(&self) -> bool {
        self.places.iter().all(|place| place.0 == 0)
    }

    fn says_something(&self) -> bool {
        (self.places.iter().enumerate()).any(|(lane, place)| place.0 != lane)
    }

    /// The value that all lanes are known to have.
    fn number(&self) -> Option<i64> {
        let (first, rest) = self.places.split_first()?;
        (self.is_constant() && rest.iter().all(|place| place == first)).then_some(first.1)
    }

    /// How many low bits are zero in every lane.
    fn common_zeros(&self) -> u32 {
        (self.places.iter()).fold(self.zeros, |zeros, place| {
            zeros.min(place.1.trailing_zeros())
        })
    }

    /// Each lane's class and the high part of its offset, and the part below `zeros`.
    fn split(&self) -> impl Iterator<Item = ((usize, i64), i64)> + '_ {
        let high = (-1i64).unbounded_shl(self.zeros);
        (self.places.iter()).map(move |&(class, offset)| ((class, offset & high), offset & !high))
    }

    fn map(&self, ty: Type, zeros: u32, offset: impl Fn(i64) -> i64) -> Lanes {
        let lanes = self.places.iter().map(|place| (place.0, offset(place.1)));
        Lanes::new(ty, zeros, lanes)
    }

    fn sum(&self, other: &Lanes, ty: Type, add: fn(i64, i64) -> i64) -> Lanes {
        let pairs = self.places.iter().zip(&other.places);
        let lanes = pairs.map(|(a, b)| ((a.0, b.0), add(a.1, b.1)));
        Lanes::new(ty, self.zeros.min(other.zeros), lanes)
    }

    /// What holds of both, in the offsets of the first.
    fn join(&self, other: &Lanes, ty: Type) -> Lanes {
        let gaps = self.sum(other, ty, i64::wrapping_sub);
        let offsets = self.places.iter().map(|place| place.1);
        Lanes::new(ty, gaps.common_zeros(), gaps.places.iter().zip(offsets))
    }

    /// An operation with a constant acts on the low parts and on the rest separately.
    fn bitwise(&self, binary: Binary, ty: Type, constant: i64) -> Lanes {
        let apply = |a: i64, b: i64| match binary {
            Binary::And => a & b,
            Binary::Or => a | b,
            _ => a ^ b,
        };
        let high = (-1i64).unbounded_shl(self.zeros);
        let low = |part| apply(part, constant) & !high;
        let neutral = if binary == Binary::And { high } else { 0 };
        if constant & high == neutral {
            return self.map(ty, self.zeros, |offset| offset & high | low(offset));
        }
        let zeros = match binary {
            Binary::And => (constant & high).trailing_zeros(),
            _ => self.zeros,
        };
        Lanes::new(ty, zeros, self.split().map(|(key, part)| (key, low(part))))
    }

    fn shifted_right(&self, ty: Type, count: u32, signed: bool) -> Lanes {
        if self.is_constant() {
            return self.map(ty, 64, |number| match signed {
                true => number >> count,
                false => (unsigned(number, ty) as u64 >> count) as i64,
            });
        }
        let lanes = self.split().map(|(key, low)| (key, low >> count));
        Lanes::new(ty, self.zeros.saturating_sub(count), lanes)
    }

    fn extended(&self, from: Type, to: Type, signed: bool) -> Lanes {
        match (self.is_constant(), signed) {
            (true, true) => self.clone(),
            (true, false) => self.map(to, 64, |number| unsigned(number, from)),
            (false, _) => Lanes::new(to, self.zeros, self.split()),
        }
    }
}

pub fn unsigned(number: i64, ty: Type) -> i64 {
    number & !(-1i64).unbounded_shl(ty.bits())
}

/// For the operations that keep distances.
fn rule(function: &Function, inst: &Inst, operands: &[Lanes]) -> Option<Lanes> {
    let ty = inst.ty;
    let scaled = |lanes: &Lanes, factor: i64| {
        let zeros = lanes.zeros + factor.trailing_zeros();
        lanes.map(ty, zeros, |offset| offset.wrapping_mul(factor))
    };
    let count = |lanes: &Lanes| {
        u32::try_from(lanes.number()?)
            .ok()
            .filter(|&n| n < ty.bits())
    };
    Some(match (&inst.op, operands) {
        (Op::PtrAdd | Op::Binary(Binary::Add, _), [a, b]) => a.sum(b, ty, i64::wrapping_add),
        (Op::Binary(Binary::Sub, _), [a, b]) => a.sum(b, ty, i64::wrapping_sub),
        (Op::Binary(Binary::Mul, _), [a, b]) => scaled(a, b.number()?),
        (Op::Binary(Binary::Shl, _), [a, b]) => scaled(a, 1 << count(b)?),
        (&Op::Binary(binary @ (Binary::LShr | Binary::AShr), _), [a, b]) => {
            a.shifted_right(ty, count(b)?, binary.is_signed())
        }
        (&Op::Binary(binary @ (Binary::And | Binary::Or | Binary::Xor), _), [a, b]) => {
            a.bitwise(binary, ty, b.number()?)
        }
        (Op::Cast(Cast::Trunc) | Op::Freeze, [a]) => a.map(ty, a.zeros, |offset| offset),
        (Op::Cast(cast @ (Cast::SExt | Cast::ZExt)), [a]) => {
            a.extended(function[inst.args[0]].ty, ty, *cast == Cast::SExt)
        }
        _ => return None,
    })
}

/// Lanes with equal operands have equal results.
fn alike(inst: &Inst, operands: &[Lanes]) -> Lanes {
    let zeros = match inst.op {
        Op::Binary(Binary::Mul, _) => operands.iter().map(Lanes::common_zeros).sum(),
        _ => 0,
    };
    let key = |lane: usize| Vec::from_iter(operands.iter().map(|operand| operand.places[lane]));
    let lanes = (0..operands[0].places.len()).map(|lane| (key(lane), 0));
    Lanes::new(inst.ty, zeros, lanes)
}
