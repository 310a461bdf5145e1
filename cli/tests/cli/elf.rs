//! `dis` on ELF code objects: the linked example, and relocatable ones made here.

use object::write::{self, StandardSection, SymbolSection};
use object::{SymbolFlags, SymbolKind, SymbolScope, elf};

use crate::run::{PICK, RATIO, SAXPY, code_of, gpuisa, gpuisa_with, statements};

const GFX801: u32 = 0x28;
const GFX1100: u32 = 0x41;
const COMPARE: [u8; 4] = 0x7c94_0301_u32.to_le_bytes();

/// An object with one compare instruction for each name. A name with lanes is a kernel's.
fn relocatable(flags: u32, functions: &[(&str, Option<u32>)]) -> Vec<u8> {
    let (format, machine) = (object::BinaryFormat::Elf, object::Architecture::X86_64);
    let mut file = write::Object::new(format, machine, object::Endianness::Little);
    file.flags = object::FileFlags::Elf { os_abi: 64, abi_version: 3, e_flags: flags };
    let mut define = |name: &str, kind, section, data: &[u8]| {
        let symbol = file.add_symbol(write::Symbol {
            name: name.into(),
            value: 0,
            size: 0,
            kind,
            scope: SymbolScope::Dynamic,
            weak: false,
            section: SymbolSection::Undefined,
            flags: SymbolFlags::None,
        });
        let section = file.section_id(section);
        file.add_symbol_data(symbol, section, data, 4);
    };
    for (name, lanes) in functions {
        define(name, SymbolKind::Text, StandardSection::Text, &COMPARE);
        if let Some(lanes) = lanes {
            let mut descriptor = [0; 64];
            descriptor[57] = if *lanes == 32 { 4 } else { 0 };
            let name = format!("{name}.kd");
            define(&name, SymbolKind::Data, StandardSection::ReadOnlyData, &descriptor);
        }
    }
    with_machine(&file.write().unwrap(), elf::EM_AMDGPU)
}

fn with_machine(file: &[u8], machine: u16) -> Vec<u8> {
    [&file[..18], &machine.to_le_bytes(), &file[20..]].concat()
}

fn wave_sizes(options: &str, functions: &[(&str, Option<u32>)]) -> Vec<String> {
    let listing = gpuisa(&format!("dis {options}"), relocatable(GFX1100, functions)).output();
    assert_eq!(gpuisa("asm", &listing).code(), COMPARE.repeat(functions.len()));
    let masks = listing.lines().filter_map(|line| line.trim().strip_prefix("v_cmp_eq_u32_e32 "));
    masks.map(|operands| operands.split(',').next().unwrap().into()).collect()
}

#[test]
fn a_linked_kernel_lists_with_symbols_and_labels_and_assembles_back() {
    let code = code_of(SAXPY);
    for command in ["dis", "dis --exact"] {
        let listing = gpuisa(command, SAXPY).output();
        let lines = statements(&listing);
        assert_eq!(lines[..2], [".target gfx1100", ".wave_size 32"]);
        assert_eq!(lines[2], if command == "dis" { "saxpy:" } else { ".style exact 2" });
        assert!(lines.contains(&"s_cbranch_execz .L0"));
        assert!(lines.windows(2).any(|pair| pair == [".L0:", "s_endpgm"]));
        assert_eq!(gpuisa("asm", &listing).code(), code);
    }
}

#[test]
fn each_kernel_has_the_wave_size_of_its_descriptor() {
    let mixed = [("wide", Some(64)), ("narrow", Some(32)), ("wide2", Some(64)), ("helper", None)];
    assert_eq!(wave_sizes("", &mixed), ["vcc", "vcc_lo", "vcc", "vcc_lo"]);
    assert_eq!(wave_sizes("--wave64", &mixed), ["vcc", "vcc_lo", "vcc", "vcc"]);
}

#[test]
fn functions_have_the_wave_size_that_all_kernels_share() {
    assert_eq!(wave_sizes("", &[("helper", None), ("wide", Some(64))]), ["vcc", "vcc"]);
}

