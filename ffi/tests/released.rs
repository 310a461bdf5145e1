//! What a release has made public never changes: every number, C layout and C function. When a release
//! adds some, add them here. A new field may take the first of a struct's reserved bytes.

mod lists;

const HEADER: &str = include_str!("../include/gpuisa.h");

/// Each list of `numbers.h`, how many entries it has had, and their digest.
const LISTS: [(&str, usize, u64); 11] = [
    ("TARGETS", 82, 0x1add_a5d3_22f6_ade3),
    ("FILES", 27, 0x8bdc_bf46_d7d4_b2b0),
    ("AMD_ENCODINGS", 37, 0x36ea_f3cb_fa8a_84c1),
    ("AMD_MODIFIERS", 70, 0x83eb_eeab_2810_c2b4),
    ("AMD_OPCODES", 2032, 0x964f_a6b7_58b7_53cf),
    ("DESCRIPTOR_FIELDS", 47, 0x7abf_2f4b_0f28_e0fe),
    ("SASS_ENCODINGS", 16, 0x7c59_2dab_1a1f_9a8a),
    ("SASS_KEYWORDS", 580, 0x4030_6b5e_1c3c_73cc),
    ("SASS_SUFFIXES", 65, 0xac82_2160_5b73_7995),
    ("SASS_MODIFIERS", 622, 0xce69_055a_54a4_8e15),
    ("SASS_OPCODES", 264, 0xdd8a_f621_d027_8267),
];

/// The header's macros, types and functions, each on one line.
fn declarations() -> Vec<String> {
    let (mut all, mut open) = (Vec::new(), String::new());
    for line in HEADER.lines().filter_map(|line| line.split("//").next()).map(str::trim) {
        if line.starts_with("#define") {
            all.push(line.to_owned());
        } else if !line.is_empty() && !line.starts_with('#') && !line.starts_with("extern \"C\"") {
            open += line;
            open += " ";
            if line.ends_with(';') && open.contains('{') == open.contains('}') {
                all.push(std::mem::take(&mut open).trim_end().to_owned());
            }
        }
    }
    all
}

#[test]
fn every_declaration_is_still_there() {
    let current = declarations();
    for released in include_str!("released.txt").lines() {
        assert!(current.iter().any(|it| it == released), "this has changed or gone: {released}");
    }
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
