//! Opcodes, fields and effects, against AMD's own description of RDNA 3.5, RDNA 4 and CDNA 4.

mod pseudocode;
mod tables;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use gpuisa::amd::modifier::TFE;
use gpuisa::inspect::{OperandPart, Role};
use gpuisa::{Instruction, RegisterFile, Target, WaveSize};
use gpuisa_tests::dialect::{Dialect, encode};
use gpuisa_tests::entropy::Entropy;

use crate::Options;
use crate::tally::{Class, Tally};
use tables::{Format, Manual, Opcode};

const MANUALS: [(&str, Target); 3] =
    [("rdna3", Target::GFX1150), ("rdna4", Target::GFX1201), ("cdna", Target::GFX950)];
const ABSENT: &str = "absent";

const DRAWS_PER_FORM: usize = 16;

const OPCODE_CLASSES: &[Class] = &[
    Class {
        name: "another name",
        reason: "the tables' name becomes LLVM's",
        rewrite: |case| {
            let theirs = case.theirs.replace("v_mad_mix", "v_fma_mix");
            let suffix = if theirs.starts_with("v_accvgpr") { "_b32" } else { "" };
            Some([case.ours.clone(), theirs + suffix])
        },
    },
    Class {
        name: "only in the tables",
        reason: "no LLVM has this opcode in this format, nor does the chip's printed manual, and it becomes absent",
        rewrite: |case| {
            const NAMES: [&str; 8] = [
                "_load_lds_",
                "_addtid_",
                "_xf32",
                "flat_atomic_csub",
                "s_set_valu_coexec_mode",
                "v_readfirstlane_b32",
                "v_swap_b32",
                "v_accvgpr_mov_b32",
            ];
            NAMES
                .iter()
                .any(|it| case.theirs.contains(it))
                .then(|| [case.ours.clone(), ABSENT.into()])
        },
    },
    Class {
        name: "only in LLVM",
        reason: "both versions of LLVM have this opcode, and we follow them; it becomes absent",
        rewrite: |case| {
            let is_llvms = case.ours == "v_illegal" || case.ours.starts_with("ds_gws_");
            is_llvms.then(|| [ABSENT.into(), case.theirs.clone()])
        },
    },
];

const WIDTH_CLASSES: &[Class] = &[Class {
    name: "result of a compare and swap",
    reason: "the tables give the result the width of both values, where their pseudocode returns one; it is halved",
    rewrite: |case| {
        (case.input.contains(" vdst ") && case.input.contains("cmpswap")).then_some(())?;
        Some([case.ours.clone(), (case.theirs.parse::<u16>().ok()? / 2).to_string()])
    },
}];

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let mut tallies = Vec::new();
    for (generation, chip) in MANUALS.into_iter().filter(|(_, chip)| options.wants(*chip)) {
        let manual = Manual::read(generation)?;
        let [mut opcodes, mut fields, mut effects] = ["opcodes", "fields", "effects"]
            .map(|what| Tally::new(format!("amd-manual {chip}: {what}")));
        let (mut names, mut widths) = (BTreeMap::new(), Widths::new());
        let sizes = [WaveSize::Wave32, WaveSize::Wave64].into_iter();
        let forms = sizes.flat_map(|size| chip.with_wave_size(size)).flat_map(Target::forms);
        let mut entropy = Entropy::new(0);
        for (form, draw) in forms.flat_map(|form| (0..DRAWS_PER_FORM).map(move |it| (form, it))) {
            let instruction = entropy.instruction(form).canonical();
            let mut bytes = encode(&instruction)?;
            bytes.resize(16, 0);
            let bits = u128::from_le_bytes(bytes[..].try_into()?);
            let name = |opcode| chip.mnemonic(opcode).unwrap_or_default().to_string();
            let Some((format, key, opcode)) = manual.look_up(bits) else {
                names.insert((name(form.opcode()), 0), name(form.opcode()));
                continue;
            };
            names.insert(key.clone(), name(form.opcode()));
            if let Some(((second, _), field)) = instruction.paired().zip(format.fields.get("opy")) {
                names.insert((key.0.clone(), tables::value(bits, field)), name(second));
            }
            compare_fields(&mut fields, &instruction, bits, format);
            note_widths(&mut widths, &instruction, format, opcode);
            if draw == 0 {
                compare_effects(&mut effects, &instruction, format, opcode);
            }
        }
        for key in BTreeSet::from_iter(names.keys().chain(manual.opcodes.keys())) {
            let ours = names.get(key).map_or(ABSENT, String::as_str);
            let theirs = manual.opcodes.get(key).map_or(ABSENT, |opcode| &opcode.name);
            opcodes.compare_within(OPCODE_CLASSES, format_args!("{key:?}"), ours, theirs);
        }
        for ((name, field), [ours, theirs]) in widths {
            let input = format!("the width of {field} of {name}");
            fields.compare_within(WIDTH_CLASSES, input, &ours.to_string(), &theirs.to_string());
        }
        tallies.extend([opcodes, fields, effects]);
    }
    Ok(tallies)
}

