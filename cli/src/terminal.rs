//! Keeps the control characters of names and of quoted text from reaching a terminal.

/// `text` with what `escape` gives in place of each character that a terminal would act on. Tabs and
/// line feeds stay.
pub fn escaped(text: &str, escape: impl Fn(char) -> String) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        match is_control(letter) && !matches!(letter, '\t' | '\n') {
            true => shown += &escape(letter),
            false => shown.push(letter),
        }
    }
    shown
}

/// With escapes such as `\u{9b}`.
pub fn printable(text: &str) -> String {
    escaped(text, |letter| letter.escape_default().to_string())
}

/// JSON, with escapes such as `\u009b`.
pub fn json(value: &serde_json::Value) -> String {
    escaped(&value.to_string(), |it| format!("\\u{:04x}", u32::from(it)))
}

/// Whether standard output wants colour.
pub fn has_colour() -> bool {
    anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
}

/// With a `?` for each of their bytes, so that every place in the text stays where it is.
pub fn masked(text: &str) -> String {
    escaped(text, |letter| "?".repeat(letter.len_utf8()))
}

/// C0, DEL and C1, and what turns the direction of writing or starts a new line.
fn is_control(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
