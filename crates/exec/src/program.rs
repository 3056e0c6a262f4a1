//! A program, from its source to an executable, with the log of each step.

use std::sync::Arc;

use ursa_compiler::binary::{self, BinaryType};
use ursa_compiler::{Format, Input, SpecConstant, SpecValues, Spirv, Unit, parse_spirv};
use ursa_ir::{Error, Result, limits};
use ursa_opencl_c::options::{Options, Step};
use ursa_opencl_c::{Clang, Header};
use ursa_os::{check_room, isolated};

use crate::attempt::attempt;
use crate::cache::{self, Slot};
use crate::executable::Executable;
use crate::settings::Settings;

/// How the last compile, link or build went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    None,
    Error,
    Success,
}

/// What a program was made from.
#[derive(Clone)]
enum Origin {
    Spirv(Arc<[u8]>, Spirv),
    OpenclC(Arc<[u8]>),
    Binary(BinaryType, Arc<[Input]>),
    /// Holds the inputs only if the link is yet to be made.
    Link(Arc<[Program]>),
}

/// A program and the result of its last build. Clones are cheap, and share the executable.
#[derive(Clone)]
pub struct Program {
    settings: Arc<Settings>,
    origin: Origin,
    spec_constants: Arc<[SpecConstant]>,
    spec_values: SpecValues,
    status: Status,
    options: String,
    log: String,
    built: Option<Built>,
}

#[derive(Clone)]
enum Built {
    Object(Vec<Arc<Unit>>),
    Library(Vec<Arc<Unit>>),
    Executable(Executable),
}

impl Program {
    /// Only the module's framing is read now. Its faults show when it is compiled.
    pub fn from_spirv(module: &[u8], settings: Arc<Settings>) -> Result<Self> {
        check_size(module)?;
        let parsed = parse_spirv(module)?;
        let constants = parsed.spec_constants().to_vec();
        Ok(Self::new(
            Origin::Spirv(module.into(), parsed),
            constants,
            settings,
        ))
    }

    pub fn from_opencl_c(source: &[u8], settings: Arc<Settings>) -> Result<Self> {
        check_size(source)?;
        Ok(Self::new(
            Origin::OpenclC(source.into()),
            Vec::new(),
            settings,
        ))
    }

    /// Reads what [`binary`](Self::binary) gave. The program must still be built or linked.
    pub fn from_binary(binary: &[u8], settings: Arc<Settings>) -> Result<Self> {
        check_size(binary)?;
        let (kind, inputs) = binary::decode(binary)?;
        let mut constants = Vec::new();
        for input in inputs.iter().filter(|input| input.format == Format::Spirv) {
            let parsed = parse_spirv(&input.code)
                .map_err(|cause| Error::InvalidBinary(cause.to_string()))?;
            constants.extend_from_slice(parsed.spec_constants());
        }
        Ok(Self::new(
            Origin::Binary(kind, inputs.into()),
            constants,
            settings,
        ))
    }

    fn new(origin: Origin, spec_constants: Vec<SpecConstant>, settings: Arc<Settings>) -> Self {
        Self {
            settings,
            origin,
            spec_constants: spec_constants.into(),
            spec_values: SpecValues::new(),
            status: Status::None,
            options: String::new(),
            log: String::new(),
            built: None,
        }
    }

    /// Sets a value for the next compile or build. A boolean has one byte.
    pub fn set_spec_constant(&mut self, id: u32, value: &[u8]) -> Result<()> {
        let constant = self
            .spec_constants
            .iter()
            .find(|constant| constant.id == id);
        let (expected, given) = (
            constant.ok_or(Error::UnknownSpecConstant(id))?.size,
            value.len(),
        );
        if given != expected {
            return Err(Error::SpecConstantSize {
                id,
                expected,
                given,
            });
        }
        self.spec_values.insert(id, value.to_vec());
        Ok(())
    }

    /// Checks the program by itself, leaving its imports open. OpenCL C may include `headers`.
    pub fn compile(&mut self, options: &str, headers: &[Header]) -> Result<()> {
        self.step(options, Step::Compile, |program, options| {
            program.compile_units(options, headers).map(Built::Object)
        })
    }

    /// Compiles and links. Kernels of an earlier build go on running that build's code.
    pub fn build(&mut self, options: &str) -> Result<()> {
        self.step(options, Step::Compile, |program, options| {
            let units = program.compile_units(options, &[])?;
            Executable::link(&units, &program.settings).map(Built::Executable)
        })
    }

