//! Block comments, which can span lines and so must go before the text is cut into lines.

use std::borrow::Cow;

use crate::diagnostic::Diagnostic;
use crate::input::text::Span;

/// The text with blanks in place of each `/* */`, so that all else keeps its line and offset, and an
/// error if the last one is never closed.
pub fn blank_blocks(source: Span<'_>) -> (Cow<'_, str>, Option<Diagnostic>) {
    let text = source.text;
    let mut blanked = Cow::Borrowed(text);
    let mut resumed = 0;
    for start in memchr::memmem::find_iter(text.as_bytes(), "/*") {
        if start < resumed {
            continue;
        }
        let before = text[resumed..start].rsplit(['\n', '\r']).next().unwrap_or_default();
        let before = source.part(before.trim_end());
        let in_line_comment =
            before.without_comment().text != before.text || text[resumed..start].ends_with('/');
        if in_line_comment {
            resumed = text[start..].find(['\n', '\r']).map_or(text.len(), |end| start + end);
            continue;
        }
        let (opening, inside) = source.split_at(start).1.split_at("/*".len());
        let Some(length) = inside.text.find("*/") else {
            let error = Diagnostic::error(opening, "this comment is never closed");
            return (Cow::Owned(blanked[..start].into()), Some(error));
        };
        resumed = inside.start + length + "*/".len();
        let blank = |byte| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' };
        let blanks: String = text[start..resumed].bytes().map(blank).collect();
        blanked.to_mut().replace_range(start..resumed, &blanks);
    }
    (blanked, None)
}
