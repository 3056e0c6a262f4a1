//! Damaged modules: each is refused, or translates to IR that LLVM accepts.

use ursa_fuzz::mutate;
use ursa_ir::Root;
use ursa_llvm as llvm;
use ursa_spirv::Error;

use super::{Case, bytes, check, executed_modules, words};
use crate::mutation::sweep;

/// Stops short of machine code, and so gets through many more modules than `mutation` does.
#[test]
fn what_passes_the_check_is_valid_ir() {
    sweep(40 * executed_modules().len() as u64, |random| {
        let original = random.choice(executed_modules()).unwrap();
        let Ok(module) = check(&mutate::module(original, random)) else {
            return false;
        };
        let kernels = (0..module.interface().kernels.len()).map(Root::Kernel);
        for root in kernels.chain((0..module.interface().functions.len()).map(Root::Function)) {
            let ir = module.translate(root, 0).unwrap();
            if let Err(error) = llvm::Module::parse(&ir).and_then(|parsed| parsed.verify()) {
                panic!("{ir}\n{error}");
            }
        }
        true
    });
}

#[test]
fn a_module_cut_short_has_no_kernel() {
    let module = Case::parse("OpIAdd i32:1 i32:2 => i32:3").assemble();
    for length in 0..module.len() {
        let kernels = check(&module[..length]).map_or(0, |module| module.interface().kernels.len());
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
    assert!(changed(3, 4).to_string().contains("id bound"));
    let swapped: Vec<u32> = module.iter().map(|word| word.swap_bytes()).collect();
    assert_eq!(
        check(&bytes(&swapped)).unwrap().interface().kernels[0].name,
        "test"
    );
}
