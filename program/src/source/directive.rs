//! Reads directives and their arguments.

use gpuisa::text::ListingVersion;
use gpuisa::{Target, WaveSize};

use super::data::{Filler, Values};
use super::sections::Key;
use super::statement::split_name;
use crate::Diagnostic;
use crate::source::text::Span;

pub enum Directive<'a> {
    /// `.target gfx1100`
    Target(Target),
    /// `.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"`, which leaves the wave size to the descriptors.
    CompiledFor(Target),
    /// `.headerflags @"EF_CUDA_SM90"`, which tells less than `.target` does.
    HeaderFlags(Option<Target>),
    WaveSize(WaveSize),
    /// `.style exact 2` or `.style vendor`
    Style {
        exact: Option<ListingVersion>,
    },
    /// `.address 0x200`
    Address,
    /// `.set name, value`
    Set {
        name: Span<'a>,
        value: Span<'a>,
    },
    /// Without flags, a section holds code if it did before.
    Section {
        key: Key<'a>,
        is_code: bool,
    },
    Values(Values),
    Filler(Filler),
    /// A kernel descriptor, which is data.
    Descriptor,
    /// Lines that go to a note, up to this directive.
    Metadata {
        end: &'static str,
    },
    /// It changes no section's bytes.
    Remark,
    /// It changes which lines count, or where they go.
    Structural,
    Unknown,
}

pub const DESCRIPTOR_END: &str = ".end_amdhsa_kernel";

impl<'a> Directive<'a> {
    /// `arguments` has no comment.
    pub fn read(name: Span<'a>, arguments: Span<'a>) -> Result<Self, Diagnostic> {
        let fault = |message: &str| Diagnostic::error(arguments, message);
        let target =
            |name: &str| target_named(&name.to_ascii_lowercase()).map_err(|why| fault(&why));
        let align = |is_exponent, size| Self::Filler(Filler::Align { is_exponent, size });
        let is = |word: &str| arguments.text.eq_ignore_ascii_case(word);
        Ok(match &name.text.to_ascii_lowercase()[1..] {
            "target" => Self::Target(target(arguments.text)?),
            "amdgcn_target" => {
                let id = arguments.unquoted().text.splitn(5, '-').nth(4);
                Self::CompiledFor(target(
                    id.ok_or_else(|| fault("expected a triple and a target"))?,
                )?)
            }
            "headerflags" => {
                let mut flags = arguments.text.split(['"', ' ']);
                Self::HeaderFlags(flags.find_map(|it| it.strip_prefix("EF_CUDA_")?.parse().ok()))
            }
            "wave_size" if is("32") => Self::WaveSize(WaveSize::Wave32),
            "wave_size" if is("64") => Self::WaveSize(WaveSize::Wave64),
            "wave_size" => return Err(fault("expected 32 or 64")),
            "style" if is("vendor") => Self::Style { exact: None },
            "style" if is("exact") => Self::Style { exact: Some(ListingVersion::V1) },
            "style" if let Some(number) = arguments.strip_keyword("exact") => {
                let number = number
                    .trim()
                    .text
                    .parse()
                    .map_err(|_| fault("expected a version behind `exact`"))?;
                let unknown =
                    || fault("this gpuisa does not know that version of the listing: upgrade it");
                Self::Style {
                    exact: Some(ListingVersion::from_number(number).ok_or_else(unknown)?),
                }
            }
            "style" => return Err(fault("expected exact or vendor")),
            "address" => Self::Address,
            "set" | "equ" => {
                let (name, rest) = split_name(arguments);
                let value = rest.strip_prefix(",");
                Self::Set { name, value: value.ok_or_else(|| fault("expected `name, value`"))? }
            }
            "text" if is("") => Self::Section { key: (".text", ""), is_code: true },
            "text" => return Err(fault("subsections are not supported")),
            "data" | "rodata" | "bss" => Self::Section { key: (name.text, ""), is_code: false },
            "section" if is("") => return Err(fault("expected a section's name")),
            "section" => section(arguments),
            "byte" => Self::Values(Values::Integers { size: 1 }),
            "short" | "2byte" => Self::Values(Values::Integers { size: 2 }),
            "long" | "int" | "4byte" => Self::Values(Values::Integers { size: 4 }),
            "quad" | "8byte" => Self::Values(Values::Integers { size: 8 }),
            "float" | "single" => Self::Values(Values::Floats { size: 4 }),
            "double" => Self::Values(Values::Floats { size: 8 }),
            "ascii" => Self::Values(Values::Strings { ends_with_zero: false }),
            "asciz" | "string" => Self::Values(Values::Strings { ends_with_zero: true }),
            "zero" | "space" | "skip" => Self::Filler(Filler::Space),
            "fill" => Self::Filler(Filler::Fill),
            "p2align" => align(true, 1),
            "p2alignw" => align(true, 2),
            "p2alignl" => align(true, 4),
            "align" | "balign" => align(false, 1),
            "balignw" => align(false, 2),
            "balignl" => align(false, 4),
            "amdhsa_kernel" => Self::Descriptor,
            "amdgpu_metadata" => Self::Metadata { end: ".end_amdgpu_metadata" },
            "amdgpu_pal_metadata" => Self::Metadata { end: ".end_amdgpu_pal_metadata" },
            "amd_amdgpu_hsa_metadata" => Self::Metadata { end: ".end_amd_amdgpu_hsa_metadata" },
            name if is_remark(name) => Self::Remark,
            name if is_structural(name) => Self::Structural,
            _ => Self::Unknown,
        })
    }
}

