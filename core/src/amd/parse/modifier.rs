//! Reading modifiers: `glc`, `noglc`, `offset:16`, `op_sel:[0,1]`, `mul:2`, `row_shl:1`.

use core::ops::Range;

use gpuisa_tables::amd::{
    FIRST_FILE_KEYWORD, KEYWORDS, ModifierField, Rules, Shape, Space, Style, ones,
};
use gpuisa_tables::symbols::Syntax;

use super::{Culprit, Line};
use crate::amd::modifier::{A16, DPP_CTRL, FORMAT, NEG, OFFSET, OMOD, SCC, SCOPE, TH};
use crate::amd::print::OUTPUT_SCALES;
use crate::amd::{form, modifiers, symbolic};
use crate::types::error::Detail;
use crate::types::text::cursor::{Cursor, after, spells};
use crate::types::text::expression;
use crate::{Error, ErrorKind, Modifier, Opcode};

/// The two parts of an old buffer format: each one's name, first bit and width.
const FORMAT_PARTS: [(&str, u32, u32); 2] = [("dfmt", 0, 4), ("nfmt", 4, 3)];

/// The words that start a modifier of another name, and whether they clear it.
const OTHER_NAMES: [(&str, Modifier, bool); 7] = [
    ("scc", SCC, false),
    ("noscc", SCC, true),
    ("mul", OMOD, false),
    ("div", OMOD, false),
    ("inst_offset", OFFSET, false),
    ("dfmt", FORMAT, false),
    ("nfmt", FORMAT, false),
];

const fn bad(message: &'static str) -> Error {
    Error::new(ErrorKind::BadModifier, message)
}

/// How a modifier is written.
enum Spelling {
    Flag(bool),
    /// `dfmt:` and `nfmt:`
    SplitFormat,
    Value,
}

impl Line<'_> {
    /// Reads a modifier, if one starts here.
    #[inline(never)]
    pub(super) fn modifier(&mut self, opcode: Opcode, cursor: &mut Cursor) -> Result<bool, Error> {
        let start = cursor.position();
        let Some((field, spelling)) = self.field_named(opcode, cursor)? else { return Ok(false) };
        let value = match spelling {
            Spelling::Flag(value) => {
                cursor.word();
                Ok(value.into())
            }
            Spelling::SplitFormat => split_format(field, cursor),
            Spelling::Value => self.value(field, cursor),
        };
        self.add_modifier(modifiers::name(field), &value, cursor.since(start))
    }

    fn add_modifier(
        &mut self,
        modifier: Modifier,
        value: &Result<i64, Error>,
        span: Range<usize>,
    ) -> Result<bool, Error> {
        self.note(Culprit::Modifier(modifier), &span);
        let error = match value.map(i32::try_from) {
            Ok(Ok(value)) if self.modifiers.push((modifier, value)).is_ok() => return Ok(true),
            Ok(Ok(_)) => bad("too many modifiers"),
            Ok(Err(_)) => bad("{} is out of range").with(modifier),
            Err(error) => symbolic::with_target(&error, self.target),
        };
        Err(if error.span().is_some() { error } else { error.at(span) })
    }

    /// The field of the modifier that starts here, if one does.
    #[inline(never)]
    fn field_named(
        &mut self,
        opcode: Opcode,
        cursor: &Cursor,
    ) -> Result<Option<(&'static ModifierField, Spelling)>, Error> {
        let word = cursor.peek_keyword();
        let Some((modifier, negated)) = self.modifier_named(word) else { return Ok(None) };
        let mut shapes = form::shapes_of(self.isa, opcode);
        let found = shapes.find_map(|(_, shape)| Some((shape, modifiers::find(shape, modifier)?)));
        // These also start operands: `neg(v1)`, and the registers `scc` and `a16`.
        let is_operand = match modifier {
            NEG => !cursor.clone().eat_word_then(word, b':'),
            SCC | A16 => {
                let wants_operand = self.is_after_comma || self.arguments.is_empty();
                !negated && self.modifiers.is_empty() && (found.is_none() || wants_operand)
            }
            _ => false,
        };
        if is_operand {
            return Ok(None);
        }
        let is_flat = |shape: Shape| {
            matches!(shape.behaviour().space, Space::Flat | Space::Global | Space::Scratch)
        };
        if spells(word, "inst_offset") && !found.is_some_and(|(shape, _)| is_flat(shape)) {
            return Ok(None);
        }
        let Some((shape, field)) = found else {
            return self.foreign_modifier(opcode, modifier, *cursor).map(|()| None);
        };
        let (is_split, is_part) = (shape.has(Rules::SPLIT_FORMAT), !spells(word, "format"));
        self.has_early_format |= modifier == FORMAT && is_split == is_part;
        let spelling = match (field.format.style, modifier == FORMAT && is_part) {
            (Style::Flag, _) => Spelling::Flag(!negated),
            _ if negated => return Ok(None),
            (_, true) if is_split => Spelling::SplitFormat,
            (_, true) => return Err(cursor.error("this target takes only `format:`")),
            (_, false) => Spelling::Value,
        };
        Ok(Some((field, spelling)))
    }

    /// Makes a number of a temporal hint whose name is only for some scopes.
    pub(super) fn settle_hint(&mut self) -> Result<(), Error> {
        let scope =
            self.modifiers.iter().find(|(name, _)| *name == SCOPE).map_or(0, |&(_, scope)| scope);
        let Some((_, hint)) = self.modifiers.iter_mut().find(|(name, _)| *name == TH) else {
            return Ok(());
        };
        if let Some(settled) = symbolic::hint::settle(*hint, scope) {
            *hint = settled;
            return Ok(());
        }
        let error = bad("with SCOPE_SYS this {} is called BYPASS, and with other scopes LU or WB");
        Err(error.with(TH))
    }

    /// The modifier that starts with `word`, and whether it has a `no` in front.
    fn modifier_named(&self, word: &str) -> Option<(Modifier, bool)> {
        let find = |name: &[u8]| KEYWORDS.find(name).map(Modifier);
        let other = OTHER_NAMES.iter().find(|(name, ..)| spells(word, name));
        match word.as_bytes() {
            [] => None,
            _ if let Some(&(_, modifier, negated)) = other => Some((modifier, negated)),
            name if let Some(keyword) = find(name) => {
                (keyword.0 < FIRST_FILE_KEYWORD && keyword != OMOD && keyword != DPP_CTRL)
                    .then_some((keyword, false))
            }
            word if let Some(name) = after("no", word) => {
                find(name).filter(|keyword| keyword.0 < FIRST_FILE_KEYWORD).map(|flag| (flag, true))
            }
            _ => symbolic::starts_dpp16(self.isa.symbols, word).then_some((DPP_CTRL, false)),
        }
    }

    /// A modifier of other instructions is an error, unless the caller has a symbol of that name.
    #[cold]
    fn foreign_modifier(
        &self,
        opcode: Opcode,
        modifier: Modifier,
        mut cursor: Cursor,
    ) -> Result<(), Error> {
        let start = cursor.position();
        let word = cursor.word();
        if cursor.peek() != b':' && cursor.resolve(word).is_some() {
            return Ok(());
        }
        let error = bad("on {}, {} takes no {}")
            .with(self.target)
            .with(Detail::Opcode(self.target, opcode))
            .with(modifier);
        Err(error.at(cursor.since(start)))
    }

    /// Takes a modifier's name and its value. In DPP, the name is part of the value.
    fn value(&self, field: &ModifierField, cursor: &mut Cursor) -> Result<i64, Error> {
        let name = cursor.peek_word();
        if field.format.style != Style::Symbolic(Syntax::Dpp16) {
            cursor.word();
            cursor.expect(b':', "expected a colon and a value")?;
        }
        match field.format.style {
            Style::Symbolic(syntax) => {
                symbolic::parse(self.isa.symbols, syntax, cursor).map(i64::from)
            }
            // llvm-mc passes over entries for sources that the instruction lacks.
            Style::List | Style::ListOfThree => {
                Ok(bit_list(cursor)? & i64::from(field.bits.maximum()))
            }
            _ if modifiers::shows_halves(field) => bit_list(cursor),
            Style::Omod => output_scale(name, cursor),
            // AMD's own assembler writes the set bit as `bound_ctrl:0`.
            Style::BoundControl => {
                expression::constant(cursor).map(|value| if value == 0 { 1 } else { value })
            }
            _ => expression::constant(cursor),
        }
    }
}

