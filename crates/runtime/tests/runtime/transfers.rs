use fastrand::Rng;
use ursa_runtime::{Command, Error, Extent, Rect};

use crate::rig::Rig;

/// A rectangle, the offsets of its bytes in order, and a size that holds it.
fn random_rect(rng: &mut Rng, [width, rows, slices]: Extent) -> (Rect, Vec<usize>, usize) {
    let row_pitch = width + rng.usize(0..2) * rng.usize(0..9);
    let slice_pitch = row_pitch * (rows + rng.usize(0..2));
    let origin = [rng.usize(0..5), rng.usize(0..3), rng.usize(0..2)];
    let offset = |index: usize| {
        let (x, y, z) = (index % width, index / width % rows, index / width / rows);
        origin[0] + x + (origin[1] + y) * row_pitch + (origin[2] + z) * slice_pitch
    };
    let offsets: Vec<_> = (0..width * rows * slices).map(offset).collect();
    let size = offsets.last().unwrap() + 1;
    (
        Rect {
            origin,
            row_pitch,
            slice_pitch,
        },
        offsets,
        size,
    )
}

fn random_bytes(rng: &mut Rng, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    rng.fill(&mut bytes);
    bytes
}

fn random_extent(rng: &mut Rng) -> Extent {
    let widest = [4, 100, 20_000][rng.usize(0..3)];
    [rng.usize(1..widest), rng.usize(1..6), rng.usize(1..4)]
}

#[test]
fn copies_move_exactly_their_rectangles() {
    let (rig, mut rng) = (Rig::new(3), Rng::with_seed(1));
    for _ in 0..60 {
        let extent = random_extent(&mut rng);
        let (from_rect, from, from_size) = random_rect(&mut rng, extent);
        let (to_rect, to, to_size) = random_rect(&mut rng, extent);
        let (data, mut expected) = (random_bytes(&mut rng, from_size), vec![0; to_size + 8]);
        let (source, target) = (rig.buffer(&data), rig.buffer(&expected));
        rig.run(Command::copy(
            target.rect(to_rect, extent).unwrap(),
            source.rect(from_rect, extent).unwrap(),
        ));
        to.iter()
            .zip(from)
            .for_each(|(&to, from)| expected[to] = data[from]);
        assert!(
            rig.read(target.span(0, target.size()).unwrap()) == expected,
            "{extent:?} {to_rect:?}"
        );
    }
}

#[test]
fn fills_repeat_any_pattern_through_their_rows() {
    let (rig, mut rng) = (Rig::new(3), Rng::with_seed(2));
    for length in [1, 2, 3, 10, 16, 128, 1000, 20_000].repeat(6) {
        let [width, rows, slices] = random_extent(&mut rng);
        let extent = match rng.bool() && length <= 16 {
            true => [width.min(999), rows * length, slices],
            false => [width.next_multiple_of(length), rows, slices],
        };
        let (rect, offsets, size) = random_rect(&mut rng, extent);
        let (pattern, mut expected) = (random_bytes(&mut rng, length), vec![0; size + 8]);
        let target = rig.buffer(&expected);
        rig.run(Command::fill(target.rect(rect, extent).unwrap(), &pattern));
        offsets
            .iter()
            .zip(pattern.iter().cycle())
            .for_each(|(&at, &byte)| expected[at] = byte);
        assert!(
            rig.read(target.span(0, target.size()).unwrap()) == expected,
            "{length} {extent:?}"
        );
    }
}

#[test]
fn transfers_larger_than_the_cache_keep_their_ragged_ends() {
    let rig = Rig::new(2);
    let size = (rig.device.properties().cache_bytes as usize + 100).next_multiple_of(7);
    let pattern = [1, 2, 3, 4, 5, 6, 7];
    let buffer = rig.buffer(&vec![0; size + 8]);
    rig.run(Command::fill(buffer.span(3, size).unwrap(), &pattern));
    let expected = [&[0; 2][..], &pattern.repeat(size / 7), &[0; 5]].concat();
    assert!(rig.read(buffer.span(1, size + 7).unwrap()) == expected);
}

#[test]
fn overlap_is_exact() {
    let (buffer, mut rng) = (Rig::new(1).buffer(&[0; 1000]), Rng::with_seed(3));
    for _ in 0..2000 {
        let extent = [rng.usize(1..4), rng.usize(1..3), rng.usize(1..3)];
        let [(a, in_a, _), (b, in_b, _)] = [(); 2].map(|()| random_rect(&mut rng, extent));
        let overlaps = buffer
            .rect(a, extent)
            .unwrap()
            .overlaps(&buffer.rect(b, extent).unwrap());
        assert_eq!(
            overlaps,
            in_a.iter().any(|at| in_b.contains(at)),
            "{extent:?} {a:?} {b:?}"
        );
    }
}

#[test]
fn an_overlapping_linear_copy_is_a_move() {
    let rig = Rig::new(3);
    let mut data = random_bytes(&mut Rng::with_seed(4), 500_000);
    let buffer = rig.buffer(&data);
    rig.run(Command::copy(
        buffer.span(100, 400_000).unwrap(),
        buffer.span(0, 400_000).unwrap(),
    ));
    data.copy_within(..400_000, 100);
    assert!(rig.read(buffer.span(0, data.len()).unwrap()) == data);
}

#[test]
fn bad_transfers_are_refused_and_empty_ones_complete() {
    let rig = Rig::new(1);
    let buffer = rig.buffer(&[0; 64]);
    let pitched = |x, row_pitch| Rect {
        origin: [x, 0, 0],
        row_pitch,
        slice_pitch: 0,
    };
    let rows = |x| buffer.rect(pitched(x, 8), [4, 2, 1]).unwrap();
    assert_eq!(Command::copy(rows(0), rows(3)).err(), Some(Error::Overlap));
    assert!(matches!(
        buffer.rect(pitched(0, 3), [4, 2, 1]),
        Err(Error::InvalidSize(_))
    ));
    assert!(matches!(
        buffer.rect(pitched(0, 61), [4, 2, 1]),
        Err(Error::OutOfBounds(_))
    ));
    assert!(matches!(
        buffer.rect(pitched(0, usize::MAX), [4, 3, 1]),
        Err(Error::OutOfBounds(_))
    ));
    for pattern in [&[][..], &[1, 2, 3]] {
        assert!(matches!(
            Command::fill(rows(0), pattern),
            Err(Error::InvalidSize(_))
        ));
    }
    rig.run(Command::copy(
        buffer.span(64, 0).unwrap(),
        buffer.span(0, 0).unwrap(),
    ));
    rig.run(Command::fill(
        buffer.rect(pitched(0, 8), [0, usize::MAX, 3]).unwrap(),
        &[1],
    ));
}
