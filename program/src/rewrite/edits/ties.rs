//! Turns a new instruction into a line: finds what it refers to, and whether that is what its old self did.

use gpuisa::amd::op;
use gpuisa::patch::Patcher;
use gpuisa::{ErrorKind, Instruction, Target, Value, Vendor};

use super::goals::Resolver;
use super::written::Written;
use crate::Diagnostic;
use crate::model::{Format, Half, Named, Place, Relocation, Step, spell};
use crate::object::amd::RelocationKind;
use crate::rewrite::passage::{Base, Goal, Line, Tie};
use crate::source::{Link, Use, shows_relocation};

/// Why a line is refused.
type Fault = String;

/// A new instruction, beside its old self.
struct Pair<'a> {
    chunk: usize,
    section: usize,
    target: Target,
    written: &'a Written<'a, 'a>,
    new: Instruction,
    /// The old instruction that it is.
    old: Option<Step<'a>>,
}

impl Resolver<'_, '_> {
    /// `is_copy` tells that another line has the claim to the old instruction.
    pub fn line(
        &mut self,
        chunk: usize,
        home: Place,
        written: &Written,
        is_copy: bool,
    ) -> Result<Line<'static>, Diagnostic> {
        let (section, model) = (home.section, written.model);
        let place = model.map_or(home, |model| Place { section, address: model.address });
        let target = self.known.module.target_at(place);
        let is_data =
            self.known.module.sections[section].part_at(place.address).is_some_and(|it| it.is_data);
        let new = gpuisa::decode(target, written.code).ok().filter(|_| !is_data || model.is_none());
        let is_same = |old: &Step| {
            old.bytes == written.code
                || old.scan.zip(new).is_some_and(|(old, new)| old.opcode == new.opcode())
        };
        let old = model.filter(|old| !is_copy && is_same(old));
        let mut line = Line::new(written.code.to_vec());
        (line.origin, line.is_rigid) =
            (old.map(|it| it.address), self.chunks[chunk].patch.is_rigid);

        line.stands_for = model.filter(|_| !is_copy).map(|it| it.address);

