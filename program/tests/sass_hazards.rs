//! SASS's barriers, stalls and `.reuse`: what is found, what is mended, and what text and a tracker get.

use gpuisa::hazard::{Kind, Start, Tracker};
use gpuisa::sass::{op, r};
use gpuisa::{Assembler, ErrorKind, Target, instructions};
use gpuisa_program::model::Module;
use gpuisa_program::object::Options;
use gpuisa_program::rewrite::{OnHazards, Rewriter};
use gpuisa_program::source::text::Source;
use gpuisa_program::source::{Setting, assemble};

const TARGET: Target = Target::SM_86;
const HMMA: &str = "HMMA.16816.F32 R8, R4, R4, R8";
const LOOP: &str = "S2R R0, SR_TID.X | .La: IADD3 R2, R0, R2, RZ | LDS R0, [R2] | ISETP.NE.AND P0, PT, R2, RZ, PT \
    | @P0 BRA .La | STS [R2], R0 | MOV R2, RZ | EXIT";

/// `|` separates lines. A line may start with short control bits, such as `B02:R1:W3:S4>`.
fn code(lines: &str) -> Vec<u8> {
    let line = |line: &str| {
        let Some((fields, text)) = line.split_once('>') else { return line.into() };
        let field = |letter| fields.trim().split(':').find_map(|it| it.strip_prefix(letter));
        let waits = field('B').unwrap_or_default();
        let waits =
            String::from_iter("012345".chars().map(|it| if waits.contains(it) { it } else { '-' }));
        let ([read, write], stall) =
            (['R', 'W'].map(|it| field(it).unwrap_or("-")), field('S').unwrap_or("1"));
        let yields = if stall.parse::<u8>().unwrap() > 11 { 'Y' } else { '-' };
        format!("[B{waits}:R{read}:W{write}:{yields}:S{stall:0>2}] {text}")
    };
    let text = Vec::from_iter(lines.split('|').map(line)).join("\n");
    assemble(&Source::new("", text.as_bytes()), Setting::new(Options::of(TARGET)))
        .unwrap()
        .into_bytes()
        .unwrap()
}

fn found(code: &[u8]) -> Vec<(Kind, u8)> {
    Module::raw(code, TARGET)
        .hazards()
        .unwrap()
        .iter()
        .map(|it| (it.hazard.kind, it.hazard.amount))
        .collect()
}

fn controls(code: &[u8]) -> Vec<String> {
    instructions(TARGET, code).map(|(_, it)| format!("{:#}", it.unwrap())[1..20].into()).collect()
}

fn mended(code: &[u8]) -> Vec<u8> {
    Rewriter::new(&Module::raw(code, TARGET))
        .unwrap()
        .on_hazards(OnHazards::Mend)
        .finish()
        .unwrap()
        .bytes
}

