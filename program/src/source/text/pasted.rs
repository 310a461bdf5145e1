//! What text picks up on its way through a web page, a document, a pager or a debugger.

use std::ops::Range;

use super::span::Span;

/// `text` with ASCII for a typesetter's spaces, minus signs and quotes, and without invisible
/// characters. What stands in a string is data, and stays.
pub fn with_plain_punctuation(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let (mut opening_quote, mut is_escaped) = (None, false);
    for (at, letter) in text.char_indices() {
        // A word processor's line break, which would otherwise leave the next line in a comment.
        let letter = match letter {
            '\u{85}' | '\u{2028}' | '\u{2029}' if opening_quote.is_none() => {
                if text[at + letter.len_utf8()..].starts_with(['\n', '\r']) { ' ' } else { '\n' }
            }
            _ => letter,
        };
        let is_quoted = match (opening_quote, letter) {
            (Some(_), '\n' | '\r') => false,
            (Some(_), _) if is_escaped => true,
            (Some('"'), _) => letter != '"',
            (Some(_), _) => plain_form(letter) != Some('"'),
            (None, _) => false,
        };
        is_escaped = is_quoted && !is_escaped && letter == '\\';
        if is_quoted {
            plain.push(letter);
            continue;
        }
        plain.extend(plain_form(letter));
        let opens = opening_quote.is_none() && plain_form(letter) == Some('"');
        opening_quote = opens.then_some(letter);
    }
    plain
}

fn plain_form(letter: char) -> Option<char> {
    Some(match letter {
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}' => ' ',
        '\u{2010}'..='\u{2013}' | '\u{2212}' | '\u{ff0d}' => '-',
        '‘' | '’' => '\'',
        '“' | '”' | '„' => '"',
        '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' => return None,
        _ => letter,
    })
}

/// The parts of `text` that only surround the code: line numbers, Markdown's fences, and what a debugger
/// says around instructions.
pub fn margins(text: Span) -> Vec<Range<usize>> {
    let mut margins = line_numbers(text).unwrap_or_default();
    let mut numbers = margins.iter().peekable();
    let others = Vec::from_iter(text.lines().filter_map(|line| {
        let number = numbers.next_if(|number| number.end <= line.range().end);
        let line = line.split_at(number.map_or(0, |it| it.end - line.start)).1.trim_start();
        match line.text.as_bytes().first()? {
            b'`' | b'~' | b'(' | b'D' | b'E' => is_remark(line).then(|| line.range()),
            b'0' | b'=' | b'-' => debugger_prefix(line),
            _ => None,
        }
    }));
    margins.extend(others);
    margins
}

fn is_remark(line: Span) -> bool {
    const DEBUGGERS: [&str; 5] =
        ["(gdb)", "(rocgdb)", "(cuda-gdb)", "Dump of assembler code", "End of assembler dump"];
    let is_debuggers = DEBUGGERS.iter().any(|start| line.text.starts_with(start));
    // Without the end of a comment, the code behind it would be lost.
    is_fence(line) || is_debuggers && !line.text.contains("*/")
}

/// With at most a language's name behind it.
fn is_fence(line: Span) -> bool {
    let (fence, language) = line.trim().split_while(|byte| b"`~".contains(byte));
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "+-_#.".contains(letter);
    fence.text.len() >= 3 && language.trim().text.chars().all(is_in_name)
}

/// `=> 0x7ff0 <blur+16>:` before an AMD instruction. SASS keeps it, and the parser names it, since a
/// branch's target there is an address that means nothing without it.
fn debugger_prefix(line: Span) -> Option<Range<usize>> {
    let rest = behind_debugger_address(line)?.trim_start();
    let (word, _) = rest.split_while(|byte| byte.is_ascii_lowercase() || *byte == b'_');
    (!word.text.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(line.start..rest.start)
}

/// What follows the `0x7ff0:` or `=> 0x7ff0 <blur+16>:` that `line` starts with.
pub fn behind_debugger_address(line: Span<'_>) -> Option<Span<'_>> {
    let line = line.strip_prefix("=>").or(line.strip_prefix("->")).unwrap_or(line).trim_start();
    let rest = line.strip_prefix("0x")?.split_while(u8::is_ascii_hexdigit).1.trim_start();
    match rest.strip_prefix("<") {
        // A C++ name has brackets and colons of its own.
        Some(name) => {
            let ends = |&(at, _): &(usize, &str)| !name.text[at..].starts_with(">::");
            Some(name.split_at(name.text.match_indices(">:").find(ends)?.0 + ">:".len()).1)
        }
        None => rest.strip_prefix(":"),
    }
}

/// The number of each line, if all have one and they count up.
fn line_numbers(text: Span) -> Option<Vec<Range<usize>>> {
    let (mut margins, mut last, mut could_be_data) = (Vec::new(), None, true);
    let lines = text.lines().map(Span::trim).zip(0u32..);
    for (line, index) in lines.filter(|(line, _)| !line.text.is_empty() && !is_fence(*line)) {
        let (digits, rest) = line.split_while(u8::is_ascii_digit);
        let number: u32 = digits.text.parse().ok().filter(|_| !digits.text.starts_with('0'))?;
        let marked =
            ["|", "│", ". ", ") "].iter().find_map(|it| rest.trim_start().strip_prefix(it));
        let code = marked.unwrap_or(rest).trim_start();
        let gap = rest.split_at(code.start - rest.start).0.text;
        // A blank line may have a number or go without.
        let follows = |(before, at)| number > before && number - before <= index - at;
        let is_code = gap.is_empty() && !code.text.is_empty() || code.text.starts_with([':', '<']);
        if is_code || !last.replace((number, index)).is_none_or(follows) {
            return None;
        }
        let is_set_off = marked.is_some() || index > 0 && gap != " " && !code.text.contains(gap);
        let word = code.split_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').0.text;
        let is_number = word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'x');
        could_be_data &= code.is_at_end() || is_number && !word.is_empty() && !is_set_off;
        margins.push(line.start..code.start);
    }
    (!could_be_data).then_some(margins)
}
