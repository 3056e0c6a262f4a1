//! The tester's own parts: what the model refuses, what a comparison notices, and the shrinker.

use ursa_difftest::emit::Language;
use ursa_difftest::kernel::{
    Access, Block, Case, Expr, Function, Id, Kernel, Launch, Math, Op, Region, Scalar, Scope,
    Space, Stmt,
};
use ursa_difftest::model::{self, Undefined};
use ursa_difftest::run::{self, Config, Failure};
use ursa_difftest::{generate, shrink};

const BARRIER: Stmt = Stmt::Barrier(Scope::Group);

/// Two groups of four, with a global buffer and a local array of `i64`.
fn case(body: Block) -> Case {
    let region = |space| Region {
        space,
        element: Scalar::I64,
        bytes: 32,
        align: 8,
        passed_in: true,
        contents: 0,
    };
    let kernel = Kernel {
        fast_math: None,
        dimensions: 1,
        required_sub_group_size: None,
        args: vec![],
        regions: vec![region(Space::Global), region(Space::Local)],
        functions: vec![Function {
            vars: vec![Scalar::I32.into()],
            body,
            ..Function::default()
        }],
    };
    Case {
        kernel,
        launches: vec![Launch {
            global: [8, 1, 1],
            local: Some([4, 1, 1]),
            offset: [0; 3],
            args: vec![],
        }],
    }
}

fn element(space: Space, index: impl Into<Expr>) -> Expr {
    let region = Expr::new(
        Scalar::Pointer(space),
        Op::Region((space == Space::Local).into()),
        [],
    );
    region.offset(index.into(), 8, true)
}

fn store(space: Space, index: impl Into<Expr>, value: impl Into<Expr>) -> Stmt {
    Stmt::Store {
        pointer: element(space, index),
        value: value.into(),
        align: 8,
    }
}

fn refusal(body: Block) -> Option<Undefined> {
    model::run_all(&case(body))
        .err()
        .map(|refusal| refusal.cause)
}

#[test]
fn stores_of_one_value_race_only_under_fast_math() {
    let mut case = case(vec![store(Space::Global, Id::Local(0), Id::Local(0))]);
    assert!(model::run_all(&case).is_ok());
    case.kernel.fast_math = Some("-cl-fast-relaxed-math".into());
    let cause = model::run_all(&case).err().map(|refusal| refusal.cause);
    assert_eq!(cause, Some(Undefined::Race));
}

#[test]
fn the_model_refuses_a_race_until_a_barrier_orders_it() {
    let own = store(Space::Local, Id::Local(0), Id::Global(0));
    let neighbour = element(
        Space::Local,
        Expr::from(Id::Local(0)).apply_number(Math::Xor, 1),
    );
    let fetch = store(Space::Global, Id::Global(0), neighbour.load(Scalar::I64, 8));
    assert_eq!(
        refusal(vec![own.clone(), fetch.clone()]),
        Some(Undefined::Race)
    );
    assert_eq!(
        refusal(vec![own.clone(), BARRIER, fetch.clone(), own.clone()]),
        Some(Undefined::Race)
    );
    assert_eq!(refusal(vec![own, BARRIER, fetch.clone()]), None);
    assert_eq!(refusal(vec![fetch]), Some(Undefined::Uninitialised));
    assert_eq!(
        refusal(vec![
            BARRIER,
            store(Space::Global, Id::Local(0), Id::Group(0))
        ]),
        Some(Undefined::Race)
    );
}

#[test]
fn the_model_refuses_only_what_active_work_items_do() {
    let id = || Expr::from(Id::Local(0));
    let divide = store(Space::Global, Id::Global(0), id().apply(Math::UDiv, id()));
    let if_not_first = |stmt| vec![Stmt::when(id().compare_number(Math::Ne, 0), vec![stmt])];
    assert_eq!(refusal(vec![divide.clone()]), Some(Undefined::Operand));
    assert_eq!(refusal(if_not_first(divide)), None);
    assert_eq!(refusal(if_not_first(BARRIER)), Some(Undefined::Divergence));
    assert_eq!(
        refusal(vec![store(Space::Local, Id::Global(0), id())]),
        Some(Undefined::Address)
    );
}

#[test]
fn a_pointer_may_leave_its_array_but_not_be_used_there() {
    let below = || Expr::number(Scalar::I64, -1);
    let is_below =
        element(Space::Local, below()).compare(Math::ULt, element(Space::Local, Id::Local(0)));
    let reached = |condition| {
        refusal(vec![Stmt::when(
            condition,
            vec![Stmt::Abort { endless: false }],
        )])
    };
    assert_eq!(reached(is_below), Some(Undefined::Abort));
    let unrelated =
        element(Space::Local, below()).compare(Math::ULt, element(Space::Global, below()));
    assert_eq!(reached(unrelated), Some(Undefined::Operand));
    assert_eq!(
        refusal(vec![store(Space::Local, below(), below())]),
        Some(Undefined::Address)
    );
}

#[test]
fn a_group_may_wait_only_for_an_earlier_one() {
    let id = || Expr::from(Id::Global(0));
    let publish = Stmt::Publish {
        record: element(Space::Global, id()),
        value: Expr::number(Scalar::I32, 6),
    };
    let wait_for = |distance| {
        let wait = Stmt::Await {
            var: 0,
            record: element(Space::Global, id().apply_number(Math::Add, distance)),
            poll: Access::Load,
        };
        let is_second = Expr::from(Id::Group(0)).compare_number(Math::Eq, 1);
        refusal(vec![publish.clone(), Stmt::when(is_second, vec![wait])])
    };
    assert_eq!(wait_for(-4), None);
    assert_eq!(wait_for(-1), Some(Undefined::Deadlock));
    assert_eq!(wait_for(4), Some(Undefined::Deadlock));
}

#[test]
fn a_wrong_value_and_a_stray_store_are_both_noticed() {
    let every_other = || Expr::from(Id::Global(0)).apply_number(Math::Mul, 2);
    let right = store(Space::Global, every_other(), Id::Global(0));
    let footprints = model::run_all(&case(vec![right.clone()])).unwrap();
    let first_wrong_byte =
        |body| match run::check(&case(body), &footprints, Language::Spirv, Config::Reference) {
            Err(Failure::WrongBytes { offset, .. }) => Some(offset),
            other => other.map(|_| None).unwrap(),
        };
    let stray = store(Space::Global, Expr::number(Scalar::I64, 3), Id::Offset(0));
    assert_eq!(first_wrong_byte(vec![right.clone()]), None);
    assert_eq!(
        first_wrong_byte(vec![store(Space::Global, every_other(), Id::Local(0))]),
        Some(64)
    );
    assert_eq!(first_wrong_byte(vec![right, stray]), Some(24));
}

#[test]
fn the_shrinker_keeps_only_what_the_failure_needs() {
    let has_barrier = |case: &Case| case.to_string().contains("Barrier(Group)");
    let large = (0..)
        .map(|seed| generate::case(seed).0)
        .find(has_barrier)
        .unwrap();
    let small = shrink::shrink(large, |case, _| has_barrier(case));
    let statements: Block = small
        .kernel
        .functions
        .into_iter()
        .flat_map(|function| function.body)
        .collect();
    assert_eq!(statements, [BARRIER]);
    assert_eq!(
        small.launches.iter().map(Launch::items).collect::<Vec<_>>(),
        [1]
    );
    assert_eq!(small.kernel.regions, []);
}
