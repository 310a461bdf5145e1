//! Block comments, which can span lines and so must go before the text is cut into lines.

use std::borrow::Cow;

use super::span::{Span, has_odd_quotes};
use crate::Diagnostic;

/// The text with blanks in place of each `/* */`, so that all else keeps its line and offset, and an
/// error if the last one is never closed.
pub fn blank_blocks(source: Span<'_>) -> (Cow<'_, str>, Option<Diagnostic>) {
    let (text, mut blanked) = (source.text, String::new());
    let mut resumed = 0;
    for start in memchr::memmem::find_iter(text.as_bytes(), "/*") {
        if start < resumed {
            continue;
        }
        let line_start = memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[resumed..start]);
        let before = &text[line_start.map_or(resumed, |at| resumed + at + 1)..start];
        if !starts_a_token(before) {
            resumed = text[start..].find(['\n', '\r']).map_or(text.len(), |end| start + end);
            continue;
        }
        blanked.push_str(&text[blanked.len()..start]);
        let (opening, inside) = source.split_at(start).1.split_at("/*".len());
        let Some(length) = inside.text.as_bytes().array_windows().position(|it| it == b"*/") else {
            let error = Diagnostic::error(opening, "this comment is never closed");
            return (blanked.into(), Some(error));
        };
        resumed = inside.start + length + "*/".len();
        let blank = |byte| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' };
        blanked.extend(text[start..resumed].bytes().map(blank));
    }
    if blanked.is_empty() {
        return (text.into(), None);
    }
    blanked.push_str(&text[blanked.len()..]);
    (blanked.into(), None)
}

/// Whether what follows `before` on its line is outside a string and a line comment.
fn starts_a_token(before: &str) -> bool {
    let before = before.trim_start();
    let code = Span::new(before).without_comment().text;
    let is_quoted = |quote| has_odd_quotes(code.as_bytes(), quote);
    code == before.trim_end() && !before.ends_with('/') && !is_quoted(b'"') && !is_quoted(b'\'')
}
