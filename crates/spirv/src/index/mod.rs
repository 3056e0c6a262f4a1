//! One pass over a module that records what stands outside the functions' bodies.

mod annotations;
mod constants;
mod fold;
mod globals;
mod postponed;
mod types;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{AddressingModel, ExecutionModel, MemoryModel, Op};

pub(crate) use annotations::{Annotations, Decorations};
pub(crate) use constants::ANY_COMPONENT;
pub(crate) use globals::{Global, Storage};
pub(crate) use types::{ImageShape, Signature, Step, Types};

use crate::binary::{Binary, Id, Instruction, Operands};
use crate::constant::Constant;
use crate::error::{Error, Fault, Problem, Result, require};
use crate::expect::Expect;
use crate::interface::Options;
use ursa_builtins::lower::assembly::EmptyAssembly;
use ursa_ir::intrinsics::ADDRESS_PREFIX;

pub(crate) struct Index {
    pub binary: Binary,
    pub options: Options,
    pub annotations: Annotations,
    pub types: Types,
    /// The constants, and the addresses of the variables.
    pub constants: FxHashMap<Id, Constant>,
    pub globals: FxHashMap<Id, Global>,
    pub functions: Vec<FunctionInfo>,
    pub entry_points: Vec<EntryPoint>,
    /// The positions of each function's execution modes.
    pub modes: FxHashMap<Id, Vec<usize>>,
    /// Each function whose address is taken, and the position of the instruction that takes it.
    pub address_taken: Vec<(Id, usize)>,
    /// `None` for one that has instructions.
    pub assemblies: FxHashMap<Id, Option<EmptyAssembly>>,
    /// The declarations and functions that cannot be used, and the first of their faults.
    pub refused: FxHashMap<Id, Fault>,
    pub first_refusal: Option<Fault>,
    /// The result and the position of each declaration that awaits a second try.
    postponed: Vec<(Id, usize)>,
    /// The position in `entry_points` of a kernel of each function.
    entry_numbers: FxHashMap<Id, usize>,
    instruction_sets: FxHashMap<Id, InstructionSet>,
    function_numbers: FxHashMap<Id, usize>,
    claimed: FxHashSet<Id>,
    folded_elements: u64,
    has_memory_model: bool,
}

pub(crate) struct FunctionInfo {
    pub id: Id,
    pub type_id: Id,
    /// From its `OpFunction` up to its `OpFunctionEnd`.
    pub words: Range<usize>,
    pub parameters: Vec<Id>,
    pub has_body: bool,
    /// The symbol of its stable address.
    pub address: String,
}

impl FunctionInfo {
    /// Its symbol outside the module.
    pub fn symbol(&self) -> &str {
        &self.address[ADDRESS_PREFIX.len()..]
    }
}

pub(crate) struct EntryPoint {
    pub model: ExecutionModel,
    pub function: Id,
    pub name: String,
    pub word: usize,
}

pub(crate) enum InstructionSet {
    OpenCl,
    /// Debug information and the like.
    Ignored,
    Unknown(String),
}

impl Index {
    pub fn new(binary: &Binary, options: &Options) -> Result<Self, Error> {
        let mut index = Self {
            binary: binary.clone(),
            options: options.clone(),
            annotations: Annotations::default(),
            types: Types::default(),
            constants: FxHashMap::default(),
            globals: FxHashMap::default(),
            functions: Vec::new(),
            entry_points: Vec::new(),
            modes: FxHashMap::default(),
            address_taken: Vec::new(),
            assemblies: FxHashMap::default(),
            refused: FxHashMap::default(),
            first_refusal: None,
            postponed: Vec::new(),
            entry_numbers: FxHashMap::default(),
            instruction_sets: FxHashMap::default(),
            function_numbers: FxHashMap::default(),
            claimed: FxHashSet::default(),
            folded_elements: 0,
            has_memory_model: false,
        };
        let mut instructions = binary.instructions().peekable();
        while let Some(instruction) = instructions.next() {
            if instruction.is(Op::Function) {
                index.catch_up()?;
                index.add_function(instruction, &mut instructions)?;
            } else if let Err(problem) = index.declare(binary, instruction) {
                index.postpone(instruction, problem)?;
            }
            while (instructions.next_if(Instruction::continues_a_composite)).is_some() {}
        }
        index.catch_up()?;
        require(index.has_memory_model, "it has no OpMemoryModel")?;
        Ok(index)
    }