#[test]
fn the_header_gives_the_target_unless_the_command_line_overrules_it() {
    let file = |flags| relocatable(flags, &[("f", None)]);
    assert!(gpuisa("dis", file(GFX801 | 0x200)).output().starts_with(".target gfx801:xnack-\n"));
    let overruled = gpuisa("dis --target gfx1101", file(GFX1100)).says(0, &["is for gfx1100"]);
    assert!(overruled.stdout.starts_with(".target gfx1101\n"));
    gpuisa("dis", file(0xfe)).says(1, &["unknown target"]);
}

#[test]
fn odd_symbol_names_cannot_add_lines_or_escapes() {
    let names =
        ["a:\ns_endpgm\nb", "\x1b[2J", "/* x", "\r.long 1", "\u{202e}", ".L0", "f", "f", "v0"];
    let listing = gpuisa("dis", relocatable(GFX1100, &names.map(|name| (name, None)))).output();
    assert!(listing.bytes().all(|byte| matches!(byte, b'\n' | b' '..=b'~')), "{listing:?}");
    assert_eq!(gpuisa("asm", listing).code(), COMPARE.repeat(names.len()));
}

#[test]
fn other_machines_files_are_named_and_refused() {
    gpuisa("dis", with_machine(SAXPY, elf::EM_X86_64)).says(1, &["GPU code"]);
    gpuisa("dis", with_machine(SAXPY, elf::EM_CUDA)).says(1, &["unknown target"]);
}

#[test]
fn a_damaged_file_gets_a_listing_or_an_error_and_never_a_crash() {
    gpuisa("dis", &SAXPY[..SAXPY.len() / 2]).says(1, &["damaged"]);
    let mut random = fastrand::Rng::with_seed(1);
    let folder = tempfile::tempdir().unwrap();
    for (sound, edit) in
        [(SAXPY, "saxpy+0x10 s_endpgm"), (PICK, "pick+0xf0 MOV/**/R5,0x3")].repeat(60)
    {
        let mut file = sound.to_vec();
        for _ in 0..random.usize(1..40) {
            file[random.usize(64..sound.len())] = random.choice([0, 1, 0x7f, 0xff]).unwrap();
        }
        let patch =
            gpuisa_with(&format!("patch - --at {edit} -o"), folder.path().join("out"), &file);
        for outcome in [gpuisa("dis", &file), patch] {
            assert!(matches!(outcome.status, Some(0 | 1)), "{}", outcome.stderr);
        }
    }
}

#[test]
fn a_cubin_lists_with_its_sections_and_assembles_back() {
    for (file, command) in
        [(PICK, "dis"), (PICK, "dis --exact"), (RATIO, "dis"), (RATIO, "dis --exact")]
    {
        assert!(gpuisa("asm", gpuisa(command, file).output()).code() == code_of(file), "{command}");
    }
}

#[test]
fn a_call_in_a_cubin_names_its_function() {
    let listing = gpuisa("dis", RATIO).output();
    assert!(listing.contains("CALL.REL.NOINC `($__internal_0_$__cuda_sm3x_div_rn"), "{listing}");
}

#[test]
fn one_function_can_be_picked() {
    let listing = gpuisa("dis --function saxpy", SAXPY).output();
    assert_eq!(gpuisa("asm", &listing).code(), code_of(SAXPY)[..0x88]);
    gpuisa("dis --function sax", SAXPY).says(1, &["no function `sax`", "saxpy"]);
    // Its return counts from the kernel's start, which is not in the listing.
    let inner = "$__internal_0_$__cuda_sm3x_div_rn_noftz_f32_slowpath";
    let listing = gpuisa(&format!("dis --exact -f {inner}"), RATIO).output();
    assert!(gpuisa("asm", statements(&listing).join("\n")).code() == code_of(RATIO)[0x170..]);
}

#[test]
fn an_odd_section_name_cannot_add_lines_or_escapes() {
    let at = PICK.windows(12).position(|name| name == b"\0.text.count").unwrap();
    let file = [&PICK[..at + 1], b"\"\n\x1b/*\\;.l:\r", &PICK[at + 12..]].concat();
    let listing = gpuisa("dis", &file).output();
    assert!(
        listing.contains("\\x1b")
            && listing.bytes().all(|byte| matches!(byte, b'\n' | b' '..=b'~'))
    );
    assert!(gpuisa("asm", listing).code() == code_of(PICK));
}
