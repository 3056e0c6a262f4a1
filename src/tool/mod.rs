//! The engine's half of the `ursa` command, which links neither the runtime nor LLVM.
//!
//! These entry points are private to the command of the same release, and are in no header. Each
//! prints its output or its error, and says whether it succeeded.

mod files;
mod status;

use std::ffi::{CStr, OsStr, c_char};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::panic::{UnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("cannot {action} {path}: {cause}")]
    File {
        action: &'static str,
        path: PathBuf,
        cause: io::Error,
    },
    #[error("{0} does not build")]
    Build(PathBuf),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error(transparent)]
    Compiler(#[from] ursa_exec::Error),
    #[error(transparent)]
    Runtime(#[from] ursa_runtime::Error),
}

impl Error {
    fn file(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        move |cause| Self::File {
            action,
            path,
            cause,
        }
    }
}

type Result<T = ()> = std::result::Result<T, Error>;

fn serve(body: impl FnOnce(&mut dyn Write) -> Result + UnwindSafe) -> bool {
    let succeeds = || match body(&mut io::stdout().lock()) {
        Ok(()) => true,
        // The reader, `head` say, has all that it wants.
        Err(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => true,
        Err(error) => {
            let _ = writeln!(io::stderr(), "ursa: {error}");
            false
        }
    };
    catch_unwind(succeeds).unwrap_or(false)
}

/// # Safety
/// `text` is a C string that outlives `'a`.
unsafe fn os_str<'a>(text: *const c_char) -> &'a OsStr {
    // SAFETY: the caller's promise.
    OsStr::from_bytes(unsafe { CStr::from_ptr(text) }.to_bytes())
}

#[unsafe(no_mangle)]
pub extern "C" fn ursaToolInfo() -> bool {
    serve(status::info)
}

#[unsafe(no_mangle)]
pub extern "C" fn ursaToolCache(clear: bool) -> bool {
    serve(|out| status::cache(out, clear))
}

/// # Safety
/// Each argument is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ursaToolBuild(
    input: *const c_char,
    options: *const c_char,
    output: *const c_char,
) -> bool {
    // SAFETY: the caller's promise.
    let [input, options, output] = [input, options, output].map(|text| unsafe { os_str(text) });
    serve(|_| files::build(input.as_ref(), &options.to_string_lossy(), output.as_ref()))
}

/// # Safety
/// `input` and `options` are C strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ursaToolExplain(
    input: *const c_char,
    options: *const c_char,
    ir: bool,
    assembly: bool,
) -> bool {
    // SAFETY: the caller's promise.
    let [input, options] = [input, options].map(|text| unsafe { os_str(text) });
    let listings = ursa_exec::Listings { ir, assembly };
    serve(|out| files::explain(out, input.as_ref(), &options.to_string_lossy(), listings))
}
