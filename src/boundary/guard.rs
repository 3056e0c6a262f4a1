//! Keeps panics inside the library, and remembers why a call failed.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::c_char;
use std::fmt::{self, Display};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local! {
    /// A result code, and its cause, which is NUL-terminated once it holds anything.
    static LAST_ERROR: RefCell<(i32, Vec<u8>)> = const { RefCell::new((0, Vec::new())) };
}

/// An API's error. Its text is the cause.
pub trait Failure: Display + From<Panic> {
    /// What the C caller is given.
    fn result_code(&self) -> i32;
}

/// A bug in Ursa, caught before it could unwind into the caller.
#[derive(Debug, thiserror::Error)]
#[error("internal error in Ursa: {0}")]
pub struct Panic(String);

impl Panic {
    #[cold]
    fn from_payload(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        Self(text.unwrap_or("a panic without a message").to_owned())
    }
}

/// The name of an entry point, for messages.
#[derive(Clone, Copy)]
pub struct Function(pub &'static str);

impl Function {
    /// The function in which a closure is written.
    #[inline]
    pub fn around<Closure>(_: &Closure) -> Self {
        Self(std::any::type_name::<Closure>())
    }
}

impl Display for Function {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = self.0.rsplit("::").find(|part| !part.starts_with('{'));
        formatter.write_str(name.unwrap_or(self.0))
    }
}

/// Runs the body of the C entry point `function`. A failure becomes the thread's [`last_error`].
#[inline]
pub fn guard<T, E: Failure>(
    function: Function,
    body: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|payload| Err(Panic::from_payload(payload).into()))
        .inspect_err(|error| remember(function, error.result_code(), error))
}

#[cold]
fn remember(function: Function, code: i32, cause: &dyn Display) {
    // A call from an ending thread may come after its storage is gone, and then keeps no cause.
    let _ = LAST_ERROR.try_with(|last| {
        let (last_code, text) = &mut *last.borrow_mut();
        *last_code = code;
        text.clear();
        let _ = write!(text, "{function}: {cause}\0");
    });
}

/// The code and cause of the calling thread's latest failed call. The cause is a C string, valid
/// until the thread's next failure.
pub fn last_error() -> (i32, *const c_char) {
    let last = LAST_ERROR.try_with(|last| {
        let (code, text) = &*last.borrow();
        (!text.is_empty()).then(|| (*code, text.as_ptr().cast()))
    });
    last.ok().flatten().unwrap_or((0, c"".as_ptr()))
}

/// The cause of that call if it returned `code`, and otherwise null.
pub extern "C" fn last_cause(code: i32) -> *const c_char {
    match last_error() {
        (last, cause) if last == code && code != 0 => cause,
        _ => std::ptr::null(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::ffi::CStr;

    impl Failure for Panic {
        fn result_code(&self) -> i32 {
            1
        }
    }

    #[test]
    #[allow(non_snake_case)]
    fn a_panic_becomes_an_error_that_keeps_its_message() {
        fn urExample() -> Result<(), Panic> {
            let body = || panic!("index {} is too big", 7);
            guard(Function::around(&body), body)
        }
        let result = urExample();
        assert!(result.is_err());
        // SAFETY: `last_error` gives a C string that lives until the next failure.
        let cause = unsafe { CStr::from_ptr(last_error().1) };
        assert_eq!(
            cause,
            c"urExample: internal error in Ursa: index 7 is too big"
        );
    }
}