    /// Links compiled programs into an executable or, with `-create-library`, a library. The new
    /// program comes back even on a failure, since it holds the log.
    pub fn link(inputs: &[&Program], options: &str, settings: Arc<Settings>) -> (Self, Result<()>) {
        let mut program = Self::unlinked(&[], settings);
        let result = program.step(options, Step::Link, |program, options| {
            let units = units_of(inputs.iter().copied())?;
            match options.create_library {
                true => Ok(Built::Library(units)),
                false => Executable::link(&units, &program.settings).map(Built::Executable),
            }
        });
        (program, result)
    }

    /// What a link leaves to a device that it was not for. A build links it.
    pub fn unlinked(inputs: &[&Program], settings: Arc<Settings>) -> Self {
        let inputs = inputs.iter().copied().cloned().collect();
        Self::new(Origin::Link(inputs), Vec::new(), settings)
    }

    /// A clone whose executable has variables of its own, at their first values.
    pub fn for_another_device(&self) -> Result<Self> {
        let mut copy = self.clone();
        if let Some(Built::Executable(executable)) = &mut copy.built {
            *executable = executable.for_another_device()?;
        }
        Ok(copy)
    }

    /// For clones of one program, whether a step would do the same to both.
    pub fn has_same_code(&self, other: &Self) -> bool {
        let units = |program: &Self| -> Vec<_> {
            let units = program.built.iter().flat_map(Built::units);
            units.map(Arc::as_ptr).collect()
        };
        let same_origin = match (&self.origin, &other.origin) {
            (Origin::Binary(_, ours), Origin::Binary(_, theirs)) => Arc::ptr_eq(ours, theirs),
            (Origin::Link(ours), Origin::Link(theirs)) => Arc::ptr_eq(ours, theirs),
            (ours, theirs) => std::mem::discriminant(ours) == std::mem::discriminant(theirs),
        };
        same_origin && units(self) == units(other)
    }

    /// Runs one step, and records how it went.
    fn step(
        &mut self,
        options: &str,
        step: Step,
        work: impl FnOnce(&mut Self, &Options) -> Result<Built>,
    ) -> Result<()> {
        options.clone_into(&mut self.options);
        self.log.clear();
        let outcome = Options::parse(options, step).and_then(|options| {
            for ignored in &options.ignored {
                self.log +=
                    &format!("warning: ignoring `{ignored}`, an option of another compiler\n");
            }
            isolated(|| work(self, &options))
        });
        match outcome {
            Ok(built) => {
                if let Built::Executable(executable) = &built {
                    self.log.extend(executable.warnings());
                }
                (self.status, self.built) = (Status::Success, Some(built));
                Ok(())
            }
            Err(error) => {
                self.log += &format!("{}\n", error.to_string().trim_end());
                self.status = Status::Error;
                // A linked program has nothing else to be built from.
                self.built
                    .take_if(|_| !matches!(self.origin, Origin::Link(_)));
                Err(error)
            }
        }
    }

    fn compile_units(&mut self, options: &Options, headers: &[Header]) -> Result<Vec<Arc<Unit>>> {
        let (format, code) = match &self.origin {
            Origin::Spirv(module, _) => (Format::Spirv, module.clone()),
            Origin::OpenclC(source) => {
                let settings = &*self.settings;
                let clang = Clang::new(
                    source,
                    headers,
                    options,
                    settings.device,
                    settings.target.has_fma(),
                    settings.least_detail(),
                )?;
                let key = settings.cache_dir.as_ref().and_then(|_| clang.cache_key());
                let slot = key.and_then(|key| {
                    Slot::for_any_build(settings, &key.each_ref().map(Vec::as_slice))
                });
                let job = || cache::digest([source, self.options.as_bytes()]);
                // SAFETY: it changes nothing outside, and waits for its child uninterrupted.
                let output = Slot::fill(slot, || unsafe { attempt(job, || clang.run()) })?;
                self.log += &output.diagnostics;
                (Format::Bitcode, output.bitcode.into())
            }
            Origin::Link(inputs) if !inputs.is_empty() => return units_of(inputs.iter()),
            Origin::Binary(..) | Origin::Link(_) => return self.linkable_units(),
        };
        let (options, spec_values) = (self.options.clone(), self.spec_values.clone());
        let parsed = match &self.origin {
            Origin::Spirv(_, parsed) => Some(parsed.clone()),
            _ => None,
        };
        let input = Input {
            parsed,
            format,
            code,
            options,
            spec_values,
        };
        Ok(vec![check_unit(input, 0, &self.settings)?])
    }

