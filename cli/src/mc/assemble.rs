//! Text in, and the same statements out as llvm-mc spells them.

use std::collections::HashMap;

use anyhow::Result;
use gpuisa::Target;
use gpuisa_program::Diagnostic;
use gpuisa_program::object::Options;
use gpuisa_program::source::text::blank_blocks;
use gpuisa_program::source::text::{Source, Span};
use gpuisa_program::source::{Assembly, Chunk, Setting, Statement, assemble, is_name};

use super::printing::Page;

pub fn run(source: &Source, target: Target, page: &mut Page) -> Result<Vec<Diagnostic>> {
    let mut setting = Setting::new(Options::of(target));
    // Tests of errors have thousands, and the bytes in their comments are what is to be checked.
    (setting.reads_listings, setting.most_errors) = (false, usize::MAX);
    let Assembly { chunks, mut diagnostics, .. } = assemble(source, setting)?;
    let code: HashMap<_, _> =
        chunks.iter().flat_map(Chunk::lines).map(|(it, bytes)| (it.position(), bytes)).collect();
    diagnostics.sort_by_key(|diagnostic| diagnostic.place.start);
    let mut errors =
        diagnostics.iter().filter(|it| it.is_error).map(|it| it.place.start).peekable();

    let text = blank_blocks(source.whole()).0;
    for line in Span::new(&text).lines() {
        if std::iter::from_fn(|| errors.next_if(|&at| at <= line.range().end)).count() != 0 {
            continue;
        }
        if source.whole().text[line.range()].trim().is_empty() {
            page.text.push('\n');
        }
        let mut statement = Statement::read(line);
        while let Some(Statement::Label { name, rest }) = statement {
            page.text += &format!("{}:\n", name.text);
            statement = Statement::read(rest);
        }
        match statement {
            Some(Statement::Instruction(span)) => {
                match code.get(&span.start).map(|bytes| gpuisa::decode(target, bytes)) {
                    Some(Ok(instruction)) => {
                        let last = span.without_comment().text.rsplit([' ', '\t', ',']).next();
                        let label = last.filter(|&last| {
                            instruction.branch_target(0).is_some() && is_name(last)
                        });
                        page.instruction(&instruction, label);
                    }
                    _ => page.directive(span.without_comment().text, "", ' '),
                }
            }
            Some(Statement::Directive { name, arguments }) => {
                page.directive(name.text, arguments.without_comment().text, '\t')
            }
            Some(Statement::Assignment { name, value }) => {
                page.text +=
                    &format!("{} = {}\n", name.text, value.without_comment().trim_start().text);
            }
            _ => {}
        }
    }
    Ok(diagnostics)
}
