//! Constant expressions, with llvm-mc's operators and precedence.

use crate::types::text::Symbol;
use crate::types::text::cursor::{Cursor, is_word_byte};
use crate::{Error, ErrorKind};

/// How many operators and brackets can wait at once, and how many of them with a value on their left.
const MAX_PENDING: usize = 24;
const MAX_VALUES: usize = 12;
const TOO_DEEP: &str = "the expression nests too deeply";

/// How much an expression may be.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Primary,
    Whole,
    Constant,
}

/// Takes a whole expression. It is an address if any symbol in it is.
pub(crate) fn expression(cursor: &mut Cursor) -> Result<Symbol, Error> {
    lone_number(cursor)
        .map_or_else(|| symbol(cursor, Scope::Whole), |value| Ok(Symbol::Constant(value)))
}

/// Takes a number that no operator follows.
fn lone_number(cursor: &mut Cursor) -> Option<i64> {
    let (value, length) = number(cursor.rest())?;
    let mut ahead = *cursor;
    ahead.advance(length);
    Binary::peek(&ahead).is_none().then(|| *cursor = ahead).map(|()| value)
}

/// Takes one number, symbol or parenthesis with its unary operators, as between the bars of `|x|`.
pub(crate) fn primary(cursor: &mut Cursor) -> Result<Symbol, Error> {
    symbol(cursor, Scope::Primary)
}

/// Takes a whole expression that must not depend on an address.
pub(crate) fn constant(cursor: &mut Cursor) -> Result<i64, Error> {
    // A closure would add a frame to the parser's deepest chain.
    match lone_number(cursor) {
        Some(value) => Ok(value),
        None => evaluate(cursor, Scope::Constant, &mut false),
    }
}

fn symbol(cursor: &mut Cursor, scope: Scope) -> Result<Symbol, Error> {
    let mut is_address = false;
    let value = evaluate(cursor, scope, &mut is_address)?;
    Ok(if is_address { Symbol::Address(value as u64) } else { Symbol::Constant(value) })
}

#[derive(Clone, Copy)]
enum Binary {
    LogicalOr,
    LogicalAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Or,
    OrNot,
    Xor,
    And,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    Max,
    AlignTo,
}

/// The functions, which fold their arguments with an operator.
const FUNCTIONS: [(&str, Binary); 3] =
    [("max", Binary::Max), ("or", Binary::Or), ("alignto", Binary::AlignTo)];

impl Binary {
    /// The operator at the cursor, its length and its precedence.
    fn peek(cursor: &Cursor) -> Option<(Self, usize, u8)> {
        Some(match cursor.rest() {
            [b'/', b'/', ..] => return None,
            [b'|', b'|', ..] => (Self::LogicalOr, 2, 1),
            [b'&', b'&', ..] => (Self::LogicalAnd, 2, 2),
            [b'<', b'<', ..] => (Self::ShiftLeft, 2, 6),
            [b'>', b'>', ..] => (Self::ShiftRight, 2, 6),
            [b'=', b'=', ..] => (Self::Equal, 2, 3),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (Self::NotEqual, 2, 3),
            [b'<', b'=', ..] => (Self::LessOrEqual, 2, 3),
            [b'>', b'=', ..] => (Self::GreaterOrEqual, 2, 3),
            [b'<', ..] => (Self::Less, 1, 3),
            [b'>', ..] => (Self::Greater, 1, 3),
            [b'+', ..] => (Self::Add, 1, 4),
            [b'-', ..] => (Self::Subtract, 1, 4),
            [b'|', ..] => (Self::Or, 1, 5),
            [b'!', ..] => (Self::OrNot, 1, 5),
            [b'^', ..] => (Self::Xor, 1, 5),
            [b'&', ..] => (Self::And, 1, 5),
            [b'*', ..] => (Self::Multiply, 1, 6),
            [b'/', ..] => (Self::Divide, 1, 6),
            [b'%', ..] => (Self::Remainder, 1, 6),
            _ => return None,
        })
    }

