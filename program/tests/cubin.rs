//! Cubins: what is read from them, and what follows an edit. The files are ptxas's, of the programs in
//! `tests/kernels/programs`: 13.5's, with `-lineinfo` for the calls, or 12.8's where the name says so.

use gpuisa::Target;
use gpuisa::text::{Parser, Printer, Style};
use gpuisa_program::model::Module;
use gpuisa_program::object::Options;
use gpuisa_program::rewrite::{OnHazards, Rewriter};
use gpuisa_program::{ErrorKind, Result};

const RATIO: &[u8] = include_bytes!("../../examples/kernels/ratio.cubin");
const CALLS: &[u8] = include_bytes!("files/calls-sm_90.cubin");
const OLD_CALLS: &[u8] = include_bytes!("files/calls-cuda12-sm_80.cubin");
const TABLES: &[u8] = include_bytes!("files/tables-sm_120.cubin");
const OLD_TABLES: &[u8] = include_bytes!("files/tables-cuda12-sm_90a.cubin");

const EXITS: u8 = 0x1c;
const BARRIERS: u8 = 0x4c;

fn read(file: &[u8]) -> Module<'_> {
    Module::read(file, Options::default()).unwrap()
}

fn edit(file: &[u8], edits: impl FnOnce(&mut Rewriter) -> Result<()>) -> Result<Vec<u8>> {
    let module = read(file);
    let mut rewriter = Rewriter::new(&module)?.on_hazards(OnHazards::Allow);
    edits(&mut rewriter)?;
    Ok(rewriter.finish()?.bytes)
}

fn before(file: &[u8], place: &str, code: &str) -> Result<Vec<u8>> {
    edit(file, |it| it.insert_before(it.place(place)?, code).map(drop))
}

fn after(file: &[u8], place: &str, code: &str) -> Result<Vec<u8>> {
    edit(file, |it| it.insert_after(it.place(place)?, code).map(drop))
}

fn replace(file: &[u8], place: &str, code: &str) -> Result<Vec<u8>> {
    edit(file, |it| it.replace(it.place(place)?, code).map(drop))
}

#[track_caller]
fn assert_refused(outcome: Result<Vec<u8>>, cause: &str) {
    let error = outcome.map(drop).unwrap_err();
    assert!(error.kind() == ErrorKind::Refused && error.to_string().contains(cause), "{error}");
}

fn section<'a>(file: &'a [u8], name: &str) -> &'a [u8] {
    read(file).section_named(name).unwrap().bytes
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn instruction(file: &[u8], kernel: &str, offset: usize) -> gpuisa::Instruction {
    gpuisa::decode(read(file).target, &section(file, &format!(".text.{kernel}"))[offset..]).unwrap()
}

fn text(file: &[u8], kernel: &str, offset: usize) -> String {
    let mut buffer = [0; 200];
    let printer = Printer::new(Style::Vendor);
    let length = printer.print(&instruction(file, kernel, offset), &mut buffer).unwrap();
    str::from_utf8(&buffer[..length]).unwrap().trim_end_matches([' ', ';']).into()
}

/// The words of a record in a kernel's `.nv.info`, or its small value.
fn record(file: &[u8], kernel: &str, attribute: u8) -> Option<Vec<u32>> {
    let mut rest = section(file, &format!(".nv.info.{kernel}"));
    while let &[format, number, low, high, ref after @ ..] = rest {
        let value = u16::from_le_bytes([low, high]);
        let (payload, next) = after.split_at(if format == 4 { value.into() } else { 0 });
        if number == attribute {
            return Some(if format == 4 { words(payload) } else { vec![value.into()] });
        }
        rest = next;
    }
    None
}

/// `file`, with `new` in the place of the first `old` in a section.
fn altered(file: &[u8], name: &str, old: &[u8], new: &[u8]) -> Vec<u8> {
    let bytes = section(file, name);
    let start = bytes.as_ptr().addr() - file.as_ptr().addr();
    let at = start + bytes.windows(old.len()).position(|it| it == old).unwrap();
    [&file[..at], new, &file[at + new.len()..]].concat()
}

/// Its registers, stack and shared memory.
fn resources(file: &[u8], name: &str) -> (u32, u64, u64) {
    let kernel = read(file).kernels().unwrap().into_iter().find(|it| it.name == name).unwrap();
    (kernel.registers, kernel.scratch, kernel.shared_memory)
}

#[test]
fn cuda_12_keeps_the_suffix_of_its_target() {
    assert_eq!(read(OLD_TABLES).target, "sm_90a".parse::<Target>().unwrap());
    assert_eq!(read(OLD_CALLS).target, Target::SM_80);
}

#[test]
fn a_kernel_has_the_resources_that_cuobjdump_shows() {
    assert_eq!(resources(TABLES, "choose"), (8, 0, 1280));
    assert_eq!(resources(OLD_CALLS, "prints"), (24, 8, 0));
    let arguments = &read(TABLES).kernels().unwrap()[0].arguments;
    assert_eq!(Vec::from_iter(arguments.iter().map(|it| (it.offset, it.size))), [(0, 8), (8, 4)]);
}

