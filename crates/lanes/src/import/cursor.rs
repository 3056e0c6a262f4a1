//! Splits a line of LLVM IR, as LLVM prints it, into tokens.

use crate::{Declined, Result};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    line: &'a str,
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str) -> Self {
        Cursor { line, rest: line }
    }

    /// The error for anything on this line that we do not understand.
    pub fn unsupported(&self) -> Declined {
        Declined::Instruction(self.line.trim().chars().take(160).collect())
    }

    /// The next word, name, number or punctuation mark; empty at the end of the line.
    pub fn peek(&self) -> &'a str {
        let rest = self.rest.trim_start();
        let mut quoted = false;
        let length = rest.bytes().position(|byte| {
            quoted ^= byte == b'"';
            !quoted && b" ,()[]{}<>=".contains(&byte)
        });
        &rest[..length.map_or(rest.len(), |length| length.max(1))]
    }

    pub fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest.trim_start()[token.len()..];
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.next();
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.unsupported())
        }
    }

    /// The next token, as `parse` understands it.
    pub fn parse<T>(&mut self, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        parse(self.next()).ok_or_else(|| self.unsupported())
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        self.parse(|token| token.parse().ok())
    }

    /// Takes the words that are among `known`.
    pub fn flags(&mut self, known: &[&str]) -> Vec<&'a str> {
        std::iter::from_fn(|| known.contains(&self.peek()).then(|| self.next())).collect()
    }

    /// Skips a parenthesised group, if one comes next.
    pub fn skip_parentheses(&mut self) {
        let mut depth = usize::from(self.eat("("));
        while depth > 0 {
            match self.next() {
                "(" => depth += 1,
                ")" => depth -= 1,
                "" => return,
                _ => {}
            }
        }
    }

    /// The text that was taken since `earlier`.
    pub fn since(&self, earlier: Cursor<'a>) -> &'a str {
        earlier.rest[..earlier.rest.len() - self.rest.len()].trim()
    }

    /// Whether another operand follows, rather than an alignment, metadata or nothing.
    pub fn another_operand(&mut self) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(",") && ahead.peek() != "align" && !ahead.peek().starts_with('!');
        found && self.eat(",")
    }

    pub fn alignment(&mut self) -> Result<u32> {
        self.expect(",")?;
        self.expect("align")?;
        self.number()
    }
}
