//! The work-item that a thread is running, and the functions by which scalar code asks about it.

use std::cell::Cell;
use std::ops::Range;

use ursa_ir::intrinsics::{GLOBAL_SPACE, LOCAL_SPACE, PRIVATE_SPACE};
use ursa_ir::intrinsics::{Intrinsic, RangeQuery, SubGroupQuery};

use super::Dispatch;
use crate::range::Geometry;
use ursa_ir::limits;

pub type Entry = unsafe extern "C" fn(args: *const u8);

/// One thread's part in a launch.
pub struct Worker {
    pub geometry: Geometry,
    pub sub_group_size: u32,
    /// An item's recursion has used up its stack, so the work is being given up.
    pub has_overflowed: Cell<bool>,
    entry: Entry,
    args: *const u8,
    local: Range<usize>,
    private: Range<usize>,
    group_id: Cell<[u64; 3]>,
    local_size: Cell<[u64; 3]>,
    item: Cell<Item>,
}

#[derive(Clone, Copy, Default)]
pub struct Item {
    local_id: [u64; 3],
    linear_id: u32,
}

thread_local! {
    static CURRENT: Cell<*const Worker> = const { Cell::new(std::ptr::null()) };
}

impl Worker {
    pub fn new(
        dispatch: &Dispatch,
        geometry: &Geometry,
        args: *const u8,
        local: *mut u8,
        private: Range<usize>,
    ) -> Self {
        Self {
            geometry: *geometry,
            sub_group_size: dispatch.sub_group_size,
            has_overflowed: Cell::new(false),
            entry: dispatch.entry,
            args,
            local: local as usize..local as usize + dispatch.local_bytes,
            private,
            group_id: Cell::default(),
            local_size: Cell::default(),
            item: Cell::default(),
        }
    }

    pub fn while_current(&self, work: impl FnOnce()) {
        let outer = CURRENT.replace(self);
        work();
        CURRENT.set(outer);
    }

    /// The items of the selected group, in the order of their linear ids.
    pub fn items(&self) -> impl Iterator<Item = Item> + use<> {
        let [width, height, _] = self.local_size.get();
        let step = move |&Item {
                             local_id: [x, y, z],
                             linear_id,
                         }: &Item| {
            let local_id = match (x + 1 < width, y + 1 < height) {
                (true, _) => [x + 1, y, z],
                (false, true) => [0, y + 1, z],
                (false, false) => [0, 0, z + 1],
            };
            Some(Item {
                local_id,
                linear_id: linear_id + 1,
            })
        };
        std::iter::successors(Some(Item::default()), step).take(self.group_size() as usize)
    }

    pub fn select_group(&self, linear: u64) {
        let id = self.geometry.group_id(linear);
        self.group_id.set(id);
        self.local_size.set(self.geometry.local_size_of(id));
    }

    pub fn select_item(&self, item: Item) {
        self.item.set(item);
    }

    /// # Safety
    /// The kernel's code and arguments are valid, and this is a stack that was planned for it.
    pub unsafe fn run_item(&self) {
        // SAFETY: as the caller promises.
        unsafe { (self.entry)(self.args) }
    }

    /// Runs groups whose items never wait for each other.
    ///
    /// # Safety
    /// As for [`run_item`](Self::run_item).
    pub unsafe fn run_in_turn(&self, groups: Range<u64>) {
        for group in groups {
            self.select_group(group);
            for item in self.items() {
                self.select_item(item);
                // SAFETY: as the caller promises.
                unsafe { self.run_item() };
            }
        }
    }

    fn global_id(&self, d: usize) -> u64 {
        let first = self.geometry.offset[d] + self.group_id.get()[d] * self.geometry.local[d];
        first + self.item.get().local_id[d]
    }

    fn group_size(&self) -> u32 {
        self.local_size.get().iter().product::<u64>() as u32
    }

    fn sub_group_id(&self) -> u32 {
        self.item.get().linear_id / self.sub_group_size
    }

