//! Images. An image is the address of its descriptor, and the built-in library does the work.

use spirv::{ImageOperands, Op};

use super::Translator;
use crate::error::{Problem, Result};
use crate::expect::Expect;
use crate::index::ImageShape;
use ursa_ir::{Kind, Type, Value, emit};

/// What OpenCL numbers its first channel order and first channel type, where SPIR-V has 0.
const FIRST_CHANNEL_ORDER: u64 = 0x10B0;
const FIRST_CHANNEL_TYPE: u64 = 0x10D0;

impl<'m> Translator<'_, 'm> {
    /// The next operand, an image.
    fn image(&mut self) -> Result<(Value<'m>, ImageShape)> {
        let image = self.operand()?;
        Ok((image, self.index.types.image(image.ty)?.0))
    }

    /// The next operand, a sampled image, as its image and its sampler.
    fn image_and_sampler(&mut self) -> Result<(Value<'m>, Value<'m>)> {
        let pair = self.operand()?;
        (pair.ty).expect_that(pair.ty.is(Kind::SampledImage), "a sampled image")?;
        let ty = Type::of(Kind::Image).with_origin(pair.ty.origin);
        let image = emit!(self.ir, ty, "extractvalue {pair}, 0");
        Ok((image, emit!(self.ir, Type::ULONG, "extractvalue {pair}, 1")))
    }

    /// An image has one level, and its format says whether its integers are signed.
    fn image_operands(&mut self) -> Result<()> {
        let mask = ImageOperands::from_bits_retain(self.operands.optional().unwrap_or(0));
        let harmless = ImageOperands::LOD
            | ImageOperands::SIGN_EXTEND
            | ImageOperands::ZERO_EXTEND
            | ImageOperands::NONTEMPORAL;
        if !harmless.contains(mask) {
            return Err(Problem::Unsupported(format!("{:?}", mask - harmless)));
        }
        if mask.contains(ImageOperands::LOD) {
            self.operand()?;
        }
        Ok(())
    }

    pub(super) fn pair_with_sampler(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        ty.expect_that(ty.is(Kind::SampledImage), "a sampled image")?;
        let parts = [self.image()?.0, self.operand_of(Type::of(Kind::Sampler))?];
        Ok(self.assemble(ty, &parts))
    }

    pub(super) fn unpair_image(&mut self, _: Op, _: Type) -> Result<Value<'m>> {
        Ok(self.image_and_sampler()?.0)
    }

    pub(super) fn read_image(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        let mut arguments = if op == Op::ImageRead {
            vec![self.operand()?]
        } else {
            let (image, sampler) = self.image_and_sampler()?;
            vec![image, self.ir.cast(sampler, Type::UINT)]
        };
        let (dimensions, _) = self.index.types.image(arguments[0].ty)?.0;
        arguments.push(self.operand()?);
        self.image_operands()?;
        self.call_library(ty, &format!("read_image_{dimensions}"), &arguments)
    }

    pub(super) fn write_image(&mut self, _: Op) -> Result<()> {
        let (image, (dimensions, _)) = self.image()?;
        let arguments = [image, self.operand()?, self.operand()?];
        self.image_operands()?;
        self.call_library(Type::VOID, &format!("write_image_{dimensions}"), &arguments)?;
        Ok(())
    }

    fn query_image(&mut self, property: &str, image: Value, ty: Type) -> Result<Value<'m>> {
        let answer = self.call_library(Type::ULONG, &format!("get_image_{property}"), &[image])?;
        Ok(self.ir.cast_lanes(answer, ty.expect_kind(Kind::Int)?))
    }

    pub(super) fn image_size(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        let (image, (_, sizes)) = self.image()?;
        if op == Op::ImageQuerySizeLod {
            self.setting()?;
        }
        let sizes = sizes.iter().map(|size| self.query_image(size, image, ty));
        let sizes: Vec<Value> = sizes.collect::<Result<_>>()?;
        Ok(self.ir.vector(&sizes))
    }

    pub(super) fn image_property(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        let (image, _) = self.image()?;
        let (property, first) = match op {
            Op::ImageQueryFormat => ("channel_data_type", FIRST_CHANNEL_TYPE),
            Op::ImageQueryOrder => ("channel_order", FIRST_CHANNEL_ORDER),
            _ => return Ok(Value::splat(ty.expect_scalar(Kind::Int)?, 1)),
        };
        let value = self.query_image(property, image, ty)?;
        Ok(self.ir.binary_with("sub", value, first))
    }
}
