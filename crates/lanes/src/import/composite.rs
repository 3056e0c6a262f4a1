//! Reads the instructions that take vectors and structs apart and put them together.

use std::ops::Range;

use smallvec::smallvec;

use super::cursor::Cursor;
use super::{AbiType, Parts, Reader};
use crate::Result;
use crate::ir::{Predicate, Value};

impl<'a> Reader<'a> {
    pub(super) fn composite(&mut self, opcode: &str, cursor: &mut Cursor<'a>) -> Result<Parts> {
        let (layout, mut parts) = self.typed(cursor).map_err(|_| cursor.unsupported())?;
        match opcode {
            "extractvalue" => Ok(parts[member_range(layout, cursor)?].into()),
            "insertvalue" => {
                let member = self.next_typed(cursor)?;
                parts[member_range(layout, cursor)?].copy_from_slice(&member);
                Ok(parts)
            }
            "extractelement" => {
                let index = self.scalar(cursor)?;
                let others = parts.iter().enumerate().skip(1);
                let pick = |sofar, (at, &part)| self.if_index_is(index, at, part, sofar);
                Ok(smallvec![others.fold(parts[0], pick)])
            }
            "insertelement" => {
                let (new, index) = (self.scalar(cursor)?, self.scalar(cursor)?);
                let old = parts.into_iter().enumerate();
                Ok(old
                    .map(|(at, part)| self.if_index_is(index, at, new, part))
                    .collect())
            }
            "shufflevector" => {
                parts.extend(self.next_typed(cursor)?);
                let picks = self.next_typed(cursor)?.into_iter();
                let picked = picks.map(|pick| parts.get(self.function.constant(pick)? as usize));
                let picked: Option<Parts> = picked.map(|part| part.copied()).collect();
                picked.ok_or_else(|| cursor.unsupported())
            }
            _ => Err(cursor.unsupported()),
        }
    }

    fn if_index_is(&mut self, index: Value, at: usize, chosen: Value, otherwise: Value) -> Value {
        let ty = self.function[index].ty;
        if at.checked_shr(ty.bits()).is_some_and(|beyond| beyond > 0) {
            return otherwise;
        }
        match self.function.constant(index) {
            Some(constant) if constant == ty.wrap(at as i64) => chosen,
            Some(_) => otherwise,
            None => {
                let at = self.function.int(ty, at as i64);
                let matches = self.builder().compare(Predicate::Eq, index, at);
                self.builder().select(matches, chosen, otherwise)
            }
        }
    }
}

/// Which scalars belong to the member that the following indices name.
fn member_range(mut layout: AbiType, cursor: &mut Cursor) -> Result<Range<usize>> {
    let mut start = 0;
    while cursor.another_operand() {
        let (index, members): (usize, _) = (cursor.number()?, layout.members());
        layout = members
            .get(index)
            .ok_or_else(|| cursor.unsupported())?
            .1
            .clone();
        start += members[..index]
            .iter()
            .map(|(_, member)| member.scalar_count())
            .sum::<u64>();
    }
    Ok(start as usize..(start + layout.scalar_count()) as usize)
}
