//! What surrounds a SASS kernel's code. `spec/cubin.txt` describes each member.

#![allow(missing_docs)]

/// One chip's column. Only programs that ask for it link it.
pub struct Cubin {
    chip: u32,
    pub start: Start,
    pub file: File,
    pub records: &'static [(u8, Value)],
    pub compat: &'static [(u8, Value)],
}

#[derive(Debug)]
pub struct Start {
    pub arguments: [u16; 2],
    pub stack_pointer: u16,
    pub global_descriptor: Option<u16>,
    pub block_size: [u16; 3],
    pub grid_size: [u16; 3],
    pub shared_memory: u16,
}

pub struct File {
    pub most_shared_memory: u32,
    pub reserved_in_use: Option<u32>,
    pub reserved_for_workaround: u32,
    pub states_reserved_end: bool,
    pub has_old_layout: bool,
    pub padding: u32,
}

/// What a record has, unless a kernel says otherwise.
#[derive(Clone, Copy)]
pub enum Value {
    Given,
    Flag,
    Byte(u8),
    Half(u16),
    Words(&'static [u32]),
}

/// The column of the chip with this number, if it is NVIDIA's and built in.
pub fn of_chip(number: u32) -> Option<&'static Cubin> {
    CUBINS.iter().find(|cubin| cubin.chip == number)
}

include!(concat!(env!("OUT_DIR"), "/cubin.rs"));
