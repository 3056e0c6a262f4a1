//! Reads arithmetic and memory instructions.

use smallvec::smallvec;

use super::cursor::Cursor;
use super::{AbiType, Parts, Reader};
use crate::Result;
use crate::ir::{
    Access, Binary, Cast, FloatOp, NoWrap, Op, Ordering, Predicate, RmwOp, Source, Type, Value,
};

pub const FAST_MATH: &[&str] = &[
    "fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc",
];

/// The fast-math flags that we keep, each after a space. `nnan` and `ninf` go, since they would
/// turn whatever an inactive lane holds into poison.
pub fn fast_math(cursor: &mut Cursor) -> String {
    let kept = cursor.flags(FAST_MATH).into_iter().map(|flag| match flag {
        "fast" => " nsz arcp contract afn reassoc".to_owned(),
        "nnan" | "ninf" => String::new(),
        _ => format!(" {flag}"),
    });
    kept.collect()
}

impl<'a> Reader<'a> {
    pub(super) fn instruction(&mut self, opcode: &str, cursor: &mut Cursor<'a>) -> Result<Parts> {
        if let Some(binary) = Binary::parse(opcode) {
            return self.binary(binary, cursor);
        }
        if let Some(arithmetic) = FloatOp::parse(opcode) {
            return self.arithmetic(arithmetic, cursor);
        }
        if let Some(cast) = Cast::parse(opcode) {
            return self.cast(cast, cursor);
        }
        match opcode {
            "icmp" => {
                cursor.eat("samesign");
                let predicate = cursor.parse(Predicate::parse)?;
                self.same_typed(Op::Compare(predicate), Some(Type::BOOL), cursor)
            }
            "freeze" => self.same_typed(Op::Freeze, None, cursor),
            "select" => self.select(cursor),
            "getelementptr" => self.element_pointer(cursor),
            "alloca" => self.alloca(cursor),
            "load" => self.load(cursor),
            "store" => self.store(cursor),
            "atomicrmw" => self.update(cursor),
            "cmpxchg" => self.compare_exchange(cursor),
            "fence" => {
                let one_thread = cursor.eat("syncscope");
                cursor.skip_parentheses();
                let ordering = cursor.parse(Ordering::parse)?;
                let op = if one_thread {
                    Op::CompilerFence
                } else {
                    Op::Fence(ordering)
                };
                self.builder().push(op, Type::Void, &[]);
                Ok(Parts::new())
            }
            "call" => self.call(cursor),
            "tail" | "notail" => cursor.expect("call").and_then(|()| self.call(cursor)),
            _ => self.composite(opcode, cursor),
        }
    }

    /// Applies `op` to each scalar of the operands. The result has their type unless `ty` is given.
    pub(super) fn elementwise(&mut self, op: Op, ty: Option<Type>, operands: &[Parts]) -> Parts {
        (0..operands[0].len())
            .map(|index| {
                let args: Parts = operands.iter().map(|parts| parts[index]).collect();
                let ty = ty.unwrap_or(self.function[args[0]].ty);
                self.builder().push(op.clone(), ty, &args)
            })
            .collect()
    }

    /// An instruction whose operands follow one type.
    fn same_typed(&mut self, op: Op, ty: Option<Type>, cursor: &mut Cursor<'a>) -> Result<Parts> {
        let (layout, first) = self.typed(cursor)?;
        let mut operands = vec![first];
        while cursor.another_operand() {
            operands.push(self.operand(cursor, &layout)?);
        }
        Ok(self.elementwise(op, ty, &operands))
    }

    fn binary(&mut self, binary: Binary, cursor: &mut Cursor<'a>) -> Result<Parts> {
        let flags = cursor.flags(&["nsw", "nuw", "exact", "disjoint"]);
        let op = if flags.contains(&"disjoint") {
            Op::Binary(
                Binary::Add,
                NoWrap {
                    signed: true,
                    unsigned: true,
                },
            )
        } else {
            let (signed, unsigned) = (flags.contains(&"nsw"), flags.contains(&"nuw"));
            Op::Binary(binary, NoWrap { signed, unsigned })
        };
        self.same_typed(op, None, cursor)
    }

    fn arithmetic(&mut self, arithmetic: FloatOp, cursor: &mut Cursor<'a>) -> Result<Parts> {
        let mut modifiers = fast_math(cursor);
        let compares = arithmetic == FloatOp::Compare;
        if compares {
            modifiers = format!("{modifiers} {}", cursor.next());
        }
        let op = Op::Float(arithmetic, modifiers.into());
        self.same_typed(op, compares.then_some(Type::BOOL), cursor)
    }

    fn cast(&mut self, cast: Cast, cursor: &mut Cursor<'a>) -> Result<Parts> {
        cursor.flags(FAST_MATH);
        let non_negative = cursor.flags(&["nneg", "nuw", "nsw"]).contains(&"nneg");
        let (_, parts) = self.typed(cursor)?;
        cursor.expect("to")?;
        let ty = self
            .value_type(cursor)?
            .element()
            .ok_or_else(|| cursor.unsupported())?;
        // The signed forms keep the link to `nsw`, and convert to floats in one instruction.
        let cast = match cast {
            Cast::BitCast => return Ok(self.builder().repack(&parts, ty).into()),
            Cast::ZExt if non_negative => Cast::SExt,
            Cast::UiToFp if non_negative => Cast::SiToFp,
            _ => cast,
        };
        Ok(self.elementwise(Op::Cast(cast), Some(ty), &[parts]))
    }

    fn select(&mut self, cursor: &mut Cursor<'a>) -> Result<Parts> {
        cursor.flags(FAST_MATH);
        let (_, conditions) = self.typed(cursor)?;
        let (chosen, otherwise) = (self.next_typed(cursor)?, self.next_typed(cursor)?);
        let triples = conditions.iter().cycle().zip(chosen).zip(otherwise);
        Ok(triples
            .map(|((&test, yes), no)| self.builder().select(test, yes, no))
            .collect())
    }

