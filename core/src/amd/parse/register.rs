//! Reading registers: `v1`, `v1.h`, `s[2:3]`, `[s2, s3]`, `vcc_lo`.

use gpuisa_tables::amd::{FIRST_FILE_KEYWORD, KEYWORDS};

use crate::amd::NULL;
use crate::amd::registers::{Naming, naming};
use crate::types::error::Reason;
use crate::types::operand::NAMED_HALF;
use crate::types::text::cursor::{Cursor, is_word_byte};
use crate::types::text::{Symbol, expression};
use crate::{Argument, Error, ErrorKind, OperandFlags, Register, RegisterFile};

/// Takes `v12`, `s[4:5]`, `vcc`, `exec_lo` or `null`, written just so. Most operands are.
pub(super) fn plain(cursor: &mut Cursor) -> Option<Register> {
    let (register, rest) = split_plain(cursor.rest())?;
    if rest.first().is_some_and(|&byte| is_word_byte(byte)) {
        return None;
    }
    cursor.advance(cursor.rest().len() - rest.len());
    Some(register)
}

/// Whether the next word starts like `v1` or `s[`, as no modifier does.
pub(super) fn is_numbered(cursor: &Cursor) -> bool {
    matches!(cursor.rest(), [b'v' | b's', b'0'..=b'9' | b'[', ..])
}

/// The register that `text` starts with, in one of those spellings, and what follows it.
fn split_plain(text: &[u8]) -> Option<(Register, &[u8])> {
    match text {
        // The two files follow each other at random, so the choice between them takes no branch.
        [letter, rest @ ..] if matches!(rest, [b'0'..=b'9' | b'[', ..]) => {
            let file = if *letter == b'v' { RegisterFile::V } else { RegisterFile::S };
            ((*letter == b'v') | (*letter == b's')).then(|| numbered(file, rest))?
        }
        [b'v', b'c', b'c', rest @ ..] => Some(low_or_whole(RegisterFile::VCC, rest)),
        [b'e', b'x', b'e', b'c', rest @ ..] => Some(low_or_whole(RegisterFile::EXEC, rest)),
        [b'n', b'u', b'l', b'l', rest @ ..] => Some((NULL, rest)),
        _ => None,
    }
}

fn low_or_whole(file: RegisterFile, text: &[u8]) -> (Register, &[u8]) {
    text.strip_prefix(b"_lo")
        .map_or((Register::new(file, 0, 2), text), |rest| (Register::new(file, 0, 1), rest))
}

fn numbered(file: RegisterFile, text: &[u8]) -> Option<(Register, &[u8])> {
    let Some(rest) = text.strip_prefix(b"[") else {
        return small_number(text).map(|(first, rest)| (Register::new(file, first, 1), rest));
    };
    let (first, rest) = small_number(rest)?;
    let (last, rest) = small_number(rest.strip_prefix(b":")?)?;
    let count = u8::try_from(last.checked_sub(first)? + 1).ok()?;
    Some((Register::new(file, first, count), rest.strip_prefix(b"]")?))
}

/// A number of up to three digits, which cannot be octal.
fn small_number(text: &[u8]) -> Option<(u16, &[u8])> {
    let digit = |byte: &u8| u16::from(byte - b'0');
    match text {
        [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', rest @ ..] => {
            Some((digit(a) * 100 + digit(b) * 10 + digit(c), rest))
        }
        [a @ b'1'..=b'9', b @ b'0'..=b'9', rest @ ..] => Some((digit(a) * 10 + digit(b), rest)),
        [a @ b'0'..=b'9', rest @ ..] => Some((digit(a), rest)),
        _ => None,
    }
}

/// Takes the register that [`starts_here`], in any spelling.
#[inline(never)]
pub(super) fn any(cursor: &mut Cursor) -> Result<Argument, Error> {
    if cursor.peek() == b'[' {
        return joined(cursor).map(Argument::from);
    }
    named(cursor).map(|(register, flags)| Argument::from(register).with(flags))
}

pub(super) fn starts_here(cursor: &Cursor) -> bool {
    cursor.peek() == b'[' || name(cursor).is_some()
}

/// Calls `take` with each register of `[a, b, c]`.
pub(super) fn list(
    cursor: &mut Cursor,
    mut take: impl FnMut(Register) -> Result<(), Reason>,
) -> Result<(), Error> {
    cursor.expect(b'[', "expected a list of registers")?;
    loop {
        let start = cursor.position();
        let (register, flags) = named(cursor)?;
        if !flags.is_empty() {
            return Err(cursor.error("expected a register"));
        }
        take(register)
            .map_err(|reason| reason.error(ErrorKind::BadOperand).at(cursor.since(start)))?;
        if !cursor.eat(b',') {
            return cursor.expect(b']', "expected a comma or a closing bracket");
        }
    }
}

