//! Keeps a cubin's records, tables and resources true.

mod callers;
mod calls;
mod changes;
mod follow;
mod grant;
mod memory;
mod mercury;
mod offsets;
mod registers;
mod tables;

pub(crate) use calls::ensure_calls_return;
pub(crate) use follow::follow;
pub(crate) use grant::grant;
