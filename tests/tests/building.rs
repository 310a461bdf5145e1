//! An instruction is its opcode, operands and modifiers: they are enough to build it again.

use gpuisa::{Builder, Error, Instruction};
use gpuisa_tests::entropy::{for_each_form, is_second_twin};

fn rebuild(instruction: &Instruction) -> Result<Instruction, Error> {
    let modifiers: Vec<_> = instruction.modifiers().collect();
    let mut builder = Builder::new(instruction.target(), instruction.opcode())
        .encoding(instruction.form().encoding())
        .modifiers(&modifiers);
    if let (Some(guard), Some(control)) = (instruction.guard(), instruction.control()) {
        builder = builder.guard(guard).control(control);
    }
    let operands: Vec<_> = (0..).map_while(|index| instruction.argument(index)).collect();
    let Some((opcode, paired)) = instruction.paired() else { return builder.build(&operands[..]) };
    let (first, second) = operands.split_at(operands.len() - paired.len());
    builder.paired(opcode, second).build(first)
}

#[test]
fn every_form_can_be_built_from_its_parts() {
    for_each_form(2, |instruction, _| {
        let expected = instruction.canonical();
        if is_second_twin(&expected) {
            return assert_eq!(
                rebuild(&instruction).map(|twin| twin.to_string()),
                Ok(expected.to_string())
            );
        }
        assert_eq!(rebuild(&instruction), Ok(expected), "{:?} `{expected:#}`", expected.form());
    });
}
