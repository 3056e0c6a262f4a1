//! A kernel's arguments, packed as its code reads them.

use std::sync::{Arc, Weak};

use smallvec::SmallVec;

use crate::memory::Owner;
use crate::program::DeviceKernel;
use crate::{ArgumentKind, Buffer, Error, Image, KernelInfo, NdRange, Result, Sampler, limits};

/// The value of one argument. A kernel does not keep a buffer or image alive, but a launch does.
#[derive(Clone, Copy)]
pub enum Argument<'a> {
    /// The bytes of a scalar, a vector, a struct or a pointer.
    Value(&'a [u8]),
    /// USM, any other host memory, or null.
    Pointer(*const u8),
    Buffer(&'a Arc<Buffer>),
    Image(&'a Arc<Image>),
    Sampler(Sampler),
    /// This many bytes of local memory.
    Local(usize),
}

impl Argument<'_> {
    fn description(&self) -> &'static str {
        match self {
            Self::Value(_) => "a value",
            Self::Pointer(_) => "a pointer",
            Self::Buffer(_) => "a buffer",
            Self::Image(_) => "an image",
            Self::Sampler(_) => "a sampler",
            Self::Local(_) => "local memory",
        }
    }
}

fn description(kind: ArgumentKind) -> &'static str {
    match kind {
        ArgumentKind::Value => "a value",
        ArgumentKind::Global | ArgumentKind::Constant => "a buffer or a pointer",
        ArgumentKind::Local => "local memory",
        ArgumentKind::Image(_) => "an image",
        ArgumentKind::Sampler => "a sampler",
    }
}

/// The memory objects that a launch keeps alive.
pub type Owners = SmallVec<[Owner; 8]>;

#[derive(Clone)]
enum Binding {
    Unset,
    Plain,
    Object(Weak<dyn Send + Sync>),
    Local(usize),
}

/// The aligned bytes that the kernel's code reads. They are a part of a larger allocation, since
/// an aligned one is slow to make.
pub struct ArgumentBlock {
    storage: Box<[u8]>,
    start: usize,
    /// In checked mode, where the local arguments lie.
    pub local: Vec<std::ops::Range<u64>>,
}

impl ArgumentBlock {
    fn zeroed(length: usize) -> Self {
        let storage: Box<[u8]> = vec![0; length + limits::ALIGNMENT].into();
        Self {
            start: storage.as_ptr().addr().wrapping_neg() % limits::ALIGNMENT,
            storage,
            local: Vec::new(),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.storage[self.start..][..self.storage.len() - limits::ALIGNMENT]
    }

    fn argument(&mut self, info: &KernelInfo, index: usize) -> &mut [u8] {
        &mut self.storage[self.start + info.args[index].offset..][..info.args[index].size]
    }
}

impl Clone for ArgumentBlock {
    fn clone(&self) -> Self {
        let bytes = self.bytes();
        let mut copy = Self::zeroed(bytes.len());
        copy.storage[copy.start..][..bytes.len()].copy_from_slice(bytes);
        copy.local.clone_from(&self.local);
        copy
    }
}

/// A range, its local memory, its threads, and whether it is cooperative.
type Asked = (NdRange, u64, usize, bool);

/// The launch that was prepared last. A copy is empty, since it may go to another device.
#[derive(Default)]
pub struct LastLaunch(pub Option<(Asked, ursa_exec::Launch)>);

impl Clone for LastLaunch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Clone)]
pub struct Arguments {
    pub block: ArgumentBlock,
    bindings: Box<[Binding]>,
    pub last_launch: LastLaunch,
    /// The id of the device kernel that `last_launch` is of.
    last_kernel: u64,
}

impl Arguments {
    pub fn new(info: &KernelInfo) -> Self {
        Self {
            block: ArgumentBlock::zeroed(info.args_bytes),
            bindings: info.args.iter().map(|_| Binding::Unset).collect(),
            last_launch: LastLaunch::default(),
            last_kernel: 0,
        }
    }

