//! Changes that leave input nearly right, so that it gets past the first checks.

use fastrand::Rng;

use crate::module::CHOICE;

const HEADER_WORDS: usize = 5;
const ID_BOUND: usize = 3;
/// From `OpTypeVoid` on, the first instruction that names an id mostly defines it.
const FIRST_DEFINITION: u32 = 19;
const DECORATIONS: std::ops::RangeInclusive<u32> = 71..=75;

/// An opcode, without its word count, and then the operands.
type Instruction = Vec<u32>;

/// Changes a few 32-bit words of anything.
pub fn words(original: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut words = split(original);
    for _ in 0..random.usize(1..4).min(words.len()) {
        let at = random.usize(..words.len());
        words[at] = near(words[at], random);
    }
    [&join(&words), original.as_chunks::<4>().1].concat()
}

/// Changes a few instructions of a SPIR-V module, or how it is compiled.
pub fn module(original: &[u8], random: &mut Rng) -> Vec<u8> {
    let Some((mut header, mut code)) = parse(original).filter(|_| random.u32(..30) != 0) else {
        return words(original, random);
    };
    for _ in 0..[1, 1, 2, 3][random.usize(..4)] {
        change(&mut code, &mut header[ID_BOUND], random);
    }
    for instruction in &mut code {
        instruction[0] |= (instruction.len() as u32) << 16;
    }
    let mut module = join(&[header, code.concat()].concat());
    if random.u32(..3) == 0 {
        module[CHOICE] = random.u8(..);
    }
    module
}

fn change(code: &mut Vec<Instruction>, bound: &mut u32, random: &mut Rng) {
    let [at, other] = [(); 2].map(|()| random.usize(..code.len()));
    let (mut new, operand) = (code[at].clone(), random.usize(1..code[at].len().max(2)));
    match random.u32(..16) {
        0 => return code.swap(at, other),
        1 if code.len() > 1 => return drop(code.remove(at)),
        2 => return code.insert(other, new),
        3 => new[0] = random.u32(..404),
        4 => new[0] = code[other][0],
        5 => new[0] = new[0].wrapping_add_signed(random.i32(-4..5)) & 0xffff,
        _ if new.len() == 1 => new.push(random.u32(..=*bound)),
        6 => new.insert(operand + 1, near(new[operand], random)),
        7 => drop(new.remove(operand)),
        8 => new[operand] = random.u32(..=*bound),
        9 | 10 => new[operand] = near(new[operand], random),
        // A copy with a result of its own, which a later change may use.
        11 if new.len() > 2 => {
            new[2] = std::mem::replace(bound, bound.saturating_add(1));
            return code.insert(at + 1, new);
        }
        _ => new[operand] = similar_id(code, new[operand], random).unwrap_or(0),
    }
    code[at] = new;
}

/// Another label or type for a label or type, and another value of the same type for a value.
fn similar_id(code: &[Instruction], id: u32, random: &mut Rng) -> Option<u32> {
    let may_define = |each: &&Instruction| {
        each[0] >= FIRST_DEFINITION && !DECORATIONS.contains(&each[0]) && each.len() > 1
    };
    let place_in = |each: &Instruction| (1..3).find(|&place| each.get(place) == Some(&id));
    let definitions = || code.iter().filter(may_define);
    let (first, place) = definitions().find_map(|each| Some((each, place_in(each)?)))?;
    let alike = definitions().filter(|each| each[place - 1] == first[place - 1]);
    random.choice(
        alike
            .filter_map(|each| each.get(place).copied())
            .collect::<Vec<_>>(),
    )
}

/// A value close to `old`, or one that counts and sizes have at their edges.
fn near(old: u32, random: &mut Rng) -> u32 {
    match random.u32(..5) {
        0 => old.wrapping_add_signed(random.i32(-3..4)),
        1 => old ^ 1 << random.u32(..32),
        2 => random.u32(..70),
        3 => 1 << random.u32(..32),
        _ => u32::MAX >> random.u32(..32),
    }
}

/// The header and at least one instruction, if the framing is sound.
fn parse(module: &[u8]) -> Option<(Vec<u32>, Vec<Instruction>)> {
    let words = split(module);
    let (header, mut rest) = words.split_at_checked(HEADER_WORDS)?;
    let mut code = Vec::new();
    while code.is_empty() || !rest.is_empty() {
        let mut instruction = rest.split_off(..(rest.first()? >> 16) as usize)?.to_vec();
        *instruction.first_mut()? &= 0xffff;
        code.push(instruction);
    }
    Some((header.to_vec(), code))
}

/// The little-endian words of `bytes`.
pub fn split(bytes: &[u8]) -> Vec<u32> {
    let words = bytes.as_chunks().0.iter();
    words.map(|&word| u32::from_le_bytes(word)).collect()
}

/// The reverse of [`split`].
pub fn join(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
