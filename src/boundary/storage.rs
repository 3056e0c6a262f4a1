//! What a memory object is, in either API.

use std::sync::Arc;

use ursa_runtime::{Buffer, Image};

#[derive(Clone)]
pub enum Storage {
    Buffer(Arc<Buffer>),
    Image(Arc<Image>),
}

impl Storage {
    /// The bytes of either kind.
    pub fn bytes(&self) -> &Arc<Buffer> {
        match self {
            Self::Buffer(buffer) => buffer,
            Self::Image(image) => image.pixels(),
        }
    }
}
