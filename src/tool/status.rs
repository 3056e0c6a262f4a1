//! `ursa info` and `ursa cache`.

use std::io::Write;

use ursa_exec::{Executor, Settings, cache};
use ursa_runtime::Device;

use super::{Error, Result};

pub fn info(out: &mut dyn Write) -> Result {
    let settings = Settings::from_env()?;
    let (device, limits) = (Device::root()?.properties(), settings.device);
    let name = match Device::roots()?.len() {
        1 => device.name.clone(),
        count => format!("{count} × {}", device.name),
    };
    let code: String = match (settings.executor, settings.width) {
        (Executor::Reference, _) => "the reference executor".into(),
        (Executor::Fast, Some(width)) => format!("{width} lanes"),
        (Executor::Fast, None) => "lanes chosen for each kernel".into(),
    };
    let code = code
        + if settings.is_checked() {
            ", checked"
        } else {
            ""
        };
    let (cpu, bits) = (settings.target.cpu(), device.vector_bits);
    let (items, local) = (limits.work_group_size, limits.local_bytes >> 10);
    let sub_groups: Vec<_> = limits.sub_group_sizes.iter().map(u32::to_string).collect();
    let rows = [
        ("Ursa", env!("CARGO_PKG_VERSION").into()),
        ("Device", name),
        ("Threads", device.compute_units.to_string()),
        ("Code", format!("{cpu}, {bits}-bit vectors, {code}")),
        ("Memory", format!("{} MiB", device.memory_bytes >> 20)),
        (
            "Work-groups",
            format!("up to {items} items and {local} KiB of local memory"),
        ),
        ("Sub-groups", sub_groups.join(", ") + " items"),
        (
            "Cache",
            describe_cache(&settings).unwrap_or_else(|error| error.to_string()),
        ),
    ];
    for (name, value) in rows {
        writeln!(out, "{name:13}{value}")?;
    }
    Ok(())
}

pub fn cache(out: &mut dyn Write, clear: bool) -> Result {
    let settings = Settings::from_env()?;
    let line = match &settings.cache_dir {
        Some(folder) if clear => {
            let removed = cache::clear(folder).map_err(Error::file("clear", folder))?;
            format!("{}: removed {}", folder.display(), describe_usage(removed))
        }
        _ => describe_cache(&settings)?,
    };
    Ok(writeln!(out, "{line}")?)
}

fn describe_cache(settings: &Settings) -> Result<String> {
    let Some(folder) = &settings.cache_dir else {
        return Ok("off".into());
    };
    let usage = describe_usage(cache::usage(folder).map_err(Error::file("read", folder))?);
    Ok(format!(
        "{}: {usage} of {} MiB",
        folder.display(),
        cache::CAPACITY_BYTES >> 20
    ))
}

fn describe_usage(usage: cache::Usage) -> String {
    let noun = if usage.entries == 1 {
        "entry"
    } else {
        "entries"
    };
    format!(
        "{} {noun}, {:.1} MiB",
        usage.entries,
        usage.bytes as f64 / f64::from(1 << 20)
    )
}
