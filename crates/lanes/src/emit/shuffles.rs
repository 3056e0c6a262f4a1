//! Converts between rows (one lane's fields, as they lie in memory) and fields (one vector each).
//!
//! The transposition works within 128-bit blocks, where every processor's shuffles are cheap.

use super::Emitter;
use super::writer::Reg;
use crate::ir::Type;
use crate::passes::ROW_BYTES;

/// How many elements fill a 128-bit block.
fn block(ty: Type) -> u32 {
    ROW_BYTES as u32 / ty.bytes()
}

impl Emitter<'_> {
    pub(super) fn transposes(&self, ty: Type, count: u32) -> bool {
        matches!(ty.bytes(), 4 | 8) && (2..=block(ty)).contains(&count) && self.width >= block(ty)
    }

    pub(super) fn rows_to_fields(&mut self, rows: &[Reg]) -> Vec<Reg> {
        let (count, block) = (rows[0].ty.count(), block(rows[0].ty.element));
        let padded: Vec<_> = rows
            .iter()
            .map(|row| self.out.permute(row, 0..block))
            .collect();
        let stack = |first: usize| {
            let every_nth = padded.iter().skip(first).step_by(block as usize);
            self.out
                .concatenate(&every_nth.cloned().collect::<Vec<_>>())
        };
        let stacked: Vec<_> = (0..block as usize).map(stack).collect();
        let mut fields = self.transpose(&stacked);
        fields.truncate(count as usize);
        fields
    }

    pub(super) fn fields_to_rows(&mut self, fields: &[Reg]) -> Vec<Reg> {
        let (count, block) = (fields.len() as u32, block(fields[0].ty.element));
        let mut padded = fields.to_vec();
        padded.resize(block as usize, fields[0].ty.named("poison"));
        let stacked = self.transpose(&padded);
        let row = |lane: u32| {
            let start = lane - lane % block;
            self.out
                .permute(&stacked[(lane % block) as usize], start..start + count)
        };
        (0..self.width).map(row).collect()
    }

    /// Transposes each square block of two or four vectors.
    fn transpose(&mut self, vectors: &[Reg]) -> Vec<Reg> {
        if let [a, b] = vectors {
            return vec![self.in_blocks(a, b, &[0, 2]), self.in_blocks(a, b, &[1, 3])];
        }
        let mut result = Vec::new();
        for unpack in [[0, 4, 1, 5], [2, 6, 3, 7]] {
            let top = self.in_blocks(&vectors[0], &vectors[1], &unpack);
            let bottom = self.in_blocks(&vectors[2], &vectors[3], &unpack);
            result.extend(
                [[0, 1, 4, 5], [2, 3, 6, 7]].map(|picks| self.in_blocks(&top, &bottom, &picks)),
            );
        }
        result
    }

    /// The same two-source shuffle in every block.
    fn in_blocks(&mut self, first: &Reg, second: &Reg, picks: &[u32]) -> Reg {
        let (block, width) = (picks.len() as u32, self.width);
        let pick = |lane: u32| {
            let pick = picks[(lane % block) as usize];
            lane - lane % block + pick % block + pick / block * width
        };
        self.out.shuffle(first, second, (0..width).map(pick))
    }

    /// One vector with all fields of lane 0, then all of lane 1, and so on.
    pub(super) fn interleave(&mut self, fields: &[Reg]) -> Reg {
        let (count, width) = (fields.len() as u32, self.width);
        let mut padded = fields.to_vec();
        padded.resize(
            fields.len().next_power_of_two(),
            fields[0].ty.named("poison"),
        );
        let (low, high) = padded.split_at(padded.len() / 2);
        let (low, high) = (self.out.concatenate(low), self.out.concatenate(high));
        self.out.shuffle(
            &low,
            &high,
            (0..count * width).map(|i| i % count * width + i / count),
        )
    }
}
