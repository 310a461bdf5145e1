//! Raises what a cubin declares to what its edited code needs.

use std::collections::HashMap;

use object::LittleEndian as LE;

use super::callers::{Callers, is_kernel};
use super::changes::Change;
use super::{memory, registers};
use crate::Result;
use crate::model::{Edited, Module, Place};
use crate::object::cubin::needs::{MOST_STACK, barriers_needed, reads_third_dimension};
use crate::object::cubin::records::attribute::*;
use crate::object::cubin::records::{
    Companions, REGISTERS_SHIFT, Record, Records, UNKNOWN_SIZE, owner,
};
use crate::object::cubin::registers::limit;
use crate::object::cubin::{facts, is_old_abi};
use crate::object::elf::{self, Image};

/// The older layout has the count of barriers in these bits of a code section's flags.
const BARRIERS_SHIFT: u32 = 20;
const BARRIERS_MASK: u64 = 0x1f << BARRIERS_SHIFT;

/// `image` has the new code. Gives lines for the report.
pub(crate) fn grant(module: &Module, edited: &[Edited], image: &mut Image) -> Result<Vec<String>> {
    let (companions, callers) = (Companions::of_all(module), Callers::new(module));
    let file_info = companions.first().and_then(|it| it.info);
    let old = Records::read(file_info.map_or(&[], |index| image.bytes(index)))?;
    let mut stated = HashMap::new();
    for (index, record) in old.0.iter().enumerate() {
        if let [symbol, _] = record.words[..]
            && let Some(place) = module.symbols.get(symbol as usize).and_then(|it| it.place)
        {
            stated.insert((record.attribute, place), index);
        }
    }
    let (of_file, report) = (old.clone(), Vec::new());
    let mut file = Resources { module, image, companions, of_file, stated, report };
    for (section, changes) in Change::all(module, edited) {
        if !changes.is_empty() {
            file.meet(section, &changes, &Vec::from_iter(callers.reaching(section)))?;
        }
    }
    if let Some(index) = file_info.filter(|_| file.of_file != old) {
        file.image.replace(index, file.of_file.to_bytes()?);
    }
    Ok(file.report)
}

struct Resources<'a, 'i> {
    module: &'a Module<'a>,
    image: &'a mut Image<'i>,
    companions: Vec<Companions>,
    /// The records of `.nv.info` itself, and the index of each by its attribute and function.
    of_file: Records,
    stated: HashMap<(u8, Place), usize>,
    report: Vec<String>,
}

impl Resources<'_, '_> {
    /// `users` are the sections whose code may run that of `section`.
    fn meet(&mut self, section: usize, changes: &[Change], users: &[usize]) -> Result<()> {
        let (module, declared) = (self.module, self.registers(section));
        let (old, new) = (module.sections[section].bytes, self.image.bytes(section));
        let registers = registers::needed(changes, old, new, declared)?;
        let stack = memory::stack_growth(changes, old, new)?;
        let shared_memory = memory::shared_needed(changes, old);
        let barriers = changes.iter().filter_map(|it| barriers_needed(it.instruction())).max();
        let reads_z = changes.iter().any(|it| reads_third_dimension(it.instruction()));
        for &user in users {
            registers
                .map_or(Ok(()), |(count, change)| self.raise_registers(user, count, &change))?;
            barriers.map_or(Ok(()), |count| self.raise_barriers(user, count))?;
            if reads_z {
                self.edit_records(user, |records| {
                    if records.get(CTAIDZ_USED).is_none() {
                        records.0.push(Record::flag(CTAIDZ_USED));
                    }
                })?;
            }
            if let Some((size, change)) =
                shared_memory.filter(|_| is_kernel(&module.sections[user]))
            {
                self.raise_shared_memory(user, size, &change)?;
            }
        }
        stack.map_or(Ok(()), |(growth, change)| self.raise_stack(users, growth, &change))
    }

    fn registers(&mut self, section: usize) -> u32 {
        let in_header = self.image.headers[section].sh_info.get(LE) >> REGISTERS_SHIFT;
        self.stated(REGCOUNT, self.start(section)).map_or(in_header, |count| *count)
    }

