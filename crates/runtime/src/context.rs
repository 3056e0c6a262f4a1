//! A set of devices, and the owner of their queues' shared memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::memory::{allocation, reclaim};
use crate::queue::Schedule;
use crate::sync::Mutex;
use crate::{Device, Error, Event, Result, without_fork};

pub struct Context {
    pub(crate) id: u64,
    devices: Vec<Arc<Device>>,
    /// Of the live queues, and of released ones that may still have commands in flight.
    schedules: Mutex<Vec<Arc<Schedule>>>,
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
        reclaim::watch_forks();
        Ok(Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            devices: distinct,
            schedules: Mutex::default(),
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

    pub(crate) fn check_allocation_size(&self, size: usize) -> Result<()> {
        let limit = self.devices[0].properties().max_allocation_bytes;
        let fits = (1..=limit).contains(&(size as u64));
        fits.then_some(())
            .ok_or(Error::AllocationSize { size, limit })
    }

    pub(crate) fn adopt(&self, schedule: Arc<Schedule>) {
        let mut schedules = self.schedules.lock();
        if schedules.len() == schedules.capacity() {
            without_fork(|| {
                schedules.retain(Schedule::is_in_use);
                schedules.reserve(1);
            });
        }
        schedules.push(schedule);
    }

    /// Events that end only after every command enqueued so far. Empty if all is quiet.
    pub(crate) fn in_flight(&self) -> Vec<Event> {
        self.busy().iter().filter_map(|it| it.horizon()).collect()
    }

    /// The same for the commands enqueued since `time`.
    pub(crate) fn in_flight_since(&self, time: u64) -> Vec<Event> {
        self.busy()
            .iter()
            .flat_map(|it| it.horizon_since(time))
            .collect()
    }

    fn busy(&self) -> Vec<Arc<Schedule>> {
        let mut schedules = self.schedules.lock();
        if !schedules.iter().all(Schedule::is_in_use) {
            without_fork(|| schedules.retain(Schedule::is_in_use));
        }
        schedules
            .iter()
            .filter(|it| !it.is_idle())
            .cloned()
            .collect()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let leaked = allocation::take_all_of(self);
        let destructors = std::mem::take(&mut self.destructors);
        Event::after_all(&self.in_flight(), move || drop((destructors, leaked)));
        reclaim::everything();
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
