//! Keeps every variable on the stack, where a debugger always finds it.
//!
//! An optimiser describes a variable by a value, and unoptimised machine code soon reuses that
//! value's register. So the value is stored where it is defined, and copied to a slot of the
//! variable's wherever a record names it. The first step is there because a record, unlike an
//! instruction, need not be dominated by its value.

use std::collections::{HashMap, HashSet};

use super::function::Function;
use super::nodes::Nodes;

/// `#dbg_KIND(TYPE VALUE, VARIABLE, !DIExpression(STEPS), LOCATION)`
struct Record<'t> {
    kind: &'t str,
    ty: &'t str,
    value: &'t str,
    variable: &'t str,
    steps: &'t str,
    location: &'t str,
}

impl<'t> Record<'t> {
    /// `None` unless it names one register.
    fn parse(line: &'t str) -> Option<Self> {
        let (kind, rest) = line.strip_prefix("#dbg_")?.split_once('(')?;
        let (before, after) = rest.split_once(", !DIExpression(")?;
        let (value, variable) = before.rsplit_once(", ")?;
        let (ty, value) = value.rsplit_once(' ')?;
        let (steps, location) = after.strip_suffix(')')?.split_once("), ")?;
        let is_register = value.starts_with('%') && !ty.starts_with('!');
        (is_register && matches!(kind, "value" | "declare")).then_some(Self {
            kind,
            ty,
            value,
            variable,
            steps,
            location,
        })
    }

    /// The same, once the value is in `slot`.
    fn through(&self, slot: &str) -> String {
        let (kind, variable, steps, location) =
            (self.kind, self.variable, self.steps, self.location);
        let comma = if steps.is_empty() { "" } else { ", " };
        format!(
            "#dbg_{kind}(ptr {slot}, {variable}, !DIExpression(DW_OP_deref{comma}{steps}), {location})\n"
        )
    }
}

pub fn keep_variables(function: &mut Function, nodes: &Nodes) {
    let texts = Vec::from_iter(function.body.iter().map(|line| line.text));
    let (definitions, allocas) = definitions(&texts);
    let (mut values, mut variables) = (HashMap::new(), HashMap::new());
    for (position, text) in texts.iter().enumerate() {
        let Some(record @ Record { ty, value, .. }) = Record::parse(text) else {
            continue;
        };
        if allocas.contains(value) {
            continue;
        }
        let stored: &String = values.entry(value).or_insert_with(|| {
            let slot = function.slot(ty);
            let store = format!("store {ty} {value}, ptr {slot}\n");
            match definitions.get(value) {
                Some(&position) => function.body[position].after.insert_str(0, &store),
                None => function.prologue += &store,
            }
            slot
        });
        let replacement = match record.kind {
            "declare" => record.through(stored),
            _ => {
                let call = nodes.field(record.location, "inlinedAt");
                let key = (record.variable, call, record.steps, ty);
                let slot = variables.entry(key).or_insert_with(|| function.slot(ty));
                let copy = format!("%debug.copy.{position}");
                format!("{copy} = load {ty}, ptr {stored}\nstore {ty} {copy}, ptr {slot}\n")
                    + &record.through(slot)
            }
        };
        let line = &mut function.body[position];
        (line.text, line.after) = ("", replacement);
    }
}

/// The line after which each register can be stored, and the registers that are places in the frame.
fn definitions<'t>(lines: &[&'t str]) -> (HashMap<&'t str, usize>, HashSet<&'t str>) {
    let (mut positions, mut allocas, mut phis) = (HashMap::new(), HashSet::new(), Vec::new());
    let mut is_in_entry = true;
    for (position, line) in lines.iter().enumerate() {
        // A blank line ends a block.
        is_in_entry &= !line.is_empty();
        let definition = line.split_once(" = ").filter(|_| line.starts_with('%'));
        if let Some((register, _)) = definition.filter(|it| it.1.starts_with("phi ")) {
            phis.push(register);
            continue;
        }
        positions.extend(phis.drain(..).map(|phi| (phi, position - 1)));
        if let Some((register, instruction)) = definition {
            positions.insert(register, position);
            if is_in_entry && instruction.starts_with("alloca ") && !instruction.contains(", i64 %")
            {
                allocas.insert(register);
            }
        }
    }
    (positions, allocas)
}