const CASES: &[(&str, &[(Kind, u8)])] = &[
    ("W2:S2> LDS R0, [R4] | B2> MOV R1, R0", &[]),
    ("W2:S2> LDS R0, [R4] | B1> MOV R1, R0 | > MOV R2, R0", &[(Kind::Barrier, 2)]),
    ("W2:S1> LDS R0, [R4] | B2> MOV R1, R0", &[(Kind::Stall, 1)]),
    ("S2> MUFU.RCP R0, R4 | > MOV R1, R0", &[(Kind::NoBarrier, 0)]),
    ("R3:S2> STS [R4], R0 | > MOV R0, RZ", &[(Kind::Barrier, 3)]),
    // A queue works in order.
    ("> LDS R0, [R4] | W1:S2> LDS R1, [R4+0x4] | B1> MOV R4, R0", &[]),
    ("> LDS R0, [R4] | W1:S2> MUFU.RCP R1, R5 | B1> MOV R2, R0", &[(Kind::NoBarrier, 0)]),
    ("R3:S2> STS [R4], R0 | W1> LDS R0, [R4]", &[]),
    ("R3:S2> @P0 STS [R4], R0 | W1> @P1 LDL R0, [R6]", &[(Kind::Barrier, 3)]),
    ("W2> LDS R0, [R4] | W1:S2> LDS R1, [R4+0x4] | B1> MOV R4, R0", &[(Kind::Barrier, 2)]),
    ("W5> LDS R0, [R4] | W5:S2> LDS R1, [R4+0x4] | S4> DEPBAR.LE SB5, 0x1 | > MOV R2, R0", &[]),
    (
        "W5> LDS R0, [R4] | W5:S2> LDS R1, [R4+0x4] | S4> DEPBAR.LE SB5, 0x1 | > MOV R2, R1",
        &[(Kind::Barrier, 5)],
    ),
    ("W3:S2> LDS R0, [R4] | S4> DEPBAR.LE SB0, 0x0, {3,1} | > MOV R2, R0", &[]),
    ("S4> IADD3 R0, R1, R2, RZ | > IADD3 R3, R0, R2, RZ", &[]),
    ("S4> IADD3 R0, R1, R2, RZ | > FADD R3, R0, R2", &[(Kind::Stall, 1)]),
    (
        "S4> ISETP.NE.AND P0, PT, R2, RZ, PT | > SEL R0, R1, R2, P0 | > @P0 MOV R3, RZ",
        &[(Kind::Stall, 8)],
    ),
    ("> @P0 MOV R0, RZ | > @!P0 MOV R1, R0", &[]),
    ("S11> HMMA.16816.F32 R8, R4, R4, R8 | > FADD R0, R11, R0", &[(Kind::Stall, 13)]),
    ("S4> IADD3 R0, R0.reuse, R2, RZ | > IADD3 R3, R0, R2, RZ", &[(Kind::Reuse, 0)]),
    // The tracker has one cell for R0 and R128.
    ("> MOV R0, RZ | > MOV R128, RZ | > MOV R1, R128", &[(Kind::Stall, 3)]),
    ("> MOV R0, RZ | > MOV R128, RZ | > MOV R1, R0", &[(Kind::Stall, 2)]),
    ("> MOV R0, RZ | > MOV R1, R128", &[]),
    ("> MOV R0, RZ | > MOV R128, RZ | W0:S2> LDS R128, [R4] | B0> MOV R1, R128", &[]),
    (
        "> @P0 BRA .La | > HMMA.16816.F32 R8, R4, R4, R8 | S5> BRA .Lb | .La: | > MOV R136, RZ | .Lb: | > MOV R1, R8",
        &[(Kind::Stall, 18)],
    ),
    // Round a loop, and out of a subroutine.
    (
        ".La: | > MOV R1, R0 | W0:S2> LDS R0, [R4] | S5> @P0 BRA .La | S5> EXIT",
        &[(Kind::Barrier, 0)],
    ),
    (
        "S5> CALL.REL.NOINC .La | > MOV R1, R0 | S5> EXIT | .La: | W4> LDS R0, [R4] | S5> RET.REL.NODEC R20 0x0",
        &[(Kind::Barrier, 4)],
    ),
];

#[test]
fn each_missing_wait_and_stall_is_found_once() {
    for (lines, expected) in CASES {
        assert_eq!(found(&code(lines)), *expected, "{lines}");
    }
}

#[test]
fn mended_code_has_no_findings_and_nothing_weaker() {
    for (lines, expected) in CASES {
        let old = code(lines);
        let new = mended(&old);
        assert_eq!((found(&new), new == old), (Vec::new(), expected.is_empty()), "{lines}");
        let work = |code| {
            Vec::from_iter(
                instructions(TARGET, code)
                    .map(|(_, it)| it.unwrap())
                    .filter(|it| it.opcode() != op::NOP),
            )
        };
        for (old, new) in work(&old).iter().zip(work(&new)) {
            let [before, after] = [old, &new].map(|it| it.control().unwrap());
            assert!(
                after.stall() >= before.stall()
                    && after.wait_mask() & before.wait_mask() == before.wait_mask()
            );
            assert!(
                before.write_barrier().is_none_or(|it| Some(it) == after.write_barrier()),
                "{lines}"
            );
        }
    }
}

#[test]
fn in_compiled_code_only_the_findings_are_cured() {
    let file =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/kernels/ratio.cubin"))
            .unwrap();
    let module = Module::read(&file, Options::default()).unwrap();
    assert!(module.hazards().unwrap().is_empty());
    let good = module.code().next().unwrap().bytes;
    let waits = |(_, it): &(usize, Result<gpuisa::Instruction, _>)| {
        it.unwrap().control().unwrap().wait_mask() != 0
    };
    let (offset, waiting) = instructions(TARGET, good).find(waits).unwrap();
    let mut bad = good.to_vec();
    let weaker = waiting.unwrap().control().unwrap().with_wait_mask(0);
    gpuisa::patch::Patcher::new(TARGET, &mut bad).set_control(offset, weaker).unwrap();
    assert_eq!((found(&bad).len(), &mended(&bad)[..]), (1, good));
}

