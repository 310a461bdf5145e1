//! `dis` on raw code.

use crate::run::{RATIO, code_of, command, finish, gpuisa, statements};

fn listed(options: &str, hex: &str) -> Vec<String> {
    let listing = gpuisa(&format!("dis --hex {options}"), hex).output();
    statements(&listing).into_iter().map(String::from).collect()
}

#[test]
fn a_listing_states_its_target_and_shows_addresses_and_bytes() {
    let code = hex::decode("000080bfff02007e78563412").unwrap();
    let expected = "\
.target gfx802
.wave_size 64
    s_nop 0                                                     // 000000000000: BF800000
    v_mov_b32_e32 v0, 0x12345678                                // 000000000004: 7E0002FF 12345678
";
    assert_eq!(gpuisa("dis --target tonga", code).output(), expected);
}

#[test]
fn hex_text_that_is_read_as_raw_code_gets_a_hint() {
    gpuisa("dis --target gfx803", "000080bf\n").says(0, &["looks like text", "--hex"]);
}

#[test]
fn branches_get_labels_only_where_a_line_starts() {
    let lines = listed("--target gfx803", "020082bf ff02007e78563412 fcff82bf fdff82bf 400082bf");
    let expected = [
        ".L0:",
        "s_branch .L1",
        "v_mov_b32_e32 v0, 0x12345678",
        ".L1:",
        "s_branch .L0",
        "s_branch 65533",
        "s_branch 64",
    ];
    assert_eq!(lines[2..], expected);
}

#[test]
fn bytes_that_do_not_decode_are_data_and_are_counted() {
    let outcome = gpuisa("dis --target gfx803 --hex", "000080bf ffffffff 000081bf 0102")
        .says(0, &["6 bytes are listed as data", "offset 0x4", "unknown opcode"]);
    let expected = ["s_nop 0", ".long 0xffffffff", "s_endpgm", ".byte 0x01, 0x02"];
    assert_eq!(statements(&outcome.stdout)[2..], expected);
    assert!(outcome.stdout.contains("truncated"));
}

#[test]
fn the_wave_size_and_the_16_bit_spelling_can_be_chosen() {
    assert_eq!(listed("--target gfx1100", "0103947c")[2], "v_cmp_eq_u32_e32 vcc_lo, v1, v1");
    assert_eq!(
        listed("--target gfx1100 --wave64", "0103947c")[1..],
        [".wave_size 64", "v_cmp_eq_u32_e32 vcc, v1, v1"]
    );
    let add = |flag| listed(&format!("--target gfx1100 {flag}"), "02070264").remove(2);
    assert_eq!(add("--true16"), "v_add_f16_e32 v1.l, v2.l, v3.l");
    assert_eq!(add("--no-true16"), "v_add_f16_e32 v1, v2, v3");
}

#[test]
fn the_exact_listing_of_any_bytes_assembles_back_to_them() {
    let mut code = vec![0; 40_001];
    fastrand::Rng::with_seed(1).fill(&mut code);
    for target in ["gfx803", "gfx810:xnack-", "gfx1100", "gfx1100 --wave64", "sm_86", "sm_90a"] {
        let listing = gpuisa(&format!("dis --exact --target {target}"), &code).says(0, &[]).stdout;
        let bare = statements(&listing).join("\n");
        assert!(gpuisa("asm", bare).code() == code, "{target}");
    }
}

#[test]
fn zero_padding_assembles_from_a_vendor_listing_until_its_line_is_edited() {
    let listing = gpuisa("dis --target gfx803", [0; 4]).output();
    assert_eq!(gpuisa("asm", &listing).code(), [0; 4]);
    gpuisa("asm", listing.replace("s0", "s1")).says(1, &[":3:"]);
}

#[test]
fn colour_changes_no_text() {
    let plain = gpuisa("dis --exact", RATIO).output();
    let mut forced = command("dis --exact");
    forced.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1");
    for coloured in
        [gpuisa("dis --exact --color always", RATIO).output(), finish(forced, RATIO).output()]
    {
        assert!(coloured.contains("\x1b[1mEXIT\x1b[0m"));
        assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
        assert!(gpuisa("asm", coloured).code() == code_of(RATIO));
    }
}

#[test]
fn json_has_typed_operands_and_the_registers_read_and_written() {
    let outcome =
        gpuisa("dis --json --target gfx1100 --hex", "ff040656 34120000 fdffa0bf ffffffff")
            .says(0, &["data"]);
    let all: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    let [fmac, branch, data] = &all[0]["instructions"].as_array().unwrap()[..] else {
        panic!("{all}")
    };
    let names = |list: &serde_json::Value| {
        Vec::from_iter(list.as_array().unwrap().iter().map(|it| it["name"].clone()))
    };
    assert_eq!(fmac["text"], "v_fmac_f32_e32 v3, 0x1234, v2");
    assert_eq!(
        (names(&fmac["reads"]), names(&fmac["writes"])),
        (vec!["v3".into(), "v2".into(), "exec_lo".into()], vec!["v3".into()])
    );
    let (result, literal) = (&fmac["operands"][0], &fmac["operands"][1]);
    assert_eq!(
        [&result["kind"], &result["file"], &result["access"]],
        ["register", "v", "read_write"]
    );
    assert!(literal["kind"] == "literal" && literal["bits"] == 0x1234);
    assert!(branch["flow"] == "branch" && branch["operands"][0]["target"] == 0);
    assert!(data["error"]["kind"] == "unknown_opcode" && data["address"] == 12);

    let all: serde_json::Value =
        serde_json::from_str(&gpuisa("dis --json", RATIO).output()).unwrap();
    let load = &all[0]["instructions"][7];
    assert!(
        all[0]["name"] == "ratio"
            && load["mnemonic"] == "LDG"
            && load["control"]["write_barrier"] == 2
    );
}
