//! `OpSpecConstantOp` must give what the same instruction gives at run time.

use std::collections::BTreeSet;

use super::values::Values;
use super::{Case, TABLES, run};
use crate::harness::reference;

/// The operations that a kernel may specialise, but for those on pointers and whole structs.
const FOLDABLE: &str = "SConvert UConvert FConvert SNegate Not IAdd ISub IMul UDiv SDiv UMod SRem \
    SMod ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical BitwiseOr BitwiseXor BitwiseAnd \
    VectorShuffle CompositeExtract CompositeInsert LogicalOr LogicalAnd LogicalNot LogicalEqual \
    LogicalNotEqual Select IEqual INotEqual ULessThan SLessThan UGreaterThan SGreaterThan \
    ULessThanEqual SLessThanEqual UGreaterThanEqual SGreaterThanEqual ConvertFToS ConvertSToF \
    ConvertFToU ConvertUToF Bitcast FNegate FAdd FSub FMul FDiv FRem FMod";

/// A table's line as it is for one work-item, with constants for operands.
fn constant_form(line: &str, item: usize) -> String {
    let (source, expected) = line.split_once(" => ").unwrap();
    let pick = |word: &str, separator| match Values::parse(word, ':') {
        Some(values) => format!("{}{separator}{}", values.ty.name, values.of_item(item)),
        None => word.into(),
    };
    let source: Vec<String> = source["Op".len()..]
        .split(' ')
        .map(|word| pick(word, '='))
        .collect();
    format!(
        "OpSpecConstantOp {} => {}\n",
        source.join(" "),
        pick(expected, ':')
    )
}

#[test]
fn specialisation_folds_each_operation_to_its_value() {
    let foldable: BTreeSet<&str> = FOLDABLE.split(' ').collect();
    let (mut text, mut folded) = (String::from("range 1\n"), BTreeSet::new());
    for line in TABLES.iter().flat_map(|table| table.lines()) {
        let op = line.split(' ').next().unwrap().trim_start_matches("Op");
        if foldable.contains(op) && !line.contains('%') {
            folded.insert(op);
            let lists = line.split(' ').filter_map(|word| Values::parse(word, ':'));
            let items = lists.map(Values::count).max().unwrap();
            text.extend((0..items).map(|item| constant_form(line, item)));
        }
    }
    assert_eq!(folded, foldable);
    let case = Case::parse(&text);
    assert_eq!(run::check(&case, &case.assemble(), reference()), [""; 0]);
}
