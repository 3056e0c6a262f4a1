//! A set of devices, and the owner of their queues' shared memory.

mod quarantine;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::backlog::Backlog;
use crate::os::{Mutex, without_fork};
use crate::{Allocation, AllocationRequest, Device, Error, Event, Result, allocator, limits};

pub struct Context {
    pub(crate) id: u64,
    devices: Vec<Arc<Device>>,
    /// Of the live queues, and of released ones that may still have commands in flight.
    backlogs: Mutex<Vec<Arc<Backlog>>>,
    destructors: Destructors,
}

impl Context {
    pub fn new(devices: &[Arc<Device>]) -> Result<Arc<Self>> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let mut distinct: Vec<Arc<Device>> = Vec::new();
        for device in devices {
            if !distinct.iter().any(|other| Arc::ptr_eq(other, device)) {
                distinct.push(device.clone());
            }
        }
        if distinct.is_empty() {
            return Err(Error::InvalidValue(
                "a context needs at least one device".into(),
            ));
        }
        Ok(Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            devices: distinct,
            backlogs: Mutex::default(),
            destructors: Destructors::default(),
        }))
    }

    /// In the order given, without repeats.
    pub fn devices(&self) -> &[Arc<Device>] {
        &self.devices
    }

    /// Accepts the context's devices and their sub-devices.
    pub fn check_device(&self, device: &Device) -> Result<()> {
        let found = self.devices.iter().any(|own| device.is_part_of(own));
        found.then_some(()).ok_or(Error::DeviceNotInContext)
    }

    /// Calls `destructor` when the context and its commands have gone. The last one added is called first.
    pub fn on_destroy(&self, destructor: impl FnOnce() + Send + 'static) {
        self.destructors.push(destructor);
    }

    /// Allocates USM, which lives until it is freed or the context goes. It can be used at once,
    /// so an asynchronous allocation is this and a marker.
    pub fn allocate(&self, request: AllocationRequest) -> Result<*mut u8> {
        self.insert(request).map(|allocation| allocation.address())
    }

    pub(crate) fn insert(&self, request: AllocationRequest) -> Result<Arc<Allocation>> {
        let alignment = request.alignment;
        if alignment != 0 && !alignment.is_power_of_two() || alignment > limits::MAX_ALIGNMENT {
            return Err(Error::InvalidAlignment(alignment));
        }
        self.check_allocation_size(request.size)?;
        if let Some(device) = &request.device {
            self.check_device(device)?;
        }
        Allocation::insert(self.id, request)
    }

    /// This context's USM allocation that holds `address`.
    pub fn allocation_at(&self, address: *const u8) -> Option<Arc<Allocation>> {
        Allocation::containing(address).filter(|allocation| allocation.is_usm_of(self.id))
    }

    /// Frees USM. Its memory is reused only after the commands that may use it have ended.
    pub fn free(&self, address: *mut u8) -> Result<()> {
        quarantine::hold(Allocation::remove(self.id, address)?, self);
        Ok(())
    }

    /// Waits for the commands that may use the USM, which is all that are in flight, and frees it.
    pub fn free_blocking(&self, address: *mut u8) -> Result<()> {
        let allocation = Allocation::remove(self.id, address)?;
        // Their failures are for their own events to report.
        let _ = Event::wait_all(&self.in_flight());
        crate::check::turns::see_all();
        drop(allocation);
        Ok(())
    }

    /// Frees USM from a command that was ordered after all that use it.
    pub fn free_unused(&self, address: *mut u8) -> Result<()> {
        Allocation::remove(self.id, address).map(drop)
    }

    pub(crate) fn check_allocation_size(&self, size: usize) -> Result<()> {
        self.devices[0].check_allocation_size(size)
    }

    pub(crate) fn adopt(&self, backlog: Arc<Backlog>) {
        let mut backlogs = self.backlogs.lock();
        if backlogs.len() == backlogs.capacity() {
            without_fork(|| {
                backlogs.retain(Backlog::is_in_use);
                backlogs.reserve(1);
            });
        }
        backlogs.push(backlog);
    }

    /// Events that end only after every command enqueued so far. Empty if all is quiet.
    fn in_flight(&self) -> Vec<Event> {
        self.busy().iter().filter_map(|it| it.horizon()).collect()
    }

    /// The same for the commands enqueued since `time`.
    fn in_flight_since(&self, time: u64) -> Vec<Event> {
        self.busy()
            .iter()
            .flat_map(|it| it.horizon_since(time))
            .collect()
    }

    fn busy(&self) -> Vec<Arc<Backlog>> {
        let mut backlogs = self.backlogs.lock();
        if !backlogs.iter().all(Backlog::is_in_use) {
            without_fork(|| backlogs.retain(Backlog::is_in_use));
        }
        backlogs
            .iter()
            .filter(|it| !it.is_idle())
            .cloned()
            .collect()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let leaked = Allocation::remove_all(self.id);
        let destructors = std::mem::take(&mut self.destructors);
        Event::after_all(&self.in_flight(), move || drop((destructors, leaked)));
        allocator::reclaim_all();
    }
}

/// The host's callbacks for the end of an object's life.
#[derive(Default)]
pub(crate) struct Destructors(Mutex<Vec<Box<dyn FnOnce() + Send>>>);

impl Destructors {
    pub fn push(&self, destructor: impl FnOnce() + Send + 'static) {
        self.0.lock().push(Box::new(destructor));
    }
}

impl Drop for Destructors {
    fn drop(&mut self) {
        for destructor in self.0.get_mut().drain(..).rev() {
            crate::schedule::as_callback(destructor);
        }
    }
}
