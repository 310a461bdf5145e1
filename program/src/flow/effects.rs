//! What each instruction does to the life of registers. That depends on modes, and on what may have been written.

use std::ops::Range;

use gpuisa::amd::modifier::{DPP_CTRL, DPP8};
use gpuisa::amd::op;
use gpuisa::inspect::RegisterUse;
use gpuisa::sass::Space;
use gpuisa::{Flow, Instruction, Operand, Register, RegisterFile, Value};

use super::block::{Entry, Exit};
use super::graph::Graph;
use super::registers::{Registers, bits, file_bits};
use super::solve::{Join, Pass};
use crate::Result;
use crate::model::spell;
use crate::object::amd::needs::{BANK, chosen_banks};
use crate::object::cubin::needs::STACK_POINTER;

/// The files that have a value for each of AMD's lanes.
pub(super) const LANE_FILES: [RegisterFile; 2] = [RegisterFile::V, RegisterFile::A];
/// A bit for each bank.
const ANY_BANK: u8 = 15;
/// An instruction with any of these in its mnemonic can see lanes that are off.
const ACROSS_LANES: [&str; 8] =
    ["lane", "permute", "swizzle", "mfma", "mma", "image_", "interp", "_tr"];

/// They are in the order in which they happen.
#[derive(Clone, Debug)]
pub(super) enum Effect {
    /// Of the lanes that are on.
    Read(Range<u16>),
    ReadAllLanes(Range<u16>),
    /// Code that is not seen runs.
    ReadEverything,
    /// Lanes go off.
    Narrow,
    /// Lanes may go on as well.
    Remask,
    /// The lanes that are on get a new value.
    Write(Range<u16>),
    /// Nothing is left of an older value.
    Replace(Range<u16>),
}

/// What may hold at a place.
#[derive(Clone)]
struct Past {
    written: Registers,
    /// Whether a lane that has run may be off.
    is_masked: bool,
    /// Whether `s_set_gpr_idx_on` may hold.
    is_indexing: bool,
    /// The banks of VGPRs that `s_set_vgpr_msb` may have chosen for any operand.
    banks: u8,
}

impl Join for Past {
    fn join(&mut self, other: &Self) -> bool {
        let modes = |it: &Self| (it.is_masked, it.is_indexing, it.banks);
        let old = modes(self);
        self.is_masked |= other.is_masked;
        self.is_indexing |= other.is_indexing;
        self.banks |= other.banks;
        self.written.add_all(&other.written) | (modes(self) != old)
    }
}

pub(super) struct Effects {
    all: Vec<Effect>,
    /// By instruction, where its own are.
    own: Vec<Range<usize>>,
    /// By block, the registers that may hold a value behind it.
    pub written: Vec<Registers>,
    /// Those that the code names, or may mean.
    pub named: Registers,
    /// SASS's stack pointer, and those of warpgroup matrices, which use them until a wait that does not name them.
    pub held: Registers,
}

impl Effects {
    /// `has_few_inputs` says that a kernel starts with only the VGPRs that HSA gives it.
    pub fn new(graph: &Graph, has_few_inputs: bool) -> Result<Self> {
        let (own, written) =
            (vec![0..0; graph.code().len()], vec![Registers::ALL; graph.blocks().len()]);
        let mut this =
            Self { all: Vec::new(), own, written, named: Registers::NONE, held: Registers::NONE };
        this.held.add(bits(STACK_POINTER));
        let has = |opcode| graph.code().iter().any(|it| it.instruction.opcode() == opcode);
        let modes = (has(op::S_SET_GPR_IDX_ON), if has(op::S_SET_VGPR_MSB) { ANY_BANK } else { 1 });
        let start = |entry| {
            let (is_indexing, banks) = if entry == Entry::Unknown { modes } else { (false, 1) };
            let mut past = Past {
                written: Registers::ALL,
                is_masked: entry != Entry::Kernel,
                is_indexing,
                banks,
            };
            if entry == Entry::Kernel {
                past.written.remove(file_bits(RegisterFile::R));
                let ids = if has_few_inputs { 3 } else { BANK };
                past.written.remove(ids..file_bits(RegisterFile::A).end);
            }
            past
        };
        graph.solve(start, |index, past, pass| {
            let (block, length) = (&graph.blocks()[index], this.all.len());
            for index in block.code.clone() {
                let (first, instruction) = (this.all.len(), &graph.code().at(index).instruction);
                let is_local =
                    index + 1 == block.code.end && matches!(block.exit, Exit::Call | Exit::Branch);
                this.add(instruction, past);
                if !is_local && matches!(instruction.flow(), Flow::Call | Flow::IndirectCall) {
                    this.all.push(Effect::ReadEverything);
                    (past.written, past.is_masked) = (Registers::ALL, true);
                }
                this.own[index] = first..this.all.len();
            }
            match pass {
                Pass::Search => this.all.truncate(length),
                Pass::Last => this.written[index].clone_from(&past.written),
            }
            false
        })?;
        Ok(this)
    }

