//! Describes an entry point: its arguments and its execution modes.

use spirv::{ExecutionMode, ExecutionModel, Op, StorageClass};

use crate::binary::{Id, Instruction};
use crate::error::{Fault, Problem, Result, require};
use crate::expect::Expect;
use crate::index::{EntryPoint, Index};
use crate::wide;
use ursa_ir::{ArgumentKind, Declaration, KernelInfo, Kind, Type};

/// What the execution modes of a kernel's function say.
#[derive(Clone, Default)]
pub(crate) struct Modes {
    group_size: Option<[u32; 3]>,
    group_size_hint: Option<[u32; 3]>,
    max_group_size: Option<[u32; 3]>,
    sub_group_size: Option<u32>,
    vector_hint: Option<String>,
    pub contraction_off: bool,
}

impl Modes {
    pub fn read(index: &Index, function: Id) -> Result<Self, Fault> {
        let mut modes = Self::default();
        for &word in index.modes.get(&function).into_iter().flatten() {
            let outcome = modes.add(index, index.binary.instruction(word));
            outcome.map_err(|problem| index.fault(word, function, problem))?;
        }
        Ok(modes)
    }

    fn add(&mut self, index: &Index, instruction: Instruction) -> Result<()> {
        use ExecutionMode::*;
        let mut operands = instruction.operands;
        let _function = operands.word()?;
        let mode = operands.enumerant(ExecutionMode::from_u32, "execution mode")?;
        let by_id = instruction.op() == Some(Op::ExecutionModeId);
        let mut size = || {
            let word = operands.word()?;
            let size = if by_id {
                index.integer(word)?
            } else {
                word.into()
            };
            let size = u32::try_from(size).ok().filter(|&size| size > 0);
            size.ok_or(Problem::Invalid("a size is zero, or needs over 32 bits"))
        };
        match mode {
            LocalSize | LocalSizeId => self.group_size = Some([size()?, size()?, size()?]),
            LocalSizeHint | LocalSizeHintId => {
                self.group_size_hint = Some([size()?, size()?, size()?]);
            }
            MaxWorkgroupSizeINTEL => self.max_group_size = Some([size()?, size()?, size()?]),
            SubgroupSize => self.sub_group_size = Some(size()?),
            // It follows from the sizes of the work-group and of its sub-groups.
            SubgroupsPerWorkgroup | SubgroupsPerWorkgroupId => drop(size()?),
            VecTypeHint => self.vector_hint = Some(hinted_type(operands.word()?)?),
            ContractionOff => self.contraction_off = true,
            // These ask for what always holds.
            DenormPreserve | SignedZeroInfNanPreserve | RoundingModeRTE => {}
            FloatingPointModeIEEEINTEL => {}
            // These tune other kinds of device.
            MaxWorkDimINTEL | NoGlobalOffsetINTEL | NumSIMDWorkitemsINTEL => {}
            SchedulerTargetFmaxMhzINTEL | StreamingInterfaceINTEL | RegisterMapInterfaceINTEL => {}
            MaximumRegistersINTEL | MaximumRegistersIdINTEL | NamedMaximumRegistersINTEL => {}
            // It only grants liberties, and to take none includes contraction.
            FPFastMathDefault => self.contraction_off = true,
            _ => return Err(Problem::Unsupported(format!("execution mode {mode:?}"))),
        }
        Ok(())
    }

    fn attributes(&self) -> String {
        let sizes =
            |name, sizes: Option<[u32; 3]>| sizes.map(|[x, y, z]| format!("{name}({x},{y},{z})"));
        let attributes = [
            sizes("reqd_work_group_size", self.group_size),
            sizes("work_group_size_hint", self.group_size_hint),
            (self.vector_hint.as_ref()).map(|name| format!("vec_type_hint({name})")),
            (self.sub_group_size).map(|size| format!("intel_reqd_sub_group_size({size})")),
        ];
        attributes
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn describe(&self, index: &Index, entry: &EntryPoint) -> Result<KernelInfo> {
        if entry.model != ExecutionModel::Kernel {
            let model = entry.model;
            return Err(Problem::Unsupported(format!("execution model {model:?}")));
        }
        let function = index.function(entry.function)?;
        require(function.has_body, "the kernel has no body")?;
        let signature = index.types.signature(function.type_id)?;
        signature.result.expect(Type::VOID)?;
        let mut kernel =
            KernelInfo::new(entry.name.clone(), self.sub_group_size, self.attributes());
        kernel.required_local_size = self.group_size.map(|sides| sides.map(u64::from));
        if let Some(sides) = self.max_group_size {
            let items = sides
                .map(u64::from)
                .into_iter()
                .fold(1, u64::saturating_mul);
            kernel.max_group_size = kernel.max_group_size.min(items);
        }
        for (&id, &ty) in function.parameters.iter().zip(&signature.parameters) {
            let declaration = index.annotations.name(id).map(|name| Declaration {
                name: name.into(),
                ..Declaration::default()
            });
            let (kind, value) = argument(index, id, ty)?;
            kernel.add_argument(kind, value, declaration);
        }
        Ok(kernel)
    }
}

/// The kind of a kernel's parameter, and the size and alignment of what it passes.
fn argument(index: &Index, id: Id, ty: Type) -> Result<(ArgumentKind, (u64, u64))> {
    let in_place = |id| {
        let layout = index.types.sized(id)?;
        Ok((ArgumentKind::Value, (layout.size, layout.align)))
    };
    let kind = match ty.kind {
        _ if ty.is_aggregate() => return in_place(ty.origin),
        Kind::Pointer => {
            let pointer = index.types.pointer(ty)?;
            match pointer.class {
                _ if index.annotations.of(id).by_value => return in_place(pointer.pointee),
                StorageClass::Workgroup => ArgumentKind::Local,
                StorageClass::UniformConstant => ArgumentKind::Constant,
                _ => ArgumentKind::Global,
            }
        }
        Kind::Image => ArgumentKind::Image(index.types.image(ty)?.1),
        Kind::Sampler => ArgumentKind::Sampler,
        _ => {
            let fits = ty.is_number() || ty == Type::BOOL;
            ty.expect_that(fits, "a type that the host can pass")?;
            ArgumentKind::Value
        }
    };
    Ok((kind, (wide::size(ty), wide::alignment(ty))))
}

fn hinted_type(hint: u32) -> Result<String> {
    let names = ["char", "short", "int", "long", "half", "float", "double"];
    let name = names.get(hint as usize & 0xffff);
    let name = name.ok_or(Problem::Invalid("the hinted type is unknown"))?;
    Ok(match hint >> 16 {
        0 | 1 => name.to_string(),
        lanes => format!("{name}{lanes}"),
    })
}
