//! What a kernel's code shows of its needs.

use std::collections::{BTreeMap, BTreeSet};

use gpuisa::inspect::AddressSpace;
use gpuisa::sass::{Space, modifier, op::*};
use gpuisa::{Flow, Instruction, Opcode, Value};
use gpuisa_tables::cubin::compat::{INST_TENSORMAP_V1, ISA_CLASS};

use super::mbarriers;
use crate::object::cubin::needs::*;
use crate::object::cubin::records::Record;
use crate::object::cubin::records::attribute::*;
use crate::object::cubin::registers::named;

/// The bit in `SPARSE_MMA_MASK` of each opcode's sparse form.
const SPARSE: [(Opcode, u16); 7] =
    [(QGMMA, 1), (HGMMA, 2), (IGMMA, 4), (QMMA, 8), (HMMA, 0x10), (IMMA, 0x20), (OMMA, 0x80)];
/// In `COOP_GROUP_MASK_REGIDS`: no register holds the mask.
const NO_MASK_REGISTER: u32 = u32::MAX;

/// What the kernel declares, and so the code may use.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// In bytes, of the code, of constant bank 0 and of the stack.
    pub code: u64,
    pub constants: i32,
    pub stack: u32,
}

#[derive(Default)]
pub struct Demands {
    /// The most registers that an instruction names, and where the first such is.
    pub registers: (u32, u32),
    pub uses_shared_memory: bool,
    pub uses_stack: bool,
    /// The most bytes by which an instruction lowers the stack pointer, and where that is.
    pub frame: (i64, u32),
    /// Where its calls go.
    pub callees: BTreeSet<u64>,
    /// By attribute, for `.nv.info` and for `.nv.compat`.
    pub records: BTreeMap<u8, Record>,
    pub compat: BTreeMap<u8, u8>,
}

impl Demands {
    /// Counts in the instruction at `offset`. An error completes "the STL at blur+0x10 …".
    pub fn add(&mut self, offset: u32, new: &Instruction, bounds: Bounds) -> Result<(), String> {
        check_opcode(new)?;
        check_places(offset, new, bounds)?;
        if named(new) > self.registers.0 {
            self.registers = (named(new), offset);
        }
        self.frame = self.frame.max((-step(new).unwrap_or(0), offset));
        let spaces = new.memory().map(|it| [Some(it.space), it.other_end]).unwrap_or_default();
        self.uses_shared_memory |= spaces.contains(&Some(AddressSpace::Shared));
        self.uses_stack |= access(new, AddressSpace::Private).is_some();
        self.callees.extend(new.branch_target(offset.into()).filter(|_| new.flow() == Flow::Call));
        self.list(offset, new);
        self.mark(new);
        self.classify(new);
        Ok(())
    }

    fn list(&mut self, offset: u32, new: &Instruction) {
        let mut add = |attribute, words: &[u32]| {
            self.record(Record::list(attribute, Vec::new())).words.extend(words);
        };
        match new.opcode() {
            EXIT => add(EXIT_INSTR_OFFSETS, &[offset]),
            VOTEU => add(INT_WARP_WIDE_INSTR_OFFSETS, &[offset]),
            _ if is_warp_wide(new) => {
                add(COOP_GROUP_INSTR_OFFSETS, &[offset]);
                add(COOP_GROUP_MASK_REGIDS, &[NO_MASK_REGISTER]);
            }
            _ if let Some(entry) = mbarriers::entry(offset, new) => {
                add(MBARRIER_INSTR_OFFSETS, &entry);
                let count = &mut self.record(Record::half(NUM_MBARRIERS, 0)).value;
                *count = count.saturating_add(mbarriers::initialises(new).into());
            }
            _ => {}
        }
    }

    fn mark(&mut self, new: &Instruction) {
        if let Some(count) = barriers_needed(new) {
            let most = &mut self.record(Record::byte(NUM_BARRIERS, 0)).value;
            *most = (*most).max(count as u16);
        }
        if let Some((_, bit)) = SPARSE.iter().find(|it| it.0 == new.opcode())
            && new.modifier(modifier::SP) == Some(1)
        {
            self.record(Record::half(SPARSE_MMA_MASK, 0)).value |= bit;
        }
        self.record(match new.opcode() {
            BSSY | CALL => Record::list(CRS_STACK_SIZE, vec![0]),
            PREEXIT => Record::byte(PREEXIT_USED, 1),
            UGETNEXTWORKID => Record::flag(CLUSTER_LAUNCH_CONTROL_USED),
            USETMAXREG => Record::flag(REG_RECONFIG),
            _ if reads_third_dimension(new) => Record::flag(CTAIDZ_USED),
            _ => return,
        });
    }

    fn classify(&mut self, new: &Instruction) {
        let class = match new.opcode() {
            BGMMA | HGMMA | IGMMA | QGMMA => 4,
            UTMALDG | UTMAPF | UTMAREDG | UTMASTG => {
                self.compat.insert(INST_TENSORMAP_V1, 1);
                2
            }
            USYNCS | UTMACCTL => 2,
            SUATOM | SULD | SUQUERY | SURED | SUST | TEX | TLD | TLD4 | TXD | TXQ => 2,
            _ => return,
        };
        self.compat.entry(ISA_CLASS).and_modify(|most| *most = class.max(*most)).or_insert(class);
    }

    /// The one with the attribute of `first`, which it is if there was none.
    pub fn record(&mut self, first: Record) -> &mut Record {
        self.records.entry(first.attribute).or_insert(first)
    }
}

fn check_opcode(new: &Instruction) -> Result<(), &'static str> {
    const ABSOLUTE: &str = "goes to an absolute address, which needs a linker";
    let has = |modifier| new.modifier(modifier) == Some(1);
    Err(match new.opcode() {
        _ if needs_jump_table(new) => "needs a jump table, which only ptxas can write",
        JMP => ABSOLUTE,
        CALL if has(modifier::ABS) => ABSOLUTE,
        LDTM | STTM | UTCATOMSWS | UTCBAR | UTCCP | UTCHMMA | UTCIMMA | UTCOMMA | UTCQMMA
        | UTCSHIFT | UVIRTCOUNT => "uses tensor memory, whose records only ptxas can write",
        _ => return Ok(()),
    })
}

fn check_places(offset: u32, new: &Instruction, bounds: Bounds) -> Result<(), String> {
    // A return's target is only the base that its register counts from.
    let is_astray = |to: u64| to >= bounds.code || !to.is_multiple_of(new.length() as u64);
    if new.opcode() != RET && new.branch_target(offset.into()).is_some_and(is_astray) {
        return Err("aims outside its kernel, or within an instruction".into());
    }
    if bounds.stack == 0 && access(new, AddressSpace::Private).is_some() {
        return Err("uses local memory, but the kernel declares no stack".into());
    }
    for operand in new.operands() {
        let (bank, place) = match operand.value() {
            Value::Constant(constant) => (constant.bank(), constant.offset()),
            Value::Address(address) if address.space() == Space::Constant => {
                (address.bank(), registers(address).next().map_or(address.offset(), |_| 0))
            }
            _ => continue,
        };
        match bank {
            Some(bank @ 1..) => return Err(format!("reads constant bank {bank}, which is empty")),
            Some(_) if !(0..bounds.constants).contains(&place) => {
                let end = bounds.constants;
                return Err(format!("reads c[0x0][{place:#x}], but the arguments end at {end:#x}"));
            }
            _ => {}
        }
    }
    Ok(())
}