#[test]
fn without_a_change_no_byte_changes() {
    for file in [RATIO, CALLS, OLD_CALLS, TABLES, OLD_TABLES] {
        assert!(edit(file, |_| Ok(())).unwrap() == file);
    }
    assert!(replace(TABLES, "choose+0x1f0", "EXIT").unwrap() == TABLES);
}

#[test]
fn a_return_address_follows_its_call_and_a_number_that_equals_it_does_not() {
    let with_decoy = replace(RATIO, "ratio+0x100", "[B------:R-:W-:-:S01] MOV R7, 0x140").unwrap();
    let grown = before(&with_decoy, "ratio+0x10", "NOP").unwrap();
    assert_eq!(text(&grown, "ratio", 0x110), "MOV R7, 0x140");
    assert_eq!(text(&grown, "ratio", 0x130), "MOV R2, 0x150");
}

#[test]
fn code_behind_a_call_runs_on_its_return() {
    assert_eq!(text(&after(RATIO, "ratio+0x130", "NOP").unwrap(), "ratio", 0x120), "MOV R2, 0x140");
    let grown = after(CALLS, "prints+0x100", "NOP").unwrap();
    assert_eq!(instruction(&grown, "prints", 0xf0).branch_target(0xf0), Some(0x110));
}

#[test]
fn a_return_address_that_is_worked_out_pins_the_code() {
    let code = read(RATIO).code().next().unwrap().bytes;
    let start = code.as_ptr().addr() - RATIO.as_ptr().addr();
    for (offset, text) in [
        (0x120, "[B------:R-:W-:-:S01] IADD3 R2, RZ, 0x140, RZ"),
        (0x110, "[B------:R-:W-:-:S05] @!P0 BRA 0x130"),
    ] {
        assert_refused(
            replace(RATIO, &format!("ratio+{offset:#x}"), text),
            "has no return address",
        );
        let (mut file, parser) =
            (RATIO.to_vec(), Parser::new(Target::SM_86).address(offset as u64));
        parser.parse(text).unwrap().instruction.encode(&mut file[start + offset..][..16]).unwrap();
        assert_refused(before(&file, "ratio+0x10", "NOP"), "ratio+0x130 gets its return address");
    }
}

#[test]
fn both_offsets_of_a_lepc_sequence_follow() {
    let grown = before(OLD_CALLS, "prints+0xd0", "NOP").unwrap();
    let grown = before(&grown, "prints+0x150", "NOP").unwrap();
    assert_eq!(text(&grown, "prints", 0xf0), "MOV R11, 0x170");
    assert_eq!(text(&grown, "prints", 0x100), "MOV R20, 0xe0");
    assert_eq!(record(&grown, "prints", 0x46), Some(vec![0x160]));
}

#[test]
fn jump_tables_follow_and_the_programs_own_constants_do_not() {
    let grown = before(TABLES, "choose+0xa0", "NOP").unwrap();
    let table = [0x80, 0xa0, 0xd0, 0xa0, 0xf0, 0x1a0, 0x1d0, 0x1f0];
    assert_eq!(words(section(&grown, ".nv.constant2.choose")), table);
    let listed = [&[0x70, 0, 5], &table[..5], &[0x190, 0, 3], &table[5..]].concat();
    assert_eq!(record(&grown, "choose", 0x34), Some(listed));
    assert_eq!(text(&grown, "choose", 0x190), "BRXU UR4 -0x1a0");
    assert_eq!(section(&grown, ".nv.constant3"), section(TABLES, ".nv.constant3"));
}

#[test]
fn a_jump_table_that_is_not_as_recorded_pins_the_code() {
    let file = altered(TABLES, ".nv.constant2.choose", &[0xc0], &[0xe0]);
    assert_refused(before(&file, "choose+0x10", "NOP"), "jump table of the branch at choose+0x70");
}

#[test]
fn functions_that_are_called_through_pointers_move_only_with_their_table() {
    let grown = before(CALLS, "pointers+0x10", "NOP").unwrap();
    assert_eq!(words(section(&grown, ".nv.constant2.pointers")), [1, 0, 0x1d0, 0, 0x200, 0]);
    let file = altered(CALLS, ".nv.constant2.pointers", &[1], &[2]);
    assert_refused(before(&file, "pointers+0x10", "NOP"), "CALL at pointers+0xe0");
}

#[test]
fn records_gain_new_instructions_and_lose_those_that_are_gone() {
    let grown = before(RATIO, "ratio+0x70", "@P1 EXIT\nVOTE.ANY R0, PT, PT").unwrap();
    assert_eq!(record(&grown, "ratio", EXITS), Some(vec![0x30, 0x70, 0x180]));
    assert_eq!(record(&grown, "ratio", 0x31), Some(vec![0x80]));
    let shrunk = replace(&replace(RATIO, "ratio+0x90", "").unwrap(), "ratio+0x30", "").unwrap();
    assert_eq!(record(&shrunk, "ratio", EXITS), Some(vec![0x140]));
    assert_eq!([0x28, 0x29].map(|it| record(&shrunk, "ratio", it)), [None, None]);
}