    fn raise_registers(&mut self, section: usize, count: u32, change: &Change) -> Result<()> {
        let old = self.registers(section);
        if count <= old {
            return Ok(());
        }
        let (most, cause) = limit(&self.companions[section].records(self.module)?);
        if count > most {
            let name = self.name(section);
            let why = format!("needs {count} registers, but {name} can have only {most}: {cause}");
            return Err(change.refusal(why));
        }
        let record = self.stated(REGCOUNT, self.start(section)).map(|stated| *stated = count);
        let info = &mut self.image.headers[section].sh_info;
        if record.is_none() || info.get(LE) >> REGISTERS_SHIFT != 0 {
            info.set(LE, count << REGISTERS_SHIFT | owner(&self.module.sections[section]));
        }
        self.note(section, "registers", old.into(), count.into());
        Ok(())
    }

    fn raise_barriers(&mut self, section: usize, count: u32) -> Result<()> {
        let flags = self.image.headers[section].sh_flags.get(LE);
        let mut old = ((flags & BARRIERS_MASK) >> BARRIERS_SHIFT) as u32;
        let mut is_in_flags = old != 0 || is_old_abi(elf::header(self.module.bytes)?);
        self.edit_records(section, |records| match records.get_mut(NUM_BARRIERS) {
            Some(record) => {
                (old, is_in_flags) = (record.value.into(), old != 0);
                record.value = record.value.max(count as u16);
            }
            None if is_in_flags => {}
            None => records.0.push(Record::byte(NUM_BARRIERS, count as u8)),
        })?;
        if count > old {
            if is_in_flags {
                let flags = flags & !BARRIERS_MASK | u64::from(count) << BARRIERS_SHIFT;
                self.image.headers[section].sh_flags.set(LE, flags);
            }
            self.note(section, "barriers", old.into(), count.into());
        }
        Ok(())
    }

    fn raise_shared_memory(&mut self, section: usize, size: u64, change: &Change) -> Result<()> {
        let name = self.name(section);
        let Some(index) = self.companions[section].shared_memory else {
            return Err(change.refusal(format_args!("uses shared memory, but {name} has none")));
        };
        let (header, is_laid_out) = (
            &mut self.image.headers[index],
            self.module.sections[index].kind() == object::elf::SHT_NOBITS,
        );
        let (old, facts) = (header.sh_size.get(LE), facts(self.module.target)?);
        let most = facts.file.most_shared_memory + u32::from(facts.start.shared_memory);
        if size > old {
            if size > most.into() || !is_laid_out {
                let why = format!(
                    "needs {size} bytes of shared memory, but {name} has {old}, which cannot grow so far"
                );
                return Err(change.refusal(why));
            }
            header.sh_size.set(LE, size);
            self.note(section, "bytes of shared memory", old, size);
        }
        Ok(())
    }

    fn raise_stack(&mut self, users: &[usize], growth: u32, change: &Change) -> Result<()> {
        let too_deep = || change.refusal("needs more stack than a thread can have");
        let grown = |old: u32| {
            old.checked_add(growth).filter(|&new| new <= MOST_STACK).ok_or_else(too_deep)
        };
        let function = change.function.start();
        let unstated =
            || change.refusal("needs more stack, but .nv.info states no frame to enlarge");
        let frame = self.stated(FRAME_SIZE, function).ok_or_else(unstated)?;
        let old = std::mem::replace(frame, grown(*frame)?);
        self.note(function.section, "bytes of stack frame", old.into(), (old + growth).into());
        for &user in users {
            for attribute in [MIN_STACK_SIZE, MAX_STACK_SIZE] {
                let size = self.stated(attribute, self.start(user));
                if let Some(size) = size.filter(|size| **size != UNKNOWN_SIZE) {
                    *size = grown(*size)?;
                }
            }
        }
        Ok(())
    }

    fn edit_records(&mut self, section: usize, edit: impl FnOnce(&mut Records)) -> Result<()> {
        let Some(index) = self.companions[section].info else {
            let name = self.name(section);
            return Err(crate::error::error!(
                Refused,
                "{name} has no .nv.info to state its needs in"
            ));
        };
        let old = Records::read(self.image.bytes(index))?;
        let mut new = old.clone();
        edit(&mut new);
        if new != old {
            self.image.replace(index, new.to_bytes()?);
        }
        Ok(())
    }

    fn stated(&mut self, attribute: u8, function: Place) -> Option<&mut u32> {
        self.of_file.0[*self.stated.get(&(attribute, function))?].words.last_mut()
    }

    fn start(&self, section: usize) -> Place {
        Place { section, address: self.module.sections[section].address }
    }

    fn name(&self, section: usize) -> String {
        self.module.describe(self.start(section)).trim_end_matches("+0x0").into()
    }

    fn note(&mut self, section: usize, what: &str, old: u64, new: u64) {
        self.report.push(format!("{}: {new} {what}, up from {old}", self.name(section)));
    }
}
