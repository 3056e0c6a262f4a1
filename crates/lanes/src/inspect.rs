//! Runs passes and prints analyses by name, for `ursa-opt`.

use std::error::Error;
use std::fmt::Display;

use ursa_llvm::Module;

use crate::analysis::address::{Sum, Term};
use crate::analysis::cfg::{Cfg, Node};
use crate::analysis::induction::Induction;
use crate::analysis::liveness::Liveness;
use crate::analysis::offsets::Offsets;
use crate::analysis::regions::Region;
use crate::analysis::roots::Roots;
use crate::analysis::shape::{Scope, Shape, Shapes};
use crate::analysis::waiting::Waits;
use crate::analysis::{deferral, pressure, progress, scalars, streaming, warps};
use crate::ir::{Function, Value};
use crate::kernel::Kernel;
use crate::passes::{self, Chunk};
use crate::plan::Plan;
use crate::rank::rank;
use crate::{Form, Machine, Variant};

enum Analysis {
    /// Of the function as the passes have left it, with the shapes of a chunk.
    OfFunction(fn(&Function, &Cfg, &Shapes) -> String),
    /// Of what the whole pipeline makes of it.
    OfPlan(fn(&Plan) -> String),
}
use Analysis::{OfFunction, OfPlan};

const ANALYSES: &[(&str, Analysis)] = &[
    ("cfg", OfFunction(cfg)),
    ("liveness", OfFunction(liveness)),
    ("shapes", OfFunction(shapes)),
    ("group-shapes", OfFunction(group_shapes)),
    ("offsets", OfFunction(offsets)),
    ("roots", OfFunction(roots)),
    ("addresses", OfFunction(addresses)),
    ("induction", OfFunction(induction)),
    ("schedule", OfFunction(schedule)),
    ("waits", OfFunction(waits)),
    ("progress", OfFunction(progress)),
    ("warps", OfFunction(warps)),
    ("deferral", OfFunction(deferral)),
    ("scalars", OfFunction(scalars)),
    ("pressure", OfFunction(pressure)),
    ("streaming", OfFunction(streaming)),
    ("regions", OfPlan(regions)),
    ("storage", OfPlan(storage)),
    ("lockstep", OfPlan(lockstep)),
    ("yields", OfPlan(yields)),
];

/// Of the passes, and of the analyses.
pub fn names() -> [Vec<&'static str>; 2] {
    let passes = passes::named().map(|(name, _)| name).collect();
    [passes, ANALYSES.iter().map(|&(name, _)| name).collect()]
}

/// What the analyses among `steps` find; and the function, unless an analysis is last.
pub fn run(
    module: &Module,
    steps: &[String],
    variant: &Variant,
    machine: &Machine,
) -> Result<String, Box<dyn Error + Send + Sync>> {
    let mut function = crate::import::kernel(module)?;
    function.verify()?;
    function.verifies = true;
    let mut chunk = Chunk::new(variant.width.unwrap_or(machine.lanes()));
    let (mut text, mut ends_in_analysis) = (String::new(), false);
    for step in steps {
        let analysis = ANALYSES.iter().find(|(name, _)| name == step);
        ends_in_analysis = analysis.is_some();
        match analysis {
            Some((_, OfFunction(print))) => {
                text += &print(&function, &Cfg::of(&function)?, &chunk.shapes(&function)?);
            }
            Some((_, OfPlan(print))) => {
                let mut function = function.clone();
                passes::prepare(&mut function)?;
                let mut kernel = Kernel::new(function, variant)?;
                let mut ranked = rank(&mut kernel, variant, machine)?.strategies.into_iter();
                // The other forms have no plan of the whole kernel.
                let first = ranked.find(|it| it.form == Form::Lanes).ok_or("no lanes")?;
                text += &print(&Plan::new(&mut kernel, first, variant, machine)?);
            }
            None => {
                let found = passes::named().find(|(name, _)| name == step);
                passes::run(found.ok_or("no such step")?.1, &mut function, &mut chunk)?;
            }
        }
    }
    if !ends_in_analysis {
        text += &function.to_string();
    }
    Ok(text)
}

/// The function's listing, with a note beside each value that has one.
fn noted(function: &Function, note: impl Fn(Value) -> Option<String>) -> String {
    let subjects = function.blocks.indices().flat_map(|block| {
        let values = function.contents(block).map(Some);
        [None].into_iter().chain(values).chain([None])
    });
    let line = |(line, value): (&str, Option<Value>)| match value.and_then(&note) {
        Some(note) => format!("{line}  ; {note}\n"),
        None => format!("{line}\n"),
    };
    let listing = function.to_string();
    listing.lines().zip(subjects).map(line).collect()
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    format!("[{}]", items.join(", "))
}

