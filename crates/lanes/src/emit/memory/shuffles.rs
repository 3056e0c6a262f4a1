//! Converts between rows (one lane's fields, as they lie in memory) and fields (one vector each).
//!
//! The transposition works within 128-bit blocks, where every processor's shuffles are cheap.

use crate::emit::writer::{Reg, Writer};
use crate::ir::Type;
use crate::passes::ROW_BYTES;

/// How many elements fill a 128-bit block.
fn block(ty: Type) -> u32 {
    ROW_BYTES as u32 / ty.bytes()
}

pub fn transposes(ty: Type, count: u32, width: u32) -> bool {
    matches!(ty.bytes(), 4 | 8) && (2..=block(ty)).contains(&count) && width >= block(ty)
}

pub fn rows_to_fields(out: &mut Writer, rows: &[Reg]) -> Vec<Reg> {
    let (count, block) = (rows[0].ty.count(), block(rows[0].ty.element));
    let padded: Vec<_> = rows.iter().map(|row| out.permute(row, 0..block)).collect();
    let stack = |first: usize| {
        let every_nth = padded.iter().skip(first).step_by(block as usize);
        out.concatenate(&every_nth.cloned().collect::<Vec<_>>())
    };
    let stacked: Vec<_> = (0..block as usize).map(stack).collect();
    transpose(out, &stacked)[..count as usize].to_vec()
}

pub fn fields_to_rows(out: &mut Writer, fields: &[Reg]) -> Vec<Reg> {
    let (count, block) = (fields.len() as u32, block(fields[0].ty.element));
    let stacked = transpose(out, &padded(fields, block as usize));
    let row = |lane: u32| {
        let start = lane - lane % block;
        out.permute(&stacked[(lane % block) as usize], start..start + count)
    };
    (0..fields[0].ty.count()).map(row).collect()
}

/// One vector with all fields of lane 0, then all of lane 1, and so on.
pub fn interleave(out: &mut Writer, fields: &[Reg]) -> Reg {
    let (count, width) = (fields.len() as u32, fields[0].ty.count());
    let padded = padded(fields, fields.len().next_power_of_two());
    let (low, high) = padded.split_at(padded.len() / 2);
    let (low, high) = (out.concatenate(low), out.concatenate(high));
    let picks = (0..count * width).map(|i| i % count * width + i / count);
    out.shuffle(&low, &high, picks)
}

fn padded(fields: &[Reg], count: usize) -> Vec<Reg> {
    let poison = std::iter::repeat(fields[0].ty.named("poison"));
    fields.iter().cloned().chain(poison).take(count).collect()
}

/// Transposes each square block of two or four vectors.
fn transpose(out: &mut Writer, vectors: &[Reg]) -> Vec<Reg> {
    if let [a, b] = vectors {
        return vec![in_blocks(out, a, b, &[0, 2]), in_blocks(out, a, b, &[1, 3])];
    }
    let pairs = [[0, 4, 1, 5], [2, 6, 3, 7]].map(|unpack| {
        let top = in_blocks(out, &vectors[0], &vectors[1], &unpack);
        let bottom = in_blocks(out, &vectors[2], &vectors[3], &unpack);
        [[0, 1, 4, 5], [2, 3, 6, 7]].map(|picks| in_blocks(out, &top, &bottom, &picks))
    });
    pairs.concat()
}

/// The same two-source shuffle in every block.
fn in_blocks(out: &mut Writer, first: &Reg, second: &Reg, picks: &[u32]) -> Reg {
    let (block, width) = (picks.len() as u32, first.ty.count());
    let pick = |lane: u32| {
        let pick = picks[(lane % block) as usize];
        lane - lane % block + pick % block + pick / block * width
    };
    out.shuffle(first, second, (0..width).map(pick))
}