    /// Call before preparing a launch, since each device may have code of its own.
    #[inline]
    pub fn turn_to(&mut self, device_kernel: &DeviceKernel) {
        if self.last_kernel != device_kernel.id {
            (self.last_kernel, self.last_launch) = (device_kernel.id, LastLaunch::default());
        }
    }

    /// A refused argument leaves the old one in place.
    pub fn set(&mut self, info: &KernelInfo, index: usize, argument: Argument) -> Result<()> {
        use ArgumentKind::{Constant, Global, Value};
        let kernel = || info.name.clone();
        let Some(parameter) = info.args.get(index) else {
            return Err(Error::ArgumentIndex {
                kernel: kernel(),
                index,
                count: info.args.len(),
            });
        };
        let mut write = |bytes: &[u8], binding| {
            let (expected, given) = (parameter.size, bytes.len());
            if given != expected {
                return Err(Error::ArgumentSize {
                    kernel: kernel(),
                    index,
                    expected,
                    given,
                });
            }
            self.block.argument(info, index).copy_from_slice(bytes);
            self.bindings[index] = binding;
            Ok(())
        };
        let word = |address: *const u8| (address as u64).to_ne_bytes();
        match (argument, parameter.kind) {
            (Argument::Value(bytes), Value | Global | Constant) => write(bytes, Binding::Plain),
            (Argument::Pointer(address), Value | Global | Constant) => {
                write(&word(address), Binding::Plain)
            }
            (Argument::Buffer(buffer), Global | Constant) => write(
                &word(buffer.address()),
                Binding::Object(Arc::<Buffer>::downgrade(buffer)),
            ),
            (Argument::Image(image), ArgumentKind::Image(_)) => write(
                image.descriptor(),
                Binding::Object(Arc::<Image>::downgrade(image)),
            ),
            (Argument::Sampler(sampler), ArgumentKind::Sampler) => write(
                &u64::from(sampler.bits()).to_le_bytes()[..parameter.size],
                Binding::Plain,
            ),
            (Argument::Local(0), ArgumentKind::Local) => Err(Error::EmptyLocalArgument {
                kernel: kernel(),
                index,
            }),
            (Argument::Local(size), ArgumentKind::Local) => write(&[0; 8], Binding::Local(size)),
            (_, kind) => {
                let (expected, given) = (description(kind), argument.description());
                Err(Error::ArgumentKind {
                    kernel: kernel(),
                    index,
                    expected,
                    given,
                })
            }
        }
    }

    /// Gives each local argument its offset, and returns the group's local memory in all.
    pub fn place_local(&mut self, info: &KernelInfo) -> u64 {
        let mut end = info.local_bytes;
        self.block.local.clear();
        for (index, binding) in self.bindings.iter().enumerate() {
            if let Binding::Local(size) = *binding {
                let offset = end
                    .checked_next_multiple_of(limits::ALIGNMENT as u64)
                    .unwrap_or(end);
                self.block
                    .argument(info, index)
                    .copy_from_slice(&offset.to_ne_bytes());
                end = offset.saturating_add(size as u64);
                if crate::check::is_enabled() {
                    self.block.local.push(offset..end);
                }
            }
        }
        end
    }

    /// Checks that every argument is set. One whose object has since been released is not.
    pub fn owners(&self, info: &KernelInfo) -> Result<Owners> {
        let mut owners = Owners::new();
        for (index, binding) in self.bindings.iter().enumerate() {
            let not_set = || Error::ArgumentNotSet {
                kernel: info.name.clone(),
                index,
            };
            match binding {
                Binding::Unset => return Err(not_set()),
                Binding::Object(object) => owners.push(object.upgrade().ok_or_else(not_set)?),
                Binding::Plain | Binding::Local(_) => {}
            }
        }
        Ok(owners)
    }
}
