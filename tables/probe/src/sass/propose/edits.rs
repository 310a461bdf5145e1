//! Edits to the text of the spec. They name its lines as they were read, and are made all at once.

use std::collections::BTreeMap;

use gpuisa_spec_compiler::sass::split_ranges;
use gpuisa_spec_compiler::source::{Line, Sources};

pub struct Edits<'a> {
    /// Each file's lines, with their ends. An edit changes the text of one, and never their number.
    files: BTreeMap<String, Vec<String>>,
    architecture: &'a str,
}

impl<'a> Edits<'a> {
    pub fn new(sources: &Sources, architecture: &'a str) -> Self {
        let lines = |text: &String| text.split_inclusive('\n').map(str::to_owned).collect();
        let files = sources.0.iter().map(|(name, text)| (name.clone(), lines(text))).collect();
        Self { files, architecture }
    }

    pub fn apply(self) -> Sources {
        Sources(self.files.into_iter().map(|(name, lines)| (name, lines.concat())).collect())
    }

    /// Makes `line` hold for the architecture.
    pub fn include(&mut self, line: &Line) {
        let name = self.architecture;
        self.change_ranges(line, |ranges| {
            let has_only_exceptions = ranges.iter().all(|range| range.starts_with('!'));
            ranges.retain(|range| range.strip_prefix('!') != Some(name));
            if has_only_exceptions && !ranges.is_empty() {
                ranges.insert(0, "..".into());
            }
            ranges.extend((!ranges.is_empty()).then(|| name.to_owned()));
        });
    }

    /// Makes `line` hold for the architecture no longer.
    pub fn exclude(&mut self, line: &Line) {
        let name = self.architecture;
        self.change_ranges(line, |ranges| ranges.push(format!("!{name}")));
    }

    fn change_ranges(&mut self, line: &Line, change: impl FnOnce(&mut Vec<String>)) {
        let old = split_ranges(line).1.unwrap_or_default();
        let mut ranges = old.split(',').filter(|it| !it.is_empty()).map(str::to_owned).collect();
        change(&mut ranges);
        let text = self.end(line, line.indent > 0);
        let (code, comment) = text.split_at(text.find(['#', '\n']).unwrap_or(text.len()));
        let code = code.trim_end().strip_suffix(old).unwrap_or(code).trim_end();
        let gap = if comment.starts_with('#') { "  " } else { "" };
        *text = format!("{}{gap}{comment}", format!("{code}  {}", ranges.join(",")).trim_end());
    }

    pub fn insert_behind(&mut self, line: &Line, text: String) {
        *self.end(line, line.indent > 0) += &text;
    }

    pub fn insert_behind_block(&mut self, heading: &Line, text: String) {
        *self.end(heading, true) += &text;
    }

    pub fn append(&mut self, file: &str, text: String) {
        self.files.entry(file.into()).or_default().push(text);
    }

    /// The text of `line`, or of the last of the further indented lines below it.
    fn end(&mut self, line: &Line, takes_indented: bool) -> &mut String {
        let place = line.place.strip_prefix("spec/").and_then(|it| it.rsplit_once(':'));
        let (file, number) = place.expect("a place is a file and a line");
        let lines = self.files.get_mut(file).expect("the line was read from these files");
        let first = number.parse::<usize>().expect("a line has a number") - 1;
        let is_inside = |text: &String| text.len() - text.trim_start().len() > line.indent;
        let below = lines.iter().enumerate().skip(first + 1).filter(|(_, text)| *text != "\n");
        let last = below.take_while(|(_, text)| takes_indented && is_inside(text)).last();
        let last = last.map_or(first, |(index, _)| index);
        &mut lines[last]
    }
}
