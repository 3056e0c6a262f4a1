//! The quick test that most accesses pass.

use super::shadow::Mark;

/// A test, with no branch, for the marks that plainly cannot race with an access. It leaves out what
/// sub-groups and atomics order.
pub struct Calm {
    /// The first number and the count: of the group's items, and of those whose marks may count.
    pub group: (u32, u32),
    pub launch: (u32, u32),
    pub group_met: u32,
}

impl Calm {
    #[inline(always)]
    pub fn holds(&self, earlier: Mark, own: Mark) -> bool {
        let is_among = |(first, count): (u32, u32)| earlier.item().wrapping_sub(first) < count;
        !is_among(self.launch)
            | (earlier.item() == own.item())
            | is_among(self.group) & (earlier.time() < self.group_met)
    }

    /// A bit for each of four neighbouring lanes, from that of `own` on, of which that does not hold.
    /// LLVM makes poor vector code of a loop for this.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub fn fails(&self, earlier: &[Mark; 4], own: Mark) -> u64 {
        use std::arch::x86_64::*;
        // SAFETY: every x86-64 has SSE2, and marks are plain bits.
        unsafe {
            let [left, right] = std::mem::transmute::<[Mark; 4], [__m128; 2]>(*earlier);
            let items = _mm_castps_si128(_mm_shuffle_ps::<0xdd>(left, right));
            let rest = _mm_castps_si128(_mm_shuffle_ps::<0x88>(left, right));
            let all = |word: u32| _mm_set1_epi32(word as i32);
            // There is only a signed comparison.
            let among = |(first, count): (u32, u32)| {
                _mm_cmplt_epi32(
                    _mm_sub_epi32(items, all(first ^ 1 << 31)),
                    all(count ^ 1 << 31),
                )
            };
            let times = _mm_srli_epi32::<{ Mark::TIME_SHIFT as i32 }>(rest);
            let are_past = _mm_cmplt_epi32(times, all(self.group_met.min(Mark::LAST_TIME + 1)));
            let owners = _mm_add_epi32(all(own.item()), _mm_setr_epi32(0, 1, 2, 3));
            let are_ordered = _mm_or_si128(
                _mm_cmpeq_epi32(items, owners),
                _mm_and_si128(among(self.group), are_past),
            );
            _mm_movemask_ps(_mm_castsi128_ps(_mm_andnot_si128(
                are_ordered,
                among(self.launch),
            ))) as u64
        }
    }

    /// Whether one barrier might order both of two readers, but not one of this group.
    #[inline(always)]
    pub fn can_spare(&self, a: Mark, b: Mark) -> bool {
        let (first, size) = self.group;
        (a.item().wrapping_sub(first) >= size) & (a.item().abs_diff(b.item()) < size)
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn four_lanes_at_once_agree_with_one_at_a_time() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let base = random
                .choice([0, 1 << 31, u32::MAX])
                .unwrap()
                .wrapping_sub(8);
            let mut near = || base.wrapping_add(random.u32(..16));
            let (group, launch, items) = ((near(), 4), (near(), 12), [(); 5].map(|()| near()));
            let group_met = random.choice([1, 3, u32::MAX]).unwrap();
            let calm = Calm {
                group,
                launch,
                group_met,
            };
            let [own, earlier @ ..] =
                items.map(|item| Mark::new(item, random.u32(..5), 7, &Default::default()));
            let fails =
                |lane: usize| u64::from(!calm.holds(earlier[lane], own.beside(lane))) << lane;
            assert_eq!(calm.fails(&earlier, own), (0..4).map(fails).sum());
        }
    }
}