/// Each bit that an operand or a modifier sets is in a field of the format, and an operand's value is within
/// one field, or fills several.
fn compare_fields(tally: &mut Tally, instruction: &Instruction, bits: u128, format: &Format) {
    let end = format.fields.values().map(|field| field.end).max().unwrap_or(0);
    for field in instruction.fields().filter(|field| field.bits.start < end) {
        let owner = |bit| format.fields.values().find(|field| field.contains(&bit));
        let is_sound = match field.role {
            Role::Operand(_, OperandPart::Value) if field.shift == 0 && field.bits.len() > 1 => {
                let ends = [field.bits.start, field.bits.end - 1].map(owner);
                matches!(ends, [Some(first), Some(last)] if first == last || (first.start..last.end) == field.bits)
            }
            Role::Operand(..) | Role::Modifier(_) => {
                field.bits.clone().all(|bit| bits >> bit & 1 == 0 || owner(bit).is_some())
            }
            _ => continue,
        };
        match is_sound {
            true => tally.agree(),
            false => tally
                .differences
                .push(format!("{instruction}: {field:?} is no field of {}", format.name)),
        }
    }
}

/// By the opcode's name and the field: the most registers that we take there, and the tables' number.
type Widths = BTreeMap<(String, String), [u16; 2]>;

/// The tables give the widest form without `tfe`. For images and buffer addresses it depends on
/// several modifiers.
fn note_widths(widths: &mut Widths, instruction: &Instruction, format: &Format, opcode: &Opcode) {
    if instruction.modifier(TFE) == Some(1) || opcode.name.starts_with("image_") {
        return;
    }
    for field in instruction.fields().filter(|field| field.shift == 0) {
        if let Role::Operand(index, OperandPart::Value) = field.role
            && let Some(info) = instruction.operand_info(index)
            && let Some((name, _)) =
                format.fields.iter().find(|(_, bits)| bits.contains(&field.bits.start))
            && let Some(size) = opcode
                .sizes
                .get(name)
                .filter(|_| !(opcode.name.contains("buffer_") && name == "vaddr"))
        {
            let [ours, _] =
                widths.entry((opcode.name.clone(), name.clone())).or_insert([0, size.div_ceil(32)]);
            *ours = info.width.div_ceil(32).max(*ours);
        }
    }
}

/// Inspection may say more than the pseudocode, which leaves out `exec` and addresses, but never less.
fn compare_effects(tally: &mut Tally, instruction: &Instruction, format: &Format, opcode: &Opcode) {
    let mut ours = BTreeSet::new();
    for used in instruction.registers() {
        // In the long forms, an operand stands where the short ones have vcc.
        let is_mask = format.name.starts_with("VOP3")
            && used.operand().is_some()
            && used.register.file() != RegisterFile::V;
        for name in [used.register.file().name()].into_iter().chain(is_mask.then_some("vcc")) {
            ours.extend(used.access.reads().then(|| format!("reads {name}")));
            ours.extend(used.access.writes().then(|| format!("writes {name}")));
        }
    }
    let first = instruction.operand_info(0).map(|info| info.access);
    ours.extend(first.filter(|access| access.reads()).map(|_| "keeps its result".into()));
    if let Some(memory) = instruction.memory() {
        ours.extend(memory.loads_from().map(|_| "reads memory".into()));
        ours.extend(memory.stores_to().map(|_| "writes memory".into()));
    }
    let keeps_half =
        format.name.starts_with('V') && Dialect::new(instruction.target()).names_halves().is_some();
    for fact in pseudocode::effects(&opcode.pseudocode, keeps_half) {
        let said = if ours.contains(&fact) { &fact } else { "nothing of that" };
        tally.compare(instruction, Ok(said.into()), &fact);
    }
}
