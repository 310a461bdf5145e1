//! The laws on seeded random input: the same checks that the fuzz targets make.

use std::collections::HashSet;

use arbitrary::Unstructured;
use gpuisa::{Instruction, Target};
use gpuisa_program::object::Options;
use gpuisa_tests::dialect::encode;
use gpuisa_tests::entropy::{Entropy, for_each_form, targets};

#[test]
fn generated_instructions_are_legal_and_decode_to_themselves() {
    for_each_form(4, |instruction, _| {
        gpuisa_laws::is_legal(&instruction);
        gpuisa_laws::roundtrip(&instruction);
    });
}

#[test]
fn generated_instructions_parse_back_from_exact_text() {
    for_each_form(2, |instruction, entropy| {
        gpuisa_laws::reparse(&instruction, 16 * entropy.0.u64(..1 << 20));
    });
}

#[test]
fn text_needs_a_buffer_of_its_own_length_and_no_more() {
    for_each_form(1, |instruction, _| gpuisa_laws::prints_in_any_room(&instruction));
}

#[test]
fn scan_agrees_with_decode_on_every_form() {
    for_each_form(1, |instruction, _| {
        let code = encode(&instruction).unwrap();
        assert_eq!(gpuisa_laws::reencode(instruction.target(), &code), Some(instruction));
    });
}

#[test]
fn setting_one_field_changes_it_alone_or_nothing() {
    let (mut set, mut refused) = (0, 0);
    for_each_form(1, |instruction, entropy| {
        let donor = entropy.instruction(instruction.form());
        match gpuisa_laws::one_field(&instruction, &donor, entropy.0.usize(..)) {
            true => set += 1,
            false => refused += 1,
        }
    });
    assert!(set > 2 * refused && refused > 100, "{set} set, {refused} refused");
}

#[test]
fn the_fast_build_answers_as_the_compact_one() {
    let mut earlier: Option<Instruction> = None;
    for_each_form(2, |instruction, entropy| {
        let is_of_target = |it: &Instruction| it.target() == instruction.target();
        let donor = earlier.replace(instruction).filter(is_of_target).unwrap_or(instruction);
        let plain = if entropy.0.u8(..8) == 0 { instruction } else { instruction.canonical() };
        let choices = [(); 64].map(|()| entropy.0.u8(..));
        gpuisa_laws::same_builds(&plain, &donor, &choices);
    });
}

/// Random bytes seldom hit an opcode, so these are instructions with a few bits flipped.
#[test]
fn damaged_instructions_that_still_decode_keep_every_bit() {
    let (mut decoded, mut refused) = (0, 0);
    for_each_form(3, |instruction, Entropy(random)| {
        let mut code = [0; Instruction::MAX_LENGTH];
        random.fill(&mut code);
        let length = instruction.encode(&mut code).unwrap();
        for _ in 0..random.usize(1..=6) {
            code[random.usize(..length)] ^= 1 << random.u8(..8);
        }
        match gpuisa_laws::reencode(instruction.target(), &code) {
            Some(damaged) => {
                gpuisa_laws::reparse(&damaged, 0);
                decoded += 1;
            }
            None => refused += 1,
        }
    });
    assert!(decoded > 100_000 && refused > 10_000, "{decoded} decoded, {refused} refused");
}

#[test]
fn random_bytes_are_covered_by_instructions_and_errors_without_gaps() {
    let mut code = vec![0; (1 << 16) + 3];
    Entropy::new(2).0.fill(&mut code);
    for target in targets() {
        let mut items = gpuisa::instructions(target, &code);
        let mut end = 0;
        while let Some((offset, decoded)) = items.next() {
            assert_eq!(offset, end);
            assert_eq!(gpuisa_laws::reencode(target, &code[offset..]), decoded.ok());
            end = items.offset();
            assert!(end > offset);
        }
        assert_eq!(end, code.len());
    }
}

