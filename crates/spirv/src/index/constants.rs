//! Constants, with specialisation applied, and the operations on their structure.

use spirv::Op;

use super::{Index, Step};
use crate::binary::{Id, Instruction, Operands};
use crate::constant::{Constant, Data};
use crate::error::{Problem, Result, require};
use crate::expect::Expect;
use crate::limits;
use ursa_ir::bits::sign_extend;
use ursa_ir::{Kind, Type};

/// The component of a shuffle that may be anything.
pub(crate) const ANY_COMPONENT: u32 = u32::MAX;

impl Index {
    pub fn constant(&self, id: Id) -> Result<&Constant> {
        let constant = self.constants.get(&id);
        constant.ok_or(Problem::wrong_kind(id, "a constant"))
    }

    /// The value of an integer constant, zero-extended.
    pub fn integer(&self, id: Id) -> Result<u64> {
        let constant = self.constant(id)?;
        constant.ty.expect_scalar(Kind::Int)?;
        constant.bits().ok_or(Problem::wrong_kind(id, "a number"))
    }

    pub(super) fn add_constant(&mut self, op: Op, instruction: Instruction) -> Result<()> {
        type Reader = fn(&mut Index, Op, Type, Operands) -> Result<Constant>;
        let read: Reader = match op {
            Op::Undef => |_, _, ty, _| {
                Ok(Constant {
                    ty,
                    data: Data::Undefined,
                })
            },
            Op::ConstantNull => |_, _, ty, _| {
                Ok(Constant {
                    ty,
                    data: Data::Zero,
                })
            },
            Op::ConstantTrue | Op::SpecConstantTrue => {
                |_, _, _, _| Ok(Constant::scalar(Type::BOOL, 1))
            }
            Op::ConstantFalse | Op::SpecConstantFalse => {
                |_, _, _, _| Ok(Constant::scalar(Type::BOOL, 0))
            }
            Op::Constant | Op::SpecConstant => |_, _, ty, operands| number(ty, operands),
            Op::ConstantComposite | Op::SpecConstantComposite => Self::composite,
            Op::ConstantSampler => |_, _, _, operands| sampler(operands),
            Op::ConstantFunctionPointerINTEL => |_, _, ty, mut operands| {
                Ok(Constant::address(
                    ty.expect_kind(Kind::Pointer)?,
                    operands.word()?,
                    0,
                ))
            },
            Op::SpecConstantOp => Self::operation,
            _ => return Err(Problem::UnsupportedInstruction),
        };
        let mut operands = instruction.operands;
        let [type_id, id] = operands.words()?;
        self.claim(id)?;
        let ty = self.types.get(type_id)?.ty;
        let mut constant = read(self, op, ty, operands)?;
        constant.ty.expect(ty)?;
        constant.ty = ty;
        match op {
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                self.specialise(id, &mut constant, self.types.get(type_id)?.size as usize)?;
            }
            Op::ConstantFunctionPointerINTEL => {
                self.address_taken
                    .push((operands.word()?, instruction.word));
            }
            _ => {}
        }
        self.constants.insert(id, constant);
        Ok(())
    }

    fn specialise(&self, id: Id, constant: &mut Constant, size: usize) -> Result<()> {
        let spec_id = self.annotations.of(id).spec_id;
        let given = spec_id.and_then(|id| self.options.spec_values.get_key_value(&id));
        let Some((&id, bytes)) = given else {
            return Ok(());
        };
        if bytes.len() != size {
            let given = bytes.len();
            return Err(Problem::SpecValueSize { id, size, given });
        }
        *constant = match constant.ty == Type::BOOL {
            true => Constant::scalar(constant.ty, bytes[0].min(1).into()),
            false => Constant::from_bytes(constant.ty, bytes.iter().copied()),
        };
        Ok(())
    }

    pub(super) fn next_constant(&self, operands: &mut Operands) -> Result<Constant> {
        self.constant(operands.word()?).cloned()
    }

    fn composite(&mut self, _: Op, ty: Type, mut operands: Operands) -> Result<Constant> {
        let parts = operands.rest().iter().map(|&id| self.constant(id).cloned());
        let parts: Vec<Constant> = parts.collect::<Result<_>>()?;
        self.types
            .check_parts(ty, parts.iter().map(|part| part.ty))?;
        Ok(Constant::composite(ty, parts))
    }

    /// Evaluates an `OpSpecConstantOp`.
    fn operation(&mut self, _: Op, ty: Type, mut operands: Operands) -> Result<Constant> {
        let op = operands.enumerant(Op::from_u32, "opcode")?;
        let first = self.next_constant(&mut operands)?;
        match op {
            Op::CompositeExtract => {
                let mut path = operands.rest().iter();
                path.try_fold(first, |whole, &index| self.part(&whole, index.into()))
            }
            Op::CompositeInsert => {
                let whole = self.next_constant(&mut operands)?;
                self.insert(first, &whole, operands.rest())
            }
            Op::VectorShuffle => self.shuffle(ty, &first, operands),
            Op::Select if first.ty == Type::BOOL => {
                let yes = self.next_constant(&mut operands)?;
                let no = self.next_constant(&mut operands)?;
                no.ty.expect(yes.ty)?;
                Ok(if first.bits() == Some(1) { yes } else { no })
            }
            Op::AccessChain | Op::InBoundsAccessChain => self.chain(ty, &first, false, operands),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                self.chain(ty, &first, true, operands)
            }
            _ => self.fold(op, ty, first, operands),
        }
    }

    fn part(&self, whole: &Constant, index: u64) -> Result<Constant> {
        let ty = self.types.part_of(whole.ty, index)?;
        match &whole.data {
            Data::Composite { parts, .. } => Ok(parts[index as usize].clone()),
            data => Ok(Constant {
                ty,
                data: data.clone(),
            }),
        }
    }

    /// The parts of a composite, null and undefined ones too.
    pub(super) fn parts(&mut self, whole: &Constant) -> Result<Vec<Constant>> {
        let length = self.types.length_of(whole.ty)?;
        limits::FOLDED_ELEMENTS.spend(&mut self.folded_elements, length)?;
        (0..length).map(|index| self.part(whole, index)).collect()
    }

    fn insert(&mut self, new: Constant, whole: &Constant, path: &[u32]) -> Result<Constant> {
        let Some((&index, path)) = path.split_first() else {
            return new.ty.expect(whole.ty).map(|()| new);
        };
        let old = self.part(whole, index.into())?;
        let mut parts = self.parts(whole)?;
        parts[index as usize] = self.insert(new, &old, path)?;
        Ok(Constant::composite(whole.ty, parts))
    }

    fn shuffle(&mut self, ty: Type, first: &Constant, mut operands: Operands) -> Result<Constant> {
        let second = self.next_constant(&mut operands)?;
        let sources = [self.parts(first)?, self.parts(&second)?].concat();
        let pick = |&index: &u32| {
            let index = if index == ANY_COMPONENT { 0 } else { index };
            let source = sources.get(index as usize).cloned();
            source.ok_or(Problem::Invalid("a component is outside both vectors"))
        };
        let parts: Vec<Constant> = operands.rest().iter().map(pick).collect::<Result<_>>()?;
        self.types
            .check_parts(ty, parts.iter().map(|part| part.ty))?;
        Ok(Constant::composite(ty, parts))
    }

    /// Evaluates an access chain, whose first index may be of whole `elements`.
    fn chain(
        &self,
        ty: Type,
        base: &Constant,
        elements: bool,
        mut operands: Operands,
    ) -> Result<Constant> {
        let signed = |id| Ok(sign_extend(self.integer(id)?, self.constant(id)?.ty.bits));
        let mut current = self.types.pointer(base.ty)?.pointee;
        let mut moved = 0i64;
        if elements {
            let stride = self.types.sized(current)?.size as i64;
            moved = stride.wrapping_mul(signed(operands.word()?)?);
        }
        for &id in operands.rest() {
            let (index, step);
            index = signed(id)?;
            (current, step) = self.types.step(current, Some(index as u64))?;
            moved = moved.wrapping_add(match step {
                Step::Offset(bytes) => bytes as i64,
                Step::Stride(bytes) => index.wrapping_mul(bytes as i64),
            });
        }
        Ok(base.moved(ty.expect_kind(Kind::Pointer)?, moved))
    }
}

fn number(ty: Type, mut operands: Operands) -> Result<Constant> {
    ty.expect_that(ty.is_number() && !ty.is_vector(), "a scalar number")?;
    let literal = operands.number(ty.bits)?;
    require(operands.is_empty(), "the literal is wider than its type")?;
    Ok(Constant::from_literal(ty, literal))
}

/// Encodes a sampler as OpenCL C does.
fn sampler(mut operands: Operands) -> Result<Constant> {
    let [addressing, normalised, linear] = operands.words()?;
    let known = addressing <= 4 && normalised <= 1 && linear <= 1;
    require(known, "a mode of the sampler is unknown")?;
    let bits = normalised | addressing << 1 | 0x10 << linear;
    Ok(Constant::scalar(Type::of(Kind::Sampler), bits.into()))
}
