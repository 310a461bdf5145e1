//! An instruction is its opcode, operands and modifiers: they are enough to build it again.

use gpuisa::{Argument, Builder, Error, Instruction, Operand, Value, amd};
use gpuisa_tests::entropy::for_each_form;

fn arguments(instruction: &Instruction, operands: &[Operand]) -> Vec<Argument> {
    let argument = |operand: &Operand| match operand.value() {
        Value::Literal => amd::literal_word(instruction.literal().unwrap() as u32),
        Value::Addresses => instruction.addresses().unwrap().into(),
        value => value.into(),
    };
    operands.iter().map(|operand| argument(operand).with(operand.flags())).collect()
}

fn rebuild(instruction: &Instruction) -> Result<Instruction, Error> {
    let modifiers: Vec<_> = instruction.modifiers().collect();
    let mut builder = Builder::new(instruction.target(), instruction.opcode())
        .encoding(instruction.form().encoding())
        .modifiers(&modifiers);
    if let (Some(guard), Some(control)) = (instruction.guard(), instruction.control()) {
        builder = builder.guard(guard).control(control);
    }
    let operands = arguments(instruction, instruction.operands());
    let Some((opcode, paired)) = instruction.paired() else { return builder.build(&operands[..]) };
    let (first, second) = operands.split_at(operands.len() - paired.len());
    builder.paired(opcode, second).build(first)
}

#[test]
fn every_form_can_be_built_from_its_parts() {
    for_each_form(8, |instruction, _| {
        let expected = instruction.canonical();
        assert_eq!(rebuild(&instruction), Ok(expected), "{:?} `{expected:#}`", expected.form());
    });
}
