//! Types, metadata and constants.

use std::marker::PhantomData;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;
use llvm_sys::{LLVMCallConv, LLVMLinkage, LLVMOpcode, LLVMTypeKind};

use crate::{Module, Value, take_message, text};

const LONGEST_CHAIN: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type<'m>(pub(crate) LLVMTypeRef, PhantomData<&'m Module>);

/// Sizes and offsets on the host.
#[derive(Clone, Copy)]
pub struct Layout<'m>(LLVMTargetDataRef, PhantomData<&'m Module>);

/// How a symbol may be seen from other modules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Private,
    /// Several modules may define it.
    Shared,
    Exported,
}

/// One level of a constant.
pub enum Constant<'m> {
    /// Also anything undefined.
    Zero,
    Bytes(Vec<u8>),
    /// Constants, each at an offset.
    Parts(Vec<(u64, Value<'m>)>),
    /// A variable, and an offset from it.
    Address(Value<'m>, i64),
}

impl Module {
    pub fn layout(&self) -> Layout<'_> {
        // SAFETY: the layout belongs to the module.
        Layout(unsafe { LLVMGetModuleDataLayout(self.raw()) }, PhantomData)
    }
}

impl Type<'_> {
    pub(crate) fn new(raw: LLVMTypeRef) -> Self {
        Self(raw, PhantomData)
    }

    fn kind(self) -> LLVMTypeKind {
        // SAFETY: takes any type.
        unsafe { LLVMGetTypeKind(self.0) }
    }

    fn sized(self) -> Option<LLVMTypeRef> {
        // SAFETY: takes any type.
        (unsafe { LLVMTypeIsSized(self.0) } != 0).then_some(self.0)
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMPointerTypeKind
    }

    pub fn is_void(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMVoidTypeKind
    }

    pub fn is_struct(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMStructTypeKind
    }

    pub fn is_packed_struct(self) -> bool {
        // SAFETY: the kind is checked.
        self.is_struct() && unsafe { LLVMIsPackedStruct(self.0) != 0 }
    }

    /// Of a struct, an array or a vector.
    pub fn member_count(self) -> Option<u64> {
        // SAFETY: the kind is checked.
        unsafe {
            match self.kind() {
                _ if self.is_struct() => Some(LLVMCountStructElementTypes(self.0).into()),
                LLVMTypeKind::LLVMArrayTypeKind => Some(LLVMGetArrayLength2(self.0)),
                _ => self.vector().map(|(_, length)| length.into()),
            }
        }
    }

    pub fn address_space(self) -> Option<u32> {
        // SAFETY: the kind is checked.
        self.is_pointer()
            .then(|| unsafe { LLVMGetPointerAddressSpace(self.0) })
    }

    /// The element type and length of a vector.
    pub fn vector(self) -> Option<(Self, u32)> {
        // SAFETY: the kind is checked.
        let parts = || unsafe {
            (
                Self::new(LLVMGetElementType(self.0)),
                LLVMGetVectorSize(self.0),
            )
        };
        (self.kind() == LLVMTypeKind::LLVMVectorTypeKind).then(parts)
    }

    /// The element type of a vector, or else the type itself.
    pub fn scalar(self) -> Self {
        self.vector().map_or(self, |(element, _)| element)
    }

    pub fn integer_bits(self) -> Option<u32> {
        // SAFETY: the kind is checked.
        (self.kind() == LLVMTypeKind::LLVMIntegerTypeKind)
            .then(|| unsafe { LLVMGetIntTypeWidth(self.0) })
    }

    pub fn float_bits(self) -> Option<u32> {
        match self.kind() {
            LLVMTypeKind::LLVMHalfTypeKind => Some(16),
            LLVMTypeKind::LLVMFloatTypeKind => Some(32),
            LLVMTypeKind::LLVMDoubleTypeKind => Some(64),
            _ => None,
        }
    }
}

impl std::fmt::Display for Type<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        // SAFETY: takes any type, and the text is ours to free.
        let text = unsafe { take_message(LLVMPrintTypeToString(self.0)) };
        // A named struct is printed with its definition.
        formatter.write_str(text.split(" = type ").next().unwrap_or_default())
    }
}

impl<'m> Layout<'m> {
    /// With padding. A type that has no size gives 0, here and below.
    pub fn size(self, kind: Type) -> u64 {
        // SAFETY: only a sized type is measured.
        (kind.sized()).map_or(0, |raw| unsafe { LLVMABISizeOfType(self.0, raw) })
    }

    /// The bytes that a store touches.
    pub(crate) fn stored_size(self, kind: Type) -> u64 {
        // SAFETY: only a sized type is measured.
        (kind.sized()).map_or(0, |raw| unsafe { LLVMStoreSizeOfType(self.0, raw) })
    }

    pub fn alignment(self, kind: Type) -> u32 {
        // SAFETY: only a sized type is measured.
        (kind.sized()).map_or(0, |raw| unsafe { LLVMABIAlignmentOfType(self.0, raw) })
    }

