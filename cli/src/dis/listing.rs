//! Writes a listing: directives, symbols, labels, and a line for each item.

use std::collections::HashSet;
use std::io::Write;

use anyhow::Result;
use gpuisa::text::Printer;
use gpuisa::{Target, Vendor, WaveSize};

use super::labels::{self, Labels};
use super::line::Line;
use crate::asm::is_name;
use crate::input::program::{Item, Section};

pub struct Listing<'a> {
    out: &'a mut dyn Write,
    printer: Printer<'a>,
    line: Line,
    /// What the directives so far have said.
    stated: Option<Target>,
    symbols: HashSet<&'a str>,
    label_count: usize,
    pub undecoded: Undecoded,
}

/// What was listed as data.
#[derive(Default)]
pub struct Undecoded {
    pub bytes: usize,
    /// The place and the cause.
    pub first: Option<String>,
}

impl<'a> Listing<'a> {
    pub fn new(out: &'a mut dyn Write, printer: Printer<'a>) -> Self {
        let (line, symbols, undecoded) = Default::default();
        Self { out, printer, line, stated: None, symbols, label_count: 0, undecoded }
    }

    pub fn section(&mut self, section: &'a Section) -> Result<()> {
        let labels = Labels::find(section, self.label_count);
        self.label_count += labels.addresses().len();
        let mut labelled = labels.addresses().iter().peekable();
        for (index, part) in section.parts.iter().enumerate() {
            self.directives(part.target)?;
            if let (0, Some(name)) = (index, &section.name) {
                writeln!(self.out, "\n// section {}", name.escape_debug())?;
            }
            if let Some(name) = &part.symbol {
                self.symbol(name)?;
            }
            for item in part.items() {
                let label = labelled.next_if_eq(&&item.address);
                if let Some(name) = label.and_then(|address| labels.name_at(*address)) {
                    writeln!(self.out, "{name}:")?;
                }
                self.item(&item, section, &labels)?;
            }
        }
        Ok(())
    }

    fn directives(&mut self, target: Target) -> Result<()> {
        match self.stated.replace(target) {
            Some(stated) if stated == target => return Ok(()),
            Some(_) => writeln!(self.out)?,
            None => writeln!(self.out, ".target {target}")?,
        }
        if target.vendor() == Vendor::Amd {
            let lanes = if target.wave_size() == WaveSize::Wave32 { 32 } else { 64 };
            writeln!(self.out, ".wave_size {lanes}")?;
        }
        Ok(())
    }

    /// A name that could not be read back as a new label goes into a comment, escaped.
    fn symbol(&mut self, name: &'a str) -> Result<()> {
        if is_name(name) && !name.starts_with(labels::PREFIX) && self.symbols.insert(name) {
            Ok(writeln!(self.out, "\n{name}:")?)
        } else {
            Ok(writeln!(self.out, "\n// symbol {name:?}")?)
        }
    }

    fn item(&mut self, item: &Item, section: &Section, labels: &Labels) -> Result<()> {
        match &item.decoded {
            Ok(instruction) => {
                let printer = self.printer.address(item.address);
                let label =
                    instruction.branch_target(item.address).and_then(|to| labels.name_at(to));
                let printer = label.as_deref().map_or(printer, |label| printer.label(label));
                self.line.instruction(instruction, printer)?;
            }
            Err(_) => self.line.data(item.bytes)?,
        }
        self.line.comment(item.address, item.bytes);
        self.out.write_all(self.line.as_bytes())?;
        if let Err(cause) = &item.decoded {
            write!(self.out, " ({cause})")?;
            self.undecoded.bytes += item.bytes.len();
            let describe = || format!("{}: {cause}", section.place(item.address));
            self.undecoded.first.get_or_insert_with(describe);
        }
        Ok(self.out.write_all(b"\n")?)
    }
}
