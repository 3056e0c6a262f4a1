//! Writes a generated kernel as a SPIR-V module.

mod expr;
mod flow;
mod module;
mod order;
mod sync;

use super::ENTRY;
use super::lower::lower;
use crate::kernel::{Function, Kernel, Region, Scalar, Space, Type};
use module::{Module, Section, instruction, storage_class, string};
use spirv::{Capability, Decoration, ExecutionMode, FunctionControl, Op, StorageClass, Word};

const CAPABILITIES: [Capability; 12] = {
    use Capability::*;
    [
        Addresses,
        Linkage,
        Kernel,
        Vector16,
        Float16,
        Float64,
        Int8,
        Int16,
        Int64,
        Int64Atomics,
        GenericPointer,
        Groups,
    ]
};

struct Emitter<'a> {
    kernel: &'a Kernel,
    module: Module,
    opencl_std: Word,
    functions: Vec<Word>,
    /// The variable of each region that is one at module scope.
    globals: Vec<Option<Word>>,
    blocks: Vec<order::Placed>,
    frame: Frame,
}

/// The function being written.
#[derive(Default)]
struct Frame {
    /// The kernel's own parameters, which every helper takes too.
    shared: Vec<Word>,
    /// The parameter or variable of each region in reach.
    regions: Vec<Option<Word>>,
    vars: Vec<Word>,
    result: Option<Type>,
    /// The step and the exit of each enclosing loop.
    loops: Vec<[Word; 2]>,
    /// The blocks of each enclosing graph, and then its end.
    graphs: Vec<Vec<Word>>,
}

pub fn spirv(kernel: &Kernel) -> Vec<u8> {
    let (kernel, mut module) = (&lower(kernel), Module::default());
    CAPABILITIES
        .into_iter()
        .for_each(|capability| module.require(capability));
    let mut emitter = Emitter {
        kernel,
        opencl_std: module.id(),
        functions: kernel.functions.iter().map(|_| module.id()).collect(),
        globals: kernel
            .regions
            .iter()
            .map(|region| declare_region(&mut module, region))
            .collect(),
        module,
        blocks: Vec::new(),
        frame: Frame::default(),
    };
    for (index, function) in kernel.functions.iter().enumerate() {
        emitter.function(index, function);
    }
    emitter.header();
    emitter.module.finish()
}

fn region_type(module: &mut Module, region: &Region) -> Word {
    module.array_of(
        region.element,
        region.bytes.div_ceil(region.element.bytes()),
    )
}

fn declare_region(module: &mut Module, region: &Region) -> Option<Word> {
    if region.passed_in || region.space == Space::Private {
        return None;
    }
    let ty = region_type(module, region);
    let initialiser = (region.space == Space::Constant).then(|| match region.contents {
        0 => module.declare(Op::ConstantNull, Some(ty), &[]),
        _ => {
            let indices = 0..region.bytes.div_ceil(region.element.bytes()).into();
            let elements =
                indices.map(|index| module.constant(region.element, region.initial_element(index)));
            let elements: Vec<Word> = elements.collect();
            module.declare(Op::ConstantComposite, Some(ty), &elements)
        }
    });
    let id = module.global(storage_class(region.space), ty, initialiser);
    module.decorate(id, Decoration::Alignment, &[region.align]);
    if initialiser.is_some() {
        module.decorate(id, Decoration::Constant, &[]);
    }
    Some(id)
}