#[test]
fn a_finding_says_what_to_write() {
    let findings =
        Module::raw(&code("W2:S2> LDS R0, [R4] | B1> MOV R1, R0"), TARGET).hazards().unwrap();
    assert_eq!(
        [&findings[0].problem, &findings[0].advice],
        ["R0 is read without a wait for barrier 2", "give it `B-12---`"]
    );
}

#[test]
fn text_without_control_bits_gets_what_its_dependencies_need() {
    assert_eq!(
        controls(&code(LOOP)),
        [
            "B012345:R-:W0:-:S02",
            "B0----5:R-:W-:-:S06",
            "B------:R5:W0:-:S01",
            "B------:R-:W-:Y:S13",
            "B------:R-:W-:-:S05",
            "B0-----:R5:W-:-:S02",
            "B-----5:R-:W-:-:S01",
            "B------:R-:W-:-:S05"
        ]
    );
}

#[test]
fn loads_in_flight_get_barriers_of_their_own() {
    let code = code("LDS R0, [RZ] | LDG.E R1, hidden[UR4][R6.64] | MOV R2, R0 | MOV R3, R1 | EXIT");
    assert_eq!(
        Vec::from_iter(controls(&code)[2..4].iter().map(|it| &it[..7])),
        ["B0-----", "B-1----"]
    );
}

#[test]
fn what_depends_on_more_than_its_registers_runs_alone() {
    let controls = controls(&code("STS [R2], R0 | LDGDEPBAR | MOV R1, RZ | EXIT"));
    assert_eq!([&controls[1][..13], &controls[2][..7]], ["B012345:R1:W0", "B01----"]);
}

#[test]
fn a_listing_of_version_1_keeps_the_default() {
    assert_eq!(controls(&code(".style exact | MOV R0, RZ | EXIT")), ["B012345:R-:W-:Y:S15"; 2]);
}

fn tracked(room: Option<&mut [u8]>, lines: &str) -> Result<usize, gpuisa::Error> {
    let mut tracker = Tracker::new(TARGET, Start::Kernel)?;
    let plain = room.map_or(Assembler::<4>::measuring(TARGET), |room| Assembler::new(TARGET, room));
    let mut asm = plain.tracking(&mut tracker)?;
    asm.emit_text(&lines.replace('|', "\n"), &[])?;
    Ok(asm.length())
}

#[test]
fn a_tracker_gives_control_bits_as_code_is_emitted() {
    let slow = format!("{HMMA} | @P0 BRA .La | {HMMA} | .La: FADD R0, R8, R0 | EXIT");
    for (lines, no_ops) in
        [(LOOP, 0), (&slow, 2), ("[B------:R-:W-:-:S01] LDS R0, [R4] | MOV R1, R0", 0)]
    {
        let mut room = [0; 256];
        let length = tracked(Some(&mut room), lines).unwrap();
        assert_eq!(
            (length / 16, found(&room[..length])),
            (lines.split('|').count() + no_ops, Vec::new()),
            "{lines}"
        );
        assert_eq!(tracked(None, lines), Ok(length));
        assert!(controls(&room[..length]).iter().all(|it| !it.starts_with("B012345")));
    }
}

#[test]
fn a_tracked_call_that_fails_changes_nothing() {
    let (mut room, mut tracker) = ([0; 32], Tracker::new(TARGET, Start::Kernel).unwrap());
    let mut asm = Assembler::<0>::new(TARGET, &mut room).tracking(&mut tracker).unwrap();
    asm.emit_text(HMMA, &[]).unwrap();
    assert_eq!(
        asm.emit(op::FADD, (r(0), r(8), r(0))).unwrap_err().kind(),
        ErrorKind::BufferTooSmall
    );
    asm.emit(op::FADD, (r(0), r(1), r(0))).unwrap();
    assert_eq!(controls(asm.finish().unwrap()), ["B------:R-:W-:-:S01"; 2]);
}

#[test]
fn a_tracker_that_is_lent_on_puts_its_stalls_in_the_new_code() {
    let (mut rooms, mut tracker) = ([[0; 64]; 2], Tracker::new(TARGET, Start::Kernel).unwrap());
    let [first, second] = rooms.each_mut().map(|room| {
        let mut asm = Assembler::<0>::new(TARGET, room).tracking(&mut tracker).unwrap();
        asm.emit(op::FADD, (r(0), r(0), r(1))).unwrap();
        let length = asm.length();
        room[..length].to_vec()
    });
    assert_eq!(found(&[first, second].concat()), []);
}

