//! Reads the word of an operand, such as `-|Ra|.half:2` or `desc[URb:2][Ra.64:2+offset]`.

use std::rc::Rc;

use super::super::{Field, File, Kind, Omit, Part, Space, Table, Width, ZeroBase};
use super::draft::{Draft, Operand, is_immediate};
use super::words::{Place, Reader, each, pieces};
use crate::source::{Line, Result};

const PREFIXES: [char; 4] = ['-', '|', '~', '!'];

impl<'a> Reader<'a> {
    /// Adds the operands that `word` stands for. Its marks go to each of them.
    pub fn operand(
        &self,
        draft: Draft<'a>,
        line: &'a Line,
        word: &'a str,
    ) -> Result<Vec<Draft<'a>>> {
        let rest = word.trim_start_matches(PREFIXES);
        let (prefix, parts) =
            (&word[..word.len() - rest.len()], pieces(rest, &['|', '.', ':', '?', '/']));
        let first = draft.operands.len();
        let mut drafts = self.bare(draft, line, parts[0])?;
        for mark in &parts[1..] {
            drafts = each(drafts, |it| self.mark(it, first, line, mark))?;
        }
        for letter in prefix.chars() {
            let part = match letter {
                '-' => Part::Neg,
                '|' => Part::Abs,
                _ => Part::Not,
            };
            let operands = drafts.iter_mut().flat_map(|draft| &mut draft.operands[first..]);
            for operand in operands.filter(|it| !is_immediate(it.slot.kind)) {
                let lacking = || line.error(format!("`{word}` has no bit for `{}`", part.word()));
                let field = operand.offers.get(&part).ok_or_else(lacking)?.clone();
                Rc::make_mut(operand).slot.parts.insert(part, field);
            }
        }
        Ok(drafts)
    }

    /// Reads an operand without its marks.
    fn bare(&self, mut draft: Draft<'a>, line: &'a Line, word: &'a str) -> Result<Vec<Draft<'a>>> {
        if let Some((space, brackets)) = word.split_once('[') {
            return self.address(draft, line, space, brackets);
        }
        let (name, inner) = word.trim_end_matches(')').split_once('(').unzip();
        let mut operand = Operand::new(Kind::Keyword);
        if word.starts_with('\'') {
            operand.slot.names = Some(Rc::new(Table::constant(word.trim_matches('\''))));
        } else if let Some((kind, text)) = name.and_then(number_kind).zip(inner) {
            operand = Operand::new(kind);
            let signed = kind == Kind::Branch || name == Some("signed");
            let field = Field { signed, ..self.number(line, text, kind)? };
            operand.slot.parts.insert(Part::Value, field);
        } else {
            self.scope.require(line, name.unwrap_or(word))?;
            match self.definition(name.unwrap_or(word)) {
                None => return Ok(vec![draft]),
                Some(it) if it.field.is_none() => {
                    return self.alternatives(draft, it, Place::Operand);
                }
                Some(_) => {
                    let Some(found) = self.table(draft, line, word)? else { return Ok(Vec::new()) };
                    (draft, operand.slot.names) = (found.0, Some(found.1));
                }
            }
        }
        draft.operands.push(Rc::new(operand));
        Ok(vec![draft])
    }

    /// Reads `BITS*SCALE^XOR+BIAS`, where any of the four may be missing.
    fn number(&self, line: &Line, text: &str, kind: Kind) -> Result<Field> {
        let (text, bias) = text.split_once('+').unwrap_or((text, "0"));
        let (text, flip) = text.split_once('^').unwrap_or((text, "0"));
        let (text, scale) = text.split_once('*').unwrap_or((text, "1"));
        let scale = Some(line.number::<u64>(scale)?).filter(|scale| scale.is_power_of_two());
        let shift = scale.ok_or_else(|| line.error("a scale is a power of two"))?.ilog2() as u8;
        let mut bits = self.scope.short_bits(line, text, 64 - usize::from(shift))?;
        if kind == Kind::Register(File::UR) {
            bits.0.truncate(self.uniform_bits);
        }
        Ok(Field { bits, shift, signed: false, flip: line.number(flip)?, bias: line.number(bias)? })
    }

    /// Reads the terms in one or two pairs of brackets as operands, and makes one of them.
    fn address(
        &self,
        draft: Draft<'a>,
        line: &'a Line,
        space: &str,
        brackets: &'a str,
    ) -> Result<Vec<Draft<'a>>> {
        let unknown = || line.error(format!("`{space}` is no kind of address"));
        let space = if space.is_empty() {
            Space::Memory
        } else {
            Space::parse(space).ok_or_else(unknown)?
        };
        let inner = brackets.trim_end_matches(']');
        let (bank, terms) = inner.split_once("][").map_or((None, inner), |it| (Some(it.0), it.1));
        let (first, mut drafts) = (draft.operands.len(), vec![draft]);
        for term in bank.into_iter().chain(pieces(terms, &['+'])) {
            drafts = each(drafts, |it| self.operand(it, line, term.trim_start_matches('+')))?;
        }
        for draft in &mut drafts {
            let mut address = Operand::new(Kind::Address(space));
            for (index, term) in draft.operands.split_off(first).iter().enumerate() {
                let (term, slot) = (&term.slot, &mut address.slot);
                let part = match term.kind {
                    _ if index == 0 && bank.is_some() => Part::Bank,
                    Kind::Register(File::R) => Part::Base,
                    Kind::Register(File::UR) => Part::Uniform,
                    Kind::Integer => Part::Value,
                    _ => return Err(line.error("an address is made of registers and a number")),
                };
                slot.parts.extend(term.parts.get(&Part::Value).map(|it| (part, it.clone())));
                slot.widths.extend(term.widths.get(&Part::Value).map(|it| (part, it.clone())));
                slot.names = term.names.clone().or(slot.names.take());
            }
            draft.operands.push(Rc::new(address));
        }
        Ok(drafts)
    }

    /// Applies what follows an operand's name to the operands from `first` on.
    fn mark(
        &self,
        mut draft: Draft<'a>,
        first: usize,
        line: &Line,
        mark: &'a str,
    ) -> Result<Vec<Draft<'a>>> {
        let (sign, text) = mark.split_at(1);
        for index in first..draft.operands.len() {
            let Operand { slot, takes_suffix, .. } = &*draft.operands[index];
            let (kind, mut suffix) = (slot.kind, None);
            if sign == "." && *takes_suffix {
                let Some(found) = self.table(draft, line, text)? else { return Ok(Vec::new()) };
                (draft, suffix) = (found.0, Some(found.1));
            }
            let operand = Rc::make_mut(&mut draft.operands[index]);
            match (sign, kind) {
                (".", _) if suffix.is_some() => operand.slot.names = suffix,
                (":", Kind::Register(_)) => {
                    operand.slot.widths.insert(Part::Value, self.width(line, text)?);
                }
                ("?", _) => {
                    let value = if matches!(text, "" | "!") { 0 } else { line.number(text)? };
                    let (with_previous, with_next, not) = (false, false, text == "!");
                    operand.slot.omit = Some(Omit { value, not, with_previous, with_next });
                }
                ("/", _) => self.attribute(operand, line, text)?,
                _ => {}
            }
        }
        Ok(vec![draft])
    }

    fn attribute(&self, operand: &mut Operand, line: &Line, text: &str) -> Result<()> {
        let unknown = || line.error(format!("`{text}` is no attribute of this operand"));
        let Operand { slot, offers, takes_suffix } = operand;
        match (text, text.split_once('=')) {
            (_, Some((flag, bit))) => {
                let part = Part::parse(flag).filter(|part| part.is_flag()).ok_or_else(unknown)?;
                match bit {
                    "-" => offers.remove(&part),
                    _ => offers.insert(part, self.number(line, bit, Kind::Integer)?),
                };
            }
            ("suffixed", _) => *takes_suffix = true,
            ("joined", _) => slot.joined = true,
            ("with_previous", _) => slot.omit.as_mut().ok_or_else(unknown)?.with_previous = true,
            ("with_next", _) => slot.omit.as_mut().ok_or_else(unknown)?.with_next = true,
            _ => slot.zero_base = ZeroBase::parse(text).ok_or_else(unknown)?,
        }
        Ok(())
    }

    /// Reads a count of registers, or the name of a width.
    fn width(&self, line: &Line, text: &str) -> Result<Width> {
        if let Ok(count) = text.parse() {
            return Ok(Width { bits: Default::default(), counts: vec![count] });
        }
        let table = self.scope.table(line, text)?;
        let count = |entry: &Option<String>| match entry.as_deref() {
            None | Some("") => Ok(1),
            Some(count) => line.number(count),
        };
        let counts = table.entries.iter().map(count).collect::<Result<_>>()?;
        Ok(Width { bits: table.bits.clone(), counts })
    }
}

/// The kind of an operand that is written `NAME(BITS)`.
fn number_kind(name: &str) -> Option<Kind> {
    let kind = if name == "signed" { Some(Kind::Integer) } else { Kind::parse(name) };
    kind.filter(|kind| !matches!(kind, Kind::Keyword | Kind::Address(_)))
}