    /// `None` on a division by zero. A comparison that holds gives -1, as in GNU as.
    #[inline(never)]
    fn apply(self, left: i64, right: i64) -> Option<i64> {
        Some(match self {
            Self::LogicalOr => i64::from(left != 0 || right != 0),
            Self::LogicalAnd => i64::from(left != 0 && right != 0),
            Self::Equal => -i64::from(left == right),
            Self::NotEqual => -i64::from(left != right),
            Self::Less => -i64::from(left < right),
            Self::LessOrEqual => -i64::from(left <= right),
            Self::Greater => -i64::from(left > right),
            Self::GreaterOrEqual => -i64::from(left >= right),
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Or => left | right,
            Self::OrNot => left | !right,
            Self::Xor => left ^ right,
            Self::And => left & right,
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide | Self::Remainder if right == 0 => return None,
            Self::Divide => left.checked_div(right).unwrap_or(left),
            Self::Remainder => left.checked_rem(right).unwrap_or(0),
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => (left as u64).wrapping_shr(right as u32) as i64,
            Self::Max => left.max(right),
            Self::AlignTo => {
                let short = (left as u64).wrapping_sub(1).checked_rem(right as u64)?;
                if left == 0 { 0 } else { left.wrapping_add((right as u64 - 1 - short) as i64) }
            }
        })
    }
}

/// What waits for the value to its right.
#[derive(Clone, Copy)]
enum Pending {
    /// Its left value waits on a stack of its own, as the others would only pad it.
    Operator {
        operator: Binary,
        precedence: u8,
    },
    /// An operator with a fixed left value.
    Unary {
        operator: Binary,
        left: i8,
    },
    LogicalNot,
    Bracket {
        closer: u8,
    },
    Call {
        function: Binary,
    },
}

impl Pending {
    /// Takes the unary operator or the opening bracket at the cursor.
    fn take_prefix(cursor: &mut Cursor) -> Option<Self> {
        let unary = |operator, left| Self::Unary { operator, left };
        let prefix = match cursor.peek() {
            b'-' => unary(Binary::Subtract, 0),
            b'+' => unary(Binary::Add, 0),
            b'~' => unary(Binary::Xor, -1),
            b'!' => Self::LogicalNot,
            b'(' => Self::Bracket { closer: b')' },
            b'[' => Self::Bracket { closer: b']' },
            _ => {
                let called = FUNCTIONS.iter().find(|(name, _)| cursor.eat_word_then(name, b'('));
                return called.map(|&(_, function)| Self::Call { function });
            }
        };
        cursor.advance(1);
        Some(prefix)
    }
}