#[test]
fn random_code_is_clean_as_text_from_a_tracker_and_once_mended() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..60 {
        let mut line = |number| {
            let [a, b, c] = [(); 3].map(|()| random.u8(..12));
            let (quad, label) = (a / 4 * 4, random.u8(..4));
            let text = match random.u8(..9) {
                0 => format!("LDS R{a}, [R{b}]"),
                1 => format!("@P0 STS [R{a}], R{b}"),
                2 => format!("MUFU.RCP R{a}, R{b}"),
                3 => format!("ISETP.NE.AND P0, PT, R{a}, R{b}, PT"),
                4 => format!("HMMA.16816.F32 R{quad}, R4, R8, R{quad}"),
                5 => format!("@P0 BRA .L{label}"),
                6 => format!("@!P0 FFMA R{a}, R{b}, R{c}, R{a}"),
                _ => format!("IADD3 R{a}, R{b}, R{c}, RZ"),
            };
            (if number % 6 == 0 { format!(".L{}: | ", number / 6) } else { String::new() }, text)
        };
        let lines = Vec::from_iter((0..24).map(&mut line).chain([(String::new(), "EXIT".into())]));
        let [bare, careless] = ["", "> "].map(|bits| {
            Vec::from_iter(lines.iter().map(|(label, text)| format!("{label}{bits}{text}")))
                .join(" | ")
        });
        let mut room = [0; 1024];
        let length = tracked(Some(&mut room), &bare).unwrap();
        for code in [&code(&bare), &room[..length], &mended(&code(&careless))] {
            assert_eq!(found(code), [], "{bare}");
        }
    }
}

#[test]
fn the_other_pipeline_for_halves_takes_longer() {
    let stall = |modifier: &str| {
        let text = format!("HFMA2{modifier} R0, R1, R2, R3\nFADD R4, R0, R0\nEXIT");
        let setting = Setting::new(Options::of(Target::SM_80));
        let code =
            assemble(&Source::new("", text.as_bytes()), setting).unwrap().into_bytes().unwrap();
        gpuisa::decode(Target::SM_80, &code).unwrap().control().unwrap().stall()
    };
    assert_eq!([stall(""), stall(".MMA")], [5, 10]);
}

#[test]
fn a_result_does_not_come_round_again_in_a_long_stream() {
    let decoded = |lines| gpuisa::decode(TARGET, &code(lines)).unwrap();
    let [write, pause, read] = ["> MOV R0, RZ", "> NOP", "> MOV R1, R0"].map(decoded);
    let mut tracker = Tracker::new(TARGET, Start::Kernel).unwrap();
    let stream = [write].into_iter().chain([pause].repeat(usize::from(u16::MAX))).chain([read]);
    stream.for_each(|it| tracker.step(&it, 0, |hazard| panic!("{hazard:?}")));
}

#[test]
fn each_register_of_a_wide_result_is_followed() {
    let parse = |line| gpuisa::text::Parser::new(Target::SM_90).parse(line).unwrap().instruction;
    let (mut tracker, mut found) = (Tracker::new(Target::SM_90, Start::Kernel).unwrap(), None);
    for line in [
        "[B------:R-:W-:-:S01] HGMMA.64x128x16.F32 R24, gdesc[UR4], RZ, !UPT",
        "[B------:R-:W-:-:S01] HGMMA.64x128x16.F32 R152, gdesc[UR4], RZ, !UPT",
        "[B------:R-:W-:-:S01] MOV R0, R215",
    ] {
        tracker.step(&parse(line), 0, |hazard| found = hazard.register);
    }
    assert_eq!(found, Some(r(215)));
}

#[test]
fn a_branch_waits_for_what_the_tracker_saw_before_it_was_lent() {
    let (mut tracker, mut buffer) = (Tracker::new(TARGET, Start::Kernel).unwrap(), [0; 64]);
    tracker.step(&gpuisa::decode(TARGET, &code(&format!("> {HMMA}"))).unwrap(), 0, |_| {});
    let mut asm = Assembler::<1>::new(TARGET, &mut buffer).tracking(&mut tracker).unwrap();
    let label = asm.label().unwrap();
    asm.emit(op::BRA, label).unwrap();
    asm.bind(label).unwrap();
    let stalls = instructions(TARGET, asm.finish().unwrap());
    assert!(stalls.map(|(_, it)| it.unwrap().control().unwrap().stall()).sum::<u8>() >= 23);
}
