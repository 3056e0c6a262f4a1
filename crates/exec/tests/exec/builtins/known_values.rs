//! Runs the kernels of `known_values.cl`, each of which checks some results.

use crate::harness::{Arg, Buffer, build_source, executors, run};

const SOURCE: &str = include_str!("known_values.cl");

#[test]
fn built_ins_give_known_values() {
    let kernels = SOURCE
        .lines()
        .filter_map(|line| line.strip_prefix("TEST(")?.split_once(')'));
    let kernels: Vec<_> = kernels.map(|(name, _)| name).collect();
    assert!(kernels.len() > 5);
    for settings in executors() {
        let executor = settings.executor;
        let program = build_source(SOURCE, "-cl-std=CL3.0", settings);
        for name in &kernels {
            let (failed, memory) = (Buffer::<u32>::zeroed(1), Buffer::<u32>::zeroed(1024));
            // Two whole sub-groups and half of a third.
            run(
                &program,
                name,
                &[10, 4],
                Some(&[10, 4]),
                &[failed.arg(), memory.arg(), Arg::value(0)],
            );
            let line = failed.to_vec()[0] as usize;
            assert!(
                line == 0,
                "{executor:?}, line {line}: {}",
                SOURCE.lines().nth(line - 1).unwrap()
            );
        }
    }
}
