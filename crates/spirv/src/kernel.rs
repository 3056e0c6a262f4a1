//! Describes an entry point: its arguments and its execution modes.

use spirv::{ExecutionMode, Op, StorageClass};

use crate::binary::{Id, Instruction};
use crate::error::{Error, Problem, Result, require};
use crate::index::{EntryPoint, Index};
use crate::interface::{Argument, ArgumentKind, Kernel};
use crate::ir::{Class, Kind, Ty};

/// What the execution modes of a kernel's function say.
#[derive(Clone, Default)]
pub(crate) struct Modes {
    /// Has the attributes, and no name or arguments.
    kernel: Kernel,
    vector_hint: Option<String>,
    pub contraction_off: bool,
}

impl Modes {
    pub fn read(index: &Index, function: Id) -> Result<Self, Error> {
        let mut modes = Self::default();
        for &word in index.modes.get(&function).into_iter().flatten() {
            let instruction = index.binary.instruction(word);
            let outcome = modes.add(index, instruction);
            outcome.map_err(|problem| instruction.blame(problem))?;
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
        let kernel = &mut self.kernel;
        match mode {
            LocalSize | LocalSizeId => {
                kernel.required_group_size = Some([size()?, size()?, size()?])
            }
            LocalSizeHint | LocalSizeHintId => {
                kernel.group_size_hint = Some([size()?, size()?, size()?]);
            }
            MaxWorkgroupSizeINTEL => kernel.max_group_size = Some([size()?, size()?, size()?]),
            SubgroupSize => kernel.required_sub_group_size = Some(size()?),
            SubgroupsPerWorkgroup | SubgroupsPerWorkgroupId => {
                kernel.required_sub_groups = Some(size()?);
            }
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
        let sub_group_size = self.kernel.required_sub_group_size;
        let attributes = [
            sizes("reqd_work_group_size", self.kernel.required_group_size),
            sizes("work_group_size_hint", self.kernel.group_size_hint),
            (self.vector_hint.as_ref()).map(|name| format!("vec_type_hint({name})")),
            sub_group_size.map(|size| format!("intel_reqd_sub_group_size({size})")),
        ];
        attributes
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn describe(&self, index: &Index, entry: &EntryPoint) -> Result<Kernel> {
        let function = index.function(entry.function)?;
        require(function.has_body, "the kernel has no body")?;
        let signature = index.types.signature(function.type_id)?;
        signature.result.expect(Ty::VOID)?;
        let mut kernel = Kernel {
            name: entry.name.clone(),
            attributes: self.attributes(),
            ..self.kernel.clone()
        };
        for (&id, &ty) in function.parameters.iter().zip(&signature.parameters) {
            let (kind, size, align) = argument(index, id, ty)?;
            let offset = kernel.argument_bytes.next_multiple_of(align);
            kernel.argument_bytes = offset + size;
            let name = index.annotations.name(id).map(String::from);
            kernel.arguments.push(Argument {
                name,
                kind,
                offset,
                size,
            });
        }
        Ok(kernel)
    }
}

/// The kind, size and alignment of a kernel's parameter.
fn argument(index: &Index, id: Id, ty: Ty) -> Result<(ArgumentKind, u64, u64)> {
    let in_place = |id| {
        let layout = index.types.sized(id)?;
        Ok((ArgumentKind::Value, layout.size, layout.align))
    };
    let kind = match ty.kind {
        Kind::Aggregate { origin, .. } => return in_place(origin.0),
        Kind::Pointer(_) => {
            let pointer = index.types.pointer(ty)?;
            match pointer.class {
                _ if index.annotations.of(id).by_value => return in_place(pointer.pointee),
                StorageClass::Workgroup => ArgumentKind::Local,
                StorageClass::UniformConstant => ArgumentKind::Constant,
                _ => ArgumentKind::Global,
            }
        }
        Kind::Image(_) => {
            let (kind, access) = index.types.image(ty)?;
            ArgumentKind::Image(kind, access)
        }
        Kind::Sampler => return Ok((ArgumentKind::Sampler, 4, 4)),
        _ => {
            let fits = ty.is_number() || ty.is(Class::Bool) && !ty.is_vector();
            let size = ty
                .expect_that(fits, "a type that the host can pass")?
                .size();
            return Ok((ArgumentKind::Value, size, size));
        }
    };
    Ok((kind, 8, 8))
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
