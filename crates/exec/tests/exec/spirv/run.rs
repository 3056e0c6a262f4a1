//! Builds and runs a case, and compares what it wrote with what it expects.

use std::sync::Arc;

use ursa_exec::image::{Addressing, Descriptor, Extent, Filter, Format, Sampler};
use ursa_exec::{Kernel, NdRange, Program, Settings, Specialise};

use super::case::Case;
use super::values::Values;
use crate::harness::{Arg, Buffer, fast, kernel, reference, try_run};

/// Runs each case on the reference executor, and as general and as specialised vector code.
pub fn check_all<'a>(cases: impl Iterator<Item = &'a str>) {
    let specialising = |specialise| Settings {
        specialise,
        ..fast()
    };
    let all_settings = [
        ("reference", reference()),
        ("general", specialising(Specialise::Never)),
        ("specialised", specialising(Specialise::Always)),
    ];
    let mut failures = Vec::new();
    for text in cases {
        let case = Case::parse(text);
        let module = case.assemble();
        for (name, settings) in &all_settings {
            let title = text.lines().next().unwrap();
            let faults = check(&case, &module, settings.clone());
            failures.extend(
                faults
                    .iter()
                    .map(|fault| format!("{title} [{name}]\n  {fault}")),
            );
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Gives what is wrong.
pub fn check(case: &Case, module: &[u8], settings: Settings) -> Vec<String> {
    let mut program = Program::from_spirv(module, Arc::new(settings)).unwrap();
    for line in case.directives("specialise") {
        let (id, value) = line.split_once(' ').unwrap();
        let value = Values::parse(value, ':').unwrap();
        let mut bytes = vec![0; value.ty.size()];
        value.write(0, &mut bytes);
        program
            .set_spec_constant(id.parse().unwrap(), &bytes)
            .unwrap();
    }
    let built = program
        .build(case.directives("options").next().unwrap_or(""))
        .is_ok();
    let (log, causes) = (program.log(), || case.directives("refused"));
    if built != causes().next().is_none() || !causes().all(|cause| log.contains(cause)) {
        return vec![format!("built: {built}, with the log: {log}")];
    }
    if !built {
        return Vec::new();
    }
    let kernel = kernel(&program, "test");
    let mut faults = check_ir(case, &kernel);
    match launch(case, &kernel) {
        Ok(data) => faults.extend(mismatches(case, &data)),
        Err(error) => faults.push(error.to_string()),
    }
    faults
}

fn check_ir(case: &Case, kernel: &Kernel) -> Vec<String> {
    let has = |text: &str| kernel.scalar_ir().unwrap().contains(text);
    let missing = case.directives("ir").filter(|text| !has(text));
    let unwanted = case.directives("no-ir").filter(|text| has(text));
    missing
        .chain(unwanted)
        .map(|text| format!("the IR is wrong about `{text}`"))
        .collect()
}

/// Gives the buffer as the kernel left it.
fn launch(case: &Case, kernel: &Kernel) -> ursa_exec::Result<Vec<u8>> {
    let mut data = vec![0xa5; case.buffer_bytes];
    for column in case
        .columns
        .iter()
        .filter(|column| column.expected_by.is_none())
    {
        let places = data[column.offset..].chunks_mut(column.values.ty.size());
        for (item, place) in places.take(case.items()).enumerate() {
            column.values.write(item, place);
        }
    }
    let data = Buffer::from(&data);
    let (_pixels, image) = image();
    let sampler = Sampler {
        normalized: false,
        addressing: Addressing::ClampToEdge,
        filter: Filter::Nearest,
    };
    let mut args = vec![data.arg(), Arg::Local(1024), Arg::value(sampler.bits())];
    args.resize(kernel.info().args.len(), image);
    let mut range = NdRange::new(&case.global, case.local.as_deref());
    range.offset[..case.offset.len()].copy_from_slice(&case.offset);
    try_run(kernel, &range, &args)?;
    Ok(data.to_vec())
}

/// The pixels and descriptor that all the image arguments share.
fn image() -> (Buffer<f32>, Arg) {
    const RGBA: u32 = 0x10B5;
    const FLOAT: u32 = 0x10DE;
    let channels: Vec<f32> = (0..4 * 4 * 3 * 5).map(|position| position as f32).collect();
    let pixels = Buffer::from(&channels);
    let extent = Extent {
        width: 4,
        height: 3,
        depth: 2,
        array_size: 5,
        row_pitch: 64,
        slice_pitch: 192,
    };
    let format = Format::new(RGBA, FLOAT).unwrap();
    let descriptor = Descriptor::new(pixels.address() as u64, format, extent);
    (pixels, Arg::value(descriptor))
}

fn mismatches(case: &Case, data: &[u8]) -> Vec<String> {
    let first_mismatch = |column: &super::case::Column| {
        let line = column.expected_by?;
        let places = data[column.offset..].chunks(column.values.ty.size());
        let mut places = places.take(case.items()).enumerate();
        let fault = places.find_map(|(item, place)| column.values.mismatch(item, place))?;
        Some(format!("{line}\n  {fault}"))
    };
    case.columns.iter().filter_map(first_mismatch).collect()
}
