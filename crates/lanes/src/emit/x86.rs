//! What LLVM has no portable form for, on x86.

use super::Emitter;
use super::writer::{Reg, Ty};
use crate::ir::{Cast, Type};

/// The lanes that `vpermd` permutes.
const PART: u32 = 8;

impl Emitter<'_> {
    /// Orders streaming stores before whatever tells another thread that the launch is done.
    pub(super) fn fence_streaming_stores(&mut self) {
        self.out
            .line(format_args!("call void @llvm.x86.sse.sfence()"));
    }

    /// Lane `lanes[i]` of `vector` in each lane `i`, if the machine has an instruction for it.
    pub(super) fn permute_x86(&mut self, vector: &Reg, lanes: &Reg) -> Option<Reg> {
        if !self.machine.has_avx2 || !(PART..=4 * PART).contains(&self.width) {
            return None;
        }
        let element = vector.ty.element;
        let whole = self
            .out
            .cast(Cast::BitCast, vector, Type::Int(element.bits()));
        let low = self.out.resize(Cast::ZExt, &whole, Type::I32);
        let low = self.permute_words(&low, lanes);
        let mut result = self.out.resize(Cast::ZExt, &low, whole.ty.element);
        if element.bits() == 64 {
            let high = self.out.with_int("lshr", &whole, 32);
            let high = self.out.cast(Cast::Trunc, &high, Type::I32);
            let high = self.permute_words(&high, lanes);
            let high = self.out.cast(Cast::ZExt, &high, Type::I64);
            let high = self.out.with_int("shl", &high, 32);
            result = self.out.binary("or", &result, &high);
        }
        Some(self.out.cast(Cast::BitCast, &result, element))
    }

    fn permute_words(&mut self, vector: &Reg, lanes: &Reg) -> Reg {
        let [sources, picks] = [vector, lanes].map(|whole| {
            let starts = (0..self.width).step_by(PART as usize);
            starts
                .map(|start| self.out.permute(whole, start..start + PART))
                .collect::<Vec<_>>()
        });
        let part = |picks: &Reg| {
            let mut result = picks.ty.zero();
            for (index, source) in (0..).zip(&sources) {
                let permuted = self.out.intrinsic(
                    Ty::vector(Type::I32, PART),
                    "x86.avx2.permd",
                    &[source, picks],
                );
                let reaches = self.out.compare_int("uge", picks, index * i64::from(PART));
                result = self.out.select(&reaches, &permuted, &result);
            }
            result
        };
        let parts: Vec<_> = picks.iter().map(part).collect();
        self.out.concatenate(&parts)
    }
}
