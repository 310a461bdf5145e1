//! What AMD code refers to through its program counter.

use std::collections::HashSet;

use gpuisa::Register;
use gpuisa::amd::op;

use super::sums::{self, Sum};
use crate::model::{
    Format, Half, Module, Obstacle, Part, Reference, References, Section, Side, Step,
};

/// Code makes the address of a jump within so many bytes before it.
const LOOK_BACK: u64 = 256;

/// Looks at each instruction of a section in turn.
pub struct Lifter<'a> {
    module: &'a Module<'a>,
    section: &'a Section<'a>,
    /// The addresses that a linker fills in.
    relocated: &'a HashSet<u64>,
    /// By an opcode's number, once one has decoded.
    reads_pc: Vec<Option<bool>>,
    /// The end of the last function that has read its program counter.
    reader_end: u64,
    adders: HashSet<u64>,
}

impl<'a> Lifter<'a> {
    pub fn new(module: &'a Module, section: &'a Section, relocated: &'a HashSet<u64>) -> Self {
        Self {
            module,
            section,
            relocated,
            reads_pc: Vec::new(),
            reader_end: 0,
            adders: HashSet::new(),
        }
    }

    #[inline]
    pub fn visit(&mut self, step: &Step, part: &Part, found: &mut References) {
        let Some(scan) = step.scan else { return };
        let number = usize::from(scan.opcode.number());
        let reads_pc = self.reads_pc.get(number).copied().flatten().or_else(|| {
            self.reads_pc.resize(self.reads_pc.len().max(number + 1), None);
            self.reads_pc[number] =
                gpuisa::decode(part.target, step.bytes).ok().map(|it| it.reads_pc());
            self.reads_pc[number]
        });
        if reads_pc == Some(true) {
            self.follow(step, part, found);
        } else if [op::S_SETPC_B64, op::S_SWAPPC_B64].contains(&scan.opcode)
            && step.address < self.reader_end
            && self.is_indexed(step, part, found)
        {
            let why = "goes to an address plus a register, as through a jump table";
            found.obstacles.push(Obstacle { site: step.address, reach: None, why });
        }
    }

    #[cold]
    fn follow(&mut self, reader: &Step, part: &Part, found: &mut References) {
        // A label may stand within the sequence.
        let function = self
            .section
            .function_at(reader.address)
            .map_or(part.address..part.end(), |it| it.address()..it.end());
        let uses = sums::uses(&Part::new(
            part.target,
            reader.address,
            self.section.bytes_in(reader.address..function.end),
        ));
        self.reader_end = function.end;
        self.adders.extend(uses.adders);
        let strays =
            uses.sums.iter().filter(|sum| self.refer(sum, reader.end(), found).is_none()).count();
        let (reach, why) = match reader.scan.map(|scan| scan.opcode) {
            Some(op::S_GETPC_B64) if uses.is_lost => {
                (None, "gives an address that is used in a way that gpuisa cannot follow")
            }
            Some(op::S_ADD_PC_I64) if uses.is_lost => {
                (Some(function), "jumps by a distance that a register holds")
            }
            Some(op::S_GETPC_B64 | op::S_ADD_PC_I64) if strays != 0 => {
                (None, "gives an address outside the file's sections")
            }
            _ => return,
        };
        found.obstacles.push(Obstacle { site: reader.address, reach, why });
    }

    /// Adds the references of a sum that counts from `base`, unless it leads nowhere.
    fn refer(
        &self,
        Sum { distance, terms }: &Sum,
        base: u64,
        found: &mut References,
    ) -> Option<()> {
        if terms.iter().any(|(term, _)| term.literal.is_some_and(|it| self.relocated.contains(&it)))
        {
            found.bases.extend(terms.iter().map(|(term, _)| (term.site, base)));
            return Some(());
        }
        let (base, own) =
            (self.section.place(base).on(Side::Behind), self.section.place(base).plus(*distance));
        let to = match self.module.format {
            _ if (self.section.address..self.section.end()).contains(&own.address) => own,
            Format::Linked => self.module.place_at(own.address)?,
            _ => Some(own).filter(|it| it.address == self.section.end())?,
        };
        for &(term, half) in terms {
            let (to, from, whole) = match term.is_negated {
                true => (base, to.on(Side::Label), distance.wrapping_neg()),
                false => (to.on(Side::Label), base, *distance),
            };
            let value = if half == Half::High {
                term.held << 32 | i64::from(whole as u32)
            } else {
                term.held
            };
            found.operands.push(Reference {
                site: term.site,
                operand: term.operand,
                half,
                value,
                to,
                from: Some(from),
            });
        }
        Some(())
    }

    /// Whether the address that `jump` goes to was last added to by something that no sum explains.
    #[cold]
    fn is_indexed(&self, jump: &Step, part: &Part, found: &References) -> bool {
        let decode = |address| {
            gpuisa::decode(part.target, self.section.bytes_in(address..self.section.end())).ok()
        };
        let Some(pair) = decode(jump.address).and_then(|it| it.operands().last()?.register())
        else {
            return false;
        };
        let low = Register::new(pair.file(), pair.first(), 1);
        let start = self.section.function_at(jump.address).map_or(0, |it| it.address());
        let earlier = found
            .starts
            .within(jump.address.saturating_sub(LOOK_BACK).max(start)..jump.address)
            .rev();
        let mut earlier = earlier.filter_map(|address| Some((address, decode(address)?)));
        earlier.find(|(_, it)| it.writes().any(|written| written.overlaps(low))).is_some_and(
            |(address, writer)| {
                let adds = [
                    op::S_ADD_U32,
                    op::S_ADD_I32,
                    op::S_SUB_U32,
                    op::S_SUB_I32,
                    op::S_ADD_NC_U64,
                    op::S_SUB_NC_U64,
                ];
                adds.contains(&writer.opcode()) && !self.adders.contains(&address)
            },
        )
    }
}
