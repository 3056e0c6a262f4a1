//! What both front ends need, written in place with their own [`Writer`](ursa_ir::Writer).
//!
//! A front end only reads its operands and calls one of these. Some of them begin new blocks.

pub mod assembly;
pub mod atomic;
pub mod ballot;
pub mod bit_field;
pub mod block;
pub mod clock;
pub mod collective;
pub mod copy;
pub mod division;
pub mod dot;
pub mod float_class;
pub mod printf;
pub mod work_item;
