//! Finds the object that a pointer belongs to, and judges an access against it.

use super::{FaultKind, Host, Object, ObjectKind};
use ursa_compiler::check::{Origin, Site};

/// Addresses below this are null, or a field of null.
pub const NULL_BYTES: usize = 4096;
const MOST_REMEMBERED: usize = 32;

#[derive(Clone, Copy)]
pub struct Pointer {
    pub address: usize,
    pub bytes: usize,
    /// What the address is an offset from.
    pub base: usize,
}

pub struct Bounds<'a> {
    pub host: &'a dyn Host,
    /// Local and private memory, variables, constants and arguments.
    own: Vec<Object>,
    /// Objects of lately allowed accesses. The runtime frees none of them during the launch.
    remembered: Vec<Object>,
}

pub type Refusal = (FaultKind, Option<Object>);
type Verdict = Result<Object, Refusal>;

impl<'a> Bounds<'a> {
    pub fn new(host: &'a dyn Host, own: Vec<Object>) -> Self {
        Self {
            host,
            own,
            remembered: Vec::new(),
        }
    }

    pub fn judge(&mut self, pointer: Pointer, site: &Site) -> Verdict {
        let object = match site.origin {
            Origin::Private(bytes) => Object::new(ObjectKind::Private, pointer.base, bytes),
            Origin::Variable(bytes) => Object::new(ObjectKind::Variable, pointer.base, bytes),
            _ => match self
                .remembered
                .iter()
                .find(|object| fits(object, pointer, site))
            {
                Some(&object) => object,
                None => self.look_up(pointer, site)?,
            },
        };
        let fault = match object.holds(pointer.address, pointer.bytes) {
            _ if object.is_freed => FaultKind::UseAfterFree,
            false => FaultKind::OutOfBounds,
            true if !is_aligned(pointer, site) => FaultKind::Misaligned,
            true => return Ok(object),
        };
        Err((fault, Some(object)))
    }

    /// The object that `base` most likely points into.
    pub fn owner(&mut self, base: usize) -> Option<Object> {
        let owner = nearest(self.objects_at(base), base)?;
        self.remember(owner);
        Some(owner)
    }

    fn objects_at(&self, address: usize) -> Vec<Object> {
        let own = self.own.iter().filter(|object| object.holds(address, 0));
        own.copied().chain(self.host.objects_at(address)).collect()
    }

    fn remember(&mut self, object: Object) {
        if !object.is_freed {
            self.remembered.truncate(MOST_REMEMBERED - 1);
            self.remembered.insert(0, object);
        }
    }

    #[cold]
    fn look_up(&mut self, pointer: Pointer, site: &Site) -> Verdict {
        let candidates = self.objects_at(pointer.base);
        if let Some(&object) = candidates
            .iter()
            .find(|object| !object.is_freed && fits(object, pointer, site))
        {
            self.remember(object);
            return Ok(object);
        }
        // A program may keep a pointer to outside an array, as long as its accesses land inside. Only
        // one to the very start of an object is taken to be that object's.
        let (owner, hit) = (
            nearest(candidates, pointer.base),
            self.objects_at(pointer.address),
        );
        let is_sure = site.base_is_start || owner.is_some_and(|it| it.start == pointer.base);
        let takes = |it: &&Object| !it.is_freed && it.holds(pointer.address, pointer.bytes);
        let other = hit.iter().find(takes).filter(|_| !is_sure).copied();
        let object = other.or(owner).or_else(|| nearest(hit, pointer.address));
        let kind = match pointer.base.min(pointer.address) {
            ..NULL_BYTES => FaultKind::Null,
            _ => FaultKind::HostPointer,
        };
        object.ok_or((kind, None))
    }
}

/// Of those that start at one place, the first.
fn nearest(objects: Vec<Object>, to: usize) -> Option<Object> {
    objects.into_iter().min_by_key(|object| to - object.start)
}

/// Whether an access may use `object`, which an earlier one at its site was allowed to.
#[inline(always)]
pub fn allows_again(object: &Object, pointer: Pointer, site: &Site) -> bool {
    fits(object, pointer, site) && is_aligned(pointer, site)
}

#[inline(always)]
fn is_aligned(pointer: Pointer, site: &Site) -> bool {
    pointer.address & (site.align - 1) == 0
}

#[inline(always)]
fn fits(object: &Object, pointer: Pointer, site: &Site) -> bool {
    object.holds(pointer.address, pointer.bytes)
        && if site.base_is_start {
            object.start == pointer.base
        } else {
            object.holds(pointer.base, 0)
        }
}