        let fault = |message: String| Diagnostic::at(written.text.clone(), message);
        let is_cut_short =
            gpuisa::scan(target, written.code).is_err_and(|it| it.kind() == ErrorKind::Truncated);
        if is_cut_short && model.is_none_or(|it| !is_data && it.bytes != written.code) {
            return Err(fault("this instruction is cut short, and would take in the next".into()));
        }
        let mut means_the_same = true;
        if let Some(new) = new {
            let pair = Pair { chunk, section, target, written, new, old };
            let tie = match written.link {
                Some(link) => self.linked(&pair, link, line.code.to_mut()),
                None => self.numbered(&pair, is_copy).map(|tie| tie.map(|tie| (tie, false))),
            };
            let tie = tie.map_err(fault)?;
            means_the_same = tie.as_ref().is_none_or(|&(_, is_as_before)| is_as_before);
            line.tie = tie.map(|(tie, _)| tie.into());
        }
        line.is_kept = means_the_same && old.is_some_and(|old| *old.bytes == *line.code);
        Ok(line)
    }

    /// For an instruction that names a place. Its stand-in gives way to the old bits, so that it can be
    /// compared. With the tie comes whether it leads where the old one did.
    fn linked(
        &mut self,
        pair: &Pair,
        link: Link,
        code: &mut [u8],
    ) -> Result<Option<(Tie, bool)>, Fault> {
        let old =
            pair.old.and_then(|old| Some((old, gpuisa::decode(pair.target, old.bytes).ok()?)));
        if let Some((old, instruction)) = old {
            restore(code, link.used, old, &instruction);
        }
        let named = self.old_name(link.to);
        let relocation =
            pair.old.and_then(|old| self.known.relocations_in(pair.section, &old).next());
        if relocation
            .zip(named)
            .is_some_and(|(relocation, named)| self.is_relocation(relocation, named, link, code))
        {
            return Ok(None);
        }
        let place = pair.old.map(|old| Place { section: pair.section, address: old.address });
        let reference = place.and_then(|place| self.known.operands(place).first());
        let (operand, kind) = match link.used {
            Use::Branch => {
                let to =
                    self.goal(link.to, link.addend).filter(|to| self.is_fixed(to, pair.section));
                let to =
                    self.landing(to.ok_or("only a linker can aim a branch at this symbol")?)?;
                let was = pair.old.and_then(|old| old.branch_target(pair.target));
                return Ok(Some((
                    Tie::Branch(to),
                    was.is_some_and(|was| self.leads_to(link, to, was)),
                )));
            }
            Use::Address(operand) => {
                let to =
                    self.goal(link.to, link.addend).filter(|to| self.is_fixed(to, pair.section));
                let to = to.ok_or("only a linker knows the address of this symbol")?;
                return Ok(Some((
                    Tie::Operand { operand, half: Half::Whole, to, from: Base::Zero, addend: 0 },
                    false,
                )));
            }
            Use::Literal(operand, kind) => (operand, kind),
        };

        // An addend as the listing had it makes up for the bytes that were between the program counter and
        // the literal. Any other is the author's, and counts as it does in llvm-mc.
        let model = pair.written.model.filter(|_| kind.field().is_relative);
        let literal = model.map(|model| model.end().wrapping_sub(kind.size() as u64));
        let base = model.and_then(|model| {
            self.known.base(Place { section: pair.section, address: model.address })
        });
        let listed_addend = reference.map(|it| {
            let distance =
                it.to.place.address.wrapping_sub(it.from.map_or(0, |from| from.place.address));
            it.value.wrapping_sub(distance as i64)
        });
        let as_listed = base.zip(literal).map(|(base, literal)| {
            (base, link.addend.wrapping_sub(literal.wrapping_sub(base) as i64))
        });
        let (from, addend) =
            match as_listed.filter(|&(_, addend)| addend == 0 || Some(addend) == listed_addend) {
                Some((base, addend)) => (Base::Behind(base), addend),
                None => (Base::Literal, link.addend),
            };
        let half = kind.field().half;
        if let Some(to) =
            self.goal(link.to, 0).filter(|to| kind.is_distance() && self.is_fixed(to, pair.section))
        {
            let leads_there =
                reference.is_some_and(|it| self.leads_to(link, to, it.to.place.address));
            let is_as_before =
                leads_there && matches!(from, Base::Behind(_)) && Some(addend) == listed_addend;
            let value = |to: Place| {
                to.address.wrapping_sub(literal.unwrap_or(0)).wrapping_add_signed(link.addend)
                    as i64
            };
            return Ok(match to {
                Goal::Old(to) if reference.is_some_and(|it| it.value == value(to)) => None,
                _ => Some((Tie::Operand { operand, half, to, from, addend }, is_as_before)),
            });
        }
        match (named.and_then(|it| it.symbol), self.known.module.format) {
            (Some(symbol), Format::Relocatable) => Ok(Some((Tie::Relocation { kind, symbol, from, addend }, false))),
            _ => Err("this needs a linker: here only @rel32 and @rel64 of the file's own symbols are resolved".into()),
        }
    }

    /// For an instruction that has only numbers.
    fn numbered(&mut self, pair: &Pair, is_copy: bool) -> Result<Option<Tie>, Fault> {
        let Pair { section, target, written, new, old, .. } = *pair;
        let text = &self.text[written.text.clone()];
        let mut relocations =
            written.model.iter().flat_map(|model| self.known.relocations_in(section, model));
        if let Some(relocation) = relocations.next() {
            let name = &relocation.symbol.name;
            let is_kept = old.is_some_and(|old| self.keeps_field(relocation, &old, written.code));
            if is_kept
                && (!text.contains('(') || target.vendor() == Vendor::Amd || text.contains(&**name))
            {
                return Ok(None);
            } else if old.is_some() || is_copy || shows_relocation(text) {
                let name = name.escape_debug();
                return Err(format!(
                    "a relocation fills in `{name}` here, so that operand can be neither changed nor copied"
                ));
            }
        } else if target.vendor() == Vendor::Nvidia && shows_relocation(text) {
            return Err(
                "only a linker can fill in this operand, and the file has no relocation for it"
                    .into(),
            );
        }

        if let Some(model) = written.model {
            let (place, was) = (
                Place { section, address: model.address },
                gpuisa::decode(target, model.bytes).ok(),
            );
            let held = self.known.operands(place);
            let stays = |index| {
                old.is_some() && was.is_some_and(|was| was.argument(index) == new.argument(index))
            };
            let has_number = new
                .operands()
                .iter()
                .any(|it| matches!(it.value(), Value::Literal | Value::Immediate(1..)));
            if !held.iter().all(|it| stays(it.operand)) && (old.is_some() || is_copy || has_number)
            {
                return match is_copy {
                    true => Err("this is a copy of a line that holds an address: name that place with a label".into()),
                    false => Ok(Some(Tie::Number(model.address))),
                };
            }
        }

        let adds =
            [op::S_ADD_U32, op::S_ADD_I32, op::S_SUB_U32, op::S_ADD_NC_U64].contains(&new.opcode());
        let literal =
            new.literal().filter(|_| adds && written.model.is_none() && !written.text.is_empty());
        let home = self.chunks[pair.chunk].patch.home;
        if literal
            .zip(home)
            .is_some_and(|(literal, home)| self.known.is_distance_in(home, literal as i32))
        {
            return Err("this number is a distance that another line of the function held: name the place that it means".into());
        }

        let here = self.chunks[pair.chunk].address.wrapping_add(written.offset as u64);
        let Some(to) = new.branch_target(here) else { return Ok(None) };
        let was = written.model.and_then(|model| Some((model, model.branch_target(target)?)));
        let goal = match was {
            Some((model, _)) if old.is_some() && model.bytes == written.code => return Ok(None),
            Some((model, was)) if new.branch_target(model.address) == Some(was) => {
                Goal::Old(Place { section, address: was })
            }
            _ if target.vendor() == Vendor::Nvidia => Goal::Old(Place { section, address: to }),
            _ => self.as_laid_out(pair.chunk, to).ok_or("this branch leads out of the text")?,
        };
        self.landing(goal).map(|goal| Some(Tie::Branch(goal)))
    }

    /// Whether `link` says what `relocation` does, in an instruction that has the old bits.
    fn is_relocation(
        &self,
        relocation: &Relocation,
        named: Named,
        link: Link,
        code: &[u8],
    ) -> bool {
        // How far the named symbol is from the relocation's.
        let offset = match (named.place, relocation.symbol.place) {
            (Some(named), Some(own)) if named.section == own.section => {
                named.address.wrapping_sub(own.address) as i64
            }
            (None, None)
                if named.symbol.is_some_and(|it| {
                    self.known.module.symbols[it].name == relocation.symbol.name
                }) =>
            {
                0
            }
            _ => return false,
        };
        let Use::Literal(_, kind) = link.used else {
            return relocation
                .addend
                .is_none_or(|addend| addend == offset.wrapping_add(link.addend));
        };
        let held = || kind.field().bits.get(&code[code.len() - kind.size()..]);
        RelocationKind::numbered(relocation.kind) == Some(kind)
            && relocation.addend.or_else(held) == Some(offset.wrapping_add(link.addend))
    }

    /// Whether `code` has the bits that `relocation` fills in where `old` has them, in the same form.
    fn keeps_field(&self, relocation: &Relocation, old: &Step, code: &[u8]) -> bool {
        let (offset, module) =
            ((relocation.site.address - old.address) as usize, self.known.module);
        let Some(field) = module.relocation_field(relocation) else { return old.bytes == code };
        let form = |code| {
            gpuisa::decode(module.target_at(relocation.site), code)
                .ok()
                .map(|it| (it.form(), it.length()))
        };
        form(old.bytes) == form(code)
            && field.bits.get(&old.bytes[offset..])
                == code.get(offset..).and_then(|it| field.bits.get(it))
    }
}

/// Gives the part of `code` that holds a stand-in the bits that it has in `old`, if it can take them.
fn restore(code: &mut [u8], used: Use, old: Step, instruction: &Instruction) {
    match used {
        Use::Literal(_, kind)
            if instruction.literal().is_some() && code.len() == old.bytes.len() =>
        {
            let literal = code.len() - kind.size();
            code[literal..].copy_from_slice(&old.bytes[literal..]);
        }
        Use::Branch if let Some(to) = instruction.branch_target(0) => {
            let aim = |code: &mut [u8], to| {
                Patcher::new(instruction.target(), code).set_branch_target(0, to)
            };
            // The patcher refuses the offset of gfx10.1's erratum, so compare the two with another.
            let mut plain = spell::bytes(instruction).unwrap_or_default();
            match aim(&mut plain, 0).and(aim(code, 0)) {
                Ok(()) if plain == code => code.copy_from_slice(old.bytes),
                _ => _ = aim(code, to),
            }
        }
        _ => {}
    }
}
