//! Turns pieces of code into lines.

use gpuisa::text::{Printer, Style};
use gpuisa::{Instruction, Target, Value};

use super::headings::Piece;
use super::line::Page;
use super::mentions::{Mention, within};
use super::options::{Listing, Undecoded};
use super::pressure::Pressure;
use super::recent::{Key, Recent};
use super::run::Run;
use crate::model::{scanned, spell};
use crate::object::Lines;
use crate::source::reference::UNLINKED;

pub struct Renderer<'a> {
    listing: &'a Listing,
    printer: Printer<'static>,
    chip: Target,
    lines: Option<&'a Lines>,
    pressure: Option<&'a Pressure>,
    recent: Recent,
    /// Room for a label's name.
    label: String,
}

impl<'a> Renderer<'a> {
    /// For `size` bytes of code in all.
    pub fn new(
        listing: &'a Listing,
        chip: Target,
        lines: Option<&'a Lines>,
        pressure: Option<&'a Pressure>,
        size: usize,
    ) -> Self {
        Self {
            listing,
            printer: listing.printer(),
            chip,
            lines,
            pressure,
            recent: Recent::new(size),
            label: String::new(),
        }
    }

    pub fn render(&mut self, pieces: &[Piece], room: Option<Page>) -> (Page, Undecoded) {
        let (mut page, mut undecoded) = (Page::new(self.chip.vendor(), room), Undecoded::default());
        for piece in pieces {
            page.add(&piece.heading);
            match piece.part.is_data {
                true => self.data(piece, &mut page),
                false => self.code(piece, &mut page, &mut undecoded),
            }
        }
        (page, undecoded)
    }

    fn data(&mut self, piece: &Piece, page: &mut Page) {
        for row in piece.part.steps() {
            self.label(piece.run, row.address, page);
            page.start_line();
            page.data(row.bytes);
            self.start_comment(page);
            self.comment(row.address, row.bytes, page);
            page.end_line();
        }
    }

    fn code(&mut self, piece: &Piece, page: &mut Page, undecoded: &mut Undecoded) {
        let Piece { run, part, .. } = piece;
        let (target, mut address, mut rest) = (part.target, part.address, piece.rest);
        let mut mentions = within(&run.mentions, &(address..part.end()), |it| it.site);
        while address < part.end() {
            self.label(run, address, page);
            self.lines.into_iter().for_each(|lines| source_line(lines, run, address, page));
            page.start_line();
            // Where the next line starts is only a guess at the length, but a key has all of an instruction's bytes.
            let next = run.references.starts.next_after(address).unwrap_or(part.end());
            let mut length = (next - address) as usize;
            let key = Key::new(target, rest, length)
                .filter(|_| mentions.first().is_none_or(|it| it.site >= next));
            match key.and_then(|key| self.recent.get(key)) {
                Some(text) => {
                    page.repeat(text);
                    self.comment(address, &rest[..length], page);
                }
                None => match &gpuisa::decode(target, rest) {
                    Ok(instruction) => {
                        let key = key.filter(|_| length == instruction.length());
                        length = instruction.length();
                        let own = mentions
                            .iter()
                            .take_while(|it| it.site < address + length as u64)
                            .count();
                        let own = mentions.split_off(..own).unwrap_or_default();
                        let (is_fixed, unshown) =
                            self.instruction(run, address, instruction, own, page);
                        self.start_comment(page);
                        if let Some((key, text)) = key.filter(|_| is_fixed).zip(page.short_line()) {
                            self.recent.insert(key, text);
                        }
                        self.comment(address, &rest[..length], page);
                        self.remark(unshown, page);
                    }
                    Err(cause) => {
                        length = scanned(target, rest).1;
                        page.data(&rest[..length]);
                        page.start_comment();
                        self.comment(address, &rest[..length], page);
                        page.cause(cause);
                        undecoded.add(length, Some((run.section.place(address), *cause)));
                    }
                },
            }
            if let Some(pressure) = self.pressure {
                self.live_counts(pressure.at(run.section.place(address)), length, page);
            }
            page.end_line();
            (address, rest) = (address + length as u64, &rest[length..]);
        }
    }

    #[inline(always)]
    fn label(&mut self, run: &Run, address: u64, page: &mut Page) {
        if run.has_numbered_label(address) {
            self.define_label(run, address, page);
        }
    }

