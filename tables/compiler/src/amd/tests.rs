//! Faults in the spec stop the build, and say where they are.

use std::path::Path;

use super::*;
use crate::source::Sources;

fn real_spec() -> Sources {
    Sources::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../spec")).unwrap()
}

fn parse(sources: Sources, isa: &str) -> Result<Isa> {
    let shared = Shared::parse(sources)?;
    Isa::parse(&shared, shared.targets.isa(isa).unwrap())
}

fn fault(sources: Sources) -> String {
    parse(sources, "gfx1100").err().expect("the spec has a fault").0
}

/// The real spec with one more file of rows, which is read last.
fn with_rows(text: &str) -> Sources {
    let mut sources = real_spec();
    sources.0.insert("amd/rows/z.txt".into(), text.into());
    sources
}

/// The same with one new SOP1 row, and a number for it.
fn with_new_row(middle_and_columns: &str) -> Sources {
    let table = "table SOP1 dst <- src gfx8 gfx11";
    let mut sources = with_rows(&format!("{table}\n s_new_b32 {middle_and_columns}"));
    let next = sources.lines("numbers/amd-opcodes").len();
    *sources.0.get_mut("numbers/amd-opcodes.txt").unwrap() += &format!("{next} s_new_b32\n");
    sources
}

/// Where the first line of `file` stands that starts with these words.
fn place(file: &str, words: &str) -> String {
    let lines = real_spec().lines(file);
    lines.into_iter().find(|line| line.words.join(" ").starts_with(words)).expect(words).place
}

/// The real spec with the line at that place replaced.
fn with_line(file: &str, words: &str, replacement: &str) -> Sources {
    let number: usize = place(file, words).rsplit(':').next().unwrap().parse().unwrap();
    let mut sources = real_spec();
    let mut lines: Vec<_> = sources.0[file].lines().collect();
    lines[number - 1] = replacement;
    let text = lines.join("\n");
    sources.0.insert(file.into(), text);
    sources
}

const SCALAR: &str = "amd/forms/scalar.txt";
const SOP: &str = "amd/rows/sop.txt";

#[test]
fn one_row_adds_an_instruction_where_it_has_a_number() {
    let words = |isa| {
        let isa = parse(with_new_row("b32 <- b32 - 0xf0"), isa).unwrap();
        let entries = isa.formats.values().flatten();
        let new = entries.filter(|(_, entry)| entry.mnemonic == "s_new_b32");
        let samples = new.flat_map(|(&op, entry)| isa.samples(op, entry));
        samples.map(|sample| sample.word).collect::<Vec<_>>()
    };
    assert_eq!(words("gfx1100"), [0xbe80_f000]);
    assert_eq!(words("gfx801"), []);
}

#[test]
fn an_opcode_needs_a_number() {
    let next = real_spec().lines("numbers/amd-opcodes").len();
    assert_eq!(
        fault(with_rows("table SOP1 dst <- src gfx11\n s_new_b32 b32 <- b32 0xf0")),
        format!(
            "spec/amd/rows/z.txt:2: `s_new_b32` has no number: \
             append `{next} s_new_b32` to spec/numbers/amd-opcodes.txt"
        )
    );
}

#[test]
fn two_rows_cannot_share_an_opcode() {
    let owner = place(SOP, "s_mov_b32");
    let expected = format!("spec/amd/rows/z.txt:2: {owner} has the same opcode");
    assert_eq!(fault(with_new_row("b32 <- b32 - 0x00")), expected);
}

#[test]
fn an_opcode_must_fit_its_field() {
    let form = place(SCALAR, "form SOP1");
    let expected = format!("spec/amd/rows/z.txt:2: {form}: 0x100 does not fit the opcode field");
    assert_eq!(fault(with_new_row("b32 <- b32 - 0x100")), expected);
}

#[test]
fn an_opcode_cannot_spell_the_prefix_of_another_format() {
    let message = fault(with_line(SOP, "s_add_u32", " s_add_u32 b32 <- b32, b32 - - - - 0x7d - -"));
    let expected = format!("{}: this opcode is in the format of ", place(SOP, "s_add_u32"));
    assert!(message.starts_with(&expected), "{message}");
}

#[test]
fn a_word_cannot_decode_as_two_forms() {
    let vector = "amd/forms/vector.txt";
    // DPP8 with this source code is also the plain form with a literal.
    let message = fault(with_line(vector, "select src0=233", " select src0=255 if !fi"));
    assert!(message.starts_with("spec/amd/rows/vop"), "{message}");
    assert!(message.ends_with(": a word could decode as two forms of this row"), "{message}");
}

#[test]
fn a_bit_needs_an_owner() {
    let message = fault(with_line(SCALAR, "zero simm16", ""));
    let expected = format!("{}: bits of `simm16` have no owner", place(SCALAR, "form SOPP"));
    assert!(message.starts_with("spec/amd/rows/sop.txt:") && message.ends_with(&expected));

    let (layouts, sop2) = ("amd/layouts.txt", "10 op:7");
    let message = fault(with_line(layouts, sop2, " 10 op:7 sdst:7 ssrc1:8 ssrc0:6"));
    assert!(message.ends_with(&format!("{}: 2 bits have no owner", place(layouts, sop2))));
}

#[test]
fn a_bit_cannot_have_two_owners() {
    let source = "operand src ssrc0";
    let message = fault(with_line(SCALAR, source, " operand src sdst scalar"));
    let expected = format!("{}: bits of `sdst` have two owners", place(SCALAR, source));
    assert!(message.ends_with(&expected), "{message}");
}

#[test]
fn a_result_cannot_follow_a_source() {
    let mut sources = real_spec();
    let [result, source] = ["operand dst  sdst   scalar\n", "operand src  ssrc0  scalar_source\n"];
    let forms = sources.0.get_mut(SCALAR).unwrap();
    *forms = forms.replace(&format!("{result}  {source}"), &format!("{source}  {result}"));
    let message = fault(sources);
    assert!(message.ends_with(": a result must come before the sources"), "{message}");
}

#[test]
fn an_operand_needs_a_field() {
    let message = fault(with_new_row("b32 <- b32, imm=u16 - 0xf0"));
    let form = place(SCALAR, "form SOP1");
    assert_eq!(message, format!("spec/amd/rows/z.txt:2: {form}: no field holds `imm`"));
}

#[test]
fn a_misspelt_trait_is_refused_in_a_row_and_in_a_condition() {
    let complaint = "`jmup` is no trait, type, role, table or isa";
    let in_row = fault(with_new_row("<- b64 jmup - 0xf0"));
    assert_eq!(in_row, format!("spec/amd/rows/z.txt:2: {complaint}"));
    let in_form = fault(with_line(SCALAR, "flow Branch", " flow Branch if jmup"));
    assert!(in_form.ends_with(&format!("{}: {complaint}", place(SCALAR, "flow Branch"))));
}