/// Works from a stack of its own, so that deep nesting is an error and not an overflow.
fn evaluate(cursor: &mut Cursor, scope: Scope, is_address: &mut bool) -> Result<i64, Error> {
    let start = cursor.position();
    let fail =
        |cursor: &Cursor, why| Err(Error::new(ErrorKind::Syntax, why).at(cursor.since(start)));
    let mut lefts = heapless::Vec::<i64, MAX_VALUES>::new();
    let mut stack = heapless::Vec::<Pending, MAX_PENDING>::new();
    let mut open_brackets = 0;
    loop {
        let pending = match Pending::take_prefix(cursor) {
            Some(prefix @ (Pending::Bracket { .. } | Pending::Call { .. })) => {
                open_brackets += 1;
                prefix
            }
            Some(prefix) => prefix,
            None => {
                let mut value = atom(cursor, is_address)?;
                // Hands the value to all that waits for it, until something waits for the next one.
                let operator = loop {
                    let next = Binary::peek(cursor)
                        .filter(|_| scope != Scope::Primary || open_brackets > 0);
                    let next_precedence = next.map_or(0, |(.., precedence)| precedence);
                    match (stack.last().copied(), next) {
                        (Some(Pending::Operator { operator, precedence }), _)
                            if precedence >= next_precedence =>
                        {
                            match operator.apply(lefts.pop().unwrap_or(0), value) {
                                Some(result) => value = result,
                                None => return fail(cursor, "division by zero"),
                            }
                        }
                        (Some(Pending::Unary { operator, left }), _) => {
                            value = operator.apply(left.into(), value).unwrap_or(0);
                        }
                        (Some(Pending::LogicalNot), _) => value = i64::from(value == 0),
                        (_, Some((operator, length, precedence))) => {
                            cursor.advance(length);
                            break Pending::Operator { operator, precedence };
                        }
                        (Some(Pending::Call { function }), _) if cursor.eat(b',') => {
                            break Pending::Operator { operator: function, precedence: 0 };
                        }
                        (Some(open), _) => {
                            let closer =
                                if let Pending::Bracket { closer } = open { closer } else { b')' };
                            if !cursor.eat(closer) {
                                return Err(
                                    cursor.error("expected an operator or a closing bracket")
                                );
                            }
                            open_brackets -= 1;
                        }
                        (None, _) if *is_address && scope == Scope::Constant => {
                            let error = Error::new(
                                ErrorKind::BadOperand,
                                "expected a constant, not an address",
                            );
                            return Err(error.at(cursor.since(start)));
                        }
                        (None, _) if *is_address => {
                            return Ok(cursor.resolve_reference(start, value));
                        }
                        (None, _) => return Ok(value),
                    }
                    stack.pop();
                };
                if lefts.push(value).is_err() {
                    return fail(cursor, TOO_DEEP);
                }
                operator
            }
        };
        if stack.push(pending).is_err() {
            return fail(cursor, TOO_DEEP);
        }
    }
}

/// Takes a number, a character or a symbol.
fn atom(cursor: &mut Cursor, is_address: &mut bool) -> Result<i64, Error> {
    if let Some((value, length)) = number(cursor.rest()).or_else(|| character(cursor.rest())) {
        cursor.advance(length);
        return Ok(value);
    }
    let start = cursor.position();
    let name = match (cursor.reference(), cursor.peek()) {
        ("", b'"') if let Some(name) = cursor.quoted() => name,
        ("", b'"') => return Err(cursor.error("the quote is not closed")),
        ("", b'0'..=b'9' | b'.') => {
            return Err(cursor.error("expected an integer of up to 64 bits"));
        }
        ("", _) => return Err(cursor.error("expected a number or an expression")),
        (name, _) => name,
    };
    match cursor.resolve(name).or_else(|| cursor.resolve_call(start)) {
        Some(Symbol::Constant(value)) => Ok(value),
        Some(Symbol::Address(address)) => {
            *is_address = true;
            Ok(address as i64)
        }
        Some(Symbol::Register(_)) => {
            let error = Error::new(ErrorKind::BadOperand, "expected a number, not a register");
            Err(error.at(cursor.since(start)))
        }
        None => Err(Error::new(ErrorKind::UnknownSymbol, "unknown symbol").at(cursor.since(start))),
    }
}

/// The integer that `text` starts with, and its length.
fn number(text: &[u8]) -> Option<(i64, usize)> {
    let (radix, digits) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let (mut value, mut rest) = (0u64, digits);
    while let [byte, after @ ..] = rest
        && let Some(digit) = char::from(*byte).to_digit(16).filter(|&digit| digit < radix)
    {
        (value, rest) = (value.checked_mul(radix.into())?.checked_add(digit.into())?, after);
    }
    if rest.len() == digits.len() {
        return None;
    }
    let ends = |rest: &[u8]| !rest.first().is_some_and(|&byte| is_word_byte(byte));
    if !ends(rest) {
        // C's suffixes are allowed, and mean nothing.
        for suffix in *b"ull" {
            rest = match rest {
                [byte, after @ ..] if byte.eq_ignore_ascii_case(&suffix) => after,
                _ => rest,
            };
        }
    }
    ends(rest).then_some((value as i64, text.len() - rest.len()))
}

