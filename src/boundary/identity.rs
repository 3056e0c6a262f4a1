//! What Ursa calls itself, in both APIs.

use ursa_runtime::Description;

pub const NAME: &str = "Ursa";
pub const PROFILE: &str = "FULL_PROFILE";
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// libsycl cuts the number out of this at a fixed place.
pub const OPENCL_VERSION: &str = concat!("OpenCL 3.0 Ursa ", env!("CARGO_PKG_VERSION"));

/// The device whose extensions the platform reports. It needs no settings, which may be bad.
pub fn platform() -> &'static Description {
    Default::default()
}

pub fn il_versions(device: &Description) -> String {
    let minors = device.spirv_versions.clone();
    let versions: Vec<_> = minors.map(|minor| format!("SPIR-V_1.{minor}")).collect();
    versions.join(" ")
}
