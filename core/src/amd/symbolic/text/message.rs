//! Messages: `sendmsg(MSG_GS, GS_OP_EMIT, 0)`.

use gpuisa_tables::symbols::{Names, Symbols};

use super::names::{self, bounded, close, refuse, unsigned_immediate};
use crate::Error;
use crate::types::text::cursor::Cursor;
use crate::types::writer::Writer;

/// What a message takes after its name.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    /// A geometry operation other than 0, and a stream.
    Gs,
    /// The same, or operation 0 alone.
    GsDone,
    /// A system operation.
    System,
}

impl Kind {
    fn groups(symbols: &Symbols) -> [(Self, &'static Names); 4] {
        [
            (Self::Plain, symbols.plain_messages),
            (Self::Gs, symbols.gs_messages),
            (Self::GsDone, symbols.gs_done_messages),
            (Self::System, symbols.system_messages),
        ]
    }

    fn of(symbols: &Symbols, id: u32) -> Option<(Self, &'static Names)> {
        Self::groups(symbols).into_iter().find(|(_, messages)| messages.entry(id).is_some())
    }

    fn operations(self, symbols: &Symbols) -> &'static Names {
        if self == Self::System { symbols.system_operations } else { symbols.gs_operations }
    }

    fn has_operation(self, symbols: &Symbols, operation: u32) -> bool {
        match (self, operation) {
            (Self::Plain, _) => operation == 0,
            (Self::Gs, 0) => false,
            _ => self.operations(symbols).entry(operation).is_some(),
        }
    }

    fn has_stream(self, operation: u32) -> bool {
        matches!(self, Self::Gs | Self::GsDone) && operation != 0
    }
}

pub(super) fn print(symbols: &Symbols, bits: u32, exact: bool, out: &mut Writer) {
    let [id, operation, stream] = symbols.message_fields;
    let id_alone = id.mask() & operation.mask() != 0;
    let shown = bits & (id.mask() | if id_alone { 0 } else { operation.mask() | stream.mask() });
    let details = shown & !id.mask();
    let (id, operation, stream) = (id.get(bits), operation.get(details), stream.get(details));
    let named = Kind::of(symbols, id).filter(|(kind, _)| {
        kind.has_operation(symbols, operation) && (stream == 0 || kind.has_stream(operation))
    });
    match named {
        Some((kind, messages)) if shown == bits || !exact => {
            names::print(messages, id, out.text("sendmsg("));
            if kind != Kind::Plain {
                names::print(kind.operations(symbols), operation, out.text(", "));
            }
            if kind.has_stream(operation) {
                out.text(", ").decimal(stream.into());
            }
            out.byte(b')')
        }
        _ if shown == bits => {
            out.text("sendmsg(").decimal(id.into()).text(", ").decimal(operation.into());
            out.text(", ").decimal(stream.into()).byte(b')')
        }
        _ => out.decimal(bits.into()),
    };
}

/// A message given by name must have just the details that it takes. By number, any that fit will do.
#[inline(never)]
pub(super) fn parse(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    if !cursor.eat_word_then("sendmsg", b'(') {
        return unsigned_immediate(cursor);
    }
    let [id_field, operation_field, stream_field] = symbols.message_fields;
    let start = cursor.position();
    let (id, by_name) = match take_name(symbols, cursor)? {
        Some(id) => (id, true),
        None => (bounded(cursor, &"a message", 0, id_field.maximum())?, false),
    };
    let kind = Kind::of(symbols, id).map_or(Kind::Plain, |(kind, _)| kind);
    let mut bits = id_field.place(id);
    if cursor.eat(b',') {
        let start = cursor.position();
        let operation = match names::take(kind.operations(symbols), cursor)? {
            Some(operation) => operation,
            None => bounded(cursor, &"an operation", 0, operation_field.maximum())?,
        };
        if by_name && (kind == Kind::Plain || !kind.has_operation(symbols, operation)) {
            return Err(refuse(cursor, start, "the message does not take this operation"));
        }
        bits |= operation_field.place(operation);
        if cursor.eat(b',') {
            let start = cursor.position();
            bits |= stream_field.place(bounded(cursor, &"a stream", 0, stream_field.maximum())?);
            if by_name && !kind.has_stream(operation) {
                return Err(refuse(cursor, start, "the operation takes no stream"));
            }
        }
    } else if by_name && kind != Kind::Plain {
        return Err(refuse(cursor, start, "this message needs an operation"));
    }
    close(cursor).map(|()| bits)
}

fn take_name(symbols: &Symbols, cursor: &mut Cursor) -> Result<Option<u32>, Error> {
    let word = cursor.peek_word();
    match Kind::groups(symbols).iter().find_map(|(_, group)| names::find(group, word.as_bytes())) {
        Some(id) => {
            cursor.advance(word.len());
            Ok(Some(id))
        }
        None if word.starts_with(symbols.plain_messages.prefix)
            && cursor.resolve(word).is_none() =>
        {
            Err(cursor.error("this target has no such message"))
        }
        None => Ok(None),
    }
}