    fn declare(&mut self, binary: &Binary, instruction: Instruction) -> Result<()> {
        self.add(instruction.with_operands(&binary.continued(instruction)))
    }

    fn add(&mut self, instruction: Instruction) -> Result<()> {
        let mut operands = instruction.operands;
        if self.is_ignored(instruction) {
            return Ok(());
        }
        match instruction.op().ok_or(Problem::UnsupportedInstruction)? {
            // A module is judged by the instructions that it uses, not by those that it announces.
            Op::Capability | Op::Extension => Ok(()),
            Op::Source | Op::SourceContinued | Op::SourceExtension | Op::ModuleProcessed => Ok(()),
            Op::MemberName | Op::DecorateString | Op::MemberDecorateString => Ok(()),
            Op::GroupMemberDecorate => Ok(()),
            Op::AsmTargetINTEL => Ok(()),
            Op::AsmINTEL => self.add_assembly(operands),
            Op::String | Op::DecorationGroup => self.claim(operands.word()?),
            Op::Name => self.annotations.add_name(operands),
            Op::Decorate | Op::DecorateId => self.annotations.decorate(operands),
            Op::MemberDecorate => self.annotations.decorate_member(operands),
            Op::GroupDecorate => self.annotations.decorate_from_group(operands),
            Op::ExtInstImport => self.add_instruction_set(operands),
            Op::MemoryModel => self.add_memory_model(operands),
            Op::EntryPoint => self.add_entry_point(instruction),
            Op::ExecutionMode | Op::ExecutionModeId => {
                let modes = self.modes.entry(operands.word()?).or_default();
                modes.push(instruction.word);
                Ok(())
            }
            Op::Variable => self.add_global(instruction),
            op if op.is_type() || op == Op::TypeForwardPointer => self.add_type(op, operands),
            op => self.add_constant(op, instruction),
        }
    }

    /// Whether an instruction, which may stand anywhere, has no effect on what the program does.
    pub fn is_ignored(&self, instruction: Instruction) -> bool {
        const IGNORED: [Op; 6] = [
            Op::Nop,
            Op::Line,
            Op::NoLine,
            Op::AliasDomainDeclINTEL,
            Op::AliasScopeDeclINTEL,
            Op::AliasScopeListDeclINTEL,
        ];
        if instruction.is(Op::ExtInst) || instruction.is(Op::ExtInstWithForwardRefsKHR) {
            let set = instruction
                .operands
                .peek(2)
                .map(|id| self.instruction_set(id));
            return matches!(set, Some(Ok(InstructionSet::Ignored)));
        }
        IGNORED.into_iter().any(|op| instruction.is(op))
    }

    /// Records that a declaration defines `id`.
    fn claim(&mut self, id: Id) -> Result<()> {
        self.check_unclaimed(id)?;
        self.claimed.insert(id);
        Ok(())
    }

    pub fn check_unclaimed(&self, id: Id) -> Result<()> {
        if self.claimed.contains(&id) {
            return Err(Problem::Redefined(id));
        }
        self.binary.check_id(id)
    }

    fn add_instruction_set(&mut self, mut operands: Operands) -> Result<()> {
        let (id, name) = (operands.word()?, operands.string()?);
        let set = match name.as_str() {
            "OpenCL.std" => InstructionSet::OpenCl,
            "OpenCL.DebugInfo.100" | "DebugInfo" | "SPIRV.debug" => InstructionSet::Ignored,
            _ if name.starts_with("NonSemantic.") => InstructionSet::Ignored,
            _ => InstructionSet::Unknown(name),
        };
        self.instruction_sets.insert(id, set);
        self.claim(id)
    }

    pub fn instruction_set(&self, id: Id) -> Result<&InstructionSet> {
        let set = self.instruction_sets.get(&id);
        set.ok_or(Problem::wrong_kind(id, "an instruction set"))
    }

    /// Instructions are refused where they are called, so that the log can name the function.
    fn add_assembly(&mut self, mut operands: Operands) -> Result<()> {
        let [_result, id, _signature, _target] = operands.words()?;
        let assembly = EmptyAssembly::parse(&operands.string()?, &operands.string()?);
        self.assemblies.insert(id, assembly);
        self.claim(id)
    }

