//! Errors and warnings on standard error, with a caret where they concern a place in text.

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use gpuisa_program::Diagnostic;
use gpuisa_program::source::limits::ERRORS;
use gpuisa_program::source::text::Source;

use crate::failure::Failure;
use crate::terminal::{masked, printable};

/// The warnings that are shown.
const WARNINGS: usize = 100;

/// Shows an error that has no place in text.
pub fn error(message: impl Display) {
    show(Group::with_title(Level::ERROR.primary_title(printable(&message.to_string()))), "");
}

/// Shows a warning that has no place in text.
pub fn warning(message: impl Display) {
    show(Group::with_title(Level::WARNING.primary_title(printable(&message.to_string()))), "");
}

/// Shows what is no fault, but worth knowing.
pub fn note(message: impl Display) {
    show(Group::with_title(Level::NOTE.primary_title(printable(&message.to_string()))), "");
}

/// Shows `diagnostics` in the order of the text, and fails if any is an error.
pub fn report(source: &Source, mut diagnostics: Vec<Diagnostic>) -> Result<(), Failure> {
    /// Further to the right, a place gets no picture of its line.
    const WIDEST_LINE: usize = 4096;
    diagnostics.sort_by_key(|diagnostic| diagnostic.place.start);
    let mut counts = [0; 2];
    diagnostics.retain(|diagnostic| {
        let count = &mut counts[usize::from(diagnostic.is_error)];
        *count += 1;
        *count <= if diagnostic.is_error { ERRORS } else { WARNINGS }
    });
    for_each_line(source, &diagnostics, |diagnostic, line, number, columns| {
        let level = if diagnostic.is_error { Level::ERROR } else { Level::WARNING };
        let title = level.primary_title(printable(&diagnostic.message));
        if columns.end > WIDEST_LINE {
            let column = line[..columns.start].chars().count() + 1;
            return show(
                title.element(Origin::path(&source.name).line(number).char_column(column)),
                "\n",
            );
        }
        let line = masked(&line[..line.floor_char_boundary(WIDEST_LINE)]);
        let snippet = Snippet::source(line).path(&source.name).line_start(number);
        show(title.element(snippet.annotation(AnnotationKind::Primary.span(columns))), "\n");
    });
    let [warnings, errors] = counts;
    if warnings > WARNINGS {
        warning(format_args!("{} more warnings are not shown", warnings - WARNINGS));
    }
    if errors > ERRORS {
        error(format_args!("there are more errors than these {ERRORS}"));
    }
    if errors == 0 { Ok(()) } else { Err(Failure::Reported) }
}

/// Calls `visit` with each of `sorted`, its line, that line's number, and its bytes in that line.
pub fn for_each_line(
    source: &Source,
    sorted: &[Diagnostic],
    mut visit: impl FnMut(&Diagnostic, &str, usize, Range<usize>),
) {
    let mut pending = sorted.iter().peekable();
    let mut lines = source.whole().lines().zip(1..);
    while let Some((line, number)) = pending.peek().and_then(|_| lines.next()) {
        let column = |at: usize| line.text.floor_char_boundary(at.saturating_sub(line.start));
        while let Some(next) = pending.next_if(|next| next.place.start <= line.range().end) {
            visit(next, line.text, number, column(next.place.start)..column(next.place.end));
        }
    }
}

fn show(group: Group, gap: &str) {
    let text = Renderer::styled().render(&[group]);
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{text}{gap}");
}
