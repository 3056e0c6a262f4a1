//! Inline assembly with no instruction in it, which programs use to restrain the compiler.

use ursa_ir::{Type, Value, Writer};

use super::atomic::{Ordering, fence};

pub struct EmptyAssembly {
    /// For each output that is a value, the input that shares its register.
    tied: Vec<Option<usize>>,
    clobbers_memory: bool,
}

impl EmptyAssembly {
    /// `None` if there is an instruction. The constraints are LLVM's, such as `=r,0,~{memory}`.
    pub fn parse(instructions: &str, constraints: &str) -> Option<Self> {
        let is_blank = |line: &str| {
            let line = line.trim_start_matches(|c: char| c == ';' || c.is_whitespace());
            line.is_empty() || line.starts_with('#') || line.starts_with("//")
        };
        if !instructions.lines().all(is_blank) {
            return None;
        }
        // An output to memory is given its address, as if that were an input.
        let is_value = |constraint: &&str| constraint.starts_with('=') && !constraint.contains('*');
        let operands = || constraints.split(',').filter(|it| !it.starts_with('~'));
        let mut sources = vec![None; operands().count()];
        for (input, constraint) in operands().filter(|it| !is_value(it)).enumerate() {
            let output = constraint
                .split('|')
                .find_map(|it| it.parse::<usize>().ok());
            if let Some(source) = output.and_then(|output| sources.get_mut(output)) {
                *source = Some(input);
            }
        }
        let values = operands().zip(sources).filter(|(it, _)| is_value(it));
        Some(Self {
            tied: values.map(|(_, source)| source).collect(),
            clobbers_memory: constraints.split(',').any(|it| it == "~{memory}"),
        })
    }

    pub fn outputs(&self) -> usize {
        self.tied.len()
    }

    /// Gives the outputs, which have these types: each is its input, or else zero. `None` if an
    /// input is missing, or cannot share the register.
    pub fn write<'a>(
        &self,
        f: &Writer,
        inputs: &[Value<'a>],
        types: &[Type],
    ) -> Option<Vec<Value<'a>>> {
        if self.clobbers_memory {
            fence(f, Ordering::Sequential, Value::FALSE);
        }
        let is_integral = |ty: Type| !ty.is_vector() && ty.is_plain() && !ty.is_float();
        let output = |(&tied, &ty): (&Option<usize>, &Type)| {
            let input = tied.map_or(Some(Value::zero(ty)), |n| inputs.get(n).copied())?;
            let fits = input.ty == ty || is_integral(input.ty) && is_integral(ty);
            fits.then(|| f.cast(input, ty))
        };
        self.tied.iter().zip(types).map(output).collect()
    }
}
