//! What is public never changes: every number, C layout and C function. `released.txt` has them all, so add
//! each new one there. A new field may take the first of a struct's reserved bytes.

mod lists;

const HEADERS: [&str; 2] =
    [include_str!("../include/gpuisa.h"), include_str!("../program/include/gpuisa/program.h")];
const INLINE: &str = include_str!("../include/gpuisa/operands.h");
const RELEASED: &str = include_str!("released.txt");

/// Each list of `numbers.h`, how many entries it has had, and their digest.
const LISTS: [(&str, usize, u64); 14] = [
    ("TARGETS", 91, 0x3e63_a750_5a15_dfe6),
    ("FILES", 28, 0x83e0_cf90_e1ab_b46d),
    ("AMD_ENCODINGS", 37, 0x36ea_f3cb_fa8a_84c1),
    ("AMD_MODIFIERS", 70, 0x83eb_eeab_2810_c2b4),
    ("AMD_OPCODES", 2487, 0x38fa_a4ef_b121_d4ae),
    ("HARDWARE_REGISTERS", 56, 0x5630_db44_0f24_cfaa),
    ("MESSAGES", 33, 0x4243_91b9_98ca_aa98),
    ("DEPENDENCIES", 7, 0xafd6_fc39_12bc_8fec),
    ("DESCRIPTOR_FIELDS", 47, 0x7abf_2f4b_0f28_e0fe),
    ("SASS_ENCODINGS", 16, 0x7c59_2dab_1a1f_9a8a),
    ("SASS_KEYWORDS", 580, 0x4030_6b5e_1c3c_73cc),
    ("SASS_SUFFIXES", 65, 0xac82_2160_5b73_7995),
    ("SASS_MODIFIERS", 622, 0xce69_055a_54a4_8e15),
    ("SASS_OPCODES", 264, 0xdd8a_f621_d027_8267),
];

/// The headers' macros, types and functions, each on one line.
fn declarations() -> Vec<String> {
    let (mut all, mut open) = (Vec::new(), String::new());
    let lines = HEADERS.into_iter().flat_map(str::lines);
    for line in lines.filter_map(|line| line.split("//").next()).map(str::trim) {
        if line.starts_with("#define") {
            all.push(line.to_owned());
        } else if !["", "}", "extern \"C\" {"].contains(&line) && !line.starts_with('#') {
            open += line;
            open += " ";
            if line.ends_with(';') && open.contains('{') == open.contains('}') {
                all.push(std::mem::take(&mut open).trim_end().to_owned());
            }
        }
    }
    let inline = INLINE.lines().filter(|it| it.starts_with("static") || it.starts_with("#define"));
    let heads = inline.filter_map(|line| line.split(['{', '\\']).next());
    all.extend(heads.map(|head| head.trim_end().to_owned()));
    all
}

#[test]
fn every_declaration_is_still_there() {
    let current = declarations();
    for released in RELEASED.lines() {
        assert!(current.iter().any(|it| it == released), "this has changed or gone: {released}");
    }
}

#[test]
fn every_declaration_is_meant_to_stay() {
    let mut new = declarations();
    new.retain(|it| !it.contains("GPUISA_VERSION") && RELEASED.lines().all(|line| line != it));
    assert!(new.is_empty(), "released.txt lacks:\n{}", new.join("\n"));
}

#[test]
fn every_list_of_numbers_starts_as_it_did() {
    let fnv = |digest: u64, byte| (digest ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    for (name, count, digest) in LISTS {
        let list = lists::all().into_iter().find(|list| list.name == name).unwrap();
        let entries = list.entries.iter().take(count);
        let text = entries.flat_map(|(name, number)| format!("{name}, {number}").into_bytes());
        assert_eq!(text.fold(0xcbf2_9ce4_8422_2325, fnv), digest, "an entry of {name} has moved");
    }
}
