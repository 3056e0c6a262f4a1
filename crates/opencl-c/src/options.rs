//! Build options: the standard ones, other vendors' tuning options, and errors for the rest.

use ursa_ir::debug::Detail;
use ursa_ir::{Error, Result};

/// Standard options that clang takes as they are.
const FOR_CLANG: &[&str] = &[
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-single-precision-constant",
    "-cl-uniform-work-group-size",
    "-cl-unsafe-math-optimizations",
    "-w",
    "-Werror",
];

/// Standard options that change nothing here.
const WITHOUT_EFFECT: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-kernel-arg-info",
    "-cl-no-signed-zeroes",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-O",
    "-O0",
    "-O1",
    "-O2",
    "-O3",
    "-Ofast",
    "-Os",
    "-Oz",
];

/// How the tuning options of other vendors' compilers start.
const OTHER_VENDORS: &[&str] = &[
    "-cl-amd-",
    "-cl-arm-",
    "-cl-intel-",
    "-cl-nv-",
    "-cl-poison-unsupported-fp64-kernels",
    "-cl-qcom-",
    "-cl-take-global-address",
    "-disable-finalizer-msg",
    "-doubleGRF",
    "-fbin-",
    "-fno-bin-",
    "-ftarget-",
    "-library-compilation",
    "-nv-",
    "-qcom-",
    "-vc-",
    "-ze-",
];

/// The values of `-cl-std=`. OpenCL C 1.0 to 1.2 and 3.0 are what the device reports; 2.0 works
/// as far as a program keeps to the features of 3.0 that the device has, and so does C++ for OpenCL.
const STANDARDS: &[&str] = &[
    "CL1.0",
    "CL1.1",
    "CL1.2",
    "CL2.0",
    "CL3.0",
    "CLC++",
    "CLC++1.0",
    "CLC++2021",
];

/// The call that was given the options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Compile,
    Link,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Arguments for clang. Each is one word that starts with a known option, so that no value
    /// can be read as another option.
    pub for_clang: Vec<String>,
    /// The OpenCL C version, if one is asked for.
    pub standard: Option<&'static str>,
    /// The debug information that is asked for.
    pub detail: Detail,
    pub create_library: bool,
    /// Other vendors' options.
    pub ignored: Vec<String>,
}

impl Options {
    pub fn parse(text: &str, step: Step) -> Result<Self> {
        let words = split(text).filter(|_| !text.contains('\0'));
        let words = words.ok_or_else(|| invalid(format!("`{text}` has an open quote or a NUL")))?;
        let mut words = words.into_iter();
        let mut options = Self::default();
        let mut enable_link_options = false;
        while let Some(word) = words.next() {
            match word.as_str() {
                "-D" | "-U" | "-I" => match words.next().filter(|value| !value.is_empty()) {
                    Some(value) => options.for_clang.push(word + &value),
                    None => return Err(invalid(format!("`{word}` needs a value"))),
                },
                "-g" => options.detail = Detail::Full,
                "-gline-tables-only" => options.detail = options.detail.max(Detail::Lines),
                "-create-library" if step == Step::Link => options.create_library = true,
                "-enable-link-options" if step == Step::Link => enable_link_options = true,
                _ => options.add(word)?,
            }
        }
        if enable_link_options && !options.create_library {
            return Err(invalid(
                "`-enable-link-options` needs `-create-library`".into(),
            ));
        }
        Ok(options)
    }

    fn add(&mut self, word: String) -> Result<()> {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| word.starts_with(prefix));
        if let Some(name) = word.strip_prefix("-cl-std=") {
            let known = STANDARDS
                .iter()
                .find(|known| known.eq_ignore_ascii_case(name));
            let unknown = || invalid(format!("`{word}` is not one of {}", STANDARDS.join(", ")));
            self.standard = Some(known.ok_or_else(unknown)?);
        } else if FOR_CLANG.contains(&word.as_str()) || starts(&["-D", "-U", "-I"]) {
            self.for_clang.push(word);
        } else if starts(OTHER_VENDORS) {
            self.ignored.push(word);
        } else if !word.starts_with('-') {
            return Err(invalid(format!(
                "`{word}` is not an option; only double quotes keep a value's words together"
            )));
        } else if !WITHOUT_EFFECT.contains(&word.as_str()) {
            return Err(invalid(format!(
                "`{word}` is not an option that Ursa knows"
            )));
        }
        Ok(())
    }

    pub fn has(&self, option: &str) -> bool {
        self.for_clang.iter().any(|word| word == option)
    }
}

/// Splits at white space outside double quotes, as other drivers do. `\"` is a quote that stays,
/// and no other character is special. `None` if a quote is left open.
pub fn split(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quoted) = (Vec::new(), None::<String>, false);
    // Options that were read from a file may start with its byte order mark.
    let mut characters = text.trim_start_matches('\u{feff}').chars().peekable();
    while let Some(next) = characters.next() {
        if next.is_ascii_whitespace() && !quoted {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match next {
            '"' => quoted = !quoted,
            '\\' => word.push(characters.next_if_eq(&'"').unwrap_or(next)),
            _ => word.push(next),
        }
    }
    words.extend(word);
    (!quoted).then_some(words)
}

/// Text that [`split`]s into `words`.
pub fn join(words: &[String]) -> String {
    let quote = |word: &String| {
        // A backslash just before the closing quote would keep that.
        let (start, backslashes) = word.split_at(word.trim_end_matches('\\').len());
        format!("\"{}\"{backslashes}", start.replace('"', "\\\""))
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

fn invalid(cause: String) -> Error {
    Error::InvalidOptions(cause)
}
