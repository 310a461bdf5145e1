//! The code objects of a container, in a form that can be compared.

use anyhow::Result;
use gpuisa_probe::tools;
use gpuisa_program::object::Choice;

use super::vendors::Bytes;

/// Of the same size, with another byte in the padding of its header.
pub fn altered(elf: &[u8]) -> Bytes {
    [&elf[..15], &[1], &elf[16..]].concat()
}

pub fn ours(file: &[u8]) -> Result<String> {
    let mut all = Vec::new();
    Choice::with_other_chips(file, None)?
        .visit(|member| member.bytes().map(|it| all.push(mark(it))))?;
    Ok(in_order(all))
}

pub fn digest(members: &[Bytes]) -> String {
    in_order(members.iter().map(|member| mark(member)).collect())
}

/// Tells one code object from another.
pub fn mark(bytes: &[u8]) -> String {
    format!("{}:{:x}", bytes.len(), tools::hash(bytes))
}

pub fn in_order(mut marks: Vec<String>) -> String {
    marks.sort();
    marks.join(" ")
}
