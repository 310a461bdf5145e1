//! Errors and warnings on standard error, with a caret where they concern a place in text.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::Write;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet, Title};
use gpuisa_program::Diagnostic;
use gpuisa_program::source::limits::ERRORS;
use gpuisa_program::source::text::{Source, Span};

use crate::failure::Failure;
use crate::terminal::{masked, printable};

/// Shows an error that has no place in text.
pub fn error(message: impl Display) {
    show(&[Group::with_title(Level::ERROR.primary_title(printable(&message.to_string())))], "");
}

/// Shows a warning that has no place in text.
pub fn warning(message: impl Display) {
    show(&[Group::with_title(Level::WARNING.primary_title(printable(&message.to_string())))], "");
}

/// Shows what is no fault, but worth knowing.
pub fn note(message: impl Display) {
    show(&[Group::with_title(Level::NOTE.primary_title(printable(&message.to_string())))], "");
}

/// Shows `diagnostics` in the order of the text, and fails if any is an error.
pub fn report(source: &Source, mut diagnostics: Vec<Diagnostic>) -> Result<(), Failure> {
    diagnostics.sort_by_key(|diagnostic| diagnostic.place.start);
    let mut counts = [0; 2];
    diagnostics.retain(|diagnostic| {
        let count = &mut counts[usize::from(diagnostic.is_error)];
        *count += 1;
        *count <= if diagnostic.is_error { ERRORS } else { Diagnostic::MOST_WARNINGS }
    });
    draw(source, &diagnostics, |groups| show(groups, "\n"));
    let [warnings, errors] = counts;
    if warnings > Diagnostic::MOST_WARNINGS {
        warning(format_args!(
            "{} more warnings are not shown",
            warnings - Diagnostic::MOST_WARNINGS
        ));
    }
    if errors > ERRORS {
        error(format_args!("there are more errors than these {ERRORS}"));
    }
    if errors == 0 { Ok(()) } else { Err(Failure::Reported) }
}

/// Gives `show` the picture of each of `sorted`, with its calls and its note.
pub fn draw(source: &Source, sorted: &[Diagnostic], mut show: impl FnMut(&[Group])) {
    let pictures = |title: Title<'static>, places: &[Place]| {
        let calls = places[1..]
            .iter()
            .map(|call| picture(Level::NOTE.secondary_title(call.remark()), call));
        Vec::from_iter([picture(title, &places[0])].into_iter().chain(calls))
    };
    // One walk through the text finds the lines of all notes.
    let mut notes = Vec::from_iter(
        sorted.iter().enumerate().filter_map(|(index, it)| Some((index, *it.note.clone()?))),
    );
    notes.sort_by_key(|(_, note)| note.place.start);
    let (owners, notes): (Vec<_>, Vec<_>) = notes.into_iter().unzip();
    let (mut owners, mut drawn) = (owners.into_iter(), HashMap::new());
    for_each_place(source, &notes, |note, places| {
        drawn.insert(
            owners.next(),
            pictures(Level::NOTE.secondary_title(printable(&note.message)), places),
        );
    });
    let mut indices = 0..;
    for_each_place(source, sorted, |diagnostic, places| {
        let level = if diagnostic.is_error { Level::ERROR } else { Level::WARNING };
        let mut groups = pictures(level.primary_title(printable(&diagnostic.message)), places);
        groups.extend(drawn.remove(&indices.next()).into_iter().flatten());
        show(&groups);
    });
}

/// Some bytes of a line.
pub struct Place<'a> {
    pub file: &'a str,
    pub number: usize,
    pub line: &'a str,
    pub columns: Range<usize>,
    /// How many calls between this one and the place before it are not shown.
    skipped: usize,
}

impl Place<'_> {
    /// What is said of a call.
    pub fn remark(&self) -> String {
        match self.skipped {
            0 => "called from here".into(),
            count => format!("called from here, through {count} more calls"),
        }
    }
}

/// Calls `visit` with each of `sorted`, its place, and each call that led there.
pub fn for_each_place(
    source: &Source,
    sorted: &[Diagnostic],
    mut visit: impl FnMut(&Diagnostic, &[Place]),
) {
    let mut pending = sorted.iter().peekable();
    let mut lines = source.whole().lines().zip(1..);
    while let Some((line, number)) = pending.peek().and_then(|_| lines.next()) {
        let column = |at: usize| line.text.floor_char_boundary(at.saturating_sub(line.start));
        while let Some(next) = pending.next_if(|next| next.place.start <= line.range().end) {
            let (file, columns) = (&source.name, column(next.place.start)..column(next.place.end));
            match &next.within {
                Some((origin, columns)) => visit(next, &calls(origin, columns.clone())),
                None => {
                    visit(next, &[Place { file, number, line: line.text, columns, skipped: 0 }])
                }
            }
        }
    }
}

/// A recursion shows once.
fn calls(origin: &gpuisa_program::Origin, columns: Range<usize>) -> Vec<Place<'_>> {
    let (mut places, mut skipped) = (Vec::<Place>::new(), 0);
    for call in origin.calls() {
        let (file, number, line) = (&*call.file, call.number, &*call.text);
        if places.iter().skip(1).any(|shown| (shown.file, shown.number) == (file, number)) {
            skipped += 1;
            continue;
        }
        let statement = Span::new(line).trim_start().without_comment().range();
        let columns = if places.is_empty() { columns.clone() } else { statement };
        places.push(Place { file, number, line, columns, skipped: std::mem::take(&mut skipped) });
    }
    places
}

fn picture<'a>(title: Title<'a>, Place { file, number, line, columns, .. }: &Place) -> Group<'a> {
    /// Further to the right, a place gets no picture of its line.
    const WIDEST_LINE: usize = 4096;
    if columns.end > WIDEST_LINE {
        let column = line[..columns.start].chars().count() + 1;
        return title.element(Origin::path(printable(file)).line(*number).char_column(column));
    }
    let line = masked(&line[..line.floor_char_boundary(WIDEST_LINE)]);
    let snippet = Snippet::source(line).path(printable(file)).line_start(*number);
    title.element(snippet.annotation(AnnotationKind::Primary.span(columns.clone())))
}

fn show(groups: &[Group], gap: &str) {
    let text = Renderer::styled().render(groups);
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{text}{gap}");
}
