//! Removes a phi that is `x` on some edges, and on the others a constant that `x` is known to equal.
//!
//! LLVM writes the constant wherever `x == constant` has held. If lanes can part before the paths
//! meet again, the phi would then count as varying, though `x` is uniform.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::analysis::cfg::{Cfg, Node};
use crate::ir::{Function, Op, Predicate, Terminator, Value};

pub fn undo(function: &mut Function) -> Result<()> {
    let (cfg, mut replacements) = (Cfg::of(function)?, FxHashMap::default());
    // The phis of a loop's header and exits have other work to do.
    let is_plain_join = |&node: &Node| {
        let is_beside = |&from: &Node| cfg.header[from] == cfg.header[node];
        !cfg.is_header(node) && cfg.predecessors[node].iter().all(is_beside)
    };
    for node in cfg.nodes().filter(is_plain_join) {
        for &phi in &cfg.block(function, node).phis {
            replacements.extend(original(function, &cfg, node, phi).map(|x| (phi, x)));
        }
    }
    for block in &mut function.blocks {
        block.phis.retain(|phi| !replacements.contains_key(phi));
    }
    function.replace_uses(&replacements);
    Ok(())
}

fn original(function: &Function, cfg: &Cfg, join: Node, phi: Value) -> Option<Value> {
    let operands = &function[phi].args;
    let x = *operands
        .iter()
        .find(|&&it| function.constant(it).is_none())?;
    let is_x = |&from: &Node| {
        let mut incoming = function.incoming(phi);
        let operand = incoming.find(|it| it.0 == cfg.blocks[from]).map(|it| it.1);
        // The edge itself, and then those by which alone its dominators are entered.
        let above = [from].into_iter().chain(cfg.dominators(from));
        let entered = above.take_while(|&it| it != cfg.dominator[join]);
        let entries = entered.filter_map(|to| match cfg.predecessors[to][..] {
            [only] => Some((only, to)),
            _ => None,
        });
        let mut edges = [(from, join)].into_iter().chain(entries);
        operand.is_some_and(|it| it == x || edges.any(|edge| equates(function, cfg, edge, [x, it])))
    };
    let has_constant = operands.iter().any(|&it| function.constant(it).is_some());
    (has_constant && cfg.predecessors[join].iter().all(is_x)).then_some(x)
}

/// Whether the edge is taken only if the two are equal.
fn equates(function: &Function, cfg: &Cfg, (from, to): (Node, Node), pair: [Value; 2]) -> bool {
    let Terminator::Branch(test, [yes, no]) = cfg.block(function, from).terminator else {
        return false;
    };
    let if_equal = match function[test].op {
        Op::Compare(Predicate::Eq) => yes,
        Op::Compare(Predicate::Ne) => no,
        _ => return false,
    };
    yes != no
        && if_equal == cfg.blocks[to]
        && function[test].args[..] == pair
        && function.constant(pair[1]).is_some()
}
