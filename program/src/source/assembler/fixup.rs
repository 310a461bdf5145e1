//! Fills in what waited until every symbol was known, or leaves it to a linker.

use gpuisa::Vendor;
use object::elf::{STB_LOCAL, STB_WEAK};

use super::Assembler;
use super::deferred::{Fixup, Job, Unlinked};
use crate::Diagnostic;
use crate::model::spell::literal_size;
use crate::model::{Half, Place};
use crate::object::amd::RelocationKind;
use crate::object::amd::write::is_edge;
use crate::source::data::fitted;
use crate::source::instruction::Context;
use crate::source::no_ops::Site;
use crate::source::reference::{Link, Referent, Use};
use crate::source::scope::{Found, Scope, Unknown};
use crate::source::setting::Output;
use crate::source::statement::is_temporary;
use crate::source::text::{Kept, Span};
use crate::source::value::{Anchor, Reference, Value};

const NEEDS_LINKER: &str = "an address needs a linker here: write the distance between two labels";
const TOO_LATE: &str = "the symbols in this statement must be defined before it";
const IN_ANOTHER_SECTION: &str = "this symbol is in another section: this needs a linker";

impl Assembler<'_> {
    /// Has the next `size` bytes made from `text` at the end.
    pub(super) fn defer(&mut self, job: Job, text: Kept, size: usize) {
        let (here, chunk, start) =
            (self.here(), self.sections.current, self.sections.chunk().code.len());
        self.fixups.push(Fixup { job, text, here, chunk, room: start..start + size });
        self.symbols.deferred = self.step;
    }

    pub(super) fn fix_up(&mut self, fixup: &Fixup) -> Result<(), Diagnostic> {
        let (text, locate) = (fixup.text.span(), |fault| fixup.text.locate(fault));
        let bytes = match &fixup.job {
            Job::Instruction(context) => self.late_instruction(fixup, context).map_err(locate)?,
            Job::Integer => self.late_integer(fixup).map_err(locate)?,
            Job::Block(block, fields) => self.late_block(fixup, *block, fields)?,
            Job::Size(symbol) => {
                let size = self.symbols.scope(fixup.here).number(text).map_err(locate)?;
                let negative = |_| fixup.text.error("a size cannot be negative");
                self.symbols.entries[*symbol].attributes.size =
                    Some(size.try_into().map_err(negative)?);
                return Ok(());
            }
        };
        match self.sections.chunks[fixup.chunk].code.get_mut(fixup.room.clone()) {
            Some(room) if room.len() == bytes.len() => room.copy_from_slice(&bytes),
            _ => return Err(fixup.text.error(TOO_LATE)),
        }
        Ok(())
    }

    /// Only a name that nothing else explains is taken for another file's.
    fn with_externals<T>(
        &self,
        fixup: &Fixup,
        read: impl Fn(&Scope) -> Result<T, Diagnostic>,
    ) -> Result<(T, Scope<'_>), Diagnostic> {
        let scope = self.symbols.scope(fixup.here);
        read(&scope).map(|made| (made, scope.clone())).or_else(|fault| {
            let scope = scope.where_unknown(Unknown::IsExternal);
            let made = (self.setting.output != Output::Raw).then(|| read(&scope).ok()).flatten();
            Ok((made.ok_or(fault)?, scope))
        })
    }

    fn late_integer(&mut self, fixup: &Fixup) -> Result<Vec<u8>, Diagnostic> {
        let (text, size) = (fixup.text.span(), fixup.room.len());
        let number = match self.with_externals(fixup, |scope| scope.value(text))?.0 {
            Value::Constant(number) => number,
            Value::Distance(number) => {
                self.sections.chunks[fixup.chunk].patch.is_rigid = true;
                number
            }
            Value::Reference(reference) => {
                let plain = if reference.from.is_some() {
                    RelocationKind::distance
                } else {
                    RelocationKind::address
                };
                let kind =
                    Some(reference.kind.unwrap_or(plain(size))).filter(|it| it.size() <= size);
                let linked = match kind.filter(|_| self.setting.patch.is_none()) {
                    Some(kind) => self.link(fixup.chunk, fixup.here.place, kind, reference),
                    None => Err(NEEDS_LINKER.into()),
                };
                linked.map_err(|why| Diagnostic::error(text, why))?
            }
        };
        Ok(fitted(number, size, text)?[..size].into())
    }

    fn late_instruction(
        &mut self,
        fixup: &Fixup,
        context: &Context,
    ) -> Result<Vec<u8>, Diagnostic> {
        let (text, place, target) = (fixup.text.span(), fixup.here.place, context.target);
        let code_in = |scope: &Scope| {
            let mut code = Vec::new();
            context.append(text, scope, &mut code).map(|_| code)
        };
        let (mut code, scope) = self.with_externals(fixup, code_in)?;
        let (is_patch, found) = (self.setting.patch.is_some(), scope.found());
        // The layout of a patch puts in its own no-ops.
        let has_erratum = !is_patch && context.brings_erratum(&code, scope.version());
        let decoded = gpuisa::decode(target, &code).ok();
        let is_short_branch =
            code.len() == 4 && decoded.is_some_and(|it| it.branch_target(0).is_some());
        match found {
            // An earlier number would be its distance, and a later one has been taken for its target.
            Found::Numbers if is_short_branch && context.listed.is_none() => {
                return Err(Diagnostic::error(text, TOO_LATE));
            }
            Found::Numbers | Found::Guess => {}
            Found::Distance => self.sections.chunks[fixup.chunk].patch.is_rigid = true,
            Found::Unlinkable(why, expression) => {
                return Err(Diagnostic::error(text.find(expression), why));
            }
            Found::Reference(reference, expression) => {
                let used = match is_short_branch && reference.kind.is_none() {
                    true => Some(Use::Branch),
                    false => {
                        Use::find(target, reference.kind, text.find(expression), &scope, code_in)?
                    }
                };
                let linked = match used {
                    Some(used) if is_patch => self.link_in_patch(fixup, reference, used),
                    Some(Use::Literal(_, kind)) => {
                        let offset = code.len() - decoded.as_ref().map_or(0, literal_size);
                        self.link_literal(
                            fixup.chunk,
                            place.plus(offset as i64),
                            kind,
                            reference,
                            &mut code[offset..],
                        )
                    }
                    Some(used) => self.link_branch(fixup.chunk, place, reference, used, &mut code),
                    None => Ok(()),
                };
                linked.map_err(|why| Diagnostic::error(text.find(expression), why))?;
            }
        }
        if has_erratum {
            let (place, step, offset) = (fixup.text.place(), fixup.here.step, fixup.room.start);
            self.needs.lacking.push((Site { place, step, target, chunk: fixup.chunk, offset }, 1));
        }
        Ok(code)
    }

    fn link_in_patch(
        &mut self,
        fixup: &Fixup,
        reference: Reference,
        used: Use,
    ) -> Result<(), String> {
        let to = match reference.anchor {
            Anchor::Label(label, _) if reference.from.is_none() => Referent::Label(label),
            Anchor::InFile(named) if reference.from.is_none() => Referent::InFile(named),
            _ => return Err("only a number can be added to this symbol".into()),
        };
        let link = Link { to, addend: reference.addend, used };
        self.sections.chunks[fixup.chunk].patch.links.push((fixup.room.start, link));
        Ok(())
    }

    fn link_literal(
        &mut self,
        chunk: usize,
        site: Place,
        kind: RelocationKind,
        reference: Reference,
        literal: &mut [u8],
    ) -> Result<(), String> {
        let is_address =
            reference.is_minuend && reference.kind.is_none() && reference.from.is_none();
        let kind = if is_address { RelocationKind::address(kind.size()) } else { kind };
        let value = self.link(chunk, site, kind, reference)?;
        literal.copy_from_slice(&value.to_le_bytes()[..literal.len()]);
        Ok(())
    }

    /// `code` is at `place`, and holds the address already if that is in its section.
    fn link_branch(
        &mut self,
        chunk: usize,
        place: Place,
        reference: Reference,
        used: Use,
        code: &mut [u8],
    ) -> Result<(), String> {
        let is_known = reference.within(place.section).is_some();
        match used {
            _ if is_known && (code.len() != 4 || !self.may_be_replaced(reference.anchor)) => {}
            _ if matches!(reference.anchor, Anchor::External(_)) => {
                return Err("unknown symbol".into());
            }
            Use::Branch
                if code.len() == 4
                    && reference.from.is_none()
                    && self.setting.output != Output::Raw =>
            {
                self.link(chunk, place, RelocationKind::branch(), reference)?;
                code[..2].fill(0xff);
            }
            _ => return Err(IN_ANOTHER_SECTION.into()),
        }
        Ok(())
    }

    /// What the bits at `site` hold of `reference`: what a linker would fill in, or 0 and a relocation.
    pub(super) fn link(
        &mut self,
        chunk: usize,
        site: Place,
        kind: RelocationKind,
        reference: Reference,
    ) -> Result<i64, String> {
        let Reference { anchor, mut addend, from, .. } = reference;
        match from {
            Some(section) if section == site.section && reference.kind.is_none() => {
                addend = addend.wrapping_add(site.address as i64)
            }
            Some(_) => return Err(
                "only an address of this section can be taken away, and from one without a suffix"
                    .into(),
            ),
            None => {}
        }
        // llvm-mc leaves all that has a suffix to the linker.
        let is_left = self.may_be_replaced(anchor)
            || self.setting.output == Output::Object && reference.kind.is_some();
        match anchor {
            Anchor::Label(label, _)
                if label.section == site.section && kind.is_distance() && !is_left =>
            {
                let distance =
                    (label.address.wrapping_sub(site.address) as i64).wrapping_add(addend);
                let is_cut = kind.size() == 4
                    && kind.field().half == Half::Whole
                    && i32::try_from(distance).is_err();
                return if is_cut {
                    Err(format!("{distance} does not fit 32 bits"))
                } else {
                    Ok(kind.field().half.of(distance))
                };
            }
            _ if self.setting.output != Output::Raw => {}
            _ if kind.is_distance() => return Err(IN_ANOTHER_SECTION.into()),
            _ if reference.kind.is_some() => {
                return Err("this needs a linker: only @rel32 and @rel64 are resolved".into());
            }
            _ => return Err(NEEDS_LINKER.into()),
        }
        if self.symbols.target.is_some_and(|target| target.vendor() == Vendor::Nvidia) {
            return Err(NEEDS_LINKER.into());
        }
        self.ensure_linkable(anchor)?;
        self.unlinked.push(Unlinked { chunk, offset: site.address, kind, anchor, addend });
        Ok(0)
    }

    fn ensure_linkable(&self, anchor: Anchor) -> Result<(), String> {
        let Anchor::External(number) = anchor else { return Ok(()) };
        let name = self.symbols.external(number);
        let attributes = self.symbols.number(&name).map(|it| self.symbols.entries[it].attributes);
        let is_placed =
            attributes.is_some_and(|it| it.allocation.is_some() || it.binding == Some(STB_WEAK));
        match self.setting.output {
            Output::Loadable if !is_placed && !is_edge(&name) => Err(format!(
                "`{}` is not defined, and a loadable file is not linked to any other",
                name.escape_debug()
            )),
            _ => Ok(()),
        }
    }

    /// Whether a linker may bind its symbol to another file's.
    fn may_be_replaced(&self, anchor: Anchor) -> bool {
        let is_global = |symbol: usize| {
            self.symbols.entries[symbol].attributes.binding.is_some_and(|it| it != STB_LOCAL)
        };
        self.setting.output == Output::Object
            && matches!(anchor, Anchor::Label(_, Some(symbol)) if is_global(symbol))
    }

    /// Whether its symbol will be in no file.
    pub(super) fn is_temporary(&self, anchor: Anchor) -> bool {
        match anchor {
            Anchor::Label(_, symbol) => {
                symbol.is_none_or(|it| is_temporary(&self.symbols.entries[it].name))
            }
            _ => false,
        }
    }
}

impl Span<'_> {
    /// The part of it that is at `part`, or else all of it.
    fn find(self, part: *const str) -> Self {
        let start = part.addr().wrapping_sub(self.text.as_ptr().addr());
        let end = start.saturating_add((part as *const [u8]).len());
        self.text.get(start..end).map_or(self, |it| self.part(it))
    }
}
