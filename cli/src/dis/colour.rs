//! The colours of a listing.

use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

const LABEL: Style = AnsiColor::Yellow.on_default();
const MNEMONIC: Style = Style::new().bold();
const OPERAND: Style = AnsiColor::Cyan.on_default();
const NUMBER: Style = AnsiColor::Magenta.on_default();
const CONTROL: Style = AnsiColor::Green.on_default();
const COMMENT: Style = Style::new().dimmed();

/// Writes whole lines of a listing.
pub fn lines(out: &mut impl Write, text: &[u8]) -> io::Result<()> {
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let label =
            line.iter().position(|byte| b": /".contains(byte)).filter(|&end| line[end] == b':');
        match label.map(|end| line.split_at(end)) {
            _ if line.starts_with(b" ") => statement(out, line)?,
            Some((label, rest)) => paint(out, LABEL, label).and_then(|()| out.write_all(rest))?,
            None => out.write_all(line)?,
        }
    }
    Ok(())
}

/// One that has an instruction or data.
fn statement(out: &mut impl Write, line: &[u8]) -> io::Result<()> {
    let line = line.trim_ascii_end();
    let (code, comment) = line.split_at(memchr::memmem::find(line, b"//").unwrap_or(line.len()));
    let has_control = code.trim_ascii_start().starts_with(b"[");
    let control_end = code.iter().position(|&byte| byte == b']').filter(|_| has_control);
    let (control, code) = code.split_at(control_end.map_or(0, |end| end + 1));
    paint(out, CONTROL, control)?;

    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.?".contains(byte);
    let (mut awaits_mnemonic, mut is_guard) = (true, false);
    for token in code.chunk_by(|a, b| in_word(a) == in_word(b)) {
        let style = match token {
            [first, ..] if !in_word(first) => {
                awaits_mnemonic |= token.ends_with(b":: ");
                is_guard = token.contains(&b'@');
                Style::new()
            }
            _ if !is_guard && std::mem::take(&mut awaits_mnemonic) => MNEMONIC,
            [b'0'..=b'9', ..] => NUMBER,
            [b'.', b'L', ..] => LABEL,
            _ => OPERAND,
        };
        paint(out, style, token)?;
    }
    paint(out, COMMENT, comment)?;
    writeln!(out)
}

fn paint(out: &mut impl Write, style: Style, text: &[u8]) -> io::Result<()> {
    match text {
        [] => Ok(()),
        _ => write!(out, "{style}{}{style:#}", String::from_utf8_lossy(text)),
    }
}
