//! Makes each barrier the end of a block, and each work-group collective a barrier.
//!
//! Before a collective's barrier every item stores its value in the input array. The emitter then
//! combines that array into the output array, once for the group and in an order that does not
//! depend on the width. After the barrier every item loads its result.

use crate::ir::{
    Access, Builder, Collective, Combine, Exchange, Function, Op, Rewrite, Scan, Source,
    Terminator, Type, Value,
};

pub fn cut_blocks(function: &mut Function) {
    function.rewrite(|builder, value| match builder.function[value].op {
        Op::Barrier => {
            builder.split(|next| Terminator::Barrier(next, None));
            Rewrite::Remove
        }
        Op::Group(collective) => Rewrite::Replace(exchange(builder, value, collective)),
        _ => Rewrite::Keep,
    });
}

fn exchange(builder: &mut Builder, call: Value, collective: Collective) -> Value {
    let (ty, args) = (builder.ty(call), builder.function[call].args.clone());
    let access = Access::plain(ty.bytes());
    let [sender, input, output] = [Exchange::Sender, Exchange::Input, Exchange::Output]
        .map(|array| builder.function.source(Source::Exchange(array), Type::Ptr));
    let item = builder.function.source(Source::Item, Type::I64);
    let own = |builder: &mut Builder, array| builder.element(array, item, ty.bytes().into());

    let slot = own(builder, input);
    builder.store(access, slot, &args[..1]);
    if collective == Collective::Shuffle {
        builder.store(Access::plain(8), sender, &args[1..2]);
    }
    builder.split(|next| Terminator::Barrier(next, Some(Combine { collective, ty })));
    let result = match collective {
        Collective::Shuffle | Collective::Scan(Scan::Reduce, _) => output,
        Collective::Scan(..) => own(builder, output),
    };
    builder.push(Op::Load(access), ty, &[result])
}
