//! The lists of free slots, which are kept whole across `fork`.

use std::collections::VecDeque;

use ursa_runtime::{Mutex, MutexGuard, OnceLock, hold_at_fork};

/// The addresses of a slab's vacant slots, the next to be used first.
type List = VecDeque<usize>;

pub struct Vacancies {
    list: Mutex<List>,
    registered: OnceLock<()>,
}

impl Vacancies {
    pub const fn new() -> Self {
        Self {
            list: Mutex::new(List::new()),
            registered: OnceLock::new(),
        }
    }

    #[inline]
    pub fn lock(&'static self) -> MutexGuard<'static, List> {
        self.registered.get_or_init(|| hold_at_fork(&self.list));
        self.list.lock()
    }
}