#[inline(never)]
fn output_scale(name: &str, cursor: &mut Cursor) -> Result<i64, Error> {
    match expression::constant(cursor)? {
        1 => Ok(0),
        scale => {
            let index =
                OUTPUT_SCALES.iter().position(|&(known, by)| by == scale && spells(name, known));
            index.map(|index| index as i64 + 1).ok_or(bad("expected mul:2, mul:4 or div:2"))
        }
    }
}

fn bit_list(cursor: &mut Cursor) -> Result<i64, Error> {
    const LONGEST: u32 = 4;
    cursor.expect(b'[', "expected a list such as [0,1]")?;
    let mut bits = 0;
    for index in 0..LONGEST {
        let start = cursor.position();
        match expression::constant(cursor)? {
            entry @ (0 | 1) => bits |= entry << index,
            _ => return Err(bad("an entry must be 0 or 1").at(cursor.since(start))),
        }
        if index + 1 == LONGEST || !cursor.eat(b',') {
            break;
        }
    }
    cursor.expect(b']', "expected a closing bracket").map(|()| bits)
}

/// Reads `dfmt:` and `nfmt:`, either or both, in either order.
#[inline(never)]
fn split_format(field: &ModifierField, cursor: &mut Cursor) -> Result<i64, Error> {
    let (mut format, mut seen) = (i64::from(field.default), 0);
    let mut ahead = *cursor;
    while let Some(&(_, shift, width)) =
        FORMAT_PARTS.iter().find(|(name, ..)| ahead.eat_word_then(name, b':'))
    {
        let (value, mask) = (expression::constant(&mut ahead)?, i64::from(ones(width)));
        *cursor = ahead;
        if !(0..=mask).contains(&value) || seen & mask << shift != 0 {
            return Err(bad("dfmt goes up to 15 and nfmt up to 7, and each stands once"));
        }
        format = format & !(mask << shift) | value << shift;
        seen |= mask << shift;
        ahead.eat(b',');
    }
    if seen == 0 {
        Err(cursor.error("expected a colon and a value after this"))
    } else {
        Ok(format)
    }
}