/// `[s2, s3]` is `s[2:3]`.
fn joined(cursor: &mut Cursor) -> Result<Register, Error> {
    let mut all = Register::new(RegisterFile::V, 0, 0);
    list(cursor, |next| {
        let follows =
            next.file == all.file && next.first.checked_sub(all.first) == Some(all.count.into());
        all = match (all.count, next.count) {
            (0, 1) => next,
            (count, 1) if follows => all.span(count.saturating_add(1)),
            _ => return Err(Reason::new("a list must have single, consecutive registers")),
        };
        Ok(())
    })?;
    Ok(all)
}

fn file(name: &[u8]) -> Option<RegisterFile> {
    let number = KEYWORDS.find(name)?.checked_sub(FIRST_FILE_KEYWORD)?;
    Some(RegisterFile(number as u8))
}

/// What the word that starts a register says.
enum Name {
    Whole(Register, OperandFlags),
    /// The numbers follow in brackets. Without those, `v` can be a symbol.
    File(RegisterFile),
}

fn name(cursor: &Cursor) -> Option<Name> {
    let word = cursor.peek_keyword();
    let (name, flags) = match word.as_bytes() {
        [b'.', b'a'..=b'z', ..] if cursor.rest().get(word.len()) != Some(&b'@') => {
            let Symbol::Register(register) = cursor.resolve(word)? else { return None };
            return Some(Name::Whole(register, OperandFlags::empty()));
        }
        [name @ .., b'.', b'l' | b'L'] => (name, NAMED_HALF),
        [name @ .., b'.', b'h' | b'H'] => (name, NAMED_HALF | OperandFlags::HIGH),
        name => (name, OperandFlags::empty()),
    };
    let of_kind = |name, kind| file(name).filter(|&file| naming(file) == kind);
    let register = match (file(name).map(|file| (file, naming(file))), name) {
        (Some((file, Naming::Numbered)), _) if flags.is_empty() => {
            let mut ahead = *cursor;
            ahead.word();
            return (ahead.peek() == b'[').then_some(Name::File(file));
        }
        (Some((file, Naming::Halves)), _) => Some(Register::new(file, 0, 2)),
        (Some((file, Naming::Single)), _) => Some(Register::new(file, 0, 1)),
        (_, [pair @ .., b'_', b'l' | b'L', b'o' | b'O']) => {
            of_kind(pair, Naming::Halves).map(|file| Register::new(file, 0, 1))
        }
        (_, [pair @ .., b'_', b'h' | b'H', b'i' | b'I']) => {
            of_kind(pair, Naming::Halves).map(|file| Register::new(file, 1, 1))
        }
        _ => {
            let letters =
                name.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |last| last + 1);
            let (prefix, digits) = name.split_at_checked(letters).unwrap_or_default();
            let number = digits.iter().fold(0u16, |number, digit| {
                number.saturating_mul(10).saturating_add((digit - b'0').into())
            });
            of_kind(prefix, Naming::Numbered)
                .filter(|_| !digits.is_empty())
                .map(|file| Register::new(file, number, 1))
        }
    };
    register.map(|register| Name::Whole(register, flags))
}

/// Takes a register that is no list: a word, `v[first]` or `v[first:last]`.
fn named(cursor: &mut Cursor) -> Result<(Register, OperandFlags), Error> {
    let start = cursor.position();
    let Some(name) = name(cursor) else { return Err(cursor.error("expected a register")) };
    cursor.word();
    let file = match name {
        Name::Whole(register, flags) => return Ok((register, flags)),
        Name::File(file) => file,
    };
    cursor.eat(b'[');
    let first = expression::constant(cursor)?;
    let last = if cursor.eat(b':') { expression::constant(cursor)? } else { first };
    cursor.expect(b']', "expected a closing bracket")?;
    let flags = match () {
        () if cursor.eat_word(".l") => NAMED_HALF,
        () if cursor.eat_word(".h") => NAMED_HALF | OperandFlags::HIGH,
        () => OperandFlags::empty(),
    };
    let span = cursor.since(start);
    match (u16::try_from(first), u8::try_from(last.saturating_sub(first).saturating_add(1))) {
        (Ok(first), Ok(count @ 1..)) => Ok((Register::new(file, first, count), flags)),
        _ => Err(Error::new(ErrorKind::BadOperand, "there is no such range of registers").at(span)),
    }
}
