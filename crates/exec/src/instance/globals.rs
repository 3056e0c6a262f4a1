//! The storage of a program's variables.

use ursa_compiler::Linked;
use ursa_ir::{Error, Result};
use ursa_os::Mapping;

/// The storage that kernels use for a program-scope variable. It lives as long as its executable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Global {
    pub address: usize,
    pub size: usize,
}

#[derive(Default)]
pub struct Globals {
    /// By the variable's number.
    pub places: Vec<Global>,
    memory: Option<Mapping>,
}

impl Globals {
    /// Gives each variable its storage and its first bytes.
    pub fn place(linked: &Linked) -> Result<Self> {
        let limit = linked.config.device.global_variable_bytes;
        let mut room = 0;
        for variable in linked.all_variables() {
            if variable.size.max(variable.align) > limit {
                let (name, size) = (&variable.symbol, variable.size.max(variable.align));
                let cause = format!("error: `{name}` needs {size} bytes, and the limit is {limit}");
                return Err(Error::OutOfResources(cause));
            }
            room += (variable.size + variable.align.max(1)) as usize;
        }
        if room == 0 {
            return Ok(Self::default());
        }
        let memory = Mapping::new(room, "the program's variables")?;
        let mut next = memory.address();
        let mut globals = Self {
            places: Vec::new(),
            memory: Some(memory),
        };
        for (number, variable) in linked.all_variables().enumerate() {
            let address = next.next_multiple_of(variable.align.max(1) as usize);
            globals.places.push(Global {
                address,
                size: variable.size as usize,
            });
            next = address + variable.size.max(1) as usize;
            // SAFETY: nobody else knows the address yet.
            unsafe { globals.initialise(number, 0, &variable.initial) };
        }
        Ok(globals)
    }

    /// # Safety
    /// The program has not been handed out yet, so nothing reads the variable.
    pub unsafe fn initialise(&self, number: usize, offset: usize, bytes: &[u8]) {
        let Global { address, size } = self.places[number];
        assert!(
            offset + bytes.len() <= size,
            "an initialiser overruns its variable"
        );
        if let Some(memory) = &self.memory {
            // SAFETY: the mapping is never sealed, and the caller vouches for the rest.
            unsafe { memory.write(address - memory.address() + offset, bytes) };
        }
    }
}
