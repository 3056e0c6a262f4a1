//! Reads a kernel from the text that LLVM prints, and splits its vectors and structs into scalars.
//!
//! The kernel must have no switch, and be in loop-simplified, loop-closed form. Whatever else is
//! not understood is declined, never guessed.

mod call;
mod composite;
mod cursor;
mod instruction;
mod layout;
mod operand;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::analysis::graph::reverse_postorder;
use crate::ir::{AbiType, Block, Builder, Function, Op, Source, Terminator, Type, Value};
use crate::{Declined, KERNEL, Result};
use cursor::Cursor;
use layout::Types;

/// The scalars that make up one LLVM value.
type Parts = SmallVec<[Value; 4]>;

pub fn kernel(module: &ursa_llvm::Module) -> Result<Function> {
    let module = &module.to_string();
    let (before, definition, after) = split_module(module).ok_or(Declined::NoKernel)?;
    let rest = [before, after].concat();
    if let Some(intrinsic) = call::outlined_intrinsic(&rest) {
        return Err(Declined::OutlinedIntrinsic(intrinsic.to_owned()));
    }
    let (signature, body) = definition.split_once('\n').ok_or(Declined::NoKernel)?;
    let blocks = reachable_blocks(body);
    let mut reader = Reader {
        function: Function::default(),
        block: Function::ENTRY,
        types: Types::new(module),
        names: FxHashMap::default(),
        labels: FxHashMap::default(),
        open_phis: Vec::new(),
    };
    let parameter = signature
        .split([' ', ')'])
        .find(|word| word.starts_with('%'));
    let arguments = reader.function.source(Source::Arguments, Type::Ptr);
    reader
        .names
        .insert(parameter.ok_or(Declined::NoKernel)?, smallvec![arguments]);
    for text in &blocks {
        let block = reader.function.add_block(Terminator::Return);
        reader.labels.insert(text.label, block);
    }
    for (index, text) in blocks.iter().enumerate() {
        reader.block = Block::new(index);
        text.lines
            .iter()
            .try_for_each(|line| reader.line(Cursor::new(line)))?;
    }
    reader.close_phis()?;
    Ok(reader.function)
}

/// The text before the kernel's definition, that definition, and the text after it.
pub fn split_module(module: &str) -> Option<(&str, &str, &str)> {
    let name = format!("@{KERNEL}(");
    let mut definitions = module.match_indices("define ").map(|(start, _)| start);
    let start = definitions.find(|&start| {
        let starts_line = start == 0 || module[..start].ends_with('\n');
        starts_line
            && module[start..]
                .lines()
                .next()
                .is_some_and(|line| line.contains(&name))
    })?;
    let length = module[start..].find("\n}")?;
    Some((
        &module[..start],
        &module[start..start + length],
        &module[start + length + 2..],
    ))
}

#[derive(Clone, Default)]
struct BlockText<'a> {
    label: &'a str,
    lines: Vec<&'a str>,
}

/// The blocks in an order in which every value is defined before any use outside a phi.
fn reachable_blocks(body: &str) -> Vec<BlockText<'_>> {
    let mut blocks = Vec::new();
    for line in body.lines().filter(|line| !line.is_empty()) {
        let label = Cursor::new(line).peek().strip_suffix(':');
        if label.is_some() || blocks.is_empty() {
            blocks.push(BlockText {
                label: label.unwrap_or_default(),
                lines: Vec::new(),
            });
        }
        if let (None, Some(block)) = (label, blocks.last_mut()) {
            block.lines.push(line);
        }
    }
    let index: FxHashMap<_, _> = blocks
        .iter()
        .enumerate()
        .map(|(i, b)| (b.label, i))
        .collect();
    let successors: Vec<SmallVec<[usize; 2]>> = (blocks.iter())
        .map(|block| {
            let targets = block
                .lines
                .last()
                .into_iter()
                .flat_map(|l| l.split("label %").skip(1));
            targets
                .filter_map(|rest| index.get(Cursor::new(rest).peek()).copied())
                .collect()
        })
        .collect();
    reverse_postorder(&successors)
        .into_iter()
        .map(|i| std::mem::take(&mut blocks[i]))
        .collect()
}