/// The target of this name, or a message that tells how to find the right name.
pub fn target_named(name: &str) -> Result<Target, String> {
    Target::from_name(name).map_err(|error| format!("{error}; `gpuisa targets` lists them"))
}

fn section(arguments: Span<'_>) -> Directive<'_> {
    let parts = Vec::from_iter(arguments.arguments());
    let name = parts[0].unquoted();
    let is_code = match parts.get(1) {
        Some(flags) => flags.text.contains(['x', 'X']),
        None => name.strip_keyword(".text").is_some(),
    };
    let unique = parts.array_windows().find(|[word, _]| word.text == "unique");
    Directive::Section { key: (name.text, unique.map_or("", |[_, number]| number.text)), is_code }
}

fn is_remark(name: &str) -> bool {
    const SYMBOLS: &str = "globl global local weak hidden protected internal type size other comm lcomm \
        addrsig addrsig_sym no_dead_strip amdgpu_lds amdgpu_hsa_kernel";
    const FILES: &str = "file loc ident elftype sectioninfo sectionflags amdhsa_code_object_version \
        hsa_code_object_version hsa_code_object_isa amd_amdgpu_isa amd_amdgpu_pal_metadata";
    name.starts_with("cfi_") || SYMBOLS.split(' ').chain(FILES.split(' ')).any(|it| it == name)
}

fn is_structural(name: &str) -> bool {
    const NAMES: &str = "macro rept irp irpc include pushsection popsection previous subsection end err error abort";
    name.starts_with("if") || NAMES.split(' ').any(|it| it == name)
}

/// The wave size of the first kernel descriptor in `text`, which a compiler puts behind the code.
pub fn described_wave_size(text: &str) -> Option<WaveSize> {
    const FIELDS: [&str; 2] = [".amdhsa_wavefront_size32", ".AMDHSA_WAVEFRONT_SIZE32"];
    let start =
        FIELDS.iter().find_map(|field| memchr::memmem::find(text.as_bytes(), field.as_bytes()))?;
    let is_wide = text[start + FIELDS[0].len()..].trim_start().starts_with('0');
    Some(if is_wide { WaveSize::Wave64 } else { WaveSize::Wave32 })
}
