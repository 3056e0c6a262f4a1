use ursa_exec::Target;
use ursa_exec::{Program, Settings, Specialise};

use crate::harness::*;

const KERNELS: [&str; 5] = ["masked", "fields", "divided", "halves", "together"];

fn build(settings: Settings) -> Program {
    build_source(include_str!("levels.cl"), "-cl-std=CL3.0", settings)
}

fn output(program: &Program, name: &str) -> (Vec<u32>, bool) {
    let mut random = fastrand::Rng::with_seed(1);
    let input = Buffer::from(&[(); 512].map(|()| random.u32(..)));
    let out = Buffer::<u32>::zeroed(512);
    let args = [out.arg(), input.arg(), Arg::value(75)];
    let launch = run(program, name, &[80], Some(&[40]), &args);
    (out.to_vec(), launch.is_reference())
}

#[test]
fn every_cpu_level_of_this_machine_agrees_with_the_reference() {
    let oracle = build(reference());
    let expected = KERNELS.map(|name| output(&oracle, name).0);
    assert!(expected.iter().all(|out| out.iter().any(|&word| word != 0)));
    let levels = ["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "generic"];
    let targets: Vec<_> = levels
        .into_iter()
        .filter_map(|level| Target::level(level).ok())
        .collect();
    assert!(!targets.is_empty());
    for target in targets {
        let level = target.cpu().to_owned();
        let program = build(Settings {
            target,
            width: Some(8),
            specialise: Specialise::Always,
            ..Settings::default()
        });
        for (name, expected) in KERNELS.into_iter().zip(&expected) {
            assert_eq!(
                output(&program, name),
                (expected.clone(), false),
                "{name} on {level}"
            );
        }
    }
}
