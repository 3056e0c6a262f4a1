//! A C-like listing of a case, for people to read.

use super::{Atomic, Locked, OldValue};
use super::{Block, Case, Expr, Function, Op, Scalar, Stmt, Type};
use std::fmt::{Display, Formatter, Result};

impl Display for Case {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let kernel = &self.kernel;
        writeln!(
            out,
            "dimensions {}, sub-group size {:?}",
            kernel.dimensions, kernel.required_sub_group_size
        )?;
        if let Some(options) = &kernel.fast_math {
            writeln!(out, "fast-math, with the options `{options}`")?;
        }
        for launch in &self.launches {
            write!(
                out,
                "launch: global {:?} local {:?} offset {:?}",
                launch.global, launch.local, launch.offset
            )?;
            for (index, (&scalar, &bits)) in kernel.args.iter().zip(&launch.args).enumerate() {
                write!(
                    out,
                    " arg{index}={}",
                    Expr::new(scalar, Op::Const(bits), [])
                )?;
            }
            writeln!(out)?;
        }
        for (index, region) in kernel.regions.iter().enumerate() {
            writeln!(out, "mem{index}: {region:?}")?;
        }
        for (index, function) in kernel.functions.iter().enumerate() {
            write!(out, "function{index}{function}")?;
        }
        Ok(())
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let parameters = self.vars[..self.parameters].iter().enumerate();
        let parameters = list(parameters.map(|(index, ty)| format!("{ty} v{index}")));
        let attribute = if self.never_inline { " noinline" } else { "" };
        writeln!(out, "({parameters}){attribute} {}", braces(&self.body))
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let scalar = format!("{:?}", self.scalar).to_lowercase();
        match self.len {
            1 => write!(out, "{scalar}"),
            len => write!(out, "{scalar}x{len}"),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let (ty, args) = (self.ty, list(&self.args));
        match &self.op {
            Op::Const(bits) if ty.scalar.is_float() => {
                write!(out, "{:?}{ty}", ty.scalar.float(*bits))
            }
            Op::Const(bits) if ty.scalar == Scalar::Bool => write!(out, "{}", *bits != 0),
            Op::Const(bits) => write!(out, "{}{ty}", ty.scalar.signed(*bits)),
            Op::Var(index) => write!(out, "v{index}"),
            Op::Arg(index) => write!(out, "arg{index}"),
            Op::Region(index) => write!(out, "mem{index}"),
            Op::Id(id) => write!(out, "{id:?}"),
            Op::Math(math) => write!(out, "{math:?}.{ty}({args})"),
            Op::Offset { stride, .. } => {
                write!(out, "({} + {stride} * {})", self.args[0], self.args[1])
            }
            Op::Load { .. } => write!(out, "Load.{ty}({args})"),
            other => write!(out, "{other:?}.{ty}({args})"),
        }
    }
}

impl Display for Stmt {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Assign { var, value } => write!(out, "v{var} = {value}"),
            Self::Store { pointer, value, .. } => write!(out, "*{pointer} = {value}"),
            Self::Copy {
                to,
                from,
                count,
                unit,
                as_struct,
            } => {
                let name = if *as_struct { "copy_struct" } else { "memmove" };
                write!(out, "{name}({to}, {from}, {unit} * {count})")
            }
            Self::Atomic(atomic) => write!(out, "{atomic}"),
            Self::Locked(locked) => write!(out, "{locked}"),
            Self::Publish { record, value } => write!(out, "publish({record}, {value})"),
            Self::Await { var, record, poll } => write!(out, "v{var} = await.{poll:?}({record})"),
            Self::Graph(blocks) => {
                let labelled = blocks.iter().enumerate();
                let labelled = labelled.map(|(index, block)| format!("{index}: {}", braces(block)));
                write!(out, "graph {}", list(labelled))
            }
            Self::If {
                condition,
                then,
                otherwise,
            } if otherwise.is_empty() => {
                write!(out, "if {condition} {}", braces(then))
            }
            Self::If {
                condition,
                then,
                otherwise,
            } => {
                write!(
                    out,
                    "if {condition} {} else {}",
                    braces(then),
                    braces(otherwise)
                )
            }
            Self::Switch {
                selector,
                arms,
                default,
            } => {
                writeln!(out, "switch {selector}")?;
                for arm in arms {
                    let end = if arm.falls_through {
                        " falls through"
                    } else {
                        ""
                    };
                    writeln!(out, "case {} {}{end}", arm.value, braces(&arm.body))?;
                }
                write!(out, "default {}", braces(default))
            }
            Self::Loop {
                condition,
                body,
                step,
            } => {
                write!(
                    out,
                    "while {condition} {} step {}",
                    braces(body),
                    braces(step)
                )
            }
            Self::TwoEntryLoop {
                skip,
                first,
                second,
                again,
            } => {
                write!(
                    out,
                    "do first, skipped once if {skip} {} then {} while {again}",
                    braces(first),
                    braces(second)
                )
            }
            Self::Collective {
                var,
                scope,
                op,
                args,
            } => write!(out, "v{var} = {scope:?}.{op:?}({})", list(args)),
            Self::Call {
                var,
                function,
                args,
            } => write!(out, "v{var} = function{function}({})", list(args)),
            other => write!(out, "{other:?}"),
        }
    }
}

impl Display for Atomic {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match &self.old_value {
            OldValue::Unused => {}
            OldValue::Kept(var) => write!(out, "v{var} = ")?,
            OldValue::Summed(sum) => write!(out, "*{sum} += change in square by ")?,
        }
        let form = if self.by_swapping {
            "swap_loop"
        } else {
            "atomic"
        };
        let order = if self.relaxed { "relaxed" } else { "seq_cst" };
        write!(
            out,
            "{form}.{:?}({}, {}, {order})",
            self.op, self.pointer, self.value
        )
    }
}

impl Display for Locked {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let Self {
            form,
            record,
            op,
            value,
            sum,
            ..
        } = self;
        let order = if self.seq_cst { "seq_cst" } else { "acq_rel" };
        let [inside, after] = [&self.inside, &self.after].map(braces);
        write!(
            out,
            "locked.{form:?}.{op:?}({record}, {value}, {order}) {inside} "
        )?;
        write!(out, "then {after} *{sum} += change in square")
    }
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

fn braces(block: &Block) -> String {
    let lines: String = block.iter().map(|stmt| format!("\n{stmt}")).collect();
    format!("{{{}\n}}", lines.replace('\n', "\n    "))
}
