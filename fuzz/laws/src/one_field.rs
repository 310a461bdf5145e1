//! Law 4: setting one field changes only that field's bits, and no other operand's meaning. It
//! succeeds whenever the result is legal in the same form and length, and otherwise changes nothing.

use gpuisa::inspect::{OperandPart, Role};
use gpuisa::patch::Patcher;
use gpuisa::{Argument, Error, Instruction, Modifier, OperandFlags, Value, amd, decode};

use crate::{encode, has_a_message};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Operand(usize),
    Modifier(Modifier),
    Guard,
    Control,
}

/// The value of a part.
#[derive(Debug, PartialEq)]
enum Setting {
    Operand(Option<Argument>),
    Modifier(Option<i32>),
    Guard(Option<gpuisa::sass::Guard>),
    Control(Option<gpuisa::sass::Control>),
}

fn parts(instruction: &Instruction) -> Vec<Part> {
    let operands = (0..instruction.operands().len()).map(Part::Operand);
    let modifiers = instruction.modifiers().map(|(modifier, _)| Part::Modifier(modifier));
    let sass = instruction.guard().into_iter().flat_map(|_| [Part::Guard, Part::Control]);
    operands.chain(modifiers).chain(sass).collect()
}

impl Part {
    fn of(self, instruction: &Instruction) -> Setting {
        match self {
            Self::Operand(index) => Setting::Operand(instruction.argument(index)),
            Self::Modifier(modifier) => Setting::Modifier(instruction.modifier(modifier)),
            Self::Guard => Setting::Guard(instruction.guard()),
            Self::Control => Setting::Control(instruction.control()),
        }
    }

    /// `None` where `donor` has no such part.
    fn copy(self, donor: &Instruction, patcher: &mut Patcher) -> Option<Result<(), Error>> {
        Some(match self {
            Self::Operand(index) => patcher.set_operand(0, index, donor.argument(index)?),
            Self::Modifier(modifier) => {
                patcher.set_modifier(0, modifier, donor.modifier(modifier)?)
            }
            Self::Guard => patcher.set_guard(0, donor.guard()?),
            Self::Control => patcher.set_control(0, donor.control()?),
        })
    }

    /// Its bits in `instruction`, by inspection, which knows nothing of patching.
    fn bits(self, instruction: &Instruction) -> Vec<usize> {
        let owns = |role| match (self, role) {
            (Self::Operand(index), Role::Operand(other, _)) => index == other,
            (Self::Operand(index), Role::Literal) => {
                instruction.operands()[index].value() == Value::Literal
            }
            (Self::Modifier(amd::modifier::OP_SEL), Role::Operand(_, part)) => {
                part == OperandPart::Flag(OperandFlags::HIGH)
            }
            (Self::Modifier(modifier), Role::Modifier(other)) => modifier == other,
            (Self::Guard, Role::Guard(_)) | (Self::Control, Role::Control(_)) => true,
            _ => false,
        };
        instruction.fields().filter(|field| owns(field.role)).flat_map(|field| field.bits).collect()
    }

    /// Whether the two are views of the same bits: `op_sel` and the operands' halves, or two of a
    /// SASS instruction's modifiers, which may be values of one field.
    fn overlaps(self, other: Self, instruction: &Instruction) -> bool {
        match [self, other] {
            [Self::Modifier(amd::modifier::OP_SEL), Self::Operand(_)]
            | [Self::Operand(_), Self::Modifier(amd::modifier::OP_SEL)] => true,
            [Self::Modifier(_), Self::Modifier(_)] if instruction.guard().is_some() => true,
            _ => self == other,
        }
    }
}

fn flipped_bits(before: &[u8], after: &[u8]) -> Vec<usize> {
    (0..8 * before.len())
        .filter(|bit| (before[bit / 8] ^ after[bit / 8]) >> (bit % 8) & 1 == 1)
        .collect()
}

/// Whether `after` is legal, and is `before` with nothing but this part of `donor`.
fn is_result(part: Part, before: &Instruction, donor: &Instruction, after: &Instruction) -> bool {
    let is_kept = |other: Part| part.overlaps(other, before) || other.of(before) == other.of(after);
    (after.form(), after.length()) == (before.form(), before.length())
        && after.paired().map(|it| it.0) == before.paired().map(|it| it.0)
        && after.validate().is_ok()
        && (part.of(after) == part.of(donor) || is_padded_address(part, donor, after))
        && parts(before).into_iter().all(is_kept)
}

/// As in building, eight registers may stand for an image address of five to seven.
fn is_padded_address(part: Part, donor: &Instruction, after: &Instruction) -> bool {
    let Part::Operand(index) = part else { return false };
    let [given, held] = [donor, after].map(|it| it.operands()[index].register());
    after.modifier(amd::modifier::DMASK).is_some()
        && held.is_some_and(|held| (5..8).contains(&held.count()) && Some(held.span(8)) == given)
}

/// Gives `instruction` the value that `donor`, of the same form, has in the field that `choice`
/// picks. Returns whether that succeeded.
pub fn one_field(instruction: &Instruction, donor: &Instruction, choice: usize) -> bool {
    let parts = parts(instruction);
    let Some(&part) = parts.get(choice % parts.len().max(1)) else { return false };
    // The second operations of VOPD are no part of the form.
    if instruction.paired().map(|it| it.0) != donor.paired().map(|it| it.0) {
        return false;
    }
    let (target, old) = (instruction.target(), encode(instruction));
    let case = format!("{target:?} {part:?} of `{donor:#}` into `{instruction:#}`");
    let mut code = old.clone();
    let Some(result) = part.copy(donor, &mut Patcher::new(target, &mut code)) else { return false };
    let flipped = flipped_bits(&old, &code);

    let Err(error) = result else {
        let after = decode(target, &code).unwrap_or_else(|error| panic!("{case}: {error}"));
        assert!(is_result(part, instruction, donor, &after), "{case} gives `{after:#}`");
        let own = [part.bits(instruction), part.bits(&after)].concat();
        let is_one_modifier = || {
            let is_modifier = |role| matches!((part, role), (Part::Modifier(_), Role::Modifier(_)));
            let holders =
                instruction.fields().filter(|it| flipped.iter().any(|bit| it.bits.contains(bit)));
            let roles: Vec<_> = holders.map(|field| field.role).collect();
            instruction.guard().is_some()
                && roles.iter().all(|&it| is_modifier(it) && it == roles[0])
        };
        assert!(
            flipped.iter().all(|bit| own.contains(bit)) || is_one_modifier(),
            "{case} flips {flipped:?}"
        );
        return true;
    };
    has_a_message(&error);
    assert_eq!(flipped, [], "{case} fails, and changes bits");
    // Clearing a SASS flag does not say which of its field's other values is meant.
    if donor.guard().is_some() && part.of(donor) == Setting::Modifier(Some(0)) {
        return false;
    }
    let donated = encode(donor);
    for bit in part.bits(instruction).into_iter().filter(|bit| bit / 8 < donated.len()) {
        code[bit / 8] ^= (code[bit / 8] ^ donated[bit / 8]) & 1 << (bit % 8);
    }
    if let Ok(spliced) = decode(target, &code) {
        assert!(!is_result(part, instruction, donor, &spliced), "{case} is legal, but: {error}");
    }
    false
}