impl Emitter<'_> {
    fn header(&mut self) {
        let entry = self.functions[0];
        let import = [vec![self.opencl_std], string("OpenCL.std")].concat();
        let model = vec![
            spirv::AddressingModel::Physical64 as Word,
            spirv::MemoryModel::OpenCL as Word,
        ];
        let point = [
            vec![spirv::ExecutionModel::Kernel as Word, entry],
            string(ENTRY),
            self.module.inputs(),
        ]
        .concat();
        let mut header = vec![
            (Op::ExtInstImport, import),
            (Op::MemoryModel, model),
            (Op::EntryPoint, point),
        ];
        if self.kernel.fast_math.is_none() {
            let mode = ExecutionMode::ContractionOff as Word;
            header.push((Op::ExecutionMode, vec![entry, mode]));
        }
        if let Some(size) = self.kernel.required_sub_group_size {
            self.module.require(Capability::SubgroupDispatch);
            header.push((
                Op::ExecutionMode,
                vec![entry, ExecutionMode::SubgroupSize as Word, size],
            ));
        }
        header.push((
            Op::Source,
            vec![spirv::SourceLanguage::OpenCL_C as Word, 300_000],
        ));
        for (op, operands) in header {
            self.module.push(Section::Header, op, &operands);
        }
    }

    fn function(&mut self, index: usize, function: &Function) {
        let kernel = self.kernel;
        let passed_in = kernel.regions.iter().filter(|region| region.passed_in);
        let shared = kernel
            .args
            .iter()
            .copied()
            .chain(passed_in.map(|region| Scalar::Pointer(region.space)));
        let types = shared
            .map(Type::from)
            .chain(function.vars[..function.parameters].iter().copied());
        let types: Vec<Word> = types.map(|ty| self.module.ty(ty)).collect();
        let result = (index > 0).then(|| function.vars[0]);
        let returns = match result {
            Some(ty) => self.module.ty(ty),
            None => self.module.declare(Op::TypeVoid, None, &[]),
        };
        let signature =
            self.module
                .declare(Op::TypeFunction, None, &[&[returns], &types[..]].concat());
        let control = if function.never_inline {
            FunctionControl::DONT_INLINE
        } else {
            FunctionControl::NONE
        };
        self.push(
            Op::Function,
            &[returns, self.functions[index], control.bits(), signature],
        );
        let mut shared: Vec<Word> = types
            .iter()
            .map(|&ty| self.value(Op::FunctionParameter, ty, &[]))
            .collect();
        let own = shared.split_off(shared.len() - function.parameters);

        self.begin_unnamed_block();
        let vars = function
            .vars
            .iter()
            .map(|&ty| self.variable(|module| module.ty(ty)))
            .collect();
        let regions = self.bind_regions(&shared[kernel.args.len()..], index == 0);
        self.frame = Frame {
            shared,
            regions,
            vars,
            result,
            ..Frame::default()
        };
        own.into_iter()
            .enumerate()
            .for_each(|(var, value)| self.assign(var, value));
        self.block(&function.body);
        self.leave_function();
        let blocks = std::mem::take(&mut self.blocks);
        order::sort(self.module.section(Section::Code), &blocks);
        self.push(Op::FunctionEnd, &[]);
    }

    fn bind_regions(&mut self, parameters: &[Word], is_entry: bool) -> Vec<Option<Word>> {
        let mut parameters = parameters.iter().copied();
        let regions = self.kernel.regions.iter().enumerate();
        regions
            .map(|(index, region)| match region.space {
                _ if region.passed_in => parameters.next(),
                Space::Private if is_entry => {
                    let id = self.variable(|module| region_type(module, region));
                    self.module
                        .decorate(id, Decoration::Alignment, &[region.align]);
                    Some(id)
                }
                _ => self.globals[index],
            })
            .collect()
    }

    fn variable(&mut self, pointee: impl FnOnce(&mut Module) -> Word) -> Word {
        let pointee = pointee(&mut self.module);
        let pointer = self.module.pointer_to(StorageClass::Function, pointee);
        self.value(Op::Variable, pointer, &[StorageClass::Function as Word])
    }

    fn assign(&mut self, var: usize, value: Word) {
        self.push(Op::Store, &[self.frame.vars[var], value]);
    }

    fn push(&mut self, op: Op, operands: &[Word]) {
        self.module
            .section(Section::Code)
            .extend(instruction(op, operands));
    }

    /// Adds an instruction whose result has the type with id `ty`.
    fn value(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        let id = self.module.id();
        self.push(op, &[&[ty, id], operands].concat());
        id
    }

    fn typed(&mut self, op: Op, ty: impl Into<Type>, operands: &[Word]) -> Word {
        let ty = self.module.ty(ty);
        self.value(op, ty, operands)
    }
}