    fn linkable_units(&self) -> Result<Vec<Arc<Unit>>> {
        match (&self.origin, &self.built) {
            (Origin::Binary(_, inputs), _) => {
                let check = |(position, input): (usize, &Input)| {
                    let mut input = input.clone();
                    input.spec_values.extend(self.spec_values.clone());
                    check_unit(input, position, &self.settings)
                };
                inputs.iter().enumerate().map(check).collect()
            }
            (_, Some(built)) => Ok(built.units().to_vec()),
            (_, None) => Err(Error::InvalidOperation(
                "a program to be linked has not been compiled",
            )),
        }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// The options of the last compile, link or build.
    pub fn options(&self) -> &str {
        &self.options
    }

    /// The warnings and errors of the last compile, link or build.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// The SPIR-V module that the program was made from, if it was.
    pub fn il(&self) -> Option<&[u8]> {
        match &self.origin {
            Origin::Spirv(module, _) => Some(module),
            _ => None,
        }
    }

    /// The OpenCL C source that the program was made from, if it was.
    pub fn source(&self) -> Option<&[u8]> {
        match &self.origin {
            Origin::OpenclC(source) => Some(source),
            _ => None,
        }
    }

    pub fn binary_type(&self) -> BinaryType {
        match (&self.built, &self.origin) {
            (Some(Built::Object(_)), _) => BinaryType::Object,
            (Some(Built::Library(_)), _) => BinaryType::Library,
            (Some(Built::Executable(_)), _) => BinaryType::Executable,
            (None, Origin::Binary(kind, _)) => *kind,
            (None, _) => BinaryType::None,
        }
    }

    /// The program in a form that any CPU and any later release loads. It is empty while the
    /// binary type is `None`.
    pub fn binary(&self) -> Vec<u8> {
        match (&self.built, &self.origin) {
            (Some(built), _) => binary::encode(
                self.binary_type(),
                built.units().iter().map(|unit| &unit.input),
            ),
            (None, Origin::Binary(kind, inputs)) => binary::encode(*kind, inputs.iter()),
            (None, _) => Vec::new(),
        }
    }

    pub fn executable(&self) -> Result<&Executable> {
        match &self.built {
            Some(Built::Executable(executable)) => Ok(executable),
            _ => Err(Error::NotExecutable),
        }
    }
}

impl Built {
    fn units(&self) -> &[Arc<Unit>] {
        match self {
            Self::Object(units) | Self::Library(units) => units,
            Self::Executable(executable) => executable.units(),
        }
    }
}

/// Checking bitcode takes LLVM, so its result is cached.
fn check_unit(input: Input, position: usize, settings: &Settings) -> Result<Arc<Unit>> {
    let config = settings.config();
    let key = || {
        let (kind, target, check) = (config.device.kind, &config.target, config.check);
        let (is_debugged, options) = (config.source_folder.is_some(), &input.options);
        let label =
            format!("unit {position} {kind:?} {target:?} {check:?} {is_debugged} {options}");
        cache::digest([label.as_bytes(), &input.code])
    };
    if input.format == Format::Spirv {
        // SAFETY: this is an entry point of the compiler.
        return unsafe { attempt(key, || Unit::check(input.clone(), position, &config)) };
    }
    let slot = (settings.cache_dir.as_ref()).and_then(|_| Slot::new(settings, &[key().as_bytes()]));
    let check = || Unit::check_bitcode(&input, position, &config);
    // SAFETY: this is an entry point of the compiler.
    let checked = Slot::fill(slot, || unsafe { attempt(key, check) })?;
    Unit::of_bitcode(input, position, &config, checked)
}

fn units_of<'a>(inputs: impl Iterator<Item = &'a Program>) -> Result<Vec<Arc<Unit>>> {
    let units = inputs.map(Program::linkable_units);
    Ok(units.collect::<Result<Vec<_>>>()?.concat())
}

fn check_size(bytes: &[u8]) -> Result<()> {
    let (size, limit) = (bytes.len(), limits::PROGRAM_BYTES);
    match size <= limit {
        // It is about to be copied, up to twice.
        true => Ok(check_room(2 * size + (1 << 20))?),
        false => Err(Error::OutOfResources(format!(
            "the program has {size} bytes, and the limit is {limit}"
        ))),
    }
}
