//! Dot products of bytes, with each of the CPU's ways to make them.

use ursa_exec::{Listings, Settings, Target};

use super::Random;
use crate::harness::{Buffer, build_source, fast, kernel, reference, run};

const SOURCE: &str =
    "kernel void k(global const uint *as, global const uint *bs, global uint *out) {
    size_t i = get_global_id(0);
    uint a = as[i], b = bs[i];
    out += 8 * i;
    out[0] = dot(as_uchar4(a), as_uchar4(b));
    out[1] = dot_4x8packed_us_int(a, b);
    out[2] = dot(as_char4(a), as_uchar4(b));
    out[3] = dot_4x8packed_ss_int(a, b);
    out[4] = dot_acc_sat_4x8packed_uu_uint(a, b, a);
    out[5] = dot_acc_sat(as_uchar4(a), as_char4(b), (int)a);
    out[6] = dot_acc_sat_4x8packed_su_int(a, b, a);
    out[7] = dot_acc_sat(as_char4(a), as_char4(b), (int)a);
}";

fn expected(a: u32, b: u32) -> [u32; 8] {
    let widen = |byte: u8, signed| {
        if signed {
            (byte as i8).into()
        } else {
            i32::from(byte)
        }
    };
    std::array::from_fn(|n| {
        let bytes = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
        let sum: i32 = bytes
            .map(|(x, y)| widen(x, n & 2 != 0) * widen(y, n & 1 != 0))
            .sum();
        match n {
            ..4 => sum as u32,
            4 => a.saturating_add(sum as u32),
            _ => (a as i32).saturating_add(sum) as u32,
        }
    })
}

fn targets() -> impl Iterator<Item = Target> {
    let levels = ["x86-64", "x86-64-v3", "x86-64-v4"].into_iter();
    (levels.filter_map(|level| Target::level(level).ok())).chain([Target::host()])
}

fn with(target: Target, width: u32) -> Settings {
    Settings {
        target,
        width: Some(width),
        ..fast()
    }
}

#[test]
fn every_sign_and_saturation_is_exact_at_every_width() {
    let mut random = Random(6);
    let mut word = |_| {
        let any = random.bits() as u32;
        random.pick(&[any, any, 0x8080_8080, u32::MAX, 0x7fff_fffe, 0x8000_0001])
    };
    let [a, b]: [[u32; 203]; 2] = [(); 2].map(|()| std::array::from_fn(&mut word));
    let wanted = Vec::from_iter(a.into_iter().zip(b).map(|(a, b)| expected(a, b)));
    let widths = [1, 2, 4, 8].map(|width| with(Target::host(), width));
    let levels = targets().map(|target| with(target, 32));
    for settings in levels.chain(widths).chain([reference()]) {
        let label = format!("{} {:?}", settings.target.cpu(), settings.width);
        let program = build_source(SOURCE, "-cl-std=CL3.0", settings);
        let (a, b, out) = (
            Buffer::from(&a),
            Buffer::from(&b),
            Buffer::<[u32; 8]>::zeroed(203),
        );
        run(&program, "k", &[203], None, &[a.arg(), b.arg(), out.arg()]);
        assert_eq!(out.to_vec(), wanted, "{label}");
    }
}

#[test]
fn lanes_use_the_instructions_of_x86() {
    let listings = Listings {
        assembly: true,
        ..Listings::default()
    };
    for target in targets().filter(|target| target.has("sse2")) {
        let has_vnni = target.has("avx512vnni") || target.has("avxvnni");
        let program = build_source(SOURCE, "-cl-std=CL1.2", with(target, 16));
        let text = kernel(&program, "k").explanation(listings).unwrap();
        let instruction = if has_vnni { "vpdpbusd" } else { "pmaddwd" };
        assert!(
            text.contains(instruction) && !text.contains("call"),
            "{text}"
        );
    }
}
