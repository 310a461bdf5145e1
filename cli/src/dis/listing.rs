//! Writes a listing: directives, symbols, labels, and a line for each item.

use std::collections::{HashMap, HashSet};
use std::fmt::{Display, Write as _};
use std::io::Write;

use anyhow::Result;
use gpuisa::text::{ListingVersion, Printer, Style};
use gpuisa::{Target, Vendor, WaveSize};

use super::labels::{self, Labels};
use super::line::Line;
use super::{Undecoded, colour};
use crate::asm::is_name;
use crate::input::program::{Item, Section};
use crate::output::Stdout;

pub struct Listing<'a> {
    out: &'a mut Stdout,
    printer: Printer<'a>,
    style: Style,
    is_coloured: bool,
    line: Line,
    label: String,
    /// What the directives so far have said.
    stated: Option<Target>,
    sections: HashSet<&'a str>,
    symbols: HashSet<&'a str>,
    /// SASS: this section's functions by address, whose names serve as labels, as in nvdisasm.
    functions: HashMap<u64, &'a str>,
    undecoded: Undecoded,
}

/// A section's name as a listing has it, in quotes if need be.
pub fn spelled_section(name: &str) -> String {
    if is_name(name) { name.into() } else { format!("\"{}\"", name.as_bytes().escape_ascii()) }
}

/// Whether a symbol's name can be read back as a label.
pub fn is_label(name: &str) -> bool {
    is_name(name) && !name.starts_with(labels::PREFIX)
}

impl<'a> Listing<'a> {
    pub fn new(out: &'a mut Stdout, printer: Printer<'a>, style: Style, is_coloured: bool) -> Self {
        let (label, stated, sections, symbols, functions, undecoded) = Default::default();
        Self {
            out,
            printer,
            style,
            is_coloured,
            line: Line::new(Vendor::Amd),
            label,
            stated,
            sections,
            symbols,
            functions,
            undecoded,
        }
    }

    pub(super) fn write(mut self, sections: &'a [Section]) -> Result<Undecoded> {
        let mut label_count = 0;
        for section in sections {
            let labels = Labels::find(section, label_count);
            label_count = labels.end;
            self.find_functions(section);
            for (index, part) in section.parts.iter().enumerate() {
                self.directives(part.target)?;
                if index == 0 {
                    self.heading(section, part.target)?;
                }
                if let Some(name) = &part.symbol {
                    self.symbol(name)?;
                }
                for item in part.items() {
                    self.item(&item, section, &labels)?;
                }
            }
        }
        Ok(self.undecoded)
    }

    /// An AMD operand could take a function's name for a register's.
    fn find_functions(&mut self, section: &'a Section) {
        self.functions.clear();
        let mut names = HashSet::new();
        for part in section.parts.iter().filter(|part| part.target.vendor() == Vendor::Nvidia) {
            let is_new = |name: &&'a str| !self.symbols.contains(name) && names.insert(*name);
            if let Some(name) = part.symbol.as_deref().filter(|name| is_label(name)).filter(is_new)
            {
                self.functions.entry(part.address).or_insert(name);
            }
        }
    }

    fn directives(&mut self, target: Target) -> Result<()> {
        let earlier = self.stated.replace(target);
        if earlier.is_none() {
            self.line = Line::new(target.vendor());
        }
        match earlier {
            Some(stated) if stated == target => return Ok(()),
            Some(_) => writeln!(self.out)?,
            None => writeln!(self.out, ".target {target}")?,
        }
        if target.vendor() == Vendor::Amd {
            let lanes = if target.wave_size() == WaveSize::Wave32 { 32 } else { 64 };
            writeln!(self.out, ".wave_size {lanes}")?;
        }
        if earlier.is_none() && self.style == Style::Exact {
            writeln!(self.out, ".style exact {}", ListingVersion::CURRENT as u32)?;
        }
        Ok(())
    }

    /// Text starts in `.text`, so that needs no directive.
    fn heading(&mut self, section: &'a Section, target: Target) -> Result<()> {
        let Some(name) = section.name.as_deref() else { return Ok(()) };
        let (is_first, is_new) = (self.sections.is_empty(), self.sections.insert(name));
        match spelled_section(name) {
            _ if is_first && name == ".text" => writeln!(self.out, "\n// section .text")?,
            name if is_new && name != ".text" => writeln!(self.out, "\n.section {name},\"ax\"")?,
            name => {
                writeln!(self.out, "\n.section {name},\"ax\",@progbits,unique,{}", section.index)?
            }
        }
        // A SASS branch without a label has an address for its target.
        if target.vendor() == Vendor::Nvidia && section.address != 0 {
            writeln!(self.out, ".address {:#x}", section.address)?;
        }
        Ok(())
    }

    /// A name that could not be read back as a new label goes into a comment, escaped.
    fn symbol(&mut self, name: &'a str) -> Result<()> {
        if is_label(name) && self.symbols.insert(name) {
            writeln!(self.out)?;
            self.definition(name)
        } else {
            Ok(writeln!(self.out, "\n// symbol \"{}\"", name.as_bytes().escape_ascii())?)
        }
    }

    fn definition(&mut self, label: impl Display) -> Result<()> {
        let style = if self.is_coloured { colour::LABEL } else { Default::default() };
        Ok(writeln!(self.out, "{style}{label}{style:#}:")?)
    }

    #[inline]
    fn item(&mut self, item: &Item, section: &Section, labels: &Labels) -> Result<()> {
        if let Some(number) = labels.number_at(item.address)
            && !self.functions.contains_key(&item.address)
        {
            self.definition(format_args!("{}{number}", labels::PREFIX))?;
        }
        match &item.decoded {
            Ok(instruction) => {
                let mut printer = self.printer.address(item.address);
                if let Some(to) = instruction.branch_target(item.address)
                    // With a label, it would get a no-op when it is assembled.
                    && !instruction.has_offset_erratum()
                    && let Some(number) = labels.number_at(to)
                {
                    self.label.clear();
                    write!(self.label, "{}{number}", labels::PREFIX)?;
                    printer =
                        printer.label(self.functions.get(&to).copied().unwrap_or(&self.label));
                }
                self.line.instruction(instruction, printer)?;
                self.line.comment(item.address, item.bytes);
            }
            Err(cause) => {
                self.line.data(item.bytes);
                self.line.comment(item.address, item.bytes);
                self.line.cause(cause);
                self.undecoded.add(section, item, cause);
            }
        }
        self.line.write(self.out, self.is_coloured)
    }
}
