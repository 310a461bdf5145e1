//! Lays a cubin's sections out as an ELF file.

use std::borrow::Cow;

use object::Endianness;
use object::elf::*;
use object::write::elf::{FileHeader, ProgramHeader, SectionHeader, SectionIndex, Sym, Writer};

use super::contents::{ACTIONS, CALL_GRAPH};
use super::parts::{Part, Plan, SYMBOLS};
use crate::Result;
use crate::error::error;
use crate::object::cubin::records::{REGISTERS_SHIFT, SHT_CUDA_INFO};
use crate::object::cubin::without_mercury;

/// CUDA 13's.
const OS_ABI: u8 = 0x41;
const ABI_VERSION: u8 = 8;
const SHT_CUDA_CALLGRAPH: u32 = SHT_LOPROC + 1;
const SHT_CUDA_RELOCINFO: u32 = SHT_LOPROC + 0xb;
const SHT_CUDA_COMPAT_INFO: u32 = SHT_LOPROC + 0x86;
const SHF_CUDA_NOTE: u32 = 1 << 24;
const SHF_TOOL_NOTE: u32 = 1 << 25;
/// That of the widest access.
const SHARED_ALIGNMENT: u64 = 16;
const SEGMENT_ALIGNMENT: u64 = 8;

struct Section<'a> {
    name: String,
    header: SectionHeader,
    bytes: Cow<'a, [u8]>,
}

pub fn write(plan: &Plan) -> Result<Vec<u8>> {
    let sections =
        plan.parts.iter().map(|&part| section(plan, part)).collect::<Result<Vec<_>>>()?;
    let mut file = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut file);

    writer.reserve_file_header();
    writer.reserve_shstrtab_section_index();
    writer.reserve_strtab_section_index();
    writer.reserve_symtab_section_index();
    let mut headers = Vec::from_iter(sections.iter().map(|section| {
        writer.reserve_section_index();
        let name = Some(writer.add_section_name(section.name.as_bytes()));
        SectionHeader { name, ..section.header.clone() }
    }));
    let symbols = Vec::from_iter(plan.symbols.iter().map(|symbol| {
        let section = symbol.part.map(|part| SectionIndex(plan.section(part)));
        writer.reserve_symbol_index(section);
        Sym {
            name: Some(writer.add_string(symbol.name.as_bytes())),
            section,
            st_info: symbol.binding << 4 | symbol.kind,
            st_other: symbol.other,
            st_shndx: SHN_UNDEF,
            st_value: symbol.value,
            st_size: symbol.size,
        }
    }));
    writer.reserve_shstrtab();
    writer.reserve_strtab();
    writer.reserve_symtab();
    for (header, section) in headers.iter_mut().zip(&sections) {
        header.sh_offset = writer.reserve(section.bytes.len(), header.sh_addralign as usize) as u64;
    }
    writer.reserve_section_headers();
    let segments = segments(plan, &headers, writer.reserved_len() as u64);
    writer.reserve_program_headers(segments.len() as u32);

    let header = FileHeader {
        os_abi: OS_ABI,
        abi_version: ABI_VERSION,
        e_type: ET_EXEC,
        e_machine: EM_CUDA,
        e_entry: 0,
        e_flags: without_mercury(plan.target.elf_flags()),
    };
    writer.write_file_header(&header).map_err(|why| error!(TooLarge, "{why}"))?;
    writer.write_shstrtab();
    writer.write_strtab();
    writer.write_null_symbol();
    symbols.iter().for_each(|symbol| writer.write_symbol(symbol));
    for (header, section) in headers.iter().zip(&sections) {
        writer.pad_until(header.sh_offset as usize);
        writer.write(&section.bytes);
    }
    writer.write_null_section_header();
    writer.write_shstrtab_section_header();
    writer.write_strtab_section_header();
    let locals = plan.symbols.iter().filter(|symbol| symbol.binding == STB_LOCAL).count();
    writer.write_symtab_section_header(1 + locals as u32);
    headers.iter().for_each(|header| writer.write_section_header(header));
    segments.iter().for_each(|segment| writer.write_program_header(segment));
    Ok(file)
}

