//! The printed text of one function, with room for more.

use std::fmt;

pub struct Function<'t> {
    header: &'t str,
    /// That of the first block, if it has a name.
    label: &'t str,
    /// What runs first. It has no location, so no breakpoint comes before it.
    pub prologue: String,
    pub body: Vec<Line<'t>>,
    slots: u32,
}

pub struct Line<'t> {
    pub text: &'t str,
    pub after: String,
}

impl<'t> Function<'t> {
    pub fn new(header: &'t str, body: impl Iterator<Item = &'t str>) -> Self {
        let mut body = body.peekable();
        let line = |text: &'t str| Line {
            text: text.trim_start(),
            after: String::new(),
        };
        Self {
            header,
            label: body.next_if(|it| !it.starts_with(' ')).unwrap_or_default(),
            prologue: String::new(),
            body: body.map(line).collect(),
            slots: 0,
        }
    }

    pub fn has_subprogram(&self) -> bool {
        self.header.contains(" !dbg !")
    }

    /// A new variable on the stack. It starts as zeros, and is at least a word long.
    pub fn slot(&mut self, ty: &str) -> String {
        self.slots += 1;
        let (slot, ty) = (format!("%debug.{}", self.slots), format!("{{{ty}, i64}}"));
        self.prologue += &format!("{slot} = alloca {ty}\nstore {ty} zeroinitializer, ptr {slot}\n");
        slot
    }
}

impl<'t> Line<'t> {
    /// The node of an instruction's location.
    pub fn location(&self) -> Option<&'t str> {
        self.text.rsplit_once(", !dbg ")?.1.split(',').next()
    }
}

impl fmt::Display for Function<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}\n{}\n{}", self.header, self.label, self.prologue)?;
        (self.body.iter()).try_for_each(|line| write!(f, "{}\n{}", line.text, line.after))?;
        writeln!(f, "}}")
    }
}
