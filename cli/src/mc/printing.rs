//! llvm-mc's layout, for lines and for errors.

use std::io::{self, BufWriter, Write};

use gpuisa::Instruction;
use gpuisa::text::Printer;
use gpuisa_program::Diagnostic;
use gpuisa_program::source::text::Source;

use crate::diagnostic::{self, Place};
use crate::failure::Failure;
use crate::{spell, terminal};

const COMMENT_COLUMN: usize = 40;

pub struct Page {
    pub text: String,
    printer: Printer<'static>,
    shows_encoding: bool,
}

impl Page {
    pub fn new(printer: Printer<'static>, shows_encoding: bool) -> Self {
        Self { text: String::new(), printer, shows_encoding }
    }

    /// The text, with the octal escapes of llvm-mc's strings for what a terminal would act on.
    pub fn printable(&self) -> String {
        terminal::escaped(&self.text, |letter| {
            letter.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect()
        })
    }

    pub fn directive(&mut self, name: &str, arguments: &str, gap: char) {
        self.text += format!("\t{name}{gap}{arguments}").trim_end();
        self.text.push('\n');
    }

    /// llvm-mc leaves a branch to a `label` for later, and shows letters for those bytes.
    pub fn instruction(&mut self, instruction: &Instruction, label: Option<&str>) {
        let mut text = spell::instruction(self.printer, instruction);
        let bytes = spell::bytes(instruction).unwrap_or_default();
        let mut digits = Vec::from_iter(bytes.iter().map(|byte| format!("{byte:#04x}")));
        if let Some(label) = label {
            text.replace_range(text.rfind(' ').map_or(0, |at| at + 1).., label);
            digits[..2].fill("A".into());
        }
        if !self.shows_encoding {
            return self.directive(&text, "", ' ');
        }
        self.text +=
            &format!("\t{text:0$} ; encoding: [{1}]\n", COMMENT_COLUMN - 1, digits.join(","));
        if let Some(label) = label {
            let fixup = format!("fixup A - offset: 0, value: {label}, kind: fixup_si_sopp_br");
            self.text += &format!("{:COMMENT_COLUMN$};   {fixup}\n", "");
        }
    }
}

/// Shows every diagnostic as `FILE:LINE:COLUMN: error: …`, and fails if any is an error.
pub fn report(source: &Source, mut diagnostics: Vec<Diagnostic>) -> Result<(), Failure> {
    const WIDEST_LINE: usize = 1024;
    diagnostics.sort_by_key(|diagnostic| diagnostic.place.start);
    let mut out = BufWriter::new(io::stderr().lock());
    diagnostic::for_each_place(source, &diagnostics, |diagnostic, places| {
        for (index, place @ Place { file, number, line, columns, .. }) in places.iter().enumerate()
        {
            let what = match diagnostic.is_error {
                _ if index > 0 => format!("note: {}", place.remark()),
                true => format!("error: {}", diagnostic.message),
                false => format!("warning: {}", diagnostic.message),
            };
            let mut text =
                terminal::printable(&format!("{file}:{number}:{}: {what}", columns.start + 1));
            if line.len() <= WIDEST_LINE {
                let line = terminal::masked(line).replace('\t', " ");
                text += &format!("\n{line}\n{:1$}^", "", columns.start);
            }
            // With standard error closed there is nobody left to tell.
            let _ = writeln!(out, "{text}");
        }
    });
    if diagnostics.iter().any(|it| it.is_error) { Err(Failure::Reported) } else { Ok(()) }
}