struct Reader<'a> {
    function: Function,
    block: Block,
    types: Types<'a>,
    names: FxHashMap<&'a str, Parts>,
    labels: FxHashMap<&'a str, Block>,
    /// Phis whose operands wait until every value is known.
    open_phis: Vec<(Parts, AbiType, Cursor<'a>)>,
}

impl<'a> Reader<'a> {
    fn builder(&mut self) -> Builder<'_> {
        Builder {
            function: &mut self.function,
            block: self.block,
        }
    }

    fn line(&mut self, mut cursor: Cursor<'a>) -> Result<()> {
        if cursor.peek().starts_with(['#', ';']) {
            return Ok(());
        }
        let name = cursor.peek().starts_with('%').then(|| cursor.next());
        cursor.eat("=");
        let first_new = self.function.values.len();
        let parts = match cursor.next() {
            "phi" => self.open_phi(cursor)?,
            "br" => return self.branch(cursor),
            // Blocks end in a return until told otherwise.
            "ret" | "unreachable" => return Ok(()),
            opcode => self.instruction(opcode, &mut cursor)?,
        };
        if parts.len() > 1
            && parts
                .iter()
                .map(|&part| self.function[part].ty.bits())
                .sum::<u32>()
                >= 128
        {
            let made_here = parts.iter().filter(|part| part.index() >= first_new);
            self.function.from_wide_vectors.extend(made_here);
        }
        self.names.extend(name.map(|name| (name, parts)));
        Ok(())
    }

    fn label(&self, cursor: &mut Cursor<'a>) -> Result<Block> {
        cursor.eat(",");
        cursor.expect("label")?;
        cursor.parse(|token| self.labels.get(token.strip_prefix('%')?).copied())
    }

    fn branch(&mut self, mut cursor: Cursor<'a>) -> Result<()> {
        let end = if cursor.peek() == "label" {
            Terminator::Jump(self.label(&mut cursor)?)
        } else {
            let condition = self.scalar(&mut cursor)?;
            match [self.label(&mut cursor)?, self.label(&mut cursor)?] {
                [yes, no] if yes == no => Terminator::Jump(yes),
                targets => Terminator::Branch(condition, targets),
            }
        };
        self.function.blocks[self.block].terminator = end;
        Ok(())
    }

    fn open_phi(&mut self, mut cursor: Cursor<'a>) -> Result<Parts> {
        cursor.flags(instruction::FAST_MATH);
        let layout = self.value_type(&mut cursor)?;
        let phis: Parts = (layout.scalars().into_iter())
            .map(|(_, ty)| self.function.add(Op::Phi(Vec::new()), ty, &[]))
            .collect();
        self.function.blocks[self.block].phis.extend(&phis);
        self.open_phis.push((phis.clone(), layout, cursor));
        Ok(phis)
    }

    fn close_phis(&mut self) -> Result<()> {
        for (phis, layout, mut cursor) in std::mem::take(&mut self.open_phis) {
            while cursor.eat("[") {
                let parts = self.operand(&mut cursor, &layout)?;
                cursor.expect(",")?;
                // Unreachable blocks were cleaned away, so only the entry can lack a label.
                let label = cursor.next().trim_start_matches('%');
                let from = self.labels.get(label).copied().unwrap_or(Function::ENTRY);
                cursor.expect("]")?;
                cursor.eat(",");
                for (&phi, part) in phis.iter().zip(parts) {
                    let inst = &mut self.function.values[phi];
                    if let Op::Phi(blocks) = &mut inst.op
                        && !blocks.contains(&from)
                    {
                        blocks.push(from);
                        inst.args.push(part);
                    }
                }
            }
        }
        Ok(())
    }
}
