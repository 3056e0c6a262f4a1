//! What compiling gives, in the form that the disk cache keeps.

use super::Traits;
use crate::Result;
use crate::llvm::Object;
use crate::wire::{Reader, Writer};

#[derive(Clone, Debug, Default)]
pub struct Artifact {
    /// May be empty, to record only the metadata.
    pub object: Object,
    /// Whatever the executor wants back along with the code.
    pub metadata: Vec<u8>,
}

impl Artifact {
    pub fn encode(&self, traits: Traits) -> Vec<u8> {
        let mut out = Writer::default();
        let Traits {
            synchronises,
            calls_pointers,
            unbounded_stack,
            polls,
            may_wait,
            has_loops,
        } = traits;
        for flag in [
            synchronises,
            calls_pointers,
            unbounded_stack,
            polls,
            may_wait,
            has_loops,
        ] {
            out.number(flag.into());
        }
        out.number(self.object.frame_bytes);
        out.bytes(&self.object.bytes);
        out.bytes(&self.metadata);
        out.0
    }

    pub fn decode(entry: &[u8]) -> Result<(Traits, Self)> {
        let mut reader = Reader(entry);
        let traits = Traits {
            synchronises: reader.number()? != 0,
            calls_pointers: reader.number()? != 0,
            unbounded_stack: reader.number()? != 0,
            polls: reader.number()? != 0,
            may_wait: reader.number()? != 0,
            has_loops: reader.number()? != 0,
        };
        let object = Object {
            frame_bytes: reader.number()?,
            bytes: reader.bytes()?.to_vec(),
        };
        Ok((
            traits,
            Self {
                object,
                metadata: reader.bytes()?.to_vec(),
            },
        ))
    }
}
