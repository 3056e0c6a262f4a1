//! Ends a work-item from inside any function, as the sanitizers of SYCL's device library do.
//!
//! A function that leads there takes the address of a flag after its own parameters. Each returns
//! as soon as the flag is set.

use ursa_ir::{Type, Value, emit};

use super::{Context, Translator, internal_name};
use crate::binary::Id;

pub(super) const EXIT: &str = "__devicelib_exit";

impl Context<'_> {
    /// Calls a function of the module from outside it. An exit ends only this call.
    pub fn enter(&self, ty: Type, function: Id, arguments: &[Value]) -> Value<'static> {
        let mut arguments = arguments.to_vec();
        if self.exiting.contains(&function) {
            let flag = emit!(self.ir, Type::POINTER, "alloca i8");
            self.ir.store(Value::zero(Type::UCHAR), flag);
            arguments.push(flag);
        }
        self.ir.call(ty, internal_name(function), &arguments)
    }
}

impl<'m> Translator<'_, 'm> {
    pub(super) fn exit(&mut self) -> Value<'m> {
        self.uses.exits = true;
        if let Some(flag) = self.exit_flag {
            self.ir.store(Value::splat(Type::UCHAR, 1), flag);
            self.return_if(Value::TRUE);
        }
        Value::VOID
    }

    /// Calls a function that has a body.
    pub(super) fn call_own(
        &self,
        ty: Type,
        callee: Id,
        mut arguments: Vec<Value<'m>>,
    ) -> Value<'m> {
        let flag = (self.exit_flag).filter(|_| self.context.exiting.contains(&callee));
        arguments.extend(flag);
        let result = self.ir.call(ty, internal_name(callee), &arguments);
        if let Some(flag) = flag {
            self.return_if(
                self.ir
                    .compare_with("ne", self.ir.load(Type::UCHAR, flag), 0),
            );
        }
        result
    }

    fn return_if(&self, condition: Value) {
        let (leave, stay) = (self.ir.label(), self.ir.label());
        self.ir.jump_if(condition, leave, stay);
        self.ir.begin(leave);
        self.ir.ret(Value::zero(self.signature.result));
        self.ir.begin(stay);
    }
}