#[test]
fn damaged_text_gives_a_lawful_instruction_or_an_error_within_the_line() {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "", " ", ",", "-", "|", "(", ")", "[", "]", ":", "::", ".", ".h", "{", "/*", "é", "0", "7",
        "0x", "1.5", "1e999", "99999999999999999999", "/0", "<<64", "n", "l", "v", "s", "R", "neg(",
    ];
    let (mut parsed, mut refused) = (0, 0);
    for_each_form(1, |instruction, Entropy(random)| {
        let piece = PIECES[random.usize(..PIECES.len())];
        let line = gpuisa_laws::splice(&instruction, random.usize(..), random.usize(..4), piece);
        match gpuisa_laws::any_text(instruction.target(), &line) {
            true => parsed += 1,
            false => refused += 1,
        }
    });
    assert!(parsed > 1_000 && refused > 1_000, "{parsed} parsed, {refused} refused");
}

/// `cargo fuzz run roundtrip` draws a target, and then an instruction for it.
#[test]
fn the_roundtrip_generator_reaches_every_chip() {
    let mut entropy = Entropy::new(3);
    let draw = |_| entropy.draw(|bytes| bytes.arbitrary::<Instruction>()).unwrap().target();
    let reached: HashSet<_> = (0..10_000).map(draw).collect();
    assert_eq!(Target::all().chain(targets()).find(|target| !reached.contains(target)), None);
}

/// The first two bytes of the input choose the form.
#[test]
fn the_roundtrip_generator_reaches_every_form_of_every_target() {
    for target in targets() {
        let mut unreached: HashSet<_> = target.forms().collect();
        for choice in (0..=u16::MAX).map(u16::to_be_bytes) {
            let drawn = target.arbitrary_instruction(&mut Unstructured::new(&choice)).unwrap();
            if unreached.remove(&drawn.form()) && unreached.is_empty() {
                break;
            }
        }
        assert_eq!(unreached.iter().next(), None, "{} forms were never drawn", unreached.len());
    }
}

const FILES: [&[u8]; 5] = [
    include_bytes!("../../examples/kernels/saxpy.hsaco"),
    include_bytes!("../../examples/kernels/ratio.cubin"),
    include_bytes!("../../cli/tests/files/pick.cubin"),
    include_bytes!("../../cli/tests/files/data.o"),
    include_bytes!("../../cli/tests/files/data.hsaco"),
];

#[test]
fn a_file_comes_back_unchanged_however_it_is_damaged() {
    let mut random = fastrand::Rng::with_seed(7);
    for (round, sound) in FILES.iter().cycle().take(3000).enumerate() {
        let mut file = sound.to_vec();
        for _ in 0..round / FILES.len() % 8 {
            file[random.usize(..sound.len())] = random.choice([0, 1, 8, 0x40, 0x7f, 0xff]).unwrap();
        }
        gpuisa_laws::unedited_file_comes_back(&file);
    }
}

#[test]
fn references_follow_no_ops_that_are_put_in_anywhere() {
    let mut entropy = Entropy::new(8);
    for file in FILES.iter().cycle().take(60) {
        entropy
            .draw(|input| gpuisa_laws::references_follow(file, Options::default(), input))
            .unwrap();
    }
    for target in [Target::GFX803, Target::GFX1010, Target::GFX1201].repeat(20) {
        let code = entropy.draw(|input| gpuisa_laws::branching_code(target, input)).unwrap();
        entropy
            .draw(|input| gpuisa_laws::references_follow(&code, Options::of(target), input))
            .unwrap();
    }
}

#[test]
fn mended_code_has_no_hazards_and_keeps_what_was_written() {
    let (mut entropy, mut cures) = (Entropy::new(9), 0);
    for target in targets() {
        for _ in 0..100 {
            cures +=
                entropy.draw(|input| gpuisa_laws::mended_code_is_sound(target, input)).unwrap();
        }
    }
    assert!(cures > 1000, "{cures}");
}