    /// `None` for a constant that only LLVM could work out, such as a product of addresses.
    pub fn constant(self, value: Value<'m>) -> Option<Constant<'m>> {
        let (raw, kind) = (value.as_a(LLVMIsAConstant), value.kind());
        // SAFETY: each call follows a check of the constant's kind.
        unsafe {
            Some(if LLVMIsNull(raw) != 0 || value.is(LLVMIsAUndefValue) {
                Constant::Zero
            } else if value.is(LLVMIsAConstantDataSequential) {
                let mut length = 0;
                let start = raw_data(raw, &mut length);
                Constant::Bytes(std::slice::from_raw_parts(start.cast(), length).to_vec())
            } else if let Some(count) = kind.member_count() {
                let part = |n| Some((self.member(kind, n as i64)?.0, value.member(n)?));
                Constant::Parts((0..count).map(part).collect::<Option<_>>()?)
            } else if let (Some(bits), true) = (kind.float_bits(), value.is(LLVMIsAConstantFP)) {
                let integer = LLVMIntTypeInContext(LLVMGetValueContext(raw), bits);
                return self.constant(Value::new(LLVMConstBitCast(raw, integer))?);
            } else if let Some(number) = value.integer() {
                Constant::Bytes(number.to_le_bytes()[..self.size(kind) as usize].to_vec())
            } else {
                match self.address(value).filter(|_| self.size(kind) == 8)? {
                    (Some(variable), offset) => Constant::Address(variable, offset),
                    (None, number) => Constant::Bytes(number.to_le_bytes().to_vec()),
                }
            })
        }
    }

    /// An offset from a variable, or from null. Clang writes most null pointers as casts.
    fn address(self, value: Value<'m>) -> Option<(Option<Value<'m>>, i64)> {
        use LLVMOpcode::*;
        if value.is(LLVMIsAGlobalVariable) {
            return Some((Some(value), 0));
        }
        if value.is(LLVMIsAConstantPointerNull) || value.is(LLVMIsAConstantInt) {
            return Some((None, value.integer().unwrap_or(0)));
        }
        let opcode = value.opcode()?;
        let (variable, offset) = self.address(value.operands().next()?)?;
        let step = match opcode {
            LLVMAddrSpaceCast | LLVMBitCast | LLVMPtrToInt | LLVMIntToPtr => 0,
            _ => self.step(value)?,
        };
        Some((variable, offset.wrapping_add(step)))
    }

    /// The pointer that `address` is a constant offset from, perhaps itself, and that offset.
    pub fn split_address(self, mut address: Value<'m>) -> (Value<'m>, i64) {
        let mut offset = 0i64;
        // In dead code an address may be an offset from itself.
        for _ in 0..LONGEST_CHAIN {
            let Some((step, from)) = self.step(address).zip(address.operands().next()) else {
                break;
            };
            (address, offset) = (from, offset.wrapping_add(step));
        }
        (address, offset)
    }

    /// What a `getelementptr` with constant indices adds.
    fn step(self, value: Value<'m>) -> Option<i64> {
        let is_step = value.opcode() == Some(LLVMOpcode::LLVMGetElementPtr);
        let mut kind = is_step.then(|| value.element_type())?;
        let mut indices = value.operands().skip(1);
        let mut offset = indices
            .next()?
            .integer()?
            .wrapping_mul(self.size(kind) as i64);
        for index in indices {
            let step;
            (step, kind) = self.member(kind, index.integer()?)?;
            offset = offset.wrapping_add(step as i64);
        }
        Some(offset)
    }

    /// The offset and type of a member of a struct, an array or a vector.
    pub fn member(self, aggregate: Type<'m>, index: i64) -> Option<(u64, Type<'m>)> {
        let count = aggregate.member_count()?;
        // SAFETY: the kind of the aggregate, and a struct's index, are checked.
        unsafe {
            if !aggregate.is_struct() {
                let element = Type::new(LLVMGetElementType(aggregate.0));
                return Some((self.size(element).wrapping_mul(index as u64), element));
            }
            let index = u32::try_from(index)
                .ok()
                .filter(|&n| u64::from(n) < count)?;
            let element = Type::new(LLVMStructGetTypeAtIndex(aggregate.0, index));
            Some((LLVMOffsetOfElement(self.0, aggregate.0, index), element))
        }
    }
}

impl<'m> Value<'m> {
    /// The type of the value.
    pub fn kind(self) -> Type<'m> {
        // SAFETY: takes any value.
        Type::new(unsafe { LLVMTypeOf(self.raw()) })
    }