#[test]
fn what_only_ptxas_can_record_is_refused() {
    assert_refused(before(TABLES, "choose+0x10", "BRX R4 -0x20"), "no jump table");
    assert_refused(before(CALLS, "prints+0x10", "CALL.ABS.NOINC R8"), "record 0x46");
}

#[test]
fn a_record_of_an_unknown_kind_pins_what_it_may_name() {
    let file = altered(RATIO, ".nv.info.ratio", &[4, 0x28], &[4, 0xf0]);
    assert_refused(before(&file, "ratio+0x10", "NOP"), "0xf0 in .nv.info is of an unknown kind");
    assert!(before(&file, "ratio+0xa0", "NOP").is_ok());
}

#[test]
fn registers_rise_to_two_more_than_are_named() {
    let count =
        |code| before(RATIO, "ratio+0x10", code).map(|it| resources(&it, "ratio").0).unwrap();
    assert_eq!(["MOV R13, RZ", "MOV R14, RZ", "CS2R R200, SRZ"].map(count), [16, 17, 204]);
    let in_subroutine = before(CALLS, "$direct$add_up", "MOV R40, RZ").unwrap();
    assert_eq!(["direct", "prints"].map(|it| resources(&in_subroutine, it).0), [43, 24]);
}

#[test]
fn registers_that_a_launch_could_not_get_are_refused() {
    assert_refused(before(RATIO, "ratio+0x10", "MOV R253, RZ"), "only 255");
    assert!(before(TABLES, "choose+0x10", "MOV R125, RZ").is_ok());
    assert_refused(before(TABLES, "choose+0x10", "MOV R126, RZ"), "block of 512 threads");
}

#[test]
fn usetmaxreg_limits_the_code_behind_it() {
    let file = before(OLD_TABLES, "choose+0x10", "USETMAXREG.TRY_ALLOC.CTAPOOL UP0, 0x28").unwrap();
    assert!(before(&file, "choose+0x20", "MOV R37, RZ").is_ok());
    assert_refused(before(&file, "choose+0x20", "MOV R38, RZ"), "USETMAXREG leaves it 40");
    assert_refused(before(&file, "choose+0x10", "MOV R37, RZ"), "USETMAXREG leaves it 8");
}

#[test]
fn barriers_rise_where_the_file_keeps_them() {
    for (file, kernel) in [(RATIO, "ratio"), (TABLES, "choose")] {
        let grown = before(file, kernel, "BAR.SYNC 0x5").unwrap();
        assert_eq!(record(&grown, kernel, BARRIERS), Some(vec![6]));
    }
    let grown = before(OLD_TABLES, "choose", "BAR.SYNC 0x5").unwrap();
    let flags = |count: u64| (count << 20 | 6).to_le_bytes();
    let has = |file: &[u8], count| file.windows(8).any(|it| it == flags(count));
    assert!(has(OLD_TABLES, 1) && has(&grown, 6) && record(&grown, "choose", BARRIERS).is_none());
}

#[test]
fn the_stack_rises_with_its_frame_and_nothing_goes_above_that() {
    let stack = |code| before(RATIO, "ratio+0x10", code).map(|it| resources(&it, "ratio").1);
    assert_eq!(stack("IADD3 R1, R1, -0x10, RZ\nSTL.64 [R1+0x8], R2"), Ok(16));
    assert_eq!(stack("STL [R1+-0x4], R0"), Ok(8));
    let saved = before(RATIO, "ratio+0x10", "STL [R1+-0x4], R0").unwrap();
    assert_eq!(
        resources(&before(&saved, "ratio+0x20", "LDL R0, [R1+-0x4]").unwrap(), "ratio").1,
        8
    );
    assert_refused(before(RATIO, "ratio+0x10", "STL [R1], R0"), "the stack frame has 0");
    assert_refused(before(OLD_CALLS, "prints+0x50", "STL.64 [R1+0x4], R2"), "reaches 12 bytes");
    assert_refused(before(RATIO, "ratio+0x10", "MOV R1, R2"), "the stack pointer");
}

#[test]
fn shared_memory_rises_where_there_is_some() {
    let grown = before(TABLES, "choose+0x10", "STS.64 [0x800], R2").unwrap();
    assert_eq!(resources(&grown, "choose").2, 0x808);
    assert_refused(before(TABLES, "choose+0x10", "STS [0xc400], R2"), "cannot grow");
    assert_refused(before(RATIO, "ratio+0x10", "LDS R0, [R2]"), "ratio has none");
}

#[test]
fn an_edit_leaves_no_mercury_copy_of_the_old_code() {
    let capsule = section(TABLES, ".nv.capmerc.text.choose");
    let edited = replace(TABLES, "choose+0x110", "UMOV UR5, 0x410").unwrap();
    assert!(!edited.windows(capsule.len()).any(|it| it == capsule));
    assert!(read(&edited).sections.iter().all(|it| !it.name.as_ref().unwrap().contains("merc")));
    let low_flags = |file: &[u8]| file[0x30];
    assert_eq!([TABLES, CALLS, &edited].map(low_flags), [2, 4, 4]);
}
