//! Finds the object that a pointer belongs to, and judges an access against it.

use super::hooks::{Access, UNKNOWN_BYTES};
use super::session::Pointer;
use super::{FaultKind, Host, Object, ObjectKind};

/// Addresses below this are null, or a field of null.
const NULL_BYTES: usize = 4096;
const MOST_REMEMBERED: usize = 32;

pub struct Bounds<'a> {
    host: &'a dyn Host,
    /// The work-items' stacks.
    stacks: Object,
    /// Local memory, variables, constants and arguments.
    own: Vec<Object>,
    /// Objects of lately allowed accesses. The runtime frees none of them during the launch.
    remembered: Vec<Object>,
}

pub type Verdict = Result<Object, (FaultKind, Option<Object>)>;

impl<'a> Bounds<'a> {
    pub fn new(host: &'a dyn Host, stacks: Object, own: Vec<Object>) -> Self {
        Self {
            host,
            stacks,
            own,
            remembered: vec![stacks],
        }
    }

    #[inline]
    pub fn judge(&mut self, pointer: Pointer, access: Access) -> Verdict {
        let object = match pointer.base_bytes {
            UNKNOWN_BYTES => match self
                .remembered
                .iter()
                .find(|object| fits(object, pointer, access))
            {
                Some(&object) => object,
                None => self.look_up(pointer, access)?,
            },
            bytes if self.stacks.holds(pointer.base, 1) => {
                Object::new(ObjectKind::Private, pointer.base, bytes as usize)
            }
            bytes => Object::new(ObjectKind::Variable, pointer.base, bytes as usize),
        };
        let fault = match object.holds(pointer.address, pointer.bytes) {
            _ if object.is_freed => FaultKind::UseAfterFree,
            false => FaultKind::OutOfBounds,
            true if pointer.address & (access.align as usize - 1) != 0 => FaultKind::Misaligned,
            true => return Ok(object),
        };
        Err((fault, Some(object)))
    }

    fn objects_at(&self, address: usize) -> Vec<Object> {
        let own = self
            .own
            .iter()
            .chain([&self.stacks])
            .filter(|object| object.holds(address, 0));
        own.copied().chain(self.host.objects_at(address)).collect()
    }

    #[cold]
    fn look_up(&mut self, pointer: Pointer, access: Access) -> Verdict {
        let candidates = self.objects_at(pointer.base);
        if let Some(&object) = candidates
            .iter()
            .find(|object| !object.is_freed && fits(object, pointer, access))
        {
            self.remembered.truncate(MOST_REMEMBERED - 1);
            self.remembered.insert(0, object);
            return Ok(object);
        }
        let nearest = |objects: Vec<Object>, to: usize| {
            objects.into_iter().min_by_key(|object| to - object.start)
        };
        // A program may keep a pointer to outside an array, as long as its accesses land inside.
        let object = nearest(candidates, pointer.base)
            .or_else(|| nearest(self.objects_at(pointer.address), pointer.address));
        let is_null = pointer.base.min(pointer.address) < NULL_BYTES;
        object.ok_or((
            if is_null {
                FaultKind::Null
            } else {
                FaultKind::HostPointer
            },
            None,
        ))
    }
}

#[inline]
fn fits(object: &Object, pointer: Pointer, access: Access) -> bool {
    object.holds(pointer.address, pointer.bytes)
        && if access.base_is_start {
            object.start == pointer.base
        } else {
            object.holds(pointer.base, 0)
        }
}
