//! Programs that threads share.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ursa_compiler::Settings;

use crate::kernel::Code;
use crate::memory::{Address, block};
use crate::sync::Mutex;
use crate::{Context, Error, Header, ProgramState, Rect, Result, Span, profile, without_fork};

pub struct Program {
    context: Arc<Context>,
    inner: Mutex<Inner>,
    /// The live kernels that were made from it.
    pub(crate) kernel_count: AtomicUsize,
}

/// Changed only inside [`without_fork`], so that a child finds a whole program.
struct Inner {
    state: Arc<ProgramState>,
    /// Kernels of one name share their code and their measured cost.
    code: HashMap<String, Arc<Code>>,
}

fn settings(context: &Context) -> Arc<Settings> {
    context.devices()[0].settings.clone()
}

impl Program {
    pub fn from_il(context: &Arc<Context>, spirv: &[u8]) -> Result<Arc<Self>> {
        let state = block::making_room(|| ProgramState::from_spirv(spirv, settings(context)))?;
        Ok(Self::new(context, state))
    }

    /// From OpenCL C.
    pub fn from_source(context: &Arc<Context>, source: &[u8]) -> Result<Arc<Self>> {
        let state = block::making_room(|| ProgramState::from_opencl_c(source, settings(context)))?;
        Ok(Self::new(context, state))
    }

    pub fn from_binary(context: &Arc<Context>, binary: &[u8]) -> Result<Arc<Self>> {
        let state = block::making_room(|| ProgramState::from_binary(binary, settings(context)))?;
        Ok(Self::new(context, state))
    }

    /// Links compiled programs and libraries. Even a failure gives a program, which holds the log.
    pub fn link(
        context: &Arc<Context>,
        inputs: &[&Self],
        options: &str,
    ) -> (Arc<Self>, Result<()>) {
        let states: Vec<_> = inputs.iter().map(|input| input.state()).collect();
        let states: Vec<_> = states.iter().map(Arc::as_ref).collect();
        let link = || ProgramState::link(&states, options, settings(context));
        let (state, result) = profile::time_build("link", link);
        (Self::new(context, state), result.map_err(Error::from))
    }

    fn new(context: &Arc<Context>, state: ProgramState) -> Arc<Self> {
        let inner = Mutex::new(Inner {
            state: Arc::new(state),
            code: HashMap::new(),
        });
        Arc::new(Self {
            context: context.clone(),
            inner,
            kernel_count: AtomicUsize::new(0),
        })
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// The program as it is now: its status, log, options, binary, IL, source and executable.
    pub fn state(&self) -> Arc<ProgramState> {
        self.inner.lock().state.clone()
    }

    /// Takes effect at the next build or compile.
    pub fn set_spec_constant(&self, id: u32, value: &[u8]) -> Result<()> {
        let state = &mut self.inner.lock().state;
        Ok(without_fork(|| {
            Arc::make_mut(state).set_spec_constant(id, value)
        })?)
    }

    /// A copy of a built program, built again with other values of specialisation constants.
    pub(crate) fn specialise(&self, constants: &[(u32, &[u8])]) -> Result<Arc<Self>> {
        let state = self.state();
        if state.executable()?.global_bytes() > 0 {
            let cause = "a kernel cannot be specialised apart from its program's variables";
            return Err(Error::InvalidOperation(cause));
        }
        let copy = Self::from_binary(&self.context, &state.binary())?;
        for &(id, value) in constants {
            copy.set_spec_constant(id, value)?;
        }
        copy.build("").map(|()| copy)
    }

    pub fn build(&self, options: &str) -> Result<()> {
        self.remake("build", |state| state.build(options))
    }

    pub fn compile(&self, options: &str, headers: &[Header]) -> Result<()> {
        self.remake("compile", |state| state.compile(options, headers))
    }

    fn remake(
        &self,
        step: &'static str,
        action: impl Fn(&mut ProgramState) -> ursa_compiler::Result<()>,
    ) -> Result<()> {
        let mut inner = self.inner.lock();
        if self.kernel_count.load(Ordering::Relaxed) > 0 {
            return Err(Error::ProgramHasKernels);
        }
        without_fork(|| {
            inner.code.clear();
            let mut state = ProgramState::clone(&inner.state);
            let result = profile::time_build(step, || block::making_room(|| action(&mut state)));
            inner.state = Arc::new(state);
            Ok(result?)
        })
    }

    pub fn kernel_names(&self) -> Result<Vec<String>> {
        Ok(self
            .state()
            .executable()?
            .kernels()
            .iter()
            .map(|info| info.name.clone())
            .collect())
    }

    /// A program-scope variable, by its linkage name or its host-access name.
    pub fn global(&self, name: &str) -> Result<Global> {
        let state = self.state();
        let found = state.executable()?.global(name)?;
        Ok(Global {
            address: Address(found.address as *mut u8),
            size: found.size,
            state,
        })
    }

    /// The address of an exported function, valid until the program is rebuilt or released.
    pub fn function_pointer(&self, name: &str) -> Result<*const u8> {
        Ok(self.state().executable()?.function_pointer(name)? as *const u8)
    }

    /// Finds a kernel's code, and counts the kernel that is about to be made of it.
    pub(crate) fn attach_kernel(&self, name: &str) -> Result<Arc<Code>> {
        let mut inner = self.inner.lock();
        let code = match inner.code.get(name) {
            Some(code) => code.clone(),
            None => {
                let code = Code::new(inner.state.executable()?.kernel(name)?);
                without_fork(|| inner.code.insert(name.to_owned(), code.clone()));
                code
            }
        };
        self.kernel_count.fetch_add(1, Ordering::Relaxed);
        Ok(code)
    }
}

/// The storage of a program-scope variable.
pub struct Global {
    address: Address,
    size: usize,
    state: Arc<ProgramState>,
}

impl Global {
    pub fn address(&self) -> *mut u8 {
        self.address.0
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn span(&self, offset: usize, size: usize) -> Result<Span> {
        let owner = self.state.clone();
        Span::within(
            self.address(),
            self.size,
            Some(owner),
            Rect::at(offset),
            [size, 1, 1],
        )
    }
}
