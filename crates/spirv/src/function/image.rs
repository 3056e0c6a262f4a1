//! Images. An image is the address of its descriptor, and the built-in library does the work.

use spirv::{ImageOperands, Op};

use super::Translator;
use crate::error::{Problem, Result};
use crate::interface::ImageKind;
use crate::ir::{Class, Kind, Ty, Value, emit};

/// What OpenCL numbers its first channel order and first channel type, where SPIR-V has 0.
const FIRST_CHANNEL_ORDER: u64 = 0x10B0;
const FIRST_CHANNEL_TYPE: u64 = 0x10D0;

/// A kind of image as the library's names spell it, and the queries that give its size.
fn shape(kind: ImageKind) -> (&'static str, &'static [&'static str]) {
    match kind {
        ImageKind::Buffer | ImageKind::D1 => ("1d", &["width"]),
        ImageKind::D1Array => ("1d_array", &["width", "array_size"]),
        ImageKind::D2 => ("2d", &["width", "height"]),
        ImageKind::D2Array => ("2d_array", &["width", "height", "array_size"]),
        ImageKind::D3 => ("3d", &["width", "height", "depth"]),
    }
}

impl<'m> Translator<'_, 'm> {
    /// The next operand, an image.
    fn image(&mut self) -> Result<(Value<'m>, ImageKind)> {
        let image = self.operand()?;
        Ok((image, self.index.types.image(image.ty)?.0))
    }

    /// The next operand, a sampled image, as its image and its sampler.
    fn image_and_sampler(&mut self) -> Result<(Value<'m>, Value<'m>)> {
        let pair = self.operand()?;
        let Kind::SampledImage(origin) = pair.ty.kind else {
            return Err(pair.ty.mismatch("a sampled image"));
        };
        let image = emit!(
            self.ir,
            Ty::of(Kind::Image(origin)),
            "extractvalue {pair}, 0"
        );
        Ok((image, emit!(self.ir, Ty::I64, "extractvalue {pair}, 1")))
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

    pub(super) fn pair_with_sampler(&mut self, _: Op, ty: Ty) -> Result<Value<'m>> {
        ty.expect_that(matches!(ty.kind, Kind::SampledImage(_)), "a sampled image")?;
        let parts = [self.image()?.0, self.operand_of(Ty::of(Kind::Sampler))?];
        Ok(self.ir.composite(ty, &parts))
    }

    pub(super) fn unpair_image(&mut self, _: Op, _: Ty) -> Result<Value<'m>> {
        Ok(self.image_and_sampler()?.0)
    }

    pub(super) fn read_image(&mut self, op: Op, ty: Ty) -> Result<Value<'m>> {
        let mut arguments = if op == Op::ImageRead {
            vec![self.operand()?]
        } else {
            let (image, sampler) = self.image_and_sampler()?;
            vec![image, self.ir.cast("trunc", sampler, Ty::I32)]
        };
        let (dimensions, _) = shape(self.index.types.image(arguments[0].ty)?.0);
        arguments.push(self.operand()?);
        self.image_operands()?;
        self.call_library(ty, &format!("read_image_{dimensions}"), &arguments)
    }

    pub(super) fn write_image(&mut self, _: Op) -> Result<()> {
        let (image, kind) = self.image()?;
        let arguments = [image, self.operand()?, self.operand()?];
        self.image_operands()?;
        self.call_library(
            Ty::VOID,
            &format!("write_image_{}", shape(kind).0),
            &arguments,
        )?;
        Ok(())
    }

    fn query_image(&mut self, property: &str, image: Value, ty: Ty) -> Result<Value<'m>> {
        let answer = self.call_library(Ty::I64, &format!("get_image_{property}"), &[image])?;
        Ok(self.ir.resize("zext", answer, ty.expect_class(Class::Int)?))
    }

    pub(super) fn image_size(&mut self, op: Op, ty: Ty) -> Result<Value<'m>> {
        let (image, kind) = self.image()?;
        if op == Op::ImageQuerySizeLod {
            self.setting()?;
        }
        let sizes = shape(kind)
            .1
            .iter()
            .map(|size| self.query_image(size, image, ty));
        let sizes: Vec<Value> = sizes.collect::<Result<_>>()?;
        Ok(self.ir.vector(&sizes))
    }

    pub(super) fn image_property(&mut self, op: Op, ty: Ty) -> Result<Value<'m>> {
        let (image, _) = self.image()?;
        let (property, first) = match op {
            Op::ImageQueryFormat => ("channel_data_type", FIRST_CHANNEL_TYPE),
            Op::ImageQueryOrder => ("channel_order", FIRST_CHANNEL_ORDER),
            _ => return Ok(Value::splat(ty.expect_scalar(Class::Int)?, 1)),
        };
        let value = self.query_image(property, image, ty)?;
        Ok(self.ir.with_constant("sub", value, first))
    }
}
