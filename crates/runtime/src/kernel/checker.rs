//! The runtime's part in a checked launch: telling the checker what memory exists, and the user
//! what it found.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use ursa_exec::check::{Fault, Host, Inspector, Object, Turn, Written};

use crate::check::{self, Report, Stack, turns};
use crate::memory::watched;
use crate::os::Mutex;
use crate::{Device, peers};

/// What a launch keeps in checked mode.
pub struct Checked {
    inspector: Inspector,
    /// The number of its root device.
    device: usize,
    /// `None` while the launch runs inside its enqueue. It is then too short to spend time on this.
    pub stack: Option<Stack>,
    /// `None` until it is enqueued.
    turn: Mutex<Option<Option<Turn>>>,
}

impl Checked {
    #[inline]
    pub fn if_enabled(device: &Device) -> Option<Box<Self>> {
        #[cold]
        fn new(device: &Device) -> Box<Checked> {
            Box::new(Checked {
                inspector: Inspector::default(),
                device: device.properties().number,
                stack: None,
                turn: Mutex::new(None),
            })
        }
        check::is_enabled().then(|| new(device))
    }

    /// Call before the launch leaves the thread that asked for it.
    #[cold]
    pub fn note_stack(&mut self) {
        let stack = self.stack.insert(Stack::here());
        if let Some(turn) = self.turn.get_mut().flatten() {
            turns::note_stack(turn.number, stack.clone());
        }
    }

    /// A launch that is enqueued again has no one turn.
    pub fn set_turn(&self, turn: Option<Turn>) {
        let mut kept = self.turn.lock();
        *kept = Some(turn.filter(|_| kept.is_none()));
    }
}

/// The host of one launch.
pub struct Checker<'a> {
    pub kernel: &'a str,
    pub local_arguments: &'a [Range<u64>],
    pub launch: &'a Checked,
    /// The faults that wait for the kernel to return, as the host's stack is beneath it.
    pub held: RefCell<Vec<Fault>>,
}

impl Host for Checker<'_> {
    fn objects_at(&self, address: usize) -> Vec<Object> {
        let mut objects = watched::objects_at(address);
        for object in &mut objects {
            let is_reached = |owner: u8| peers::has_access(self.launch.device, owner.into());
            object.is_out_of_reach = !object.device.is_none_or(is_reached);
        }
        objects
    }

    fn written(&self, object: &Object) -> Option<Arc<Written>> {
        watched::written(object)
    }

    fn local_arguments(&self) -> &[Range<u64>] {
        self.local_arguments
    }

    fn inspector(&self) -> &Inspector {
        &self.launch.inspector
    }

    fn turn(&self) -> Option<Turn> {
        self.launch.turn.lock().flatten()
    }

    fn report(&self, fault: &Fault) {
        match &self.launch.stack {
            Some(stack) => self.print(fault, stack),
            None => self.held.borrow_mut().push(fault.clone()),
        }
    }
}

impl Checker<'_> {
    fn print(&self, fault: &Fault, launch: &Stack) {
        let place = fault.culprit.line.clone().ok_or(fault.culprit.site);
        check::print_if_new((fault.kind, self.kernel.to_owned(), place), || {
            let rival = fault.rival.as_ref().and_then(|it| turns::stack(it.turn));
            let allocation = fault.object.as_ref().and_then(watched::stack);
            Report::of_fault(self.kernel, fault)
                .with_stack("launched", Some(launch))
                .with_stack("the other was launched", rival.as_ref())
                .with_stack("allocated", allocation.as_ref())
        });
    }
}

impl Drop for Checker<'_> {
    fn drop(&mut self) {
        for fault in self.held.take() {
            self.print(&fault, &Stack::here());
        }
    }
}
