//! Cuts a listing into pieces, each with the directives and the symbol that stand before its code.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Write;

use gpuisa::text::{ListingVersion, Style};
use gpuisa::{Target, Vendor};

use super::options::Listing;
use super::run::Run;
use crate::model::{Part, demangle};
use crate::source::statement::is_name;

/// Code that can be listed without a look at any other.
pub struct Piece<'a> {
    pub heading: String,
    pub run: &'a Run<'a>,
    pub part: Part<'a>,
    /// Where the part ends that it was cut from, which is as far as an instruction can reach.
    pub rest: &'a [u8],
}

/// None has much more code than `size` bytes.
pub fn pieces<'a>(listing: &Listing, runs: &'a [Run], size: usize) -> Vec<Piece<'a>> {
    let mut headings =
        Headings { listing, text: String::new(), stated: None, sections: HashSet::new() };
    let mut pieces = Vec::new();
    for run in runs {
        for (index, (part, &has_label)) in run.parts.iter().zip(&run.has_label).enumerate() {
            headings.target(part.target);
            if index == 0 {
                headings.run(run, part.target);
            }
            part.symbol.iter().for_each(|name| headings.symbol(name, has_label));
            let mut start = part.address;
            loop {
                let mut later =
                    run.references.starts.within(start.saturating_add(size as u64)..part.end());
                let end = later.next().unwrap_or(part.end());
                let (heading, rest) =
                    (std::mem::take(&mut headings.text), part.within(start..part.end()).code);
                pieces.push(Piece { heading, run, part: part.within(start..end), rest });
                start = end;
                if end == part.end() {
                    break;
                }
            }
        }
    }
    pieces
}

struct Headings<'a> {
    listing: &'a Listing,
    text: String,
    /// What the directives so far have said.
    stated: Option<Target>,
    sections: HashSet<&'a str>,
}

impl<'a> Headings<'a> {
    fn line(&mut self, line: std::fmt::Arguments) {
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    fn target(&mut self, target: Target) {
        let earlier = self.stated.replace(target);
        match earlier {
            Some(stated) if stated == target => return,
            Some(_) => self.text.push('\n'),
            None => self.line(format_args!(".target {target}")),
        }
        if target.vendor() == Vendor::Amd {
            let lanes = target.wave_size().lanes();
            self.line(format_args!(".wave_size {lanes}"));
        }
        if earlier.is_none() && self.listing.style == Style::Exact {
            self.line(format_args!(".style exact {}", ListingVersion::CURRENT as u32));
        }
    }

    fn run(&mut self, run: &'a Run, target: Target) {
        let start = run.range().start;
        if let Some(name) = run.section.name.as_deref() {
            self.section(name, run.section.index);
            // A SASS branch without a label has an address for its target.
            if target.vendor() == Vendor::Nvidia && start != 0 {
                self.line(format_args!(".address {start:#x}"));
            }
        }
        if !self.listing.is_bare && self.listing.style != Style::Exact {
            for &(name, address) in &run.outside {
                let sign = if address < start { '-' } else { '+' };
                self.line(format_args!(".set {name}, . {sign} {:#x}", address.abs_diff(start)));
            }
        }
    }

    /// Text starts in `.text`, so that needs no directive.
    fn section(&mut self, name: &'a str, index: usize) {
        let (is_first, is_new) = (self.sections.is_empty(), self.sections.insert(name));
        let name = if is_name(name) {
            name.into()
        } else {
            format!("\"{}\"", name.as_bytes().escape_ascii())
        };
        match name.as_str() {
            ".text" if is_first => self.line(format_args!("\n// section .text")),
            name if is_new && name != ".text" => {
                self.line(format_args!("\n.section {name},\"ax\""))
            }
            name => self.line(format_args!("\n.section {name},\"ax\",@progbits,unique,{index}")),
        }
    }

    /// A name that could not be read back as a new label goes into a comment, escaped.
    fn symbol(&mut self, name: &str, is_label: bool) {
        self.text.push('\n');
        if let Some(Cow::Owned(readable)) = self.listing.demangles.then(|| demangle(name)) {
            self.line(format_args!("// {}", readable.escape_debug()));
        }
        match is_label {
            true => self.line(format_args!("{name}:")),
            false => self.line(format_args!("// symbol \"{}\"", name.as_bytes().escape_ascii())),
        }
    }
}
