//! The bytes of a cubin's notes and records.

use gpuisa_tables::cubin::compat::CUDA_ACCELERATOR_TARGET;
use gpuisa_tables::cubin::{SMALL_ARGUMENTS, Value};
use object::elf::STT_FUNC;

use super::parts::{Part, Plan};
use crate::Result;
use crate::object::cubin::records::attribute::*;
use crate::object::cubin::records::{Record, Records, SIZE_SHIFT};
use crate::object::cubin::sm_number;

const NOTE_OWNER: &[u8; 12] = b"NVIDIA Corp\0";
const NOTE_VERSION: u32 = 2;
const TOOL_NOTE: u32 = 2000;
const CUDA_NOTE: u32 = 1000;
/// In a `KPARAM_INFO`: the argument is in the bank that `PARAM_CBANK` names.
const IN_BANK: u32 = 0x1f << 12;

/// Four empty lists, as in any cubin whose kernels call only their own subroutines.
pub const CALL_GRAPH: [i32; 8] = [0, -1, 0, -2, 0, -3, 0, -4];
/// It describes the relocation `R_CUDA_CONST_FIELD22_37` to drivers that do not know it.
pub const ACTIONS: [u8; 16] = [115, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 17, 37, 0, 5, 54];

impl Plan<'_> {
    /// The object's name, and the tool's name, version, branch and arguments.
    pub fn tool_note(&self) -> Vec<u8> {
        let arguments = format!("--target {}", self.target);
        let (mut places, mut texts) = (Vec::from(NOTE_VERSION.to_le_bytes()), Vec::new());
        for text in ["", "gpuisa", env!("CARGO_PKG_VERSION"), "", &arguments] {
            places.extend((texts.len() as u32).to_le_bytes());
            texts.extend(text.bytes().chain([0]));
        }
        texts.resize(texts.len().next_multiple_of(4), 0);
        note(TOOL_NOTE, &[places, texts].concat())
    }

    /// The architecture of the source, and the version of CUDA whose format the file has.
    pub fn cuda_note(&self) -> Vec<u8> {
        let version = self.facts.records.iter().find_map(|record| match *record {
            (CUDA_API_VERSION, Value::Words(&[version])) => Some(version),
            _ => None,
        });
        let words = [NOTE_VERSION | u32::from(sm_number(self.target)) << 16, version.unwrap_or(0)];
        note(CUDA_NOTE, words.map(u32::to_le_bytes).as_flattened())
    }

    /// A kernel's stack counts as its own frame, and its subroutines have none.
    pub fn info(&self) -> Result<Vec<u8>> {
        let functions = self.symbols.iter().zip(1..).filter(|(it, _)| it.kind == STT_FUNC);
        let records = functions.flat_map(|(symbol, number)| {
            let values = match symbol.part {
                Some(Part::Code(kernel)) if symbol.value == 0 => {
                    let kernel = &self.kernels[kernel];
                    let stack = kernel.declaration.stack;
                    vec![(REGCOUNT, kernel.registers), (FRAME_SIZE, stack), (MIN_STACK_SIZE, stack)]
                }
                _ => vec![(FRAME_SIZE, 0)],
            };
            values.into_iter().map(move |(attribute, it)| Record::list(attribute, vec![number, it]))
        });
        Records(records.collect()).to_bytes()
    }

    pub fn kernel_info(&self, index: usize) -> Result<Vec<u8>> {
        let mut given = self.argument_records(index);
        given.extend(self.kernels[index].demands.records.values().cloned());
        let records = in_order(self.facts.records, &Records(given));
        let name = self.kernels[index].declaration.name.escape_debug();
        records.to_bytes().map_err(|why| why.within(format_args!("kernel `{name}`")))
    }

    pub fn compat(&self) -> Result<Vec<u8>> {
        let is_specific = self.target.name().ends_with('a');
        let mut given = vec![Record::byte(CUDA_ACCELERATOR_TARGET, is_specific.into())];
        for &(attribute, _) in self.facts.compat {
            let values = self.kernels.iter().filter_map(|it| it.demands.compat.get(&attribute));
            given.extend(values.max().map(|&most| Record::byte(attribute, most)));
        }
        in_order(self.facts.compat, &Records(given)).to_bytes()
    }

    fn argument_records(&self, kernel: usize) -> Vec<Record> {
        let arguments = &self.kernels[kernel].arguments;
        let size @ 1.. = arguments.size() else { return Vec::new() };
        let first = arguments.start.argument(0).offset() as u32;
        let bank =
            vec![self.section_symbol(Part::Constants(kernel)), u32::from(size) << 16 | first];
        let each = arguments.places.iter().enumerate().rev().map(|(ordinal, place)| {
            let (place, own) = (u32::from(place.start) << 16 | ordinal as u32, place.len() as u32);
            match u32::from(size) <= SMALL_ARGUMENTS {
                true => Record::list(KPARAM_INFO, vec![0, place, own << SIZE_SHIFT | IN_BANK]),
                false => Record::list(KPARAM_INFO_V2, vec![0, place, own]),
            }
        });
        each.chain([Record::list(PARAM_CBANK, bank), Record::half(CBANK_PARAM_SIZE, size)])
            .collect()
    }
}

/// Those of `given` that the chip has a place for, and the chip's own where none is given.
fn in_order(places: &[(u8, Value)], given: &Records) -> Records {
    let mut all = Vec::new();
    for &(attribute, value) in places {
        all.extend(given.all(attribute).cloned());
        all.push(match value {
            _ if given.get(attribute).is_some() => continue,
            Value::Given => continue,
            Value::Flag => Record::flag(attribute),
            Value::Byte(value) => Record::byte(attribute, value),
            Value::Half(value) => Record::half(attribute, value),
            Value::Words(words) => Record::list(attribute, words.into()),
        });
    }
    Records(all)
}

fn note(kind: u32, description: &[u8]) -> Vec<u8> {
    let header = [NOTE_OWNER.len() as u32, description.len() as u32, kind].map(u32::to_le_bytes);
    [header.as_flattened(), NOTE_OWNER, description].concat()
}
