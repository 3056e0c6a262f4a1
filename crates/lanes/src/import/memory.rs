//! Imports addresses, private variables and accesses.

use smallvec::smallvec;
use ursa_llvm::{self as llvm, Opcode};

use super::{Importer, Parts, Unsupported, types};
use crate::ir::{AbiType, Access, Cast, Op, Ordering, Predicate, RmwOp, Source, Type, Value};
use crate::{Declined, Result};

/// What memory holds of so many scalars. A vector such as `<24 x i1>` is packed, and goes by bytes.
fn in_memory(ty: Type, count: u64) -> (Type, u64) {
    match count == 1 || ty.is_regular() {
        true => (ty, count),
        false => (Type::Int(8), (count * u64::from(ty.bits())).div_ceil(8)),
    }
}

impl<'a> Importer<'a> {
    pub(super) fn element_pointer(&mut self, inst: llvm::Value<'a>) -> Result<Parts> {
        let operands = self.operands(inst)?;
        let count = inst.kind().member_count().unwrap_or(1) as usize;
        let address = |lane: usize| {
            let scalars: Parts = operands.iter().map(|it| it[lane % it.len()]).collect();
            self.address(inst.element_type(), &scalars)
        };
        let addresses: Option<Parts> = (0..count).map(address).collect();
        Ok(addresses.ok_or(Unsupported::Operand)?)
    }

    /// Of a pointer to `ty`, and indices.
    fn address(&mut self, mut ty: llvm::Type<'a>, operands: &[Value]) -> Option<Value> {
        let (mut pointer, builder) = (operands[0], &mut self.builder);
        for (depth, &index) in operands[1..].iter().enumerate() {
            if depth > 0 && ty.is_struct() {
                let offset;
                (offset, ty) = self.layout.member(ty, builder.function.constant(index)?)?;
                pointer = builder.offset_by(pointer, offset as i64);
                continue;
            }
            if depth > 0 {
                ty = self.layout.member(ty, 0)?.1;
            }
            let index = builder.resize(Cast::SExt, index, Type::I64);
            pointer = builder.element(pointer, index, self.layout.size(ty) as i64);
        }
        Some(pointer)
    }

    pub(super) fn alloca(&mut self, inst: llvm::Value<'a>) -> Result<Parts> {
        let count = inst.operands().next().and_then(llvm::Value::integer);
        let count = count.ok_or(Declined::UnboundedStack)? as u64;
        let op = Op::Alloca {
            bytes: self.layout.size(inst.element_type()).saturating_mul(count),
            align: inst.alignment() as u32,
        };
        Ok(smallvec![self.builder.push(op, Type::Ptr, &[])])
    }

    /// The address and the access for each of so many neighbours of one type, from `start` on.
    fn accesses(
        &mut self,
        inst: llvm::Value<'a>,
        pointer: Value,
        start: u64,
        (ty, count): (Type, u64),
    ) -> Result<Vec<(Value, Access)>> {
        let ordering = Ordering::import(inst.ordering());
        if ordering.is_some() && count > 1 {
            return Err(Unsupported::AtomicVector.into());
        }
        let offsets = (0..count).map(|index| start + index * u64::from(ty.bytes()));
        let accesses = offsets.map(|offset| {
            let access = Access {
                align: 1 << (inst.alignment() | offset).trailing_zeros(),
                volatile: inst.is_volatile(),
                ordering,
            };
            (self.builder.offset_by(pointer, offset as i64), access)
        });
        Ok(accesses.collect())
    }

    pub(super) fn load(&mut self, inst: llvm::Value<'a>, result: &AbiType) -> Result<Parts> {
        let (pointer, mut parts) = (self.scalar(inst, 0)?, Parts::new());
        for (start, element, count) in result.runs() {
            let stored @ (ty, _) = in_memory(element, count);
            let accesses = self.accesses(inst, pointer, start, stored)?;
            let load = |(address, access)| match self.argument_offset(address) {
                Some(offset) => self.builder.function.source(Source::Argument(offset), ty),
                None => self.builder.push(Op::Load(access), ty, &[address]),
            };
            let loaded: Parts = accesses.into_iter().map(load).collect();
            parts.extend_from_slice(&self.builder.repack(&loaded, element)[..count as usize]);
        }
        Ok(parts)
    }

    pub(super) fn store(&mut self, inst: llvm::Value<'a>) -> Result<Parts> {
        let value = inst.operands().next().ok_or(Unsupported::Operand)?;
        let (mut parts, pointer) = (self.value(value)?.into_iter(), self.scalar(inst, 1)?);
        for (start, element, count) in self.type_of(value)?.runs() {
            let stored @ (ty, _) = in_memory(element, count);
            let run: Parts = parts.by_ref().take(count as usize).collect();
            let accesses = self.accesses(inst, pointer, start, stored)?;
            for (part, (address, access)) in self.builder.repack(&run, ty).into_iter().zip(accesses)
            {
                // A store to the argument block only told LLVM what is there already.
                if self.argument_offset(address).is_none() {
                    self.builder.store(access, address, &[part]);
                }
            }
        }
        Ok(Parts::new())
    }

    fn argument_offset(&self, address: Value) -> Option<u64> {
        let inst = &self.builder.function[address];
        match inst.op {
            Op::Source(Source::Arguments) => Some(0),
            Op::PtrAdd => {
                let bytes = self.builder.function.constant(inst.args[1])?;
                self.argument_offset(inst.args[0])?
                    .checked_add_signed(bytes)
            }
            _ => None,
        }
    }

    /// An `atomicrmw`, a `cmpxchg` or a fence.
    pub(super) fn atomic(&mut self, inst: llvm::Value<'a>, opcode: Opcode) -> Result<Parts> {
        let import = |ordering| Ordering::import(ordering).ok_or(Unsupported::Instruction(opcode));
        let operands = self.operands(inst)?;
        let args: Parts = operands.iter().flatten().copied().collect();
        let builder = &mut self.builder;
        Ok(match opcode {
            _ if args.len() > operands.len() => return Err(Unsupported::AtomicVector.into()),
            Opcode::LLVMAtomicRMW => {
                let code = inst.atomic_op();
                let update = RmwOp::import(code).ok_or(Unsupported::Atomic(code))?;
                let op = Op::AtomicRmw(update, import(inst.ordering())?);
                smallvec![builder.push(op, types::element(inst)?, &args)]
            }
            Opcode::LLVMAtomicCmpXchg => {
                let [success, failure] = inst.exchange_orderings().map(import);
                let op = Op::CompareExchange(success?, failure?);
                let old = builder.push(op, builder.ty(args[1]), &args);
                smallvec![old, builder.compare(Predicate::Eq, old, args[1])]
            }
            _ => {
                let op = match inst.is_compiler_fence() {
                    true => Op::CompilerFence,
                    false => Op::Fence(import(inst.ordering())?),
                };
                builder.push(op, Type::Void, &[]);
                Parts::new()
            }
        })
    }
}
