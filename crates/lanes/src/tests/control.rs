//! Schedules, regions, gates, storage and lockstep copies.

use super::*;
use crate::analysis::storage::Saved;

const FIRST_ITEMS: &str = "icmp ult i64 %id, %n";

mod schedule {
    use super::*;

    fn owners(body: &str) -> Vec<usize> {
        let region = &planned(body).regions[0];
        region.schedule.mask_owners(&region.cfg)
    }

    #[test]
    fn a_uniform_branch_needs_no_mask() {
        assert_eq!(owners(&when("icmp eq i32 %m, 0", STORE)), [0, 0, 0]);
    }

    #[test]
    fn lanes_meet_again_after_a_divergent_branch() {
        assert_eq!(owners(&when(FIRST_ITEMS, STORE)), [0, 1, 0]);
    }

    #[test]
    fn only_a_loop_that_loses_lanes_has_a_mask() {
        assert_eq!(owners(&repeated("%n", STORE))[1], 0);
        assert_eq!(owners(&repeated("%id", STORE))[1], 1);
    }
}

mod regions {
    use super::*;

    #[test]
    fn a_region_that_starts_in_a_loop_can_repeat_or_return() {
        let plan = planned(&repeated("%n", BARRIER));
        let exits = plan.regions[1].exits(&plan.kernel.function);
        assert_eq!(exits, [None, Some(plan.regions[1].entry())]);
        assert_eq!((plan.regions.len(), plan.survivors), (2, None));
    }

    #[test]
    fn the_rest_of_an_iteration_is_peeled() {
        let plan = planned(&repeated("%n", &when("icmp eq i64 %k, 3", BARRIER)));
        let cfg = &plan.regions[1].cfg;
        assert!(cfg.nodes().any(|node| !cfg.is_only_copy(node)));
        assert_eq!(cfg.header[0], None);
    }

    #[test]
    fn survivors_are_recorded_if_some_items_return_before_a_barrier() {
        assert!(planned(&when(FIRST_ITEMS, BARRIER)).survivors.is_some());
    }

    fn gates(test: &str, after: &str) -> usize {
        planned(&[&when(test, STORE), after, BARRIER].join("\n")).gates[0].len()
    }

    #[test]
    fn a_test_that_only_the_first_items_pass_is_a_gate() {
        assert_eq!(
            [gates(FIRST_ITEMS, ""), gates("icmp eq i32 %i, 0", "")],
            [1, 1]
        );
    }

    #[test]
    fn there_is_no_gate_if_later_items_have_work() {
        assert_eq!(gates("icmp ugt i64 %id, %n", ""), 0);
        assert_eq!(gates("icmp eq i32 %i, 9", ""), 0);
        assert_eq!(gates(FIRST_ITEMS, STORE), 0);
    }
}

mod storage {
    use super::*;

    /// How the `i32` `%x` crosses a barrier, and the bytes that a chunk needs for it.
    fn saved(body: &str) -> (Vec<Saved>, u64) {
        let plan = planned(&[body, BARRIER, "store i32 %x, ptr %own, align 4"].join("\n"));
        (
            plan.storage.saved.into_values().collect(),
            plan.state.chunk_bytes,
        )
    }

    #[test]
    fn a_value_that_the_group_shares_is_kept_once() {
        assert_eq!(
            saved("%x = load i32, ptr %b, align 4"),
            (vec![Saved::Once(0)], 0)
        );
    }

    #[test]
    fn a_cheap_value_is_computed_again() {
        assert_eq!(saved("%x = add i32 %i, %m"), (vec![], 0));
    }

    #[test]
    fn an_atomic_load_is_kept_for_each_chunk() {
        let body = "%x = load atomic i32, ptr %b monotonic, align 4";
        assert_eq!(saved(body), (vec![Saved::Slot(0)], 4));
    }

    #[test]
    fn a_varying_value_is_kept_for_each_item() {
        assert_eq!(
            saved("%x = load i32, ptr %own, align 4"),
            (vec![Saved::Slot(0)], 32)
        );
    }
}

mod lockstep {
    use super::*;

    fn has_copy(body: &str) -> bool {
        planned(body).lockstep[0].is_some()
    }

    #[test]
    fn a_test_of_ids_around_a_vector_access_earns_a_copy() {
        assert!(has_copy(&when(FIRST_ITEMS, STORE)));
        assert!(!has_copy(&when(
            FIRST_ITEMS,
            "store i32 1, ptr %b, align 4"
        )));
    }

    #[test]
    fn a_test_of_data_earns_none() {
        let test = when("icmp ult i32 %x, %m", STORE);
        assert!(!has_copy(&format!(
            "%x = load i32, ptr %own, align 4\n{test}"
        )));
    }
}
