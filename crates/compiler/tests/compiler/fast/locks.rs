use crate::harness::*;

/// Ways to take the lock `*lock`, which is free while it is 0, and to give it back.
const LOCKS: [[&str; 2]; 5] = [
    [
        "while (atomic_cmpxchg(lock, 0, 1) != 0);",
        "atomic_xchg(lock, 0);",
    ],
    ["while (atomic_xchg(*table, 1));", "atomic_xchg(*table, 0);"],
    [
        "while (atomic_inc(lock) != 0) atomic_dec(lock);",
        "atomic_dec(lock);",
    ],
    [
        "int idle; do idle = *lock & ~1; while (atomic_cmpxchg(lock, idle, idle | 1) != idle);",
        "atomic_and(lock, ~1);",
    ],
    [
        "for (;;) { int n = *lock; if (n < 1 && atomic_cmpxchg(lock, n, n + 1) == n) break; }",
        "atomic_dec(lock);",
    ],
];

#[test]
fn a_spin_lock_among_neighbouring_items_finishes() {
    let text = LOCKS.iter().enumerate().map(|(index, [take, give])| {
        format!(
            "kernel void k{index}(volatile global int *lock, global ulong *address, global int *sum) {{
                global int *global *table = (global int *global *)address;
                {take}
                *sum += get_global_id(0);
                {give}
            }}\n"
        )
    });
    let program = build_source(&text.collect::<String>(), "", fast());
    for (index, [take, _]) in LOCKS.iter().enumerate() {
        let name = format!("k{index}");
        // A fault fails here, rather than hanging below.
        let report = kernel(&program, &name).explain(None).unwrap();
        assert!(
            report.facts[0].contains("as at a lock"),
            "{take}: {report:?}"
        );

        let [lock, sum] = [(); 2].map(|()| Buffer::<i32>::zeroed(1));
        let table = Buffer::from(&[lock.address()]);
        run(
            &program,
            &name,
            &[100],
            None,
            &[lock.arg(), table.arg(), sum.arg()],
        );
        assert_eq!([lock.to_vec(), sum.to_vec()], [[0], [4950]], "{take}");
    }
}