fn blocks(cfg: &Cfg, nodes: impl IntoIterator<Item = Node>) -> String {
    list(nodes.into_iter().map(|node| cfg.blocks[node]))
}

fn per_node(cfg: &Cfg, note: impl Fn(Node) -> String) -> String {
    let line = |node| format!("{}: {}\n", cfg.blocks[node], note(node));
    cfg.nodes().map(line).collect()
}

fn per_region(plan: &Plan, note: impl Fn(&Region, &Cfg) -> String) -> String {
    let regions = plan.regions.iter().enumerate();
    let lines = regions.map(|(n, region)| format!("region {n}: {}\n", note(region, &region.cfg)));
    lines.collect()
}

fn address(function: &Function, access: Value) -> Option<Value> {
    let inst = &function[access];
    inst.op.accesses_memory().then(|| inst.args[0])
}

fn cfg(_: &Function, cfg: &Cfg, _: &Shapes) -> String {
    per_node(cfg, |node| {
        let next = blocks(cfg, cfg.successors[node].clone());
        let (above, loops) = (cfg.blocks[cfg.dominator[node]], cfg.loops(node));
        format!("to {next}, under {above}, in loops {}", blocks(cfg, loops))
    })
}

fn liveness(function: &Function, cfg: &Cfg, _: &Shapes) -> String {
    let live = Liveness::of(function, cfg, |_| false).live_in;
    function.to_string() + &per_node(cfg, |n| format!("live {}", list(&live[cfg.blocks[n]])))
}

fn shapes(function: &Function, _: &Cfg, shapes: &Shapes) -> String {
    noted(function, |value| {
        let has_value = function[value].ty.bits() > 0;
        has_value.then(|| match shapes[value] {
            Shape::Varying => "varying".into(),
            shape if shape.is_uniform() => "uniform".into(),
            shape @ Shape::Linear(linear) => {
                let guarded = if shape.is_guarded() { ", guarded" } else { "" };
                format!("stride {}{guarded}", linear.stride)
            }
        })
    })
}

fn group_shapes(function: &Function, cfg: &Cfg, _: &Shapes) -> String {
    let scope = Scope::Group { drifts: false };
    shapes(function, cfg, &Shapes::of(function, cfg, scope))
}

/// Each lane's class, as a letter, and its offset.
fn offsets(function: &Function, cfg: &Cfg, shapes: &Shapes) -> String {
    let offsets = Offsets::of(function, cfg, shapes);
    noted(function, |value| {
        let lanes = offsets.get(function, shapes, value)?;
        let place = |&(class, offset): &(usize, i64)| match lanes.is_constant() {
            true => offset.to_string(),
            false => format!("{}{offset:+}", char::from(b'A' + class as u8)),
        };
        (shapes[value] == Shape::Varying).then(|| list(lanes.places.iter().map(place)))
    })
}

fn roots(function: &Function, _: &Cfg, _: &Shapes) -> String {
    let roots = Roots::new(function);
    noted(function, |access| {
        let pointer = address(function, access)?;
        let root = function.operand(roots.of(pointer));
        let is_scratch = roots.is_scratch(function, pointer);
        Some(format!("into {root}, scratch: {is_scratch}"))
    })
}

fn addresses(function: &Function, _: &Cfg, _: &Shapes) -> String {
    let term = |term: &Term| {
        let extend = term.extend.map_or(String::new(), |cast| format!("{cast} "));
        format!("{} * {extend}{}", term.scale, function.operand(term.value))
    };
    noted(function, |access| {
        let sum = Sum::of(function, address(function, access)?, &|_| true);
        let (root, terms) = (function.operand(sum.root), list(sum.terms.iter().map(term)));
        Some(format!("{root} + {terms} + {}", sum.constant))
    })
}

fn induction(function: &Function, cfg: &Cfg, _: &Shapes) -> String {
    let loops = Induction::new(function, cfg);
    noted(function, |access| {
        address(function, access)?;
        let step = loops.address_step(access);
        let step = step.map_or("unknown".into(), |step| format!("{step:?}"));
        let (again, chases) = (loops.is_repeated(access), loops.chases(access));
        Some(format!("step {step}, repeated: {again}, chases: {chases}"))
    })
}

