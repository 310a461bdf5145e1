//! Gives the operands that hold an address or a distance their new values.

use std::collections::{HashMap, HashSet};

use gpuisa::patch::Patcher;
use gpuisa::{Argument, Value};

use super::draft::Draft;
use super::edits::Known;
use super::passage::{Base, Goal, Tie};
use crate::Result;
use crate::error::{ensure, error};
use crate::model::{
    Format, Half, Module, Moves, Obstacle, Place, Point, Reference, Section, Side, spell,
};
use crate::object::elf::Image;

pub struct Follower<'a> {
    pub known: &'a Known<'a>,
    pub moves: &'a Moves,
    /// The section and the draft's offset of each.
    pub anchors: &'a [(usize, u64)],
    /// By the new place of each operand's instruction in edited AMD code, the program counter that it is added to.
    pub bases: HashMap<Place, u64>,
}

impl Follower<'_> {
    /// Fails if the edit moves what an obstacle may mean.
    pub fn check_obstacles(&self) -> Result<()> {
        let (module, moves) = (self.known.module, self.moves);
        let is_still = |section: &Section| {
            let mut sections = module.sections.iter().filter(|it| {
                it.is_loaded() && (module.format == Format::Linked || it.index == section.index)
            });
            let shift =
                |it: &Section| moves.sections[it.index].new_address.wrapping_sub(it.address);
            sections.all(|it| shift(it) == shift(section) && !moves.within(it.index))
        };
        for (section, references) in module.sections.iter().zip(&self.known.references) {
            let all_is_still =
                references.obstacles.iter().any(|it| it.reach.is_none()) && is_still(section);
            let mut cleared = None;
            for Obstacle { site, reach, why } in &references.obstacles {
                let place = section.place(*site);
                let is_safe = match reach {
                    _ if moves.find(place.on(Side::Instruction)).is_none() => continue,
                    Some(reach) if cleared == Some(reach) => true,
                    Some(reach) => moves.sections[section.index]
                        .is_rigid(reach.start - section.address..reach.end - section.address),
                    None => all_is_still,
                };
                ensure!(
                    is_safe,
                    Refused,
                    "{} {why}, so the code around it cannot move",
                    self.name(place)
                );
                cleared = reach.as_ref();
            }
        }
        Ok(())
    }

    /// Those of the old code in `section`, and the ties of its draft.
    pub fn follow(
        &self,
        section: &Section,
        draft: Option<&Draft>,
        image: &mut Image,
    ) -> Result<()> {
        let ties = draft.map_or(&[][..], |draft| &draft.ties);
        let section_moves = &self.moves.sections[section.index];
        let new_site = |draft_offset| {
            section_moves.new_address + section_moves.laid_out(draft_offset, Side::Instruction)
        };
        let tied = HashSet::<u64>::from_iter(ties.iter().map(|(bytes, ..)| new_site(bytes.start)));
        for reference in &self.known.references[section.index].operands {
            let place = section.place(reference.site);
            if let Some(value) = self.new_value(place, reference)
                && let Some(site) =
                    self.moves.find(place.on(Side::Instruction)).filter(|site| !tied.contains(site))
            {
                self.set(image, place, site, reference.operand, value)?;
            }
        }
        for (bytes, near, tie) in ties {
            let (near, site) = (section.place(*near), new_site(bytes.start));
            let end = site + (bytes.end - bytes.start);
            match *tie {
                Tie::Exit(goal) => self.aim(image, near, site, goal)?,
                Tie::Operand { operand, half, to, from, addend } => {
                    let size = if half == Half::Whole && end - site > 8 { 8 } else { 4 };
                    let distance = self.address(to).wrapping_sub(self.base(
                        section.place(site),
                        from,
                        end - size,
                    ));
                    self.set(
                        image,
                        near,
                        site,
                        operand,
                        half.of((distance as i64).wrapping_add(addend)),
                    )?;
                }
                Tie::Number(address) => {
                    let place = section.place(address);
                    let stale = self
                        .known
                        .operands(place)
                        .iter()
                        .find(|it| self.new_value(place, it).is_some());
                    if let Some(Reference { to, .. }) = stale {
                        let (name, to) = (self.name(place), self.known.module.describe(to.place));
                        return Err(error!(
                            Refused,
                            "{name} referred to {to}, which moves, and now has a number: name the place that it means"
                        ));
                    }
                }
                Tie::Branch(_) | Tie::Relocation { .. } => {}
            }
        }
        Ok(())
    }

    /// The new address that a distance counts from, in the instruction that is now at `site`.
    pub fn base(&self, site: Place, base: Base, literal: u64) -> u64 {
        match base {
            Base::Zero => 0,
            Base::Literal => literal,
            Base::Behind(address) => {
                self.new_address(Place { address, ..site }.on(Side::Behind), Some(site))
            }
        }
    }

    /// That of a point which the instruction that is now at `site` refers to. An edit can give it another
    /// `s_getpc_b64`.
    pub fn new_address(&self, point: Point, site: Option<Place>) -> u64 {
        let base =
            site.filter(|_| point.side == Side::Behind).and_then(|site| self.bases.get(&site));
        base.copied().unwrap_or_else(|| self.moves.address(point))
    }

    /// What an operand of the instruction that was at `place` is to hold, unless that stays.
    fn new_value(&self, place: Place, reference: &Reference) -> Option<i64> {
        let site =
            self.moves.find(place.on(Side::Instruction)).map(|address| Place { address, ..place });
        let distance =
            |point: Point| self.new_address(point, site).wrapping_sub(point.place.address) as i64;
        let growth = distance(reference.to).wrapping_sub(reference.from.map_or(0, distance));
        let [old, new] =
            [0, growth].map(|growth| reference.half.of(reference.value.wrapping_add(growth)));
        (new != old).then_some(new)
    }

    fn address(&self, goal: Goal) -> u64 {
        match goal {
            Goal::Old(place) => self.moves.address(place.on(Side::Label)),
            Goal::Anchor(number) => {
                let (section, offset) =
                    (&self.moves.sections[self.anchors[number].0], self.anchors[number].1);
                section.new_address + section.laid_out(offset, Side::Label)
            }
        }
    }

    /// For a branch that leaves its section. What no section has keeps its address.
    fn aim(&self, image: &mut Image, near: Place, site: u64, goal: Goal) -> Result<()> {
        let module: &Module = self.known.module;
        let to = match goal {
            Goal::Old(to) if to.section == near.section => {
                let holder =
                    module.place_at(to.address).filter(|_| module.format == Format::Linked);
                holder.map_or(to.address, |place| self.address(Goal::Old(place)))
            }
            Goal::Anchor(_) if module.format != Format::Linked => {
                return Err(error!(
                    Refused,
                    "only a linker can aim {} at another section",
                    self.name(near)
                ));
            }
            _ => self.address(goal),
        };
        let (mut patcher, offset) = self.patcher(image, near, site);
        if patcher.branch_target(offset) == Ok(Some(to)) {
            return Ok(());
        }
        patcher
            .set_branch_target(offset, to)
            .map_err(|why| error!(Refused, "{} cannot follow its target: {why}", self.name(near)))
    }

    /// Sets an operand of the instruction that is now at `site`.
    fn set(
        &self,
        image: &mut Image,
        near: Place,
        site: u64,
        operand: usize,
        value: i64,
    ) -> Result<()> {
        let (mut patcher, offset) = self.patcher(image, near, site);
        let outcome = patcher.instruction(offset).and_then(|instruction| {
            let argument = match instruction.operand(operand).map(|it| it.value()) {
                Some(Value::Literal) if instruction.has_long_literal() => {
                    gpuisa::amd::long_literal(value as u64)
                }
                Some(Value::Literal) if let Ok(word) = i32::try_from(value) => {
                    gpuisa::amd::literal_word(word as u32)
                }
                _ => Argument::from(value),
            };
            patcher.set_operand(offset, operand, argument)
        });
        outcome.map_err(|why| {
            error!(Refused, "{} cannot hold its new distance of {value}: {why}", self.name(near))
        })
    }

    fn patcher<'i>(&self, image: &'i mut Image, near: Place, site: u64) -> (Patcher<'i>, usize) {
        let start = self.moves.sections[near.section].new_address;
        let patcher =
            Patcher::new(self.known.module.target_at(near), image.bytes_mut(near.section));
        (patcher.address(start), (site - start) as usize)
    }

    /// `the s_getpc_b64 at blur+0x10`
    fn name(&self, place: Place) -> String {
        let module = self.known.module;
        let instruction = self
            .known
            .step_at(place)
            .and_then(|step| gpuisa::decode(module.target_at(place), step.bytes).ok());
        format!(
            "the {} at {}",
            instruction.map_or("code".into(), |it| spell::mnemonic(&it)),
            module.describe(place)
        )
    }
}