    pub fn of(&self, index: usize) -> &[Effect] {
        &self.all[self.own[index].clone()]
    }

    fn add(&mut self, instruction: &Instruction, past: &mut Past) {
        let mnemonic = if instruction.control().is_none() {
            spell::mnemonic(instruction)
        } else {
            String::new()
        };
        let is_across = ACROSS_LANES.iter().any(|part| mnemonic.contains(part))
            || [DPP_CTRL, DPP8].iter().any(|&it| instruction.modifier(it).is_some());
        let is_relative = mnemonic.contains("movrel") || past.is_indexing;
        let mut uses = Vec::from_iter(instruction.registers());
        uses.sort_by_key(|used| used.access.writes());
        let is_matrix =
            |it: &Operand| matches!(it.value(), Value::Address(it) if it.space() == Space::Matrix);
        if instruction.operands().iter().any(is_matrix) {
            uses.iter().for_each(|used| self.held.add(bits(used.register)));
        }
        for used in &uses {
            let is_lane_file = LANE_FILES.contains(&used.register.file());
            let is_redirectable =
                |index| instruction.operand_info(index).is_some_and(|it| it.is_redirectable);
            let is_anywhere = is_relative && used.operand().is_some_and(is_redirectable);
            let meant = meant(used, past.banks);
            meant.clone().for_each(|bits| self.named.add(bits));
            let whole = is_anywhere.then(|| file_bits(used.register.file()));
            for bits in meant.chain(whole) {
                if used.access.reads() {
                    let sees_all = is_across && is_lane_file && past.is_masked;
                    self.all.push(if sees_all { Effect::ReadAllLanes } else { Effect::Read }(
                        bits.clone(),
                    ));
                }
                if used.access.writes() {
                    let is_exact = !is_anywhere && (!is_lane_file || past.banks.is_power_of_two());
                    self.write(used, bits, is_exact, past);
                }
            }
        }
        if uses
            .iter()
            .any(|used| used.access.writes() && used.register.file() == RegisterFile::EXEC)
        {
            self.all.push(if only_narrows(instruction, &mnemonic) {
                Effect::Narrow
            } else {
                Effect::Remask
            });
            past.is_masked = true;
        }
        set_modes(instruction, past);
    }

    fn write(&mut self, used: &RegisterUse, bits: Range<u16>, is_exact: bool, past: &mut Past) {
        let is_whole = is_exact && !used.access.reads();
        if !past.written.has_any(bits.clone()) && !used.access.reads() {
            self.all.push(Effect::Replace(bits.clone()));
        } else if is_whole && LANE_FILES.contains(&used.register.file()) {
            self.all
                .push(if past.is_masked { Effect::Write } else { Effect::Replace }(bits.clone()));
        } else if is_whole && used.must_write() {
            self.all.push(Effect::Replace(bits.clone()));
        }
        past.written.add(bits);
    }
}

/// The registers in each bank that it may stand for.
fn meant(used: &RegisterUse, banks: u8) -> impl Iterator<Item = Range<u16>> + Clone + use<> {
    let it = used.register;
    let banks = if it.file() == RegisterFile::V { banks } else { 1 };
    let chosen = (0..4).filter(move |bank| banks >> bank & 1 != 0);
    chosen.map(move |bank| bits(Register::new(it.file(), it.first() + bank * BANK, it.count())))
}

/// Whether it turns no lane on, though it writes `exec`.
fn only_narrows(instruction: &Instruction, mnemonic: &str) -> bool {
    let register = |index| instruction.operand(index)?.register();
    let starts = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
    starts(&["v_cmpx", "s_and_saveexec"])
        || starts(&["s_and_b", "s_andn2_b", "s_and_not1_b"]) && register(0) == register(1)
}

fn set_modes(instruction: &Instruction, past: &mut Past) {
    match instruction.opcode() {
        op::S_SET_GPR_IDX_ON => past.is_indexing = true,
        op::S_SET_GPR_IDX_OFF => past.is_indexing = false,
        _ => past.banks = chosen_banks(instruction).unwrap_or(past.banks),
    }
}
