//! Private variables, loads, stores and address arithmetic.
//!
//! Addresses are computed in bytes, from our own layout, and never from LLVM's types.

use spirv::{MemoryAccess, MemorySemantics, Op, StorageClass};

use super::Translator;
use crate::binary::Id;
use crate::constant::Data;
use crate::error::{Problem, Result, require};
use crate::expect::Expect;
use crate::index::Step;
use ursa_builtins::lower::work_item::is_in_space;
use ursa_ir::bits::sign_extend;
use ursa_ir::intrinsics::{GLOBAL_SPACE, LOCAL_SPACE, PRIVATE_SPACE};
use ursa_ir::limits::ALIGNMENT;
use ursa_ir::{Kind, Type, Value, emit};

/// What memory operands say of an access.
#[derive(Clone, Copy, Default)]
struct Access {
    align: Option<u64>,
    volatile: bool,
}

impl Access {
    fn keyword(self) -> &'static str {
        if self.volatile { "volatile " } else { "" }
    }
}

impl<'m> Translator<'_, 'm> {
    /// The next operand, a pointer, with the type and alignment of what it points at.
    pub(super) fn pointer(&mut self) -> Result<(Value<'m>, Type, u64)> {
        let pointer = self.operand()?;
        let pointee = self.index.types.pointee(pointer.ty)?;
        Ok((pointer, pointee.ty, pointee.align))
    }

    /// The memory operands, if there are any, of an access through the pointer `through`.
    fn access(&mut self, through: Option<Id>) -> Result<Access> {
        let mask = MemoryAccess::from_bits(self.operands.optional().unwrap_or(0));
        let mask = mask.ok_or(Problem::Invalid("a memory operand is unknown"))?;
        let mut access = Access {
            align: None,
            volatile: mask.contains(MemoryAccess::VOLATILE)
                || through.is_some_and(|id| self.index.annotations.of(id).volatile),
        };
        if mask.contains(MemoryAccess::ALIGNED) {
            let align = self.operands.word()?;
            require(
                align == 0 || align.is_power_of_two(),
                "an alignment is not a power of two",
            )?;
            access.align = (align > 0).then_some(align.into());
        }
        let with_ids = MemoryAccess::MAKE_POINTER_AVAILABLE
            | MemoryAccess::MAKE_POINTER_VISIBLE
            | MemoryAccess::ALIAS_SCOPE_INTEL_MASK
            | MemoryAccess::NO_ALIAS_INTEL_MASK;
        for _ in (mask & with_ids).iter() {
            self.operands.word()?;
        }
        Ok(access)
    }

    /// Allocates what a pointer of this type points at. Call it in the prologue.
    fn allocate(&mut self, pointer: Type, least_align: u64) -> Result<(Value<'m>, u64)> {
        let pointee = self.index.types.pointee(pointer)?;
        let (ty, align) = (
            self.context.mention(pointee.ty),
            pointee.align.max(least_align),
        );
        let ty = if ty == Type::BOOL { Type::UCHAR } else { ty };
        Ok((emit!(self.ir, pointer, "alloca {ty}, align {align}"), align))
    }

    pub(super) fn private_copy(&mut self, parameter: Id, original: Value<'m>) -> Result<Value<'m>> {
        let promised = self.index.alignment(self.index.annotations.of(parameter))?;
        let copy = self.allocate(original.ty, promised)?;
        let pointee = self.index.types.pointee(original.ty)?;
        // An argument block aligns a struct as its members need, whatever is promised.
        let known = promised.min(pointee.align).min(ALIGNMENT as u64);
        self.ir
            .copy(copy, (original, known), Value::ulong(pointee.size), false);
        Ok(copy.0)
    }

    pub(super) fn variable(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        let private = self.operands.word()? == StorageClass::Function as u32;
        require(private, "a function's variable must have Function storage")?;
        let asked = self.index.alignment(self.decorations)?;
        let (place, align) = self.in_prologue(|this| this.allocate(ty, asked))?;
        if let Some(initialiser) = self.operands.optional() {
            let align = Some(align);
            self.store_object(
                place,
                initialiser,
                Access {
                    align,
                    volatile: false,
                },
            )?;
        } else if let pointee = self.index.types.pointee(ty)?
            && pointee.ty.is_plain()
        {
            // Free once the variable is a register, and then never LLVM's `undef`. The note is
            // clang's, and tells checked mode that the variable is still unset.
            self.ir.line(format_args!(
                "call void @llvm.memset({place}, i8 0, i64 {}, i1 false), !annotation !{{!\"auto-init\"}}",
                pointee.size
            ));
        }
        Ok(place)
    }

    pub(super) fn load(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        let through = self.operands.peek(0);
        let (pointer, pointee, natural) = self.pointer()?;
        pointee.expect(ty)?;
        let access = self.access(through)?;
        let (volatile, align) = (access.keyword(), access.align.unwrap_or(natural));
        let stored = if ty == Type::BOOL { Type::UCHAR } else { ty };
        let value = emit!(
            self.ir,
            stored,
            "load {volatile}{stored}, {pointer}, align {align}"
        );
        Ok(self.ir.cast(value, ty))
    }

    pub(super) fn store(&mut self, _: Op) -> Result<()> {
        let through = self.operands.peek(0);
        let (pointer, object) = (self.operand()?, self.operands.word()?);
        let access = self.access(through)?;
        self.store_object(pointer, object, access)
    }

    fn store_object(&mut self, pointer: Value, object: Id, access: Access) -> Result<()> {
        let pointee = self.index.types.pointee(pointer.ty)?;
        // A null array may be far too large to handle as a value.
        if let Some(constant) = self.index.constants.get(&object)
            && matches!(constant.data, Data::Zero | Data::Undefined)
            && !pointee.ty.is_plain()
            && !access.volatile
        {
            self.ir.clear(pointer, pointee.size);
            return constant.ty.expect(pointee.ty);
        }
        let mut value = self.value(object)?;
        value.ty.expect(pointee.ty)?;
        if value.ty == Type::BOOL {
            value = self.ir.cast(value, Type::UCHAR);
        }
        let (volatile, align) = (access.keyword(), access.align.unwrap_or(pointee.align));
        emit!(
            self.ir,
            Type::VOID,
            "store {volatile}{value}, {pointer}, align {align}"
        );
        Ok(())
    }

    pub(super) fn copy_memory(&mut self, op: Op) -> Result<()> {
        let (to_id, from_id) = (self.operands.peek(0), self.operands.peek(1));
        let (to, from) = self.pair_in(Kind::Pointer)?;
        let bytes = if op == Op::CopyMemorySized {
            self.count(Type::ULONG)?
        } else {
            let pointee = self.index.types.pointee(to.ty)?;
            self.index.types.pointee(from.ty)?.ty.expect(pointee.ty)?;
            Value::ulong(pointee.size)
        };
        let write = self.access(to_id)?;
        let read = if self.operands.is_empty() {
            write
        } else {
            self.access(from_id)?
        };
        let (to, from) = (
            (to, write.align.unwrap_or(1)),
            (from, read.align.unwrap_or(1)),
        );
        self.ir
            .copy(to, from, bytes, write.volatile || read.volatile);
        Ok(())
    }

    pub(super) fn access_chain(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        let in_bounds = matches!(op, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain);
        let mut pointer = self.operand()?;
        let mut current = self.index.types.pointer(pointer.ty)?.pointee;
        if matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
            let (element, stride) = (self.operand()?, self.index.types.sized(current)?.size);
            pointer = self.advance(pointer, element, stride, in_bounds)?;
        }
        for index in self.remaining_operands()? {
            index.ty.expect_scalar(Kind::Int)?;
            let step;
            (current, step) = self.index.types.step(current, index.constant())?;
            pointer = match step {
                Step::Offset(bytes) => self.advance(pointer, Value::ulong(bytes), 1, in_bounds)?,
                Step::Stride(bytes) => self.advance(pointer, index, bytes, in_bounds)?,
            };
        }
        Ok(pointer)
    }

    /// Moves a pointer by a signed `index` times `stride` bytes.
    pub(super) fn advance(
        &mut self,
        pointer: Value<'m>,
        index: Value<'m>,
        stride: u64,
        in_bounds: bool,
    ) -> Result<Value<'m>> {
        index.ty.expect_scalar(Kind::Int)?;
        let gep = if in_bounds {
            "getelementptr inbounds"
        } else {
            "getelementptr"
        };
        Ok(match index.constant() {
            Some(0) => pointer,
            Some(bits) => {
                let bytes = sign_extend(bits, index.ty.bits).wrapping_mul(stride as i64);
                emit!(self.ir, Type::POINTER, "{gep} i8, {pointer}, i64 {bytes}")
            }
            None => {
                let index = self.ir.cast_lanes(index.with_sign(true), Type::ULONG);
                emit!(
                    self.ir,
                    Type::POINTER,
                    "{gep} [{stride} x i8], {pointer}, {index}"
                )
            }
        })
    }

    pub(super) fn compare_pointers(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        let (a, b) = self.pair_in(Kind::Pointer)?;
        if op != Op::PtrDiff {
            return Ok(self
                .ir
                .compare(if op == Op::PtrEqual { "eq" } else { "ne" }, a, b));
        }
        let stride = self.index.types.pointee(a.ty)?.size.max(1);
        let [a, b] = [a, b].map(|pointer| self.ir.cast(pointer, Type::ULONG));
        let bytes = self.ir.binary("sub", a, b);
        let elements = self.ir.binary_with("sdiv", bytes, stride).with_sign(true);
        Ok(self.ir.cast_lanes(elements, ty.expect_kind(Kind::Int)?))
    }

    pub(super) fn size_of(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        let pointer = self.operand()?;
        let size = self.index.types.pointee(pointer.ty)?.size;
        Ok(Value::splat(ty.expect_scalar(Kind::Int)?, size))
    }

    /// The instructions that ask which memory a generic pointer is in.
    pub(super) fn query_space(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        let pointer = self.operand_in(Kind::Pointer)?;
        let choose = |space, yes, no| {
            self.ir
                .select(is_in_space(self.ir, pointer, space), yes, no)
        };
        if op == Op::GenericPtrMemSemantics {
            let local = Value::uint(MemorySemantics::WORKGROUP_MEMORY.bits());
            let global = Value::uint(MemorySemantics::CROSS_WORKGROUP_MEMORY.bits());
            return Ok(choose(LOCAL_SPACE, local, global));
        }
        let space = match (self.operands).enumerant(StorageClass::from_u32, "storage class")? {
            StorageClass::Function => Ok(PRIVATE_SPACE),
            StorageClass::CrossWorkgroup => Ok(GLOBAL_SPACE),
            StorageClass::Workgroup => Ok(LOCAL_SPACE),
            _ => Err("no generic pointer has that storage class"),
        };
        Ok(choose(
            space.map_err(Problem::Invalid)?,
            pointer,
            Value::NULL,
        ))
    }
}
