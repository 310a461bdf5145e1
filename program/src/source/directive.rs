//! The directives that come through the macros, by name.

use object::elf;

use super::data::{Filler, Values};

#[derive(Clone, Copy)]
pub enum Directive {
    Mode(Mode),
    /// `.set name, value`
    Set,
    /// The same, for a name that has no value yet.
    SetOnce,
    Section(SectionChange),
    Values(Values),
    Filler(Filler),
    IncludeBytes,
    Symbol(Attribute),
    Block(Block),
    Kernel(KernelPart),
    Note(Note),
    Message(Message),
    /// For a debugger's line and frame tables.
    Debug,
    /// It changes nothing.
    Remark,
}

/// How the lines behind it are read.
#[derive(Clone, Copy)]
pub enum Mode {
    /// `.target gfx1100`
    Target,
    /// `.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"`
    Triple,
    /// `.headerflags @"EF_CUDA_SM90"`, which tells less than `.target` does.
    HeaderFlags,
    WaveSize,
    Style,
    Address,
}

#[derive(Clone, Copy)]
pub enum SectionChange {
    /// To the one that the directive is named for.
    Short,
    Named,
    Push,
    Pop,
    Previous,
}

/// What a file tells of a symbol.
#[derive(Clone, Copy)]
pub enum Attribute {
    Binding(u8),
    Visibility(u8),
    Type,
    Size,
    Common,
    LocalCommon,
    SharedMemory,
    /// `.amdgpu_hsa_kernel`
    KernelWithHeader,
    /// `.addrsig` and `.addrsig_sym`
    Significant,
}

/// Lines up to a directive of their own.
#[derive(Clone, Copy, PartialEq)]
pub enum Block {
    Descriptor,
    KernelCode,
    Metadata,
    PalMetadata,
    /// That of version 2.
    OldMetadata,
}

/// The short form of a kernel.
#[derive(Clone, Copy)]
pub enum KernelPart {
    Start,
    Parameter,
    SharedMemory,
    Stack,
    MaxThreads,
}

/// What a file tells of itself.
#[derive(Clone, Copy)]
pub enum Note {
    File,
    Ident,
    Version,
    Isa,
    PalRegisters,
    /// One of version 2's.
    Old,
}

#[derive(Clone, Copy)]
pub enum Message {
    Error,
    Warning,
    Print,
}

impl Directive {
    /// `name` is in lower case, and has no dot.
    pub fn named(name: &str) -> Option<Self> {
        let integers = |size| Self::Values(Values::Integers { size });
        let align = |is_exponent, size| Self::Filler(Filler::Align { is_exponent, size });
        Some(match name {
            "set" | "equ" => Self::Set,
            "equiv" => Self::SetOnce,
            "target" => Self::Mode(Mode::Target),
            "amdgcn_target" => Self::Mode(Mode::Triple),
            "headerflags" => Self::Mode(Mode::HeaderFlags),
            "wave_size" => Self::Mode(Mode::WaveSize),
            "style" => Self::Mode(Mode::Style),
            "address" => Self::Mode(Mode::Address),
            "text" | "data" | "rodata" | "bss" => Self::Section(SectionChange::Short),
            "section" => Self::Section(SectionChange::Named),
            "pushsection" => Self::Section(SectionChange::Push),
            "popsection" => Self::Section(SectionChange::Pop),
            "previous" => Self::Section(SectionChange::Previous),
            "byte" => integers(1),
            "short" | "2byte" | "value" => integers(2),
            "long" | "int" | "4byte" => integers(4),
            "quad" | "8byte" => integers(8),
            "uleb128" => Self::Values(Values::Leb128 { is_signed: false }),
            "sleb128" => Self::Values(Values::Leb128 { is_signed: true }),
            "float" | "single" => Self::Values(Values::Floats { size: 4 }),
            "double" => Self::Values(Values::Floats { size: 8 }),
            "ascii" => Self::Values(Values::Strings { ends_with_zero: false }),
            "asciz" | "string" => Self::Values(Values::Strings { ends_with_zero: true }),
            "zero" | "space" | "skip" => Self::Filler(Filler::Space),
            "fill" => Self::Filler(Filler::Fill),
            "org" => Self::Filler(Filler::UpTo),
            "p2align" => align(true, 1),
            "p2alignw" => align(true, 2),
            "p2alignl" => align(true, 4),
            "align" | "balign" => align(false, 1),
            "balignw" => align(false, 2),
            "balignl" => align(false, 4),
            "incbin" => Self::IncludeBytes,
            "globl" | "global" => Self::Symbol(Attribute::Binding(elf::STB_GLOBAL)),
            "local" => Self::Symbol(Attribute::Binding(elf::STB_LOCAL)),
            "weak" => Self::Symbol(Attribute::Binding(elf::STB_WEAK)),
            "hidden" => Self::Symbol(Attribute::Visibility(elf::STV_HIDDEN)),
            "protected" => Self::Symbol(Attribute::Visibility(elf::STV_PROTECTED)),
            "internal" => Self::Symbol(Attribute::Visibility(elf::STV_INTERNAL)),
            "type" => Self::Symbol(Attribute::Type),
            "size" => Self::Symbol(Attribute::Size),
            "comm" | "common" => Self::Symbol(Attribute::Common),
            "lcomm" => Self::Symbol(Attribute::LocalCommon),
            "amdgpu_lds" => Self::Symbol(Attribute::SharedMemory),
            "amdgpu_hsa_kernel" => Self::Symbol(Attribute::KernelWithHeader),
            "addrsig" | "addrsig_sym" => Self::Symbol(Attribute::Significant),
            "amdhsa_kernel" => Self::Block(Block::Descriptor),
            "amd_kernel_code_t" => Self::Block(Block::KernelCode),
            "amdgpu_metadata" => Self::Block(Block::Metadata),
            "amdgpu_pal_metadata" => Self::Block(Block::PalMetadata),
            "amd_amdgpu_hsa_metadata" => Self::Block(Block::OldMetadata),
            "kernel" => Self::Kernel(KernelPart::Start),
            "param" => Self::Kernel(KernelPart::Parameter),
            "shared" => Self::Kernel(KernelPart::SharedMemory),
            "stack" => Self::Kernel(KernelPart::Stack),
            "max_threads" => Self::Kernel(KernelPart::MaxThreads),
            "file" => Self::Note(Note::File),
            "ident" => Self::Note(Note::Ident),
            "amdhsa_code_object_version" => Self::Note(Note::Version),
            "amd_amdgpu_isa" => Self::Note(Note::Isa),
            "amd_amdgpu_pal_metadata" => Self::Note(Note::PalRegisters),
            "hsa_code_object_version" | "hsa_code_object_isa" => Self::Note(Note::Old),
            "error" | "err" | "abort" => Self::Message(Message::Error),
            "warning" => Self::Message(Message::Warning),
            "print" => Self::Message(Message::Print),
            "loc" => Self::Debug,
            _ if name.starts_with("cfi_") => Self::Debug,
            "extern" | "other" | "no_dead_strip" | "elftype" | "sectioninfo" | "sectionflags" => {
                Self::Remark
            }
            _ => return None,
        })
    }
}

impl Block {
    pub fn end(self) -> &'static str {
        match self {
            Self::Descriptor => ".end_amdhsa_kernel",
            Self::KernelCode => ".end_amd_kernel_code_t",
            Self::Metadata => ".end_amdgpu_metadata",
            Self::PalMetadata => ".end_amdgpu_pal_metadata",
            Self::OldMetadata => ".end_amd_amdgpu_hsa_metadata",
        }
    }
}
