//! Where inspection says other things than LLVM's tables, which serve its scheduler first.

use std::fmt;
use std::rc::Rc;

use gpuisa::amd::modifier::{DIM, DMASK, GDS, GLC, SC0, TH};
use gpuisa::inspect::MemoryOperation;
use gpuisa::{Instruction, Modifier, OperandFlags};
use gpuisa_tests::dialect::encode;

use super::amd::{ADDRESS, Facts, units};
use crate::tally::Class;

/// All that each side says of an instruction.
pub struct Answers {
    pub instruction: Instruction,
    /// LLVM's name for the opcode.
    pub name: String,
    pub ours: Facts,
    pub theirs: Facts,
}

/// One fact that only one side gives.
pub struct Difference {
    pub answers: Rc<Answers>,
    pub fact: String,
}

pub const CLASSES: &[Class<Difference>] = &[
    Class {
        name: "ordering",
        reason: "LLVM marks waits, prefetches, exports and wave sync as loads or stores to keep them in order, and loses those marks",
        rewrite: |case| {
            case.is(&["S_WAIT", "S_WAKEUP", "PREFETCH", "EXP", "DS_GWS"])?;
            case.after(|theirs| {
                theirs.retain(|it| !it.starts_with("space") && it != "loads" && it != "stores")
            })
        },
    },
    Class {
        name: "keeps its result",
        reason: "a result that LLVM writes is also read, where part of it may stay; LLVM ties these only in pseudo-instructions, and `amd-manual` checks them",
        rewrite: |case| {
            let mut kept =
                case.facts_about(0, "writes").filter(|it| case.answers.theirs.contains(it));
            kept.next()?;
            case.after(|theirs| theirs.extend(case.facts_about(0, "reads")))
        },
    },
    Class {
        name: "unstated address",
        reason: "before gfx10 the bytes do not hold an image address's width, and LLVM's least becomes our upper bound",
        rewrite: |case| {
            (case.value(DMASK).is_some() && case.value(DIM).is_none()).then_some(())?;
            case.after(|theirs| theirs.extend(case.facts_about(1, "reads")))
        },
    },
    Class {
        name: "one opcode for both",
        reason: "LLVM has one opcode for an image atomic that returns a value and one that does not, which loses its write",
        rewrite: |case| {
            case.is(&["IMAGE_"])?;
            let returns = [GLC, SC0, TH].iter().any(|&it| case.value(it).unwrap_or(0) & 1 == 1);
            let operation = case.answers.instruction.memory()?.operation;
            (operation == MemoryOperation::Atomic && !returns).then_some(())?;
            case.after(|theirs| case.facts_about(0, "writes").for_each(|it| _ = theirs.remove(&it)))
        },
    },
    Class {
        name: "one access for a list",
        reason: "a ray's address list is written in part, which becomes all of it",
        rewrite: |case| {
            case.is(&["BVH8", "BVH_DUAL"])?;
            case.after(|theirs| theirs.extend(case.facts_about(1, "writes")))
        },
    },
    Class {
        name: "destination as a source",
        reason: "LLVM lists the destination of a relative move or a subvector loop among its inputs, which becomes an output",
        rewrite: |case| {
            case.is(&["MOVRELD", "MOVRELSD", "SUBVECTOR"])?;
            case.after(|theirs| {
                theirs.extend(case.facts_about(0, "writes"));
                if case.is(&["SUBVECTOR"]).is_none() {
                    case.facts_about(0, "reads").for_each(|it| _ = theirs.remove(&it));
                }
            })
        },
    },
    Class {
        name: "not in its text",
        reason: "LLVM's operand becomes the register that it prints, where it has v0 for an export's unused source, v128 and up for a high half, or a tied VOPD operand without its low bit",
        rewrite: |case| {
            let instruction = case.answers.instruction;
            let is_high =
                |index: &usize| instruction.operands()[*index].flags().contains(OperandFlags::HIGH);
            let has_high = (0..instruction.operands().len()).any(|index| is_high(&index));
            let is_tied_half = case.is(&["V_DUAL"]).and(case.is(&["DOT2C", "FMAC"]));
            case.is(&["EXP"]).or(is_tied_half).or(case.is(&["fake16"]).filter(|()| has_high))?;
            let named = instruction
                .registers()
                .filter(|used| used.operand().is_some() && used.access.reads());
            case.after(|theirs| {
                theirs.retain(|it| !it.starts_with("reads v") || it == "reads vcc");
                theirs.extend(
                    named.flat_map(|used| units(used.register)).map(|it| format!("reads {it}")),
                );
            })
        },
    },
    Class {
        name: "m0 and the data share",
        reason: "m0 bounds GDS, and LDS only up to gfx8; LLVM decodes later words to gfx8's opcodes, so its m0 is made to follow the gds bit",
        rewrite: |case| {
            case.answers.name.starts_with("DS_").then_some(())?;
            let has_m0_address = case.is(&["ADDTID", "APPEND", "CONSUME"]).is_some();
            case.after(|theirs| match case.value(GDS) == Some(1) || has_m0_address {
                true => _ = theirs.insert("reads m0".into()),
                false => _ = theirs.remove("reads m0"),
            })
        },
    },
    Class {
        name: "unlike the manuals",
        reason: "LLVM leaves out or adds one fact about these instructions, and gets the manuals'",
        rewrite: |case| {
            let mut corrections = CORRECTIONS
                .iter()
                .filter(|(parts, ..)| parts.iter().all(|it| case.answers.name.contains(it)));
            let &(_, fact, holds) = corrections.next()?;
            case.after(|theirs| {
                _ = if holds { theirs.insert(fact.into()) } else { theirs.remove(fact) }
            })
        },
    },
    Class {
        name: "derived sources",
        reason: "LLVM takes vccz, execz and lds_direct for registers of their own, and gets what they stand for",
        rewrite: |case| {
            const MEANINGS: [(&str, &[&str]); 3] = [
                ("src_vccz", &["reads vcc"]),
                ("src_execz", &["reads exec"]),
                ("src_lds_direct", &["reads m0", "loads", "space Shared"]),
            ];
            let text = case.answers.instruction.to_string();
            let meant = MEANINGS
                .iter()
                .filter(|(name, _)| text.contains(name))
                .flat_map(|(_, facts)| *facts);
            case.after(|theirs| theirs.extend(meant.map(|fact| fact.to_string())))
        },
    },
    Class {
        name: "branch stack",
        reason: "LLVM never compiles forks and joins, and gets the exec mask and the stack in SGPRs that the manuals give them",
        rewrite: |case| {
            case.is(&["_FORK", "_JOIN"])?;
            let registers = (0..32).map(|number| format!("s{number}")).chain(["exec".into()]);
            case.after(|theirs| {
                theirs.extend(
                    registers.flat_map(|it| [format!("reads {it}"), format!("writes {it}")]),
                )
            })
        },
    },
    Class {
        name: "no target",
        reason: "LLVM does not work out the target of a call or a fork, and gets that of a branch with the same offset",
        rewrite: |case| {
            case.is(&["S_CALL", "I_FORK"])?;
            let bytes = encode(&case.answers.instruction).ok()?;
            let words = i16::from_le_bytes(*bytes.first_chunk()?);
            let target = ADDRESS.wrapping_add_signed(4 + 4 * i64::from(words));
            case.after(|theirs| _ = theirs.insert(format!("goes to {target}")))
        },
    },
];

