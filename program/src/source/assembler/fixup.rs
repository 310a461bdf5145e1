//! The statements that wait until every symbol is known.

use super::Assembler;
use super::emitter::{Emit, Fixup};
use crate::Diagnostic;
use crate::source::instruction::Made;
use crate::source::no_ops::Site;
use crate::source::reference::Link;
use crate::source::scope::{Mentions, Scope};
use crate::source::text::Span;

impl<'a> Assembler<'a> {
    /// `None` if only the fix-up can tell what is wrong.
    #[inline]
    pub(super) fn emit(&mut self, emit: Emit, text: Span<'a>) -> Result<Option<Made>, Diagnostic> {
        let ((section, address), chunk) = (self.here(), self.sections.current);
        let (scope, code) =
            (self.symbols.scope(text, section, address), &mut self.sections.chunk().code);
        let start = code.len();
        let outcome = emit.append(text, &scope, code);
        let may_move = self.setting.patch.is_some() && scope.mentions() != Mentions::None;
        if !may_move && (outcome.is_ok() || !scope.missed()) {
            return outcome.map(Some);
        }
        code.truncate(start);
        let made = emit.append(text, &scope.with_stand_ins(), code).ok();
        self.fixups.push(Fixup { emit, text, chunk, room: start..code.len() });
        Ok(made)
    }

    pub(super) fn fix_up(&mut self, fixup: Fixup) -> Result<(), Diagnostic> {
        let Fixup { emit, text, chunk: index, room } = fixup;
        let (chunk, mut bytes) = (&mut self.sections.chunks[index], Vec::new());
        let address = chunk.address.wrapping_add(room.start as u64);
        let (scope, is_patch) =
            (self.symbols.scope(text, chunk.section, address), self.setting.patch.is_some());
        let outcome = emit.append(text, &scope, &mut bytes);
        let link = match (emit, scope.mentions()) {
            (Emit::Instruction(context), Mentions::One(_, kind)) if is_patch || kind.is_some() => {
                let append = |scope: &Scope, code: &mut _| emit.append(text, scope, code).map(drop);
                Link::read(context.target, text, &scope, append)?
            }
            _ => None,
        };
        match link {
            Some((link, code)) if is_patch => {
                bytes = code;
                chunk.patch.links.push((room.start, link));
            }
            Some((link, code)) => bytes = link.resolve(code, chunk.section, address, text)?,
            None => {
                outcome?;
                chunk.patch.is_rigid |= scope.mentions() == Mentions::Several;
            }
        }
        if bytes.len() != room.len() {
            return Err(Diagnostic::error(
                text,
                "the symbols in this statement must be defined before it",
            ));
        }
        // The layout of a patch puts in its own no-ops.
        if let Emit::Instruction(context) = emit
            && !is_patch
            && context.brings_erratum(&bytes, scope.version())
        {
            let (place, target, offset) = (text.range(), context.target, room.start);
            self.needs.lacking.push((Site { place, target, chunk: index, offset }, 1));
        }
        chunk.code[room].copy_from_slice(&bytes);
        Ok(())
    }
}
