//! OpenCL's `printf`. The C library formats each element; vectors and argument types are ours.
//!
//! An argument's own type decides how it is read, never the format, so a mismatch cannot make
//! the host read what was not passed.

use std::ffi::{CStr, CString, c_char, c_int};

/// The widest field and the longest precision.
const MAX_FIELD: i32 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Integer,
    Float,
    Pointer,
}

#[derive(Clone, Copy)]
struct Argument<'a> {
    kind: Kind,
    bits: u32,
    elements: &'a [u64],
}

/// Prints on standard output. Returns 0, or -1 if a field was bad, when the rest is still printed.
///
/// # Safety
/// The arguments are as [`HOST_PRINTF`](ursa_ir::intrinsics::HOST_PRINTF) says, and each
/// pointer printed by `%s` is null or a C string.
pub unsafe extern "C" fn printf(
    format: *const c_char,
    descriptors: *const u32,
    mut values: *const u64,
    count: u32,
) -> c_int {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
    }
    let mut arguments = (0..count as usize).map(|index| {
        // SAFETY: there are `count` descriptors, and a value for each of their lanes.
        unsafe {
            let [lanes, bits, kind, _] = descriptors.add(index).read().to_le_bytes();
            let elements = std::slice::from_raw_parts(values, lanes.into());
            values = values.add(lanes.into());
            let kind = [Kind::Integer, Kind::Float, Kind::Pointer][usize::from(kind.min(2))];
            Argument {
                kind,
                bits: bits.into(),
                elements,
            }
        }
    });
    if format.is_null() {
        return -1;
    }
    // SAFETY: as the caller promises. Going through C's stream keeps the host's output in order.
    super::guarded(-1, || unsafe {
        let (text, is_right) = render(CStr::from_ptr(format).to_bytes(), &mut arguments);
        let written = libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        if libc::fflush(stdout) == 0 && written == text.len() && is_right {
            0
        } else {
            -1
        }
    })
}

/// The text, and whether every field was right. A field that is malformed or has no argument stands
/// for itself, and an argument that does not suit its field is printed as what it is.
///
/// # Safety
/// Each pointer printed by `%s` is null or a C string.
unsafe fn render<'a>(
    mut format: &[u8],
    arguments: &mut impl Iterator<Item = Argument<'a>>,
) -> (Vec<u8>, bool) {
    let (mut text, mut is_right) = (Vec::new(), true);
    loop {
        text.extend(take_while(&mut format, |byte| byte != b'%'));
        let start = format;
        if format.split_off_first().is_none() {
            return (text, is_right);
        }
        if take(&mut format, b"%") {
            text.push(b'%');
            continue;
        }
        let field = Conversion::parse(&mut format, arguments).and_then(|mut conversion| {
            let argument = arguments
                .next()
                .filter(|found| !found.elements.is_empty())?;
            is_right &= conversion.fit(argument);
            let elements = argument.elements.iter();
            // SAFETY: it fits now, and the caller promises the rest.
            let lanes = elements.map(|&element| unsafe { conversion.format(argument, element) });
            Some(lanes.collect::<Option<Vec<_>>>()?.join(&b','))
        });
        is_right &= field.is_some();
        text.extend(
            field
                .as_deref()
                .unwrap_or(&start[..start.len() - format.len()]),
        );
    }
}

/// A value as C's `printf` takes it.
#[derive(Clone, Copy)]
enum Operand {
    Word(u64),
    Double(f64),
}

/// What follows one `%`.
struct Conversion {
    /// The flags, width and precision, as C spells them.
    style: String,
    lanes: usize,
    /// The width of the type that the length modifier names.
    bits: Option<u32>,
    letter: u8,
}