    /// That of a jump table's target has its address, which tells `patch` where the table is to lead.
    #[cold]
    fn define_label(&mut self, run: &Run, address: u64, page: &mut Page) {
        page.start_line();
        page.add(run.label(address, &mut self.label).unwrap_or_default());
        page.add(":");
        if !self.listing.is_bare && run.references.table_targets.binary_search(&address).is_ok() {
            page.start_comment();
            page.address(address);
        }
        page.end_line();
    }

    /// Tells whether the text would be the same anywhere, and gives those of `mentions` that it does not show.
    #[inline]
    fn instruction<'m>(
        &mut self,
        run: &Run,
        address: u64,
        instruction: &Instruction,
        mentions: &'m [Mention],
        page: &mut Page,
    ) -> (bool, &'m [Mention]) {
        let (printer, to) = (self.printer.address(address), instruction.branch_target(address));
        if let [mention] = mentions
            && let Some(text) = self.with_mention(printer, instruction, mention)
        {
            page.statement(&text);
            return (false, &[]);
        }
        // Zeros that pad code may be no legal instruction, and a bare line has no bytes to make up for that.
        if self.listing.is_bare
            && run.section.bytes_in(address..address + instruction.length() as u64) == [0; 4]
            && instruction.validate().is_err()
        {
            page.data(&[0; 4]);
            return (true, mentions);
        }
        // With a label, the erratum's branch would get a no-op when it is assembled.
        match to
            .filter(|_| !instruction.has_offset_erratum())
            .and_then(|to| run.label(to, &mut self.label))
        {
            Some(label) => page.instruction(instruction, printer.label(label), label.len()),
            None => page.instruction(instruction, printer, 0),
        }
        (to.is_none() && mentions.is_empty(), mentions)
    }

    /// The text with a symbol in place of the operand that stands for it. Exact text keeps the bits.
    #[cold]
    fn with_mention(
        &self,
        printer: Printer,
        instruction: &Instruction,
        mention: &Mention,
    ) -> Option<String> {
        if !mention.is_operand || self.listing.style == Style::Exact {
            return None;
        }
        let is_number = |value| match instruction.control() {
            Some(_) => matches!(value, Value::Immediate(_) | Value::Wide | Value::Branch(_)),
            None => matches!(value, Value::Literal | Value::Branch(_)),
        };
        let mut numbers =
            instruction.operands().iter().enumerate().filter(|(_, it)| is_number(it.value()));
        // SASS has its masks and tables behind its sources.
        let (index, _) = numbers
            .next()
            .filter(|_| instruction.control().is_some() || numbers.next().is_none())?;
        let (mut text, operand) =
            (spell::instruction(printer, instruction), spell::operand(printer, instruction, index));
        let stands_alone = |&(at, _): &(usize, &str)| {
            text[..at].ends_with(' ')
                && text[at + operand.len()..].chars().next().is_none_or(|it| ", ".contains(it))
        };
        let (at, _) =
            text.match_indices(&operand).find(stands_alone).filter(|_| !operand.is_empty())?;
        text.replace_range(at..at + operand.len(), &mention.text);
        Some(text)
    }

    /// They line up behind instructions of up to 12 bytes.
    #[cold]
    fn live_counts(&self, counts: Option<String>, length: usize, page: &mut Page) {
        let Some(counts) = counts else { return };
        if self.listing.is_bare {
            page.start_comment();
            return page.add(&counts);
        }
        let gap = " 00000000".len() * (12usize.saturating_sub(length) / 4);
        page.add(&format!("{:gap$} ({counts})", ""));
    }

    #[inline]
    fn start_comment(&self, page: &mut Page) {
        if !self.listing.is_bare {
            page.start_comment();
        }
    }

    #[inline(always)]
    fn comment(&self, address: u64, bytes: &[u8], page: &mut Page) {
        if !self.listing.is_bare {
            page.address(address);
            page.words(bytes);
        }
    }

    #[inline]
    fn remark(&self, mentions: &[Mention], page: &mut Page) {
        if self.listing.is_bare && !mentions.is_empty() {
            page.start_comment();
        }
        for Mention { text, is_relocation, .. } in mentions {
            page.add(&format!(" ({}{text})", if *is_relocation { UNLINKED } else { "" }));
        }
    }
}

/// Names it where it changes, and where a function starts.
fn source_line(lines: &Lines, run: &Run, address: u64, page: &mut Page) {
    let (place, section) = (run.section.place(address), run.section);
    let is_first = || section.function_at(address).is_some_and(|it| it.address() == address);
    if let Some(line) =
        lines.at(place).filter(|&line| is_first() || lines.at(place.plus(-1)) != Some(line))
    {
        page.add(&format!("// {}:{}\n", line.file.escape_debug(), line.number));
    }
}
