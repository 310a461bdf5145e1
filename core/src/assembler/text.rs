//! Lines of text, with labels by name.

use core::cell::Cell;
use core::ops::Range;

use super::Assembler;
use crate::sass::LENGTH;
use crate::types::text::cursor::Cursor;
use crate::types::text::{Parser, Symbol, Warning};
use crate::{Error, ErrorKind, Label, Target};

/// One line of the text: `again: s_sub_u32 s0, s0, 1 // count`.
struct Line<'t> {
    /// The name that it binds.
    label: Option<&'t str>,
    /// All behind that.
    statement: &'t str,
    /// Where in the text the line is, and where its statement starts.
    span: Range<usize>,
    statement_start: usize,
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut next = 0;
    core::iter::from_fn(move || {
        let (start, rest) = (next, text.get(next..)?);
        let line = rest.get(..rest.bytes().position(|byte| byte == b'\n').unwrap_or(rest.len()))?;
        next += line.len() + 1;
        let mut cursor = Cursor::new(line, None);
        let name = cursor.word();
        let is_label = !name.is_empty() && cursor.eat(b':') && cursor.peek() != b':';
        let skipped = if is_label { cursor.position() } else { 0 };
        Some(Line {
            label: is_label.then_some(name),
            statement: line.get(skipped..)?,
            span: start..start + line.len(),
            statement_start: start + skipped,
        })
    })
}

/// The places that a text can name.
struct Names<'t> {
    text: &'t str,
    shared: &'t [(&'t str, Label)],
    /// The number of the first label that is the text's own.
    first_own: u32,
    /// Where its code starts.
    start: u64,
    /// Whether any of its lines gets no-ops, once that is known.
    is_padded: Cell<Option<bool>>,
}

impl Names<'_> {
    fn shared(&self, name: &str) -> Option<Label> {
        self.shared.iter().find(|(known, _)| *known == name).map(|&(_, label)| label)
    }

    fn own(&self) -> impl Iterator<Item = &str> {
        lines(self.text).filter_map(|line| line.label).filter(|name| self.shared(name).is_none())
    }

    fn find(&self, name: &str) -> Option<Label> {
        let own = || self.own().position(|known| known == name);
        let number = |index| Label::from_number(self.first_own.wrapping_add(index as u32));
        self.shared(name).or_else(|| own().map(number))
    }

    /// Where the SASS instruction will be that the text, without its no-ops, has at `address`.
    fn follow(&self, target: Target, address: u64) -> Option<u64> {
        let index = usize::try_from(address.checked_sub(self.start)?).ok()? / LENGTH;
        let statements = || lines(self.text).map(|it| it.statement).filter(|it| !is_blank(it));
        let parser = Parser::new(target).in_stream().symbols(&|_: &str| Some(Symbol::Address(0)));
        let no_ops = |statement| parser.parse(statement).map_or(0, |it| u64::from(it.no_ops));
        let is_padded =
            self.is_padded.get().unwrap_or_else(|| statements().any(|it| no_ops(it) != 0));
        self.is_padded.set(Some(is_padded));
        let before = || statements().take(index).map(no_ops).fold(0, u64::wrapping_add);
        (is_padded && index <= statements().count())
            .then(|| address.wrapping_add(before().wrapping_mul(LENGTH as u64)))
    }
}

fn is_blank(statement: &str) -> bool {
    Cursor::new(statement, None).at_end()
}

impl<const LABELS: usize> Assembler<'_, LABELS> {
    /// Appends instructions from text in either style, one on each line.
    ///
    /// A line that starts with `name:` binds a label, and a branch may name one. `labels` gives names
    /// to labels that the text shares with other code. Any other name is the text's own, and takes a
    /// label's room; finding it takes a search through the text. In SASS, a branch's number follows
    /// its line of the text past any no-ops that the default control bits need.
    ///
    /// It gives the first warning of any line. It stops at the first line that fails, and keeps those
    /// before; if one of them aims at an own label behind it, `finish` fails too. The error has a
    /// [`span`](Error::span) within `text`.
    ///
    /// ```
    /// # use gpuisa::{Assembler, Target};
    /// let mut code = [0; 64];
    /// let mut asm = Assembler::<4>::new(Target::GFX803, &mut code);
    /// let done = asm.label()?;
    /// asm.emit_text("again: s_cbranch_execz done\n s_branch again", &[("done", done)])?;
    /// asm.bind(done)?;
    /// assert_eq!(asm.finish()?, [0x01, 0x00, 0x88, 0xbf, 0xfe, 0xff, 0x82, 0xbf]);
    /// # Ok::<(), gpuisa::Error>(())
    /// ```
    pub fn emit_text(
        &mut self,
        text: &str,
        labels: &[(&str, Label)],
    ) -> Result<Option<Warning>, Error> {
        let names = Names {
            text,
            shared: labels,
            first_own: self.label_count(),
            start: self.length() as u64,
            is_padded: Cell::new(None),
        };
        for _ in names.own() {
            self.label().map_err(|error| error.at(0..text.len()))?;
        }
        let mut first_warning = None;
        for line in lines(text) {
            let warning = self.emit_line(&line, &names).map_err(|error| {
                let shift = |offset: usize| offset.saturating_add(line.statement_start);
                error.at(error.span().map_or(line.span, |span| shift(span.start)..shift(span.end)))
            })?;
            first_warning = first_warning.or(warning);
        }
        Ok(first_warning)
    }

    fn emit_line(&mut self, line: &Line, names: &Names) -> Result<Option<Warning>, Error> {
        let label = line.label.and_then(|name| names.find(name));
        if is_blank(line.statement) {
            return label.map_or(Ok(()), |label| self.bind(label)).map(|()| None);
        }
        // Each label stands for this instruction's own address, until the branch is aimed.
        let (here, named, is_alone) = (self.length() as u64, Cell::new(None), Cell::new(true));
        let symbols = |name: &str| {
            let label = names.find(name)?;
            is_alone.set(is_alone.get() && named.replace(Some(label)).is_none_or(|it| it == label));
            Some(Symbol::Address(here))
        };
        let parser = Parser::new(self.target()).in_stream().address(here).symbols(&symbols);
        let mut parsed = parser.parse(line.statement)?;
        let is_target = is_alone.get() && parsed.instruction.branch_target(here) == Some(here);
        if named.get().is_some() && !is_target {
            return Err(Error::new(
                ErrorKind::BadLabel,
                "a label stands only alone, as a branch target",
            ));
        }
        // Only now, so that a line which does not parse leaves its label free.
        label.map_or(Ok(()), |label| self.bind(label))?;
        let number = parsed
            .instruction
            .branch_target(here)
            .filter(|_| parsed.instruction.control().is_some());
        let is_bare = parsed.warning == Some(Warning::DefaultControl);
        let number = number.filter(|_| self.tracker.is_none());
        match (
            named.get(),
            number.filter(|_| named.get().is_none()).and_then(|it| names.follow(self.target(), it)),
        ) {
            (Some(label), _) => self.branch_to(&mut parsed.instruction, label, is_bare)?,
            (_, Some(to)) => {
                self.append_aimed(&mut parsed.instruction, |this, it| this.output.branch(it, to))?
            }
            _ => self.append(&parsed.instruction, is_bare.then_some(parsed.no_ops))?,
        }
        Ok(parsed.warning.filter(|_| !is_bare || self.tracker.is_none()))
    }
}
