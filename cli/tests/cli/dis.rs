//! `dis` on raw code and hex text.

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
fn hex_is_read_as_people_write_it() {
    let expected = gpuisa("dis --target gfx803", [1, 0, 0x80, 0xbf, 0, 0, 0x81, 0xbf]).output();
    for (flag, text) in [
        ("--hex", "010080bf000081bf"),
        ("--hex", "01 00 80 BF\r\n00 00 81 BF\r\n"),
        ("--hex", "[0x01,0x00,0x80,0xbf] # s_nop 1\n[0x0, 0x0, 0x81, 0xbf]"),
        ("--words", "BF800001 BF810000"),
        ("--words", "{0xbf800001u, 0xbf810000u}; // code"),
        ("--words", "0xbf810000bf800001ULL"),
        (
            "--hex",
            "unsigned char code[] = {\n  0x01, 0x00, 0x80, 0xbf, 0x00, 0x00, 0x81, 0xbf\n};\nint size = 8;",
        ),
        ("--hex", "00000000: 0100 80bf 0000 81bf                      ........"),
        ("--hex", "00000000  01 00 80 bf 00 00 81 bf   |........|\n00000008"),
        ("--hex", "\u{feff}01\u{a0}00\u{a0}80\u{a0}bf\t00 00 81 bf"),
        ("--words", "static const uint32_t code[2] = { /* a\nb */ 0xBF800001,\n 0xBF810000, };"),
        ("--hex", "000000 01 00 80 bf 00 00 81 bf\n000008"),
        ("--words", "000000 bf800001 bf810000\n000008"),
        ("--words", "0000000 bf800001 bf810000\n0000010"),
        ("--words", "0x7f00 <main+0>:\t0xbf800001\t0xbf810000"),
    ] {
        assert_eq!(gpuisa(&format!("dis --target gfx803 {flag}"), text).output(), expected);
    }
}

#[test]
fn bad_hex_is_shown_with_its_place_and_nothing_is_listed() {
    let outcome = gpuisa("dis --target gfx803 --hex", "00 0g\n123\n0xbf800000\n")
        .says(1, &["hex digits", ":1:4", "two hex digits", ":2:1", "--words", ":3:1"]);
    assert_eq!(outcome.stdout, "");
    gpuisa("dis --target gfx803 --words", "00 00 80 bf").says(1, &["--hex"]);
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
fn a_short_number_in_a_c_array_has_the_size_of_the_others() {
    let code = |text| gpuisa("asm", gpuisa("dis --target gfx803 --words", text).output()).code();
    assert_eq!(hex::encode(code("{0x7e0002ff, 0x100}")), "ff02007e00010000");
    assert_eq!(hex::encode(code("uint64_t a[] = {0x7e0002ff};")), "ff02007e00000000");
    assert_eq!(hex::encode(code("uint32_t a[] = {0x0, 0x1};")), "0000000001000000");
    gpuisa("dis --target gfx803 --words", "0xfa,0x04").says(1, &["--hex"]);
}

#[test]
fn words_that_were_read_in_the_wrong_order_name_the_other_flag() {
    gpuisa("dis --target gfx803 --hex", "00000000: bf804241   AB..").says(1, &["give --words"]);
    gpuisa("dis --target gfx900 --hex", "BF810000").says(0, &["give --words"]);
    gpuisa("dis --target gfx900 --hex", "0000000 0000 bf81\n0000004").says(1, &["16-bit", "-Cv"]);
    gpuisa("dis --target gfx1100 --hex", "BF89FC07 7E0002FF BF8903F7").says(0, &["give --words"]);
    gpuisa("dis --target gfx1100 --words", "07fc89bf ff02007e f70389bf").says(0, &["give --hex"]);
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