    fn element_pointer(&mut self, cursor: &mut Cursor<'a>) -> Result<Parts> {
        cursor.flags(&["inbounds", "nusw", "nuw"]);
        let mut layout = AbiType::Array(0, self.types.parse(cursor)?.into());
        let mut pointer = self.scalar(cursor)?;
        while cursor.another_operand() {
            let index = self.scalar(cursor)?;
            let constant = self.function.constant(index);
            let mut builder = self.builder();
            layout = match &layout {
                AbiType::Struct(record) => {
                    let field = constant.and_then(|index| record.fields.get(index as usize));
                    let (offset, field) = field.ok_or_else(|| cursor.unsupported())?;
                    pointer = builder.offset_by(pointer, *offset as i64);
                    layout = field.clone();
                    continue;
                }
                AbiType::Array(_, element) => AbiType::clone(element),
                AbiType::Vector(_, ty) => AbiType::Scalar(*ty),
                AbiType::Scalar(_) => return Err(cursor.unsupported()),
            };
            let index = builder.resize(Cast::SExt, index, Type::I64);
            pointer = builder.element(pointer, index, layout.bytes() as i64);
        }
        Ok(smallvec![pointer])
    }

    fn alloca(&mut self, cursor: &mut Cursor<'a>) -> Result<Parts> {
        let mut bytes = self.types.parse(cursor)?.bytes();
        if cursor.another_operand() {
            let count = self.scalar(cursor)?;
            let count = self
                .function
                .constant(count)
                .ok_or_else(|| cursor.unsupported())?;
            bytes = bytes.saturating_mul(count as u64);
        }
        let op = Op::Alloca {
            bytes,
            align: cursor.alignment()?,
        };
        Ok(smallvec![self.builder().push(op, Type::Ptr, &[])])
    }

    /// Reads what follows the operands of a load or store, and gives an address and an access for
    /// each scalar.
    fn accesses(
        &mut self,
        cursor: &mut Cursor<'a>,
        flags: &[&str],
        layout: &AbiType,
    ) -> Result<Vec<(Value, Access, Type)>> {
        let pointer = self.scalar(cursor)?;
        let ordering = flags
            .contains(&"atomic")
            .then(|| ordering(cursor))
            .transpose()?;
        let (align, volatile) = (cursor.alignment()?, flags.contains(&"volatile"));
        if layout.has_packed_bits() {
            return Err(cursor.unsupported());
        }
        let scalars = layout.scalars().into_iter().map(|(offset, ty)| {
            let align = 1 << (u64::from(align) | offset).trailing_zeros();
            let address = self.builder().offset_by(pointer, offset as i64);
            (
                address,
                Access {
                    align,
                    volatile,
                    ordering,
                },
                ty,
            )
        });
        Ok(scalars.collect())
    }

    fn load(&mut self, cursor: &mut Cursor<'a>) -> Result<Parts> {
        let flags = cursor.flags(&["atomic", "volatile"]);
        let layout = self.value_type(cursor)?;
        let loads = self.accesses(cursor, &flags, &layout)?.into_iter();
        Ok(loads
            .map(
                |(address, access, ty)| match self.argument_offset(address) {
                    Some(offset) => self.function.source(Source::Argument(offset), ty),
                    None => self.builder().push(Op::Load(access), ty, &[address]),
                },
            )
            .collect())
    }

    fn argument_offset(&self, address: Value) -> Option<u64> {
        let inst = &self.function[address];
        match inst.op {
            Op::Source(Source::Arguments) => Some(0),
            Op::PtrAdd => {
                let bytes = self.function.constant(inst.args[1])?;
                self.argument_offset(inst.args[0])?
                    .checked_add_signed(bytes)
            }
            _ => None,
        }
    }

    fn store(&mut self, cursor: &mut Cursor<'a>) -> Result<Parts> {
        let flags = cursor.flags(&["atomic", "volatile"]);
        let (layout, parts) = self.typed(cursor)?;
        let accesses = self.accesses(cursor, &flags, &layout)?;
        for ((address, access, _), part) in accesses.into_iter().zip(parts) {
            // A store to the argument block only told LLVM what is there already.
            if self.argument_offset(address).is_none() {
                self.builder()
                    .push(Op::Store(access), Type::Void, &[address, part]);
            }
        }
        Ok(Parts::new())
    }

    fn update(&mut self, cursor: &mut Cursor<'a>) -> Result<Parts> {
        cursor.eat("volatile");
        let update = cursor.parse(RmwOp::parse)?;
        let args = [self.scalar(cursor)?, self.scalar(cursor)?];
        let (op, ty) = (
            Op::AtomicRmw(update, ordering(cursor)?),
            self.function[args[1]].ty,
        );
        Ok(smallvec![self.builder().push(op, ty, &args)])
    }

    fn compare_exchange(&mut self, cursor: &mut Cursor<'a>) -> Result<Parts> {
        cursor.flags(&["weak", "volatile"]);
        let args = [
            self.scalar(cursor)?,
            self.scalar(cursor)?,
            self.scalar(cursor)?,
        ];
        let op = Op::CompareExchange(ordering(cursor)?, ordering(cursor)?);
        let mut builder = self.builder();
        let old = builder.push(op, builder.ty(args[1]), &args);
        Ok(smallvec![old, builder.compare(Predicate::Eq, old, args[1])])
    }
}

fn ordering(cursor: &mut Cursor) -> Result<Ordering> {
    cursor.eat("syncscope");
    cursor.skip_parentheses();
    cursor.parse(Ordering::parse)
}