    /// The type of what a variable holds, or of a function.
    pub fn content_kind(self) -> Type<'m> {
        // SAFETY: the kind is checked.
        Type::new(unsafe { LLVMGlobalGetValueType(self.as_a(LLVMIsAGlobalValue)) })
    }

    /// Those of an instruction, a constant or a metadata node; a variable's initialiser.
    pub fn operands(self) -> impl Iterator<Item = Self> {
        let has_operands = self.is(LLVMIsAUser) || self.is(LLVMIsAMDNode);
        // SAFETY: the kind is checked, and the indices are within the count.
        unsafe {
            let count = if has_operands {
                LLVMGetNumOperands(self.raw())
            } else {
                0
            };
            (0..count as u32).filter_map(move |index| Self::new(LLVMGetOperand(self.raw(), index)))
        }
    }

    /// The constants, functions and variables that a constant, function or variable names.
    pub fn references(self) -> Vec<Self> {
        let operands: Vec<_> = match self.is(LLVMIsAFunction) {
            true => self.instructions().flat_map(Self::operands).collect(),
            false => self.operands().collect(),
        };
        operands
            .into_iter()
            .filter(|operand| operand.is_constant())
            .collect()
    }

    /// The inverse of [`references`](Self::references), for a global or a constant that names one.
    pub fn referrers(self) -> Vec<Self> {
        let mut referrers = Vec::new();
        // SAFETY: the kind is checked, each step gets one of its uses, and an instruction has a block.
        unsafe {
            let mut next = LLVMGetFirstUse(self.as_a(LLVMIsAConstant));
            while !next.is_null() {
                let user = LLVMGetUser(next);
                referrers.extend(Self::new(match LLVMIsAInstruction(user).is_null() {
                    true => user,
                    false => LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)),
                }));
                next = LLVMGetNextUse(next);
            }
        }
        referrers
    }

    pub fn parameters(self) -> impl Iterator<Item = Self> {
        // SAFETY: the kind is checked, and each step gets one of the function's parameters.
        unsafe {
            Self::list(
                LLVMGetFirstParam(self.as_a(LLVMIsAFunction)),
                LLVMGetNextParam,
            )
        }
    }

    pub fn is_spir_kernel(self) -> bool {
        // SAFETY: the kind is checked.
        let convention = unsafe { LLVMGetFunctionCallConv(self.as_a(LLVMIsAFunction)) };
        convention == LLVMCallConv::LLVMSPIRKERNELCallConv as u32
    }

    pub fn is_constant_variable(self) -> bool {
        // SAFETY: the kind is checked.
        self.is(LLVMIsAGlobalVariable) && unsafe { LLVMIsGlobalConstant(self.raw()) != 0 }
    }

    pub fn visibility(self) -> Visibility {
        match self.linkage() {
            LLVMLinkage::LLVMInternalLinkage | LLVMLinkage::LLVMPrivateLinkage => {
                Visibility::Private
            }
            LLVMLinkage::LLVMExternalLinkage => Visibility::Exported,
            _ => Visibility::Shared,
        }
    }

    /// The operands of the node that is attached to a function under `name`.
    pub fn metadata(self, name: &str) -> Vec<Self> {
        let (function, mut count) = (self.as_a(LLVMIsAFunction), 0);
        // SAFETY: the kind is checked, and the list of entries is freed after its last use.
        unsafe {
            let context = LLVMGetValueContext(function);
            let id = LLVMGetMDKindIDInContext(context, name.as_ptr().cast(), name.len() as u32);
            let entries = LLVMGlobalCopyAllMetadata(function, &mut count);
            let index =
                (0..count as u32).find(|&n| LLVMValueMetadataEntriesGetKind(entries, n) == id);
            let node = index.map(|index| LLVMValueMetadataEntriesGetMetadata(entries, index));
            LLVMDisposeValueMetadataEntries(entries);
            let node = node.and_then(|node| Self::new(LLVMMetadataAsValue(context, node)));
            node.into_iter().flat_map(Self::operands).collect()
        }
    }

    /// The text of a metadata string; empty for any other value.
    pub fn string(self) -> String {
        let mut length = 0;
        // SAFETY: takes any value, and gives null or `length` bytes.
        unsafe { text(LLVMGetMDString(self.raw(), &mut length), length as usize) }
    }

    /// A member of a constant struct, array or vector, unless that is an expression.
    pub fn member(self, index: u64) -> Option<Self> {
        let (constant, _) = (self.as_a(LLVMIsAConstant), self.kind().member_count()?);
        // SAFETY: the kind and the type are checked, and an index past the end gives null.
        unsafe { Self::new(LLVMGetAggregateElement(constant, index.try_into().ok()?)) }
    }

    /// `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        self.is(LLVMIsAUndefValue)
    }

    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    /// The sign-extended value of an integer constant.
    pub fn integer(self) -> Option<i64> {
        let fits = self.is(LLVMIsAConstantInt) && self.kind().integer_bits()? <= 64;
        // SAFETY: the kind and width are checked.
        fits.then(|| unsafe { LLVMConstIntGetSExtValue(self.raw()) })
    }
}

unsafe extern "C" {
    /// llvm-sys declares the second parameter as a number.
    #[link_name = "LLVMGetRawDataValues"]
    fn raw_data(constant: LLVMValueRef, length: *mut usize) -> *const std::ffi::c_char;
}
