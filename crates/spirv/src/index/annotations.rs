//! The names and decorations of ids.

use rustc_hash::FxHashMap;
use spirv::{Decoration, FPFastMathMode, FPRoundingMode, FunctionParameterAttribute, LinkageType};
use std::sync::Arc;

use crate::binary::{Id, Operands};
use crate::error::{Problem, Result, require};
use crate::limits;
use ursa_ir::{Export, Linkage};

/// `HostAccessINTEL`, as numbered by the draft extension that DPC++ emits.
const DRAFT_HOST_ACCESS: u32 = 6147;

/// The decorations that have a meaning here. The rest are hints.
#[derive(Clone, Default)]
pub(crate) struct Decorations {
    pub spec_id: Option<u32>,
    pub built_in: Option<u32>,
    pub linkage: Option<(Arc<str>, LinkageType)>,
    pub host_access: Option<Arc<str>>,
    pub alignment: Option<u32>,
    pub alignment_id: Option<Id>,
    pub rounding: Option<FPRoundingMode>,
    pub fast_math: Option<FPFastMathMode>,
    pub packed: bool,
    pub constant: bool,
    pub volatile: bool,
    pub saturated: bool,
    pub no_contraction: bool,
    pub no_signed_wrap: bool,
    pub no_unsigned_wrap: bool,
    pub by_value: bool,
    pub sign_extended: bool,
    pub referenced_indirectly: bool,
}

impl Decorations {
    fn add(&mut self, mut operands: Operands) -> Result<()> {
        let kind = match operands.word()? {
            DRAFT_HOST_ACCESS => Some(Decoration::HostAccessINTEL),
            kind => Decoration::from_u32(kind),
        };
        match kind {
            Some(Decoration::SpecId) => self.spec_id = Some(operands.word()?),
            Some(Decoration::BuiltIn) => self.built_in = Some(operands.word()?),
            Some(Decoration::LinkageAttributes) => {
                let name = operands.string()?.into();
                self.linkage = Some((name, operands.enumerant(LinkageType::from_u32, "linkage")?));
            }
            Some(Decoration::HostAccessINTEL) => {
                let _access = operands.word()?;
                self.host_access = Some(operands.string()?.into());
            }
            Some(Decoration::Alignment) => self.alignment = Some(operands.word()?),
            Some(Decoration::AlignmentId) => self.alignment_id = Some(operands.word()?),
            Some(Decoration::FPRoundingMode) => {
                self.rounding = Some(operands.enumerant(FPRoundingMode::from_u32, "rounding")?);
            }
            Some(Decoration::FPFastMathMode) => {
                self.fast_math = Some(FPFastMathMode::from_bits_truncate(operands.word()?));
            }
            Some(Decoration::FuncParamAttr) => {
                let attribute = operands.word()?;
                self.by_value |= attribute == FunctionParameterAttribute::ByVal as u32;
                self.sign_extended |= attribute == FunctionParameterAttribute::Sext as u32;
            }
            Some(Decoration::CPacked) => self.packed = true,
            Some(Decoration::Constant) => self.constant = true,
            Some(Decoration::Volatile) => self.volatile = true,
            Some(Decoration::SaturatedConversion) => self.saturated = true,
            Some(Decoration::NoContraction) => self.no_contraction = true,
            Some(Decoration::NoSignedWrap) => self.no_signed_wrap = true,
            Some(Decoration::NoUnsignedWrap) => self.no_unsigned_wrap = true,
            Some(Decoration::ReferencedIndirectlyINTEL) => self.referenced_indirectly = true,
            _ => {}
        }
        Ok(())
    }

    fn inherit(&mut self, group: &Self) {
        macro_rules! merge {
            ($($option:ident),*; $($flag:ident),*) => {
                $(self.$option = self.$option.take().or(group.$option.clone());)*
                $(self.$flag |= group.$flag;)*
            };
        }
        merge!(
            spec_id, built_in, linkage, host_access, alignment, alignment_id, rounding, fast_math;
            packed, constant, volatile, saturated, no_contraction, no_signed_wrap,
            no_unsigned_wrap, by_value, sign_extended, referenced_indirectly
        );
    }

    pub fn export(&self) -> Option<Export> {
        let (name, linkage) = self.linkage.as_ref()?;
        (*linkage != LinkageType::Import).then(|| Export {
            name: name.to_string(),
            linkage: match linkage {
                LinkageType::LinkOnceODR => Linkage::LinkOnce,
                _ => Linkage::Strong,
            },
        })
    }

    pub fn import(&self) -> Option<&str> {
        let (name, linkage) = self.linkage.as_ref()?;
        (*linkage == LinkageType::Import).then_some(name)
    }
}

#[derive(Default)]
pub(crate) struct Annotations {
    names: FxHashMap<Id, String>,
    decorations: FxHashMap<Id, Decorations>,
    /// The offsets that members are said to have, by struct and member.
    offsets: FxHashMap<(Id, u32), u32>,
    undecorated: Decorations,
    group_name_bytes: u64,
}

impl Annotations {
    pub fn add_name(&mut self, mut operands: Operands) -> Result<()> {
        self.names.insert(operands.word()?, operands.string()?);
        Ok(())
    }

    pub fn decorate(&mut self, mut operands: Operands) -> Result<()> {
        let id = operands.word()?;
        self.decorations.entry(id).or_default().add(operands)
    }

    pub fn decorate_member(&mut self, mut operands: Operands) -> Result<()> {
        let [id, member, kind] = operands.words()?;
        require(
            kind != Decoration::BuiltIn as u32,
            "a member cannot be a built-in",
        )?;
        if kind == Decoration::Offset as u32 {
            self.offsets.insert((id, member), operands.word()?);
        }
        Ok(())
    }

    pub fn decorate_from_group(&mut self, mut operands: Operands) -> Result<()> {
        let group = self.of(operands.word()?).clone();
        let linkage_name = group.linkage.as_ref().map(|(name, _)| name);
        let names = linkage_name.into_iter().chain(&group.host_access);
        let name_bytes = names.map(|name| name.len() as u64).sum();
        for &id in operands.rest() {
            limits::GROUP_NAME_BYTES.spend(&mut self.group_name_bytes, name_bytes)?;
            self.decorations.entry(id).or_default().inherit(&group);
        }
        Ok(())
    }

    pub fn of(&self, id: Id) -> &Decorations {
        self.decorations.get(&id).unwrap_or(&self.undecorated)
    }

    /// Fails if a member is said to be anywhere but where OpenCL's layout puts it.
    pub fn check_offset(&self, id: Id, member: usize, offset: u64) -> Result<()> {
        match self.offsets.get(&(id, member as u32)) {
            Some(&stated) if u64::from(stated) != offset => Err(Problem::unsupported(
                "an Offset that departs from OpenCL's layout",
            )),
            _ => Ok(()),
        }
    }

    pub fn name(&self, id: Id) -> Option<&str> {
        self.names.get(&id).map(String::as_str)
    }
}
