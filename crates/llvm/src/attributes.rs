//! The attributes of functions, their parameters and their calls.

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex};

use crate::{Type, Value};

pub(crate) fn attribute_id(name: &str) -> u32 {
    // SAFETY: LLVM reads only `name`'s bytes.
    let id = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
    assert_ne!(id, 0, "LLVM has no attribute {name}");
    id
}

impl<'m> Value<'m> {
    /// An attribute of a parameter or an argument. Without one, of a function or of a call's result.
    fn attribute(self, parameter: Option<usize>, name: &str) -> Option<LLVMAttributeRef> {
        let index = |otherwise| parameter.map_or(otherwise, |index| index as u32 + 1);
        let id = attribute_id(name);
        // SAFETY: the kind is checked, and any index may be asked for.
        let found = unsafe {
            if self.is(LLVMIsACallInst) {
                LLVMGetCallSiteEnumAttribute(self.raw(), index(LLVMAttributeReturnIndex), id)
            } else {
                let function = self.as_a(LLVMIsAFunction);
                LLVMGetEnumAttributeAtIndex(function, index(LLVMAttributeFunctionIndex), id)
            }
        };
        (!found.is_null()).then_some(found)
    }

    pub fn has_attribute(self, parameter: Option<usize>, name: &str) -> bool {
        self.attribute(parameter, name).is_some()
    }

    /// The type that an attribute such as `byval` holds.
    pub fn attribute_type(self, parameter: usize, name: &str) -> Option<Type<'m>> {
        let found = self.attribute(Some(parameter), name)?;
        // SAFETY: the attribute's kind is checked.
        unsafe {
            (LLVMIsTypeAttribute(found) != 0).then(|| Type::new(LLVMGetTypeAttributeValue(found)))
        }
    }

    /// The alignment that a parameter or an argument promises.
    pub fn parameter_alignment(self, parameter: usize) -> Option<u32> {
        let found = self.attribute(Some(parameter), "align")?;
        // SAFETY: this attribute holds a number.
        Some(unsafe { LLVMGetEnumAttributeValue(found) }.min(1 << 31) as u32)
    }

    /// The type and alignment of a parameter that is passed by value, through a pointer.
    pub fn by_value(self, parameter: usize) -> Option<(Type<'m>, u64)> {
        let align = self.parameter_alignment(parameter).unwrap_or(1);
        Some((self.attribute_type(parameter, "byval")?, align.into()))
    }

    /// Whether a function has an attribute that is either there or not, such as `noinline`.
    pub fn has_flag(self, name: &str) -> bool {
        self.has_attribute(None, name)
    }

    pub fn set_flag(self, name: &str, is_set: bool) {
        let (function, id) = (self.as_a(LLVMIsAFunction), attribute_id(name));
        // SAFETY: the value is a function, and the attribute exists.
        unsafe {
            LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, id);
            if is_set {
                let attribute = LLVMCreateEnumAttribute(LLVMGetValueContext(function), id, 0);
                LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
            }
        }
    }

    pub fn force_inlining(self) {
        self.set_flag("noinline", false);
        self.set_flag("alwaysinline", true);
    }

    /// Sets a string attribute of a function.
    pub fn set_attribute(self, key: &str, value: &str) {
        let function = self.as_a(LLVMIsAFunction);
        let part = |text: &str| (text.as_ptr().cast(), text.len() as u32);
        let (key, value) = (part(key), part(value));
        // SAFETY: the kind is checked, and LLVM copies the strings.
        unsafe {
            let context = LLVMGetValueContext(function);
            let attribute = LLVMCreateStringAttribute(context, key.0, key.1, value.0, value.1);
            LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
        }
    }

    /// Takes an attribute from all of a function's parameters.
    pub fn remove_from_parameters(self, attribute: &str) {
        for index in 1..=self.parameters().count() as u32 {
            // SAFETY: only a function has parameters, and attributes count them from 1.
            unsafe { LLVMRemoveEnumAttributeAtIndex(self.raw(), index, attribute_id(attribute)) };
        }
    }
}