fn schedule(function: &Function, cfg: &Cfg, shapes: &Shapes) -> String {
    let schedule = shapes.schedule(function, cfg);
    let owners = schedule.mask_owners(cfg);
    per_node(cfg, |node| {
        let (mask, waiting) = (cfg.blocks[owners[node]], schedule.waiting(node));
        let (waiting, diverges) = (blocks(cfg, waiting), schedule.divergent[node]);
        format!("mask of {mask}, lanes wait at {waiting}, diverges: {diverges}")
    })
}

fn waits(function: &Function, cfg: &Cfg, _: &Shapes) -> String {
    let waits = Waits::of(function, cfg);
    let (any, spins, local) = (waits.any, blocks(cfg, waits.spins), waits.spins_on_local);
    format!("waits: {any}, spins at {spins}, on local memory: {local}\n")
}

fn progress(function: &Function, cfg: &Cfg, shapes: &Shapes) -> String {
    let spins = Waits::of(function, cfg).spins;
    let together = progress::lanes_leave_together(function, cfg, shapes, &spins);
    let signals = progress::bystanders_may_signal(function, cfg, shapes, &spins);
    format!("lanes leave together: {together}, bystanders may signal: {signals}\n")
}

fn warps(function: &Function, cfg: &Cfg, _: &Shapes) -> String {
    let answer = warps::is_warp_synchronous(function, cfg);
    format!("warp-synchronous: {answer}\n")
}

fn deferral(function: &Function, cfg: &Cfg, _: &Shapes) -> String {
    match deferral::find(function, cfg) {
        Some(found) => format!("defers {} {} {}\n", found.update, found.ty, found.ordering),
        None => "defers nothing\n".into(),
    }
}

fn scalars(function: &Function, cfg: &Cfg, shapes: &Shapes) -> String {
    let found = scalars::worth_specialising(function, cfg, shapes);
    let found = (found.iter()).map(|scalar| format!("{} bytes at {}", scalar.bytes, scalar.offset));
    format!("worth specialising: {}\n", list(found))
}

fn pressure(function: &Function, cfg: &Cfg, shapes: &Shapes) -> String {
    format!("registers: {}\n", pressure::of(function, cfg, shapes))
}

fn streaming(function: &Function, _: &Cfg, _: &Shapes) -> String {
    let outputs = streaming::outputs(function);
    noted(function, |v| outputs.contains(&v).then(|| "output".into()))
}

fn regions(plan: &Plan) -> String {
    per_region(plan, |region, cfg| {
        let exits = region.exits(&plan.kernel.function);
        let exits = (exits.iter()).map(|exit| exit.map_or("return".into(), |to| to.to_string()));
        let (all, loops) = (blocks(cfg, cfg.nodes()), blocks(cfg, cfg.headers()));
        let (exits, gates) = (list(exits), blocks(cfg, region.gates.clone()));
        format!("{all}, loops {loops}, exits {exits}, gates {gates}")
    }) + &format!("records survivors: {}\n", plan.survivors.is_some())
}

fn storage(plan: &Plan) -> String {
    let (function, storage) = (&plan.kernel.function, &plan.storage);
    noted(function, |value| {
        let saved = storage.saved.get(&value);
        let saved = saved.map_or(String::new(), |saved| format!(", saved in {saved:?}"));
        (function[value].ty.bits() > 0).then(|| format!("{:?}{saved}", storage.homes[value]))
    }) + &format!("bytes for each chunk: {}\n", plan.state.chunk_bytes)
}

fn lockstep(plan: &Plan) -> String {
    per_region(plan, |region, cfg| match &region.lockstep {
        None => "no lockstep copy".into(),
        Some(copy) => {
            let masked = &region.schedule;
            let is_bet = |&node: &Node| masked.divergent[node] && !copy.divergent[node];
            let bets = blocks(cfg, cfg.nodes().filter(is_bet));
            format!("a lockstep copy, in which {bets} are uniform")
        }
    })
}

fn yields(plan: &Plan) -> String {
    plan.kernel.function.to_string()
        + &per_region(plan, |region, cfg| {
            let points = region.yields.iter();
            let points = points.map(|at| (cfg.blocks[at.latch], list(&at.values)));
            let points = points.map(|(latch, values)| format!("{latch} keeping {values}"));
            format!("gives way at {}", list(points))
        })
}
