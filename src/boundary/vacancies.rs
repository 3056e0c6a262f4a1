//! The lists of free slots, whose locks are kept usable across `fork`.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// The addresses of a slab's vacant slots, the next to be used first.
type List = VecDeque<usize>;

pub struct Vacancies {
    list: Mutex<List>,
    registered: Once,
}

type Registry = Vec<&'static Mutex<List>>;
type AllLocks = (
    MutexGuard<'static, Registry>,
    Vec<MutexGuard<'static, List>>,
);

static REGISTRY: Mutex<Registry> = Mutex::new(Vec::new());

thread_local! {
    /// Held while this thread forks, so that no thread which the child lacks holds one.
    static HELD: RefCell<Option<AllLocks>> = const { RefCell::new(None) };
}

impl Vacancies {
    pub const fn new() -> Self {
        Self {
            list: Mutex::new(List::new()),
            registered: Once::new(),
        }
    }

    #[inline]
    pub fn lock(&'static self) -> MutexGuard<'static, List> {
        self.registered.call_once(|| register(&self.list));
        lock(&self.list)
    }
}

fn lock<T>(mutex: &'static Mutex<T>) -> MutexGuard<'static, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn register(list: &'static Mutex<List>) {
    static WATCH: Once = Once::new();
    // SAFETY: the handlers are plain functions of a library that is never unloaded.
    WATCH.call_once(|| unsafe {
        libc::pthread_atfork(Some(lock_all), Some(unlock_all), Some(unlock_all));
    });
    lock(&REGISTRY).push(list);
}

extern "C" fn lock_all() {
    let registry = lock(&REGISTRY);
    let lists = registry.iter().map(|list| lock(list)).collect();
    let _ = HELD.try_with(|held| held.replace(Some((registry, lists))));
}

extern "C" fn unlock_all() {
    let _ = HELD.try_with(RefCell::take);
}
