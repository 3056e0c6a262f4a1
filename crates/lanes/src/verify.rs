//! Checks the invariants of the SSA form. In tests, `ursa-opt` and the differential tester it runs
//! after every pass.
//!
//! - The control flow is reducible, and every block is reachable.
//! - A value is placed once, and its definition dominates its uses.
//! - A value that leaves its loop does so through a phi.
//! - A phi has one operand for each predecessor, and operands have the types that their users need.

use crate::analysis::cfg::{Cfg, Node};
use crate::ir::{Block, Function, Op, PerValue, Type, Value};

/// A node, and a position among its contents.
type Place = (Node, usize);

impl Function {
    /// What each step of the pipeline ends with.
    pub fn check(&self, step: &str) {
        if self.verifies
            && let Err(fault) = self.verify()
        {
            panic!("after `{step}`, {fault}, in\n{self}");
        }
    }

    pub fn verify(&self) -> Result<(), String> {
        let cfg = Cfg::of(self).map_err(|declined| declined.to_string())?;
        if cfg.len() != self.blocks.len() {
            return Err("a block is unreachable".into());
        }
        let mut places = self.per_value(None);
        for node in cfg.nodes() {
            for (position, value) in self.contents(cfg.blocks[node]).enumerate() {
                let is_first = places[value].replace((node, position)).is_none();
                require(is_first, value, "is placed twice")?;
            }
        }
        let verifier = Verifier {
            function: self,
            cfg: &cfg,
            places,
        };
        cfg.nodes().try_for_each(|node| verifier.node(node))
    }
}

fn require(holds: bool, value: Value, fault: &str) -> Result<(), String> {
    holds
        .then_some(())
        .ok_or_else(|| format!("{value} {fault}"))
}

struct Verifier<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    places: PerValue<Option<Place>>,
}

impl Verifier<'_> {
    fn node(&self, node: Node) -> Result<(), String> {
        let function = self.function;
        let block = &function.blocks[self.cfg.blocks[node]];
        for (position, value) in function.contents(self.cfg.blocks[node]).enumerate() {
            require(
                self.is_well_typed(value),
                value,
                "has an operand of the wrong type",
            )?;
            if position < block.phis.len() {
                self.phi(value, node)?;
            } else {
                let mut args = function[value].args.iter();
                args.try_for_each(|&arg| self.reaches(arg, (node, position)))?;
            }
        }
        block.terminator.condition().map_or(Ok(()), |condition| {
            require(
                function[condition].ty == Type::BOOL,
                condition,
                "is no condition",
            )?;
            self.reaches(condition, (node, usize::MAX))
        })
    }

    fn phi(&self, phi: Value, node: Node) -> Result<(), String> {
        let incoming: Vec<(Block, Value)> = self.function.incoming(phi).collect();
        let predecessors = &self.cfg.predecessors[node];
        let mismatch = "does not match its block's predecessors";
        require(incoming.len() == predecessors.len(), phi, mismatch)?;
        predecessors.iter().try_for_each(|&from| {
            match incoming
                .iter()
                .find(|(block, _)| *block == self.cfg.blocks[from])
            {
                Some(&(_, value)) => self.reaches(value, (from, usize::MAX)),
                None => require(false, phi, mismatch),
            }
        })
    }

    fn reaches(&self, value: Value, user: Place) -> Result<(), String> {
        let Some(home) = self.places[value] else {
            let op = &self.function[value].op;
            let is_leaf = matches!(op, Op::Int(_) | Op::Literal(_) | Op::Source(_));
            return require(is_leaf, value, "is used, but is in no block");
        };
        let dominates = home < user && self.cfg.dominates(home.0, user.0);
        require(dominates, value, "does not dominate a use")?;
        let stays = self.cfg.header[home.0].is_none_or(|header| self.cfg.is_in(user.0, header));
        require(stays, value, "leaves its loop without a phi")
    }

    fn is_well_typed(&self, value: Value) -> bool {
        let inst = &self.function[value];
        let types: Vec<_> = inst.args.iter().map(|&arg| self.function[arg].ty).collect();
        match &inst.op {
            Op::Phi(_) | Op::Binary(..) | Op::Freeze => types.iter().all(|&ty| ty == inst.ty),
            Op::Compare(_) => types[0] == types[1] && inst.ty == Type::BOOL,
            Op::Select => types == [Type::BOOL, inst.ty, inst.ty],
            Op::PtrAdd => types == [Type::Ptr, Type::I64],
            op if op.accesses_memory() => {
                types[0] == Type::Ptr && types[1..].iter().all(|&ty| ty == types[1])
            }
            _ => true,
        }
    }
}