/// Parts of LLVM's name for an opcode, a fact, and whether it holds by AMD's manuals.
const CORRECTIONS: &[(&[&str], &str, bool)] = &[
    (&["V_MOVRELSD_2"], "reads exec", true),
    (&["V_SWAPREL"], "reads exec", true),
    (&["V_ILLEGAL"], "reads exec", false),
    (&["SCRATCH_LOAD_LDS"], "reads flat_scratch", true),
    (&["INTERP_P2_F16_opsel"], "reads m0", true),
    (&["S_SET_GPR_IDX_MODE"], "reads m0", true),
    (&["_CLASS_", "sdwa"], "writes vcc", false),
    (&["I_FORK"], "may branch", true),
    (&["G_FORK"], "leaves", true),
    (&["CBRANCH_JOIN"], "leaves", true),
    (&["S_RFE"], "leaves", true),
];

impl Difference {
    /// Whether each side gives the fact, once LLVM's are edited.
    fn after(&self, edit: impl FnOnce(&mut Facts)) -> Option<[String; 2]> {
        let mut theirs = self.answers.theirs.clone();
        edit(&mut theirs);
        Some([&self.answers.ours, &theirs].map(|facts| facts.contains(&self.fact).to_string()))
    }

    /// Whether LLVM's name for the opcode has one of these parts.
    fn is(&self, parts: &[&str]) -> Option<()> {
        parts.iter().any(|part| self.answers.name.contains(part)).then_some(())
    }

    fn value(&self, modifier: Modifier) -> Option<i32> {
        self.answers.instruction.modifier(modifier)
    }

    /// `verb` with each register of the operand at `index`.
    fn facts_about(&self, index: usize, verb: &str) -> impl Iterator<Item = String> {
        let uses =
            self.answers.instruction.registers().filter(move |used| used.operand() == Some(index));
        uses.flat_map(|used| units(used.register)).map(move |name| format!("{verb} {name}"))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Answers { instruction, name, ours, .. } = &*self.answers;
        let side = if ours.contains(&self.fact) { "we say" } else { "LLVM says" };
        write!(f, "{instruction} ({name}): only {side} that it {}", self.fact)
    }
}
