//! From a line's text, and the bytes that a listing gives beside it, to an instruction's bytes.

use gpuisa::text::{ListingVersion, Parsed, Printer, Style, Warning};
use gpuisa::{Instruction, Target, Vendor, WaveSize};

use super::listed::Listed;
use super::reading::{parse, prints_as};
use super::sass_edit;
use super::scope::Scope;
use crate::Diagnostic;
use crate::source::text::Span;

/// What is known of an instruction beside its text.
#[derive(Clone, Copy)]
pub struct Context {
    pub target: Target,
    pub listed: Option<Listed>,
    /// Whether the text shows every bit, so that it alone tells whether the line is edited.
    pub is_exact: bool,
    /// Whether llvm-objdump marked a part of the text as invalid.
    pub is_marked: bool,
    /// Whether its function gives SASS control bits as CUDA 12.8 does, behind the operands.
    pub is_annotated: bool,
}

/// Where an instruction's bytes came from.
pub enum Made {
    /// The text, whose default control bits may need no-ops behind it.
    Parsed { warning: Option<Warning>, no_ops: u8 },
    /// The listing. A branch has its target as that has it.
    Unedited { branch_target: Option<u64> },
    /// The listing too, though no valid text has its bytes, so that an edit would go unseen.
    Unchecked,
}

impl Made {
    pub const PLAIN: Self = Self::Parsed { warning: None, no_ops: 0 };
}

impl Context {
    /// Whether `code` is a gfx10.1 branch of 0x3f words that neither a first listing nor an unedited line asks for.
    pub fn brings_erratum(&self, code: &[u8], version: ListingVersion) -> bool {
        self.target.has_offset_3f_bug()
            && version > ListingVersion::V1
            && self.listed.is_none_or(|listed| listed.bytes() != code)
            && gpuisa::decode(self.target, code).is_ok_and(|it| it.has_offset_erratum())
    }

    /// Appends the bytes of `text`, which has no comment, to `code`.
    #[inline]
    pub fn append(
        &self,
        text: Span,
        scope: &Scope,
        code: &mut Vec<u8>,
    ) -> Result<Made, Diagnostic> {
        let Some(listed) = &self.listed else {
            return append_text(self, text, scope, code);
        };
        let is_sass = self.target.vendor() == Vendor::Nvidia;
        if self.is_exact && (!is_sass || text.text.starts_with('[')) {
            return append_text(self, text, scope, code);
        }
        let (old, address) =
            (listed.decode(self.target), listed.address.unwrap_or(scope.address()));
        if let Some(old) = &old
            && !self.is_exact
            && (prints_as(Printer::default().address(address), old, text.text)
                || self.is_annotated && sass_edit::is_annotated_text_of(old, address, text.text)
                || !is_sass && prints_in_another_mode(self.target, listed, text.text))
        {
            code.extend_from_slice(listed.bytes());
            return Ok(Made::Unedited { branch_target: old.branch_target(address) });
        }
        if is_sass {
            code.extend(sass_edit::assemble(self.target, text, old.as_ref(), address, scope)?);
            return Ok(Made::PLAIN);
        }
        append_text(self, text, scope, code).or_else(|fault| {
            let opcode = gpuisa::scan(self.target, listed.bytes()).ok().map(|scan| scan.opcode);
            let mnemonic = opcode.and_then(|opcode| self.target.mnemonic(opcode));
            mnemonic
                .and_then(|it| text.strip_keyword(&it))
                .filter(|_| old.is_none() || self.is_marked)
                .ok_or(fault)?;
            code.extend_from_slice(listed.bytes());
            Ok(Made::Unchecked)
        })
    }
}

#[inline]
fn append_text(
    &Context { target, is_annotated, .. }: &Context,
    text: Span,
    scope: &Scope,
    code: &mut Vec<u8>,
) -> Result<Made, Diagnostic> {
    let mut append = |parsed: &Parsed| {
        if let Some(word) = is_annotated.then(|| sass_edit::unannotated(parsed)).flatten() {
            code.extend(word);
            return Ok(Made::PLAIN);
        }
        let mut bytes = [0; Instruction::MAX_LENGTH];
        let length = parsed.instruction.encode(&mut bytes);
        let length = length.map_err(|error| Diagnostic::within(text, error))?;
        code.extend_from_slice(&bytes[..length]);
        Ok(Made::Parsed { warning: parsed.warning, no_ops: parsed.no_ops })
    };
    match &scope.parser(target).parse(text.text) {
        Ok(parsed) => append(parsed),
        Err(_) => append(&parse(target, text, scope)?),
    }
}

/// The vendor's listings state neither the wave size nor the spelling of halves.
#[cold]
fn prints_in_another_mode(target: Target, listed: &Listed, text: &str) -> bool {
    let targets =
        [WaveSize::Wave32, WaveSize::Wave64].into_iter().flat_map(|it| target.with_wave_size(it));
    let printers = [true, false].map(|true16| Printer::new(Style::Vendor).true16(true16));
    let mut readings = targets.filter_map(|target| listed.decode(target));
    readings.any(|old| printers.iter().any(|&printer| prints_as(printer, &old, text)))
}
