//! Finds the operands of SASS that hold offsets in the code, without a relocation to say so.

use std::collections::HashSet;

use gpuisa::sass::op;
use gpuisa::{Instruction, Value};

use super::records::{Companions, Records};
use super::returns::{Calls, LENGTH};
use crate::Result;
use crate::model::{Half, Module, Obstacle, Reference, References, Relocation, Section, Side};

/// Adds to what each section refers to, by the section's index. `all` has the branch targets by now.
pub fn references(
    module: &Module,
    relocations: &[Relocation],
    all: &mut [References],
) -> Result<()> {
    let companions = Companions::of_all(module);
    let relocated = HashSet::<_>::from_iter(relocations.iter().map(|it| it.site));
    for section in module.code() {
        let (records, found) =
            (companions[section.index].records(module)?, &mut all[section.index]);
        let is_relocated = |site| relocated.contains(&section.place(site));
        find(module, section, &records, is_relocated, found);
        found.table_targets.sort_unstable();
        found.table_targets.dedup();
        found.tables.sort_by_key(|table| table.0);
        found.operands.sort_by_key(|operand| operand.site);
        found.obstacles.sort_by_key(|obstacle| obstacle.site);
    }
    Ok(())
}

fn find(
    module: &Module,
    section: &Section,
    records: &Records,
    is_relocated: impl Fn(u64) -> bool,
    found: &mut References,
) {
    let mut with_tables = HashSet::new();
    for (site, targets) in records.jump_tables() {
        with_tables.insert(u64::from(site));
        let targets = Vec::from_iter(targets.iter().map(|&target| u64::from(target)));
        found.table_targets.extend(&targets);
        found.tables.push((site.into(), targets));
    }
    let mut calls = Calls::new(module.target, section, &found.branch_targets);
    let mut obstacles = Vec::new();
    for (index, word) in section.bytes.chunks_exact(LENGTH as usize).enumerate() {
        let site = section.address + index as u64 * LENGTH;
        let Ok(scan) = gpuisa::scan(module.target, word) else { continue };
        let decoded = || gpuisa::decode(module.target, word).map_err(|_| "does not decode");
        let operands = match scan.opcode {
            op::CALL => decoded().and_then(|call| calls.return_address(site, &call)),
            op::LEPC | op::ULEPC => decoded().and_then(|it| calls.own_address(site, &it)),
            op::BRX | op::BRXU if with_tables.contains(&site) => {
                decoded().and_then(|branch| table_base(section, site, &branch))
            }
            op::BRX | op::BRXU => Err("has no jump table that .nv.info lists"),
            op::JMP if is_relocated(site) => continue,
            op::JMP | op::JMX | op::JMXU => Err("goes to an address that the file does not mark"),
            op::RPCMOV => Err("moves an address of code"),
            _ => continue,
        };
        match operands {
            Ok(operands) => found.operands.extend(operands),
            Err(why) => obstacles.push((site, why)),
        }
    }
    let reach = Some(section.address..section.end());
    let obstacle = |(site, why)| Obstacle { site, reach: reach.clone(), why };
    found.obstacles.extend(obstacles.into_iter().map(obstacle));
}

/// `BRX` adds a table's entry and its own number to the next address. Entries count from the section's start.
fn table_base(
    section: &Section,
    site: u64,
    branch: &Instruction,
) -> Result<Vec<Reference>, &'static str> {
    let (operand, next) = (branch.operand_count().saturating_sub(1), site + LENGTH);
    let value = match branch.operand(operand).map(|it| it.value()) {
        Some(Value::Immediate(bits)) => Some((bits as i32).into()),
        _ => branch.wide_value(operand),
    };
    let value = value.filter(|&value| next.wrapping_add_signed(value) == section.address);
    let value = value.ok_or("does not count from the start of its section")?;
    let (to, from) =
        (section.place(section.address).on(Side::Label), section.place(next).on(Side::Behind));
    Ok(vec![Reference { site, operand, half: Half::Whole, value, to, from: Some(from) }])
}
