//! Line tables: each row stays with its instruction, and takes in what is put before that.

use std::ops::Range;

use gimli::{DwLne, DwLns, LineProgramHeader, Reader as _, constants as dw};

use super::plan::{Cursor, Plan, leb128};
use crate::Result;
use crate::error::ensure;
use crate::model::{Place, Side};
use crate::object::dwarf::{Reader, line_programs};

pub fn follow<'a>(mut section: Cursor<'a>, plan: &mut Plan<'a>) -> Result<()> {
    for program in line_programs(section.rest) {
        let (mut unit, _) = plan.unit(&mut section)?;
        let program = program?;
        unit.rest = program.header().raw_program_buf();
        follow_program(unit, program.header(), plan)?;
    }
    Ok(())
}

fn follow_program(
    mut code: Cursor,
    header: &LineProgramHeader<Reader>,
    plan: &mut Plan,
) -> Result<()> {
    let (base, range) = (header.opcode_base(), header.line_range());
    let step = u64::from(header.minimum_instruction_length());
    // The last row's place and new address, and the advances since then with their sum.
    let mut last = None::<(Place, u64)>;
    let (mut advances, mut advance) = (Vec::<Range<usize>>::new(), 0u64);
    while !code.is_empty() {
        let (start, opcode) = (code.offset(), code.rest.read_u8()?);
        let mut row = None;
        let mut by = None;
        match DwLns(opcode) {
            DwLns(0) => {
                let length = code.leb128()?.value;
                let mut operands = code;
                code.skip(length)?;
                match DwLne(operands.rest.read_u8()?) {
                    dw::DW_LNE_end_sequence => {
                        row = Some((Side::End, vec![0, 1, dw::DW_LNE_end_sequence.0]));
                    }
                    dw::DW_LNE_set_address => {
                        let place =
                            plan.address(operands.fixed((length as usize).wrapping_sub(1))?)?;
                        last = place.map(|it| (it, plan.moves.address(it.on(Side::Label))));
                        (advances, advance) = Default::default();
                    }
                    _ => {}
                }
            }
            _ if opcode >= base => {
                advance = advance.wrapping_add(u64::from((opcode - base) / range) * step);
                row = Some((Side::Label, vec![base + (opcode - base) % range]));
            }
            dw::DW_LNS_copy => row = Some((Side::Label, vec![opcode])),
            dw::DW_LNS_advance_pc => by = Some(code.leb128()?.value.wrapping_mul(step)),
            dw::DW_LNS_const_add_pc => by = Some(u64::from((u8::MAX - base) / range) * step),
            dw::DW_LNS_fixed_advance_pc => by = Some(code.rest.read_u16()?.into()),
            _ => {
                let count = header.standard_opcode_lengths()[usize::from(opcode) - 1];
                (0..count).try_for_each(|_| code.rest.skip_leb128())?;
            }
        }
        if let Some(by) = by {
            advances.push(start..code.offset());
            advance = advance.wrapping_add(by);
        }
        let Some((side, without_advance)) = row else { continue };
        if let Some((place, address)) = last {
            let place = place.plus(advance as i64);
            let new_advance = plan.moves.address(place.on(side)).saturating_sub(address);
            if new_advance != advance {
                let is_possible = new_advance % step == 0 && base > dw::DW_LNS_advance_pc.0;
                ensure!(is_possible, Refused, "it cannot advance by {new_advance}");
                advances.drain(..).for_each(|old| plan.splice(code.section, old, Vec::new()));
                let new =
                    [vec![dw::DW_LNS_advance_pc.0], leb128(new_advance / step), without_advance];
                plan.splice(code.section, start..code.offset(), new.concat());
            }
            last = (side != Side::End).then_some((place, address + new_advance));
        }
        advances.clear();
        advance = 0;
    }
    Ok(())
}