/// The character constant that `text` starts with, and its length.
fn character(text: &[u8]) -> Option<(i64, usize)> {
    let (byte, length) = match *text {
        [b'\'', b'\\', b'b', b'\'', ..] => (0x08, 4),
        [b'\'', b'\\', b'f', b'\'', ..] => (0x0c, 4),
        [b'\'', b'\\', b'n', b'\'', ..] => (b'\n', 4),
        [b'\'', b'\\', b'r', b'\'', ..] => (b'\r', 4),
        [b'\'', b'\\', b't', b'\'', ..] => (b'\t', 4),
        [b'\'', b'\\', byte, b'\'', ..] => (byte, 4),
        [b'\'', byte, b'\'', ..] if byte != b'\\' => (byte, 3),
        _ => return None,
    };
    Some((byte.into(), length))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn symbols(name: &str) -> Option<Symbol> {
        match name {
            "four" | "twice((1)+1)" => Some(Symbol::Constant(4)),
            "." | "a label" | "1b" | "far@rel32@lo" => Some(Symbol::Address(0x100)),
            _ => None,
        }
    }

    fn value(text: &str) -> Result<Symbol, Error> {
        expression(&mut Cursor::new(text, Some(&symbols)))
    }

    #[test]
    fn values_are_those_that_llvm_mc_gives() {
        #[rustfmt::skip]
        let cases = [
            ("1+2*3", 7), ("1<<2+1", 5), ("1+2&2", 3), ("1|2+1", 4), ("3|4&1", 1), ("1+1==2", -1),
            ("1||0&&0", 1), ("~1!2", -1), ("!0", 1), ("!5+2", 2), ("--1", 1), ("1<>2", -1),
            ("-7/2", -3), ("7%-2", 1), ("-8>>60", 15), ("1<<65", 2), ("8-2-1", 5), ("1+[2]", 3),
            ("0b11", 3), ("017", 15), ("0X1f", 31), ("10ULL", 10), ("18446744073709551615", -1),
            ("'a'", 97), ("'\\n'", 10), ("max(-1, -5, 3)", 3), ("max(1+1, or(4, 1)) + 1", 6),
            ("alignto(5, 4)", 8), ("alignto(6, 3)", 6), ("-(four * 2)", -8), ("6 // 2", 6),
            ("twice((1)+1) + 1", 5),
        ];
        for (text, expected) in cases {
            assert_eq!(value(text), Ok(Symbol::Constant(expected)), "{text}");
        }
    }

    #[test]
    fn an_address_makes_the_whole_an_address() {
        assert_eq!(value(". + four"), Ok(Symbol::Address(0x104)));
        assert_eq!(value("1 + \"a label\""), Ok(Symbol::Address(0x101)));
        assert_eq!(value("far@rel32@lo+4 - 1b"), Ok(Symbol::Address(4)));
        assert!(constant(&mut Cursor::new(".", Some(&symbols))).is_err());
    }

    #[test]
    fn a_primary_stops_before_an_operator() {
        let mut cursor = Cursor::new("-(1|2)|4", None);
        assert_eq!(primary(&mut cursor), Ok(Symbol::Constant(-3)));
        assert_eq!(cursor.rest(), b"|4");
    }

    #[test]
    fn malformed_expressions_are_errors() {
        let deep = "(".repeat(10_000);
        let huge = "18446744073709551616";
        for text in ["", "08", "0x", "10h", "1.0", "1+", "(1", "(1]", "1/0", "max()", huge, &deep] {
            assert_eq!(value(text).map_err(|error| error.kind()), Err(ErrorKind::Syntax), "{text}");
        }
        let unknown = value("1 + five").unwrap_err();
        assert_eq!((unknown.kind(), unknown.span()), (ErrorKind::UnknownSymbol, Some(4..8)));
    }
}
