//! The OpenCL object that stands for a UR object. The two share one object of the runtime.

use ursa_os::OnceLock;

use crate::boundary::{Object, Ref};

/// Empty until a native handle is asked for, unless the object was made from one.
pub(super) struct Twin<T: Object>(OnceLock<Held<T>>);

struct Held<T: Object> {
    object: Ref<T>,
    /// Whether one of the references that OpenCL counts is ours.
    is_counted: bool,
}

impl<T: Object> Drop for Held<T> {
    fn drop(&mut self) {
        if self.is_counted {
            // It fails only if the application released our reference for us.
            let _ = T::release(self.object.handle());
        }
    }
}

impl<T: Object> Default for Twin<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T: Object> Twin<T> {
    pub fn of(object: Ref<T>, is_counted: bool) -> Self {
        let twin = Self::default();
        twin.offer(object, is_counted);
        twin
    }

    /// Takes `object` if there is no twin yet. A counted reference is consumed in either case.
    pub fn offer(&self, object: Ref<T>, is_counted: bool) {
        let held = Held { object, is_counted };
        self.0.get_or_init(|| held);
    }

    pub fn exists(&self) -> bool {
        self.0.get().is_some()
    }

    pub fn get_or(&self, make: impl FnOnce() -> Ref<T>) -> Ref<T> {
        let held = self.0.get_or_init(|| {
            let object = make();
            object.clone().publish();
            Held {
                object,
                is_counted: true,
            }
        });
        held.object.clone()
    }
}
