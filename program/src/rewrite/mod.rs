//! Edits, and what keeps a file true through them.

mod amd;