    fn add_memory_model(&mut self, mut operands: Operands) -> Result<()> {
        let addressing = operands.enumerant(AddressingModel::from_u32, "addressing model")?;
        let memory = operands.enumerant(MemoryModel::from_u32, "memory model")?;
        if addressing != AddressingModel::Physical64 || memory != MemoryModel::OpenCL {
            let models = format!("{addressing:?} {memory:?}, rather than Physical64 OpenCL,");
            return Err(Problem::Unsupported(models));
        }
        self.has_memory_model = true;
        Ok(())
    }

    fn add_entry_point(&mut self, instruction: Instruction) -> Result<()> {
        let mut operands = instruction.operands;
        let model = operands.enumerant(ExecutionModel::from_u32, "execution model")?;
        let (function, number) = (operands.word()?, self.entry_points.len());
        self.entry_numbers.entry(function).or_insert(number);
        self.entry_points.push(EntryPoint {
            model,
            function,
            name: operands.string()?,
            word: instruction.word,
        });
        Ok(())
    }

    /// Records a function's extent and parameters, and leaves its body for later.
    fn add_function<'m>(
        &mut self,
        header: Instruction,
        instructions: impl Iterator<Item = Instruction<'m>>,
    ) -> Result<(), Error> {
        let (mut parameters, mut has_body, mut end) = (Vec::new(), false, None);
        for instruction in instructions {
            if instruction.is(Op::FunctionEnd) {
                end = Some(instruction.word);
                break;
            }
            has_body |= instruction.is(Op::Label);
            if !has_body && instruction.is(Op::FunctionParameter) {
                parameters.push(instruction.operands);
            }
        }
        let end = end.ok_or_else(|| header.blame(Problem::Invalid("it has no OpFunctionEnd")))?;
        self.describe_function(header, &parameters, has_body, end)
            .or_else(|problem| match header.operands.peek(1) {
                Some(id) if problem != Problem::Redefined(id) => self.refuse(id, header, problem),
                _ => Err(header.blame(problem)),
            })
    }

    fn describe_function(
        &mut self,
        header: Instruction,
        declared: &[Operands],
        has_body: bool,
        end: usize,
    ) -> Result<()> {
        let [result, id, _control, type_id] = { header.operands }.words()?;
        self.claim(id)?;
        let (mut parameters, mut parameter_types) = (Vec::new(), Vec::new());
        for mut operands in declared.iter().copied() {
            parameter_types.push(self.types.of_value(operands.word()?)?);
            parameters.push(operands.word()?);
        }
        let signature = self.types.signature(type_id)?;
        self.types.of_value(result)?.expect(signature.result)?;
        require(
            parameter_types == signature.parameters,
            "its parameters are not its type's",
        )?;
        let decorations = self.annotations.of(id);
        let imported = decorations.import().is_some();
        require(
            has_body != imported,
            "it needs either a body or Import linkage",
        )?;
        let address = match &decorations.linkage {
            Some((name, _)) => format!("{ADDRESS_PREFIX}{name}"),
            None => format!(
                "{ADDRESS_PREFIX}ursa.unit{}.function{id}",
                self.options.unit
            ),
        };
        self.function_numbers.insert(id, self.functions.len());
        self.functions.push(FunctionInfo {
            id,
            type_id,
            words: header.word..end,
            parameters,
            has_body,
            address,
        });
        Ok(())
    }

    /// The position of a function in `functions`.
    pub fn function_number(&self, id: Id) -> Result<usize> {
        let number = self.function_numbers.get(&id).copied();
        number.ok_or(Problem::wrong_kind(id, "a function"))
    }

    pub fn function(&self, id: Id) -> Result<&FunctionInfo> {
        Ok(&self.functions[self.function_number(id)?])
    }

    /// Lays `problem` at the door of the instruction at `word`, which concerns `function`.
    pub fn blame(&self, word: usize, function: Id, problem: Problem) -> Error {
        Error::Instruction {
            instruction: self.binary.instruction(word).name(),
            word,
            function: self.function_name(function),
            problem,
        }
    }

    /// The best name that the module has for a function.
    fn function_name(&self, id: Id) -> String {
        let linkage = self.annotations.of(id).linkage.as_ref();
        let entry = || Some(&self.entry_points[*self.entry_numbers.get(&id)?]);
        let name = linkage.map(|(name, _)| &**name);
        let name = name
            .or_else(|| Some(&entry()?.name))
            .or(self.annotations.name(id));
        name.map_or_else(|| format!("%{id}"), String::from)
    }
}