impl Conversion {
    fn parse<'a>(
        format: &mut &[u8],
        arguments: &mut impl Iterator<Item = Argument<'a>>,
    ) -> Option<Self> {
        let flags = take_while(format, |byte| b"-+ #0".contains(&byte));
        let mut style = String::from_utf8_lossy(flags).into_owned();
        let mut field = |format: &mut &[u8]| {
            let size = match take(format, b"*") {
                true => *arguments.next()?.elements.first()? as i32,
                false => number(format)?,
            };
            Some(size.clamp(-MAX_FIELD, MAX_FIELD))
        };
        match field(format)? {
            0 => {}
            width => style += &width.to_string(),
        }
        if take(format, b".") {
            style.extend(
                Some(field(format)?)
                    .filter(|&n| n >= 0)
                    .map(|n| format!(".{n}")),
            );
        }
        let lanes = if take(format, b"v") {
            number(format)? as usize
        } else {
            1
        };
        let lengths: [(&[u8], u32); 9] = [
            (b"hh", 8),
            (b"hl", 32),
            (b"h", 16),
            (b"ll", 64),
            (b"l", 64),
            (b"L", 64),
            (b"z", 64),
            (b"j", 64),
            (b"t", 64),
        ];
        let bits = lengths
            .into_iter()
            .find(|(text, _)| take(format, text))
            .map(|(_, bits)| bits);
        let letter = *format
            .first()
            .filter(|&c| b"diouxXaAeEfFgGcspn".contains(c))?;
        format.split_off_first();
        Some(Self {
            style,
            lanes,
            bits,
            letter,
        })
    }

    /// Whether it suits the argument. If not, it does afterwards.
    fn fit(&mut self, argument: Argument) -> bool {
        let letters: &[u8] = match argument.kind {
            Kind::Integer => b"diouxXcp",
            Kind::Float => b"faAeEFgG",
            Kind::Pointer => b"pdiouxXs",
        };
        let suits = letters.contains(&self.letter);
        if !suits {
            (self.letter, self.bits) = (letters[0], Some(64));
        }
        let lanes = std::mem::replace(&mut self.lanes, argument.elements.len());
        suits && lanes == self.lanes
    }

    /// # Safety
    /// The conversion [fits](Self::fit), and a pointer printed by `%s` is null or a C string.
    unsafe fn format(&self, argument: Argument, element: u64) -> Option<Vec<u8>> {
        use Operand::{Double, Word};
        let (style, letter) = (&self.style, char::from(self.letter));
        let named = self.bits.unwrap_or(if self.lanes > 1 { 64 } else { 32 });
        let unused = 64 - named.min(argument.bits).clamp(1, 64);
        let (length, operand) = match letter {
            'd' | 'i' => ("ll", Word(((element << unused) as i64 >> unused) as u64)),
            'o' | 'u' | 'x' | 'X' => ("ll", Word(element << unused >> unused)),
            'c' | 's' | 'p' => ("", Word(element)),
            _ => ("", Double(f64::from_bits(element))),
        };
        let format = CString::new(format!("%{style}{length}{letter}")).ok()?;
        // SAFETY: the format has one conversion, which takes the operand's type.
        let print = |buffer: &mut [u8]| unsafe {
            let (start, room) = (buffer.as_mut_ptr().cast(), buffer.len());
            match operand {
                Word(integer) => libc::snprintf(start, room, format.as_ptr(), integer),
                Double(float) => libc::snprintf(start, room, format.as_ptr(), float),
            }
        };
        let mut text = vec![0; usize::try_from(print(&mut [])).ok()? + 1];
        print(&mut text);
        text.pop();
        Some(text)
    }
}

fn take(format: &mut &[u8], prefix: &[u8]) -> bool {
    format
        .strip_prefix(prefix)
        .map(|rest| *format = rest)
        .is_some()
}

fn take_while<'a>(format: &mut &'a [u8], wanted: impl Fn(u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *format) = format.split_at(format.iter().take_while(|&&byte| wanted(byte)).count());
    taken
}

/// No digits are 0.
fn number(format: &mut &[u8]) -> Option<i32> {
    let mut digits = take_while(format, |byte| byte.is_ascii_digit()).iter();
    digits.try_fold(0i32, |sum, digit| {
        sum.checked_mul(10)?.checked_add((digit - b'0').into())
    })
}