fn section<'a>(plan: &'a Plan, part: Part) -> Result<Section<'a>> {
    let (file, code) = (&plan.facts.file, |kernel| plan.section(Part::Code(kernel)));
    let (sh_type, flags, sh_link, sh_info) = match part {
        Part::ToolNote => (SHT_NOTE, SHF_TOOL_NOTE, 0, 0),
        Part::CudaNote => {
            (SHT_NOTE, SHF_CUDA_NOTE, plan.section(Part::ToolNote), plan.section(Part::Compat))
        }
        Part::Info => (SHT_CUDA_INFO, 0, SYMBOLS, 0),
        Part::Compat => (SHT_CUDA_COMPAT_INFO, 0, 0, 0),
        Part::KernelInfo(kernel) => (SHT_CUDA_INFO, 0, SYMBOLS, code(kernel)),
        Part::CallGraph => (SHT_CUDA_CALLGRAPH, 0, SYMBOLS, 0),
        Part::Actions => (SHT_CUDA_RELOCINFO, 0, 0, 0),
        Part::Constants(kernel) => (SHT_PROGBITS, SHF_ALLOC, 0, code(kernel)),
        Part::Code(kernel) => {
            let registers = if file.has_old_layout { plan.kernels[kernel].registers } else { 0 };
            let info = registers << REGISTERS_SHIFT | plan.kernel_symbol(kernel);
            (SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, SYMBOLS, info)
        }
        Part::Shared(kernel) => (SHT_NOBITS, SHF_ALLOC | SHF_WRITE, 0, code(kernel)),
        Part::Reserved => (SHT_NOBITS, SHF_ALLOC | SHF_WRITE, 0, 0),
    };
    let bytes: Cow<[u8]> = match part {
        Part::ToolNote => plan.tool_note().into(),
        Part::CudaNote => plan.cuda_note().into(),
        Part::Info => plan.info()?.into(),
        Part::Compat => plan.compat()?.into(),
        Part::KernelInfo(kernel) => plan.kernel_info(kernel)?.into(),
        Part::CallGraph => CALL_GRAPH.map(i32::to_le_bytes).concat().into(),
        Part::Actions => ACTIONS.as_slice().into(),
        Part::Constants(kernel) => vec![0; plan.kernels[kernel].arguments.end() as usize].into(),
        Part::Code(kernel) => plan.kernels[kernel].code.as_slice().into(),
        Part::Shared(_) | Part::Reserved => Cow::default(),
    };
    let sh_size = match part {
        Part::Shared(kernel) => plan.kernels[kernel].shared_memory().unwrap_or(0).into(),
        Part::Reserved => (file.reserved_in_use.unwrap_or(0) + file.reserved_for_workaround).into(),
        _ => bytes.len() as u64,
    };
    let (sh_addralign, sh_entsize) = match part {
        Part::CallGraph => (4, 8),
        Part::Actions => (8, 8),
        Part::Code(kernel) => (plan.kernels[kernel].alignment, 0),
        Part::Reserved if file.reserved_for_workaround == 0 => (1, 0),
        Part::Shared(_) | Part::Reserved => (SHARED_ALIGNMENT, 0),
        _ => (4, 0),
    };
    let names_section = sh_info != 0 && !matches!(part, Part::Code(_));
    let header = SectionHeader {
        name: None,
        sh_type,
        sh_flags: (flags | if names_section { SHF_INFO_LINK } else { 0 }).into(),
        sh_addr: 0,
        sh_offset: 0,
        sh_size,
        sh_link,
        sh_info,
        sh_addralign,
        sh_entsize,
    };
    Ok(Section { name: plan.name(part), header, bytes })
}

/// One for each run of sections with the same rights, and two for these headers, which go to `offset`.
fn segments(plan: &Plan, sections: &[SectionHeader], offset: u64) -> Vec<ProgramHeader> {
    let is_old = plan.facts.file.has_old_layout;
    let read_only = if is_old { PF_R | PF_X } else { PF_R };
    let rights = |section: &SectionHeader| match section.sh_flags as u32 {
        flags if flags & SHF_ALLOC == 0 => None,
        flags if flags & SHF_WRITE != 0 => Some(PF_R | PF_W),
        flags if flags & SHF_EXECINSTR != 0 => Some(PF_R | PF_X),
        _ => Some(read_only),
    };
    let segment = |p_flags, p_offset, p_filesz, p_memsz| ProgramHeader {
        p_type: PT_LOAD,
        p_flags,
        p_offset,
        p_vaddr: 0,
        p_paddr: 0,
        p_filesz,
        p_memsz,
        p_align: SEGMENT_ALIGNMENT,
    };
    let runs = sections.chunk_by(|a, b| rights(a) == rights(b)).filter_map(|run| {
        let (first, last) = (run.first()?, run.last()?);
        let in_file = last.sh_offset + last.sh_size - first.sh_offset;
        let add = |end: u64, it: &SectionHeader| end.next_multiple_of(it.sh_addralign) + it.sh_size;
        Some(match first.sh_type {
            SHT_NOBITS => segment(rights(first)?, first.sh_offset, 0, run.iter().fold(0, add)),
            _ => segment(rights(first)?, first.sh_offset, in_file, in_file),
        })
    });
    let mut all = Vec::from_iter(runs);
    let size = ((all.len() + 2) * size_of::<ProgramHeader64<Endianness>>()) as u64;
    let headers = segment(read_only, offset, size, size);
    all.insert(if is_old { all.len() } else { 0 }, headers.clone());
    all.insert(0, ProgramHeader { p_type: PT_PHDR, ..headers });
    all
}
