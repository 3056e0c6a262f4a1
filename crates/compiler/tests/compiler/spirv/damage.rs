//! Damaged modules: each is refused, or translates to IR that LLVM accepts.

use ursa_compiler::llvm;
use ursa_spirv::{Error, Problem, Root, limits};

use super::{Case, bytes, check, executed_modules, words};

/// Changes one to three words, mostly into something that is nearly right.
fn damage(words: &mut [u32], mut below: impl FnMut(usize) -> usize) {
    for _ in 0..1 + below(3) {
        let place = 5 + below(words.len() - 5);
        let other = words[5 + below(words.len() - 5)];
        words[place] = match below(6) {
            0 => words[place] ^ 1 << below(32),
            1 => words[place].wrapping_add(below(5) as u32).wrapping_sub(2),
            // Another opcode, with the same length.
            _ if words[place] >> 16 != 0 => words[place] & !0xffff | below(404) as u32,
            2 => other,
            _ => below(words[3] as usize) as u32,
        };
    }
}

/// `SPIRV_TEST_ROUNDS` makes it a long sweep.
#[test]
fn what_passes_the_check_is_valid_ir() {
    let rounds = std::env::var("SPIRV_TEST_ROUNDS").map_or(40, |text| text.parse().unwrap());
    let mut state = 1u64;
    let mut below = |bound: usize| {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    let (mut accepted, mut refused) = (0, 0);
    for original in (0..rounds).flat_map(|_| executed_modules()) {
        let mut words = words(original);
        damage(&mut words, &mut below);
        let Ok(module) = check(&bytes(&words)) else {
            refused += 1;
            continue;
        };
        accepted += 1;
        let kernels = (0..module.kernels().len()).map(Root::Kernel);
        for root in kernels.chain((0..module.functions().len()).map(Root::Function)) {
            let ir = module.translate(root, 0).unwrap();
            if let Err(error) = llvm::Module::parse(&ir).and_then(|parsed| parsed.verify()) {
                panic!("{ir}\n{error}");
            }
        }
    }
    println!("{accepted} accepted, {refused} refused");
    assert!(accepted > refused / 50 && refused > accepted);
}

#[test]
fn a_module_cut_short_has_no_kernel() {
    let module = Case::parse("OpIAdd i32:1 i32:2 => i32:3").assemble();
    for length in 0..module.len() {
        let kernels = check(&module[..length]).map_or(0, |module| module.kernels().len());
        assert_eq!(kernels, 0, "{length} bytes");
    }
}

#[test]
fn the_header_is_checked_and_may_be_big_endian() {
    let module = words(&Case::parse("OpNop").assemble());
    let changed = |position: usize, word| {
        let mut words = module.clone();
        words[position] = word;
        check(&bytes(&words)).err().unwrap()
    };
    assert!(matches!(changed(0, 0), Error::NotSpirv(_)));
    assert_eq!(changed(1, 0x10700), Error::Version { major: 1, minor: 7 });
    assert_eq!(
        changed(3, u32::MAX),
        Problem::Limit(limits::ID_BOUND).into()
    );
    assert!(changed(3, 4).to_string().contains("id bound"));
    let swapped: Vec<u32> = module.iter().map(|word| word.swap_bytes()).collect();
    assert_eq!(check(&bytes(&swapped)).unwrap().kernels()[0].name, "test");
}

#[test]
fn types_may_nest_up_to_the_limit() {
    let nested = |depth: u64| {
        let levels = (0..depth).map(|level| format!("%T{} = OpTypeStruct %T{level}\n", level + 1));
        let text = format!("%T0 = OpTypeInt 32 0\n{}", levels.collect::<String>());
        check(&Case::parse(&format!("{text}%x = OpUndef %T{depth}")).assemble())
    };
    let deepest = nested(limits::TYPE_NESTING.most).unwrap();
    llvm::Module::parse(deepest.translate(Root::Kernel(0), 0).unwrap()).unwrap();
    let error = nested(limits::TYPE_NESTING.most + 1).err().unwrap();
    assert!(
        error
            .to_string()
            .ends_with("more than 255 levels of type nesting"),
        "{error}"
    );
}

#[test]
fn a_small_module_cannot_ask_for_endless_ir() {
    let mut text = format!(
        "%Row = OpTypeArray %i8 i32=4000\n%row = OpConstantComposite %Row{}",
        " i8=1".repeat(4000)
    );
    text.extend((0..5000).map(|copy| format!("\n%copy{copy} = OpCopyObject %Row %row")));
    let error = check(&Case::parse(&text).assemble()).err().unwrap();
    assert!(
        error.to_string().contains(limits::OPERATIONS.name),
        "{error}"
    );
}
