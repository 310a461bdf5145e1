//! The statements of a text, as llvm-mc spells them.

use gpuisa::Target;
use gpuisa_program::source::text::Span;
use gpuisa_program::source::{Assembly, Statement, is_name};

use super::printing::Page;

pub fn print(assembly: &Assembly, target: Target, page: &mut Page) {
    page.text += &assembly.printed;
    for (text, code) in assembly.statements() {
        let instruction = code.and_then(|bytes| gpuisa::decode(target, bytes).ok());
        match Statement::read(Span::new(text)) {
            Some(Statement::Label { name, rest }) if rest.text.is_empty() => {
                page.text += &format!("{}:\n", name.text)
            }
            Some(Statement::Instruction(_)) if let Some(instruction) = instruction => {
                let last = text.rsplit([' ', '\t', ',']).next();
                let label =
                    last.filter(|&last| instruction.branch_target(0).is_some() && is_name(last));
                page.instruction(&instruction, label);
            }
            Some(Statement::Instruction(_)) if code.is_some() => page.directive(text, "", ' '),
            Some(Statement::Directive { name, arguments }) => {
                page.directive(name.text, arguments.text, '\t')
            }
            Some(Statement::Assignment { name, value }) => {
                page.text += &format!("{} = {}\n", name.text, value.trim_start().text)
            }
            _ => page.text += &format!("{text}\n"),
        }
    }
}
