//! Types, attributes, metadata and constants, as the OpenCL C front end reads them.

use std::marker::PhantomData;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMCallConv, LLVMLinkage, LLVMOpcode, LLVMTypeKind};

use crate::{Module, Value, take_message, text};

const LONGEST_CHAIN: usize = 256;

#[derive(Clone, Copy)]
pub struct Type<'m>(LLVMTypeRef, PhantomData<&'m Module>);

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
    fn new(raw: LLVMTypeRef) -> Self {
        Self(raw, PhantomData)
    }

    fn kind(self) -> LLVMTypeKind {
        // SAFETY: takes any type.
        unsafe { LLVMGetTypeKind(self.0) }
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMPointerTypeKind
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
    /// With padding. A type that has no size gives 0.
    pub fn size(self, kind: Type) -> u64 {
        // SAFETY: only a sized type is measured.
        unsafe {
            if LLVMTypeIsSized(kind.0) == 0 {
                0
            } else {
                LLVMABISizeOfType(self.0, kind.0)
            }
        }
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
            } else if let Some(count) = element_count(kind) {
                let part = |n: u32| {
                    Some((
                        self.offset(kind, n.into())?.0,
                        Value::new(LLVMGetAggregateElement(raw, n))?,
                    ))
                };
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
        // SAFETY: the kind is checked.
        let opcode = value
            .is(LLVMIsAConstantExpr)
            .then(|| unsafe { LLVMGetConstOpcode(value.raw()) })?;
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
        // SAFETY: the kind, and then the opcode, is checked.
        let mut kind = Type::new(unsafe {
            let is_constant = value.is(LLVMIsAConstantExpr)
                && LLVMGetConstOpcode(value.raw()) == LLVMOpcode::LLVMGetElementPtr;
            (is_constant || value.is(LLVMIsAGetElementPtrInst))
                .then(|| LLVMGetGEPSourceElementType(value.raw()))?
        });
        let mut indices = value.operands().skip(1);
        let mut offset = indices
            .next()?
            .integer()?
            .wrapping_mul(self.size(kind) as i64);
        for index in indices {
            let step;
            (step, kind) = self.offset(kind, index.integer()?)?;
            offset = offset.wrapping_add(step as i64);
        }
        Some(offset)
    }

    /// The offset and type of an aggregate's element.
    fn offset(self, aggregate: Type<'m>, index: i64) -> Option<(u64, Type<'m>)> {
        let count = element_count(aggregate)?;
        // SAFETY: the kind of the aggregate, and a struct's index, are checked.
        unsafe {
            if aggregate.kind() != LLVMTypeKind::LLVMStructTypeKind {
                let element = Type::new(LLVMGetElementType(aggregate.0));
                return Some((self.size(element).wrapping_mul(index as u64), element));
            }
            let index = u32::try_from(index).ok().filter(|&index| index < count)?;
            let element = Type::new(LLVMStructGetTypeAtIndex(aggregate.0, index));
            Some((LLVMOffsetOfElement(self.0, aggregate.0, index), element))
        }
    }
}

fn element_count(kind: Type) -> Option<u32> {
    // SAFETY: the kind is checked.
    unsafe {
        match kind.kind() {
            LLVMTypeKind::LLVMStructTypeKind => Some(LLVMCountStructElementTypes(kind.0)),
            LLVMTypeKind::LLVMArrayTypeKind => LLVMGetArrayLength2(kind.0).try_into().ok(),
            _ => kind.vector().map(|(_, length)| length),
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
            .filter(|operand| operand.is(LLVMIsAConstant))
            .collect()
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

    /// The stated alignment of a variable.
    pub fn alignment(self) -> u64 {
        let variable = match self.is_alloca() {
            true => self.raw(),
            false => self.as_a(LLVMIsAGlobalVariable),
        };
        // SAFETY: the kind is checked.
        unsafe { LLVMGetAlignment(variable) }.max(1).into()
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

    /// An attribute of a function, or of its parameter with this index.
    fn attribute(self, parameter: Option<usize>, name: &str) -> Option<LLVMAttributeRef> {
        let index = parameter.map_or(LLVMAttributeFunctionIndex, |index| index as u32 + 1);
        // SAFETY: the kind is checked, and any index may be asked for.
        let found = unsafe {
            LLVMGetEnumAttributeAtIndex(self.as_a(LLVMIsAFunction), index, attribute_id(name))
        };
        (!found.is_null()).then_some(found)
    }

    pub fn has_attribute(self, parameter: Option<usize>, name: &str) -> bool {
        self.attribute(parameter, name).is_some()
    }

    /// The type and alignment of a parameter that is passed by value, through a pointer.
    pub fn by_value(self, parameter: usize) -> Option<(Type<'m>, u64)> {
        let [kind, align] = ["byval", "align"].map(|name| self.attribute(Some(parameter), name));
        // SAFETY: the first attribute holds a type, and the second a number.
        unsafe {
            Some((
                Type::new(LLVMGetTypeAttributeValue(kind?)),
                align.map_or(1, |a| LLVMGetEnumAttributeValue(a)),
            ))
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

    /// The sign-extended value of an integer constant.
    pub fn integer(self) -> Option<i64> {
        let fits = self.is(LLVMIsAConstantInt) && self.kind().integer_bits()? <= 64;
        // SAFETY: the kind and width are checked.
        fits.then(|| unsafe { LLVMConstIntGetSExtValue(self.raw()) })
    }
}

pub(crate) fn attribute_id(name: &str) -> u32 {
    // SAFETY: the name is only read.
    unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

unsafe extern "C" {
    /// llvm-sys declares the second parameter as a number.
    #[link_name = "LLVMGetRawDataValues"]
    fn raw_data(constant: LLVMValueRef, length: *mut usize) -> *const std::ffi::c_char;
}