    fn address_space(&self, address: usize) -> u32 {
        // The address just past an array belongs to it too.
        match (self.local.start..=self.local.end).contains(&address) {
            true => LOCAL_SPACE,
            false if self.private.contains(&address) => PRIVATE_SPACE,
            false => GLOBAL_SPACE,
        }
    }
}

/// The address of a function that answers from the current worker. A function that C calls through
/// a pointer has none, and is the only item of its launch: it gets the answer after `else`.
macro_rules! query {
    (|$worker:ident $(, $argument:ident: $kind:ty)?| -> $result:ty, $answer:expr, else $alone:expr) => {{
        extern "C" fn answer($($argument: $kind)?) -> $result {
            // SAFETY: the pointer is set only while its worker lives, further up this thread.
            match unsafe { CURRENT.get().as_ref() } {
                Some($worker) => crate::host::guarded(0, || $answer),
                None => $alone,
            }
        }
        answer as *const () as usize
    }};
}

/// The address of a function that answers a query.
pub fn symbol(name: &str) -> Option<usize> {
    if !name.starts_with("ursa.") {
        return None;
    }
    Some(match Intrinsic::from_name(name) {
        Some(Intrinsic::Range(query)) => range_query(query),
        Some(Intrinsic::SubGroup(query)) => sub_group_query(query),
        Some(Intrinsic::LocalBase) => query!(|w| -> usize, w.local.start, else lone_local_memory()),
        Some(Intrinsic::LocalLinearId) => query!(|w| -> u64, w.item.get().linear_id.into(), else 0),
        Some(Intrinsic::WorkDim) => query!(|w| -> u32, w.geometry.dims, else 1),
        Some(Intrinsic::AddressSpace) => {
            query!(|w, address: usize| -> u32, w.address_space(address), else GLOBAL_SPACE)
        }
        _ => return None,
    })
}

fn range_query(query: RangeQuery) -> usize {
    use RangeQuery::*;
    match query {
        GlobalId => query!(|w, d: u32| -> u64, w.global_id(d as usize), else 0),
        LocalId => query!(|w, d: u32| -> u64, w.item.get().local_id[d as usize], else 0),
        GroupId => query!(|w, d: u32| -> u64, w.group_id.get()[d as usize], else 0),
        LocalSize => query!(|w, d: u32| -> u64, w.local_size.get()[d as usize], else 1),
        EnqueuedLocalSize => query!(|w, d: u32| -> u64, w.geometry.local[d as usize], else 1),
        NumGroups => query!(|w, d: u32| -> u64, w.geometry.groups[d as usize], else 1),
        GlobalSize => query!(|w, d: u32| -> u64, w.geometry.global[d as usize], else 1),
        GlobalOffset => query!(|w, d: u32| -> u64, w.geometry.offset[d as usize], else 0),
    }
}

fn sub_group_query(query: SubGroupQuery) -> usize {
    use SubGroupQuery::*;
    match query {
        MaxSize => query!(|w| -> u32, w.sub_group_size, else limits::DEFAULT_SUB_GROUP_SIZE),
        Size => query!(
            |w| -> u32,
            w.sub_group_size.min(w.group_size() - w.sub_group_id() * w.sub_group_size),
            else 1
        ),
        Id => query!(|w| -> u32, w.sub_group_id(), else 0),
        LocalId => query!(|w| -> u32, w.item.get().linear_id % w.sub_group_size, else 0),
        Count => query!(|w| -> u32, w.group_size().div_ceil(w.sub_group_size), else 1),
    }
}

fn lone_local_memory() -> usize {
    thread_local! {
        static MEMORY: Vec<Cell<u8>> = vec![Cell::new(0); limits::LOCAL_BYTES as usize + limits::ALIGNMENT];
    }
    MEMORY.with(|memory| (memory.as_ptr() as usize).next_multiple_of(limits::ALIGNMENT))
}
