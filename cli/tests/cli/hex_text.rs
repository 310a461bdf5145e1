//! `--hex` and `--words`.

use crate::run::gpuisa;

fn bytes(flag: &str, text: &str) -> String {
    let listing = gpuisa(&format!("dis --exact --target gfx803 {flag}"), text).says(0, &[]).stdout;
    hex::encode(gpuisa("asm", listing).code())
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
        ("--words", "=> 0x7f00 <f<int>::g+0>:\t0xbf800001\t0xbf810000"),
        ("--words", "pc = 0x1000 BF800001\npc = 0x1004 BF810000"),
        ("--words", "0x1000 BF800001 BF810000"),
        ("--words", "00001000 BF800001\n00001004 BF810000"),
        ("--words", "00007f0000001000  BF800001 BF810000"),
        ("--words", "const CODE: [u32; 2] = [0xbf80_0001, 0xbf81_0000_u32];"),
        ("--words", "unsigned code[] =\n{3212836865, 3212902400};"),
        ("--hex", "00001000 01 00 80 bf 00 00 81 bf"),
        ("--hex", "00001000 01 00 80 bf\n00001004 00 00 81 bf\n00001008"),
        ("--hex", "1000 010080bf\n1004 000081bf"),
        ("--hex", "0x1000 01 00 80 bf 00 00 81 bf"),
        ("--hex", "010080bf 00 00 81 bf"),
        ("--hex", "01:00:80:bf:00:00:81:bf"),
        ("--hex", "000000 01 00 80 bf 00 00 81 bf  >........<\n000008"),
        ("--hex", "Hex dump of section '.text':\n  0x00001700 010080bf 000081bf    ........"),
        ("--hex", "{1, 0, 128, 191, 0, 0, 129, 191}"),
        ("--hex", "[1, 0, 128, 191, 0, 0, 129, 191]"),
        ("--hex", "[01, 00, 80, bf, 00, 00, 81, bf]"),
        ("--hex", "0x01, 0, 128, 0xbf, 0, 0, 129, 0xbf,"),
        ("--hex", "signed char a[] = {1, 0, -128, -65, 0, 0, -127, -65};"),
        ("--hex", "const CODE: [u8; 8] = [0x01, 0, 0x80, 0xbf, 0, 0, 0x81u8, 0xbf_u8]; // [1]"),
        ("--hex", "let code: &[u8] = &[\n1, 0, 128, 191,\n0, 0, 129, 191,\n];"),
        ("--hex", "vec![1u8, 0, 128, 191, 0, 0, 129, 191]"),
        ("--hex", "code = bytes([1, 0, 0x80, 0xbf, 0, 0, 0x81, 0xbf])"),
        ("--hex", "```\n    10\t01 00 80 bf\n    11\t00 00 81 bf\n```"),
    ] {
        assert_eq!(
            gpuisa(&format!("dis --target gfx803 {flag}"), text).output(),
            expected,
            "{text}"
        );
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
fn a_number_without_a_prefix_is_decimal_in_a_program_and_hex_in_a_dump() {
    assert_eq!(bytes("--hex", "{16, 32, 10, 64}"), "10200a40");
    assert_eq!(bytes("--hex", "let a = [16, 32, 10, 64];"), "10200a40");
    assert_eq!(bytes("--hex", "16 32 10 64"), "16321064");
    assert_eq!(bytes("--words", "{10203040}"), "a0af9b00");
}

#[test]
fn a_first_column_that_does_not_step_is_code() {
    assert_eq!(bytes("--hex", "10 00 80 bf\n11 00 80 bf"), "100080bf110080bf");
    assert_eq!(bytes("--hex", "000001d101050200 000081bf"), "000001d101050200000081bf");
    assert_eq!(bytes("--words", "00001000 bf800001\nbf800002 bf810000").len(), 32);
}

#[test]
fn an_address_is_known_by_a_width_that_no_word_has() {
    assert_eq!(bytes("--hex", "7ff0a0001000 01 00 80 bf"), "010080bf");
    assert_eq!(bytes("--hex", "00001000 01, 00, 80, bf"), "010080bf");
    assert_eq!(bytes("--words", "0x7ff0a0001000 0xBF800001"), "010080bf");
}

#[test]
fn objdump_s_gives_the_code_sections_whatever_their_characters_look_like() {
    let dump = "
k.o:\tfile format elf64-amdgpu
Contents of section .rodata:
 0000 01020304                             ....
Contents of section .text:
 0000 2f2a007e 3d7b007e 233b007e 3a20007e  /*.~={.~#;.~: .~
 0010 61626364                             abcd
Contents of section .comment:
 0000 41424344                             ABCD
";
    assert_eq!(bytes("--hex", dump), "2f2a007e3d7b007e233b007e3a20007e61626364");
}

#[test]
fn text_with_two_readings_is_refused_with_the_cause() {
    for (flag, text, cause) in [
        ("--hex", "[16, 32, 10, 64]", "decimal or hex"),
        ("--hex", "16, 32, 10, 64", "decimal or hex"),
        ("--hex", "[1, 2, 0, 68]", "decimal or hex"),
        ("--words", "0x1000 0xBF800001", "an address"),
        ("--hex", "0000000 000001 137600\n0000004", "16-bit"),
        ("--hex", "char a[] = {1,0,128,191}; char b[] = {2,0,128,191};", "a line of its own"),
        ("--hex", "{010, 0, 0, 0}", "octal"),
        ("--hex", "f7e01000 01 00 80 bf", "an address"),
        ("--hex", "10 01 00 80 bf\n11 00 00 81 bf", "line number"),
        ("--hex", "1 01 00 80 bf", "line number"),
        ("--hex", "00001000 01 00 80 bf\n00 00 81 bf", "expected an address"),
        ("--hex", "let a = [0x80; 4];", "each element"),
        ("--hex", "char a[] = {1, [3] = 2};", "hex digits"),
        ("--hex", "uint32_t a[] = {0x1, 0x2, 0x3, 0x4};", "give --words"),
        ("--hex", "uint16_t a[] = {0x1, 0x2};", "16-bit"),
        ("--hex", "{256, 0, 0, 0}", "wider than a byte"),
        ("--words", "uint8_t a[] = {1, 2, 3, 4};", "give --hex"),
        ("--words", "uint32_t a[] = {0x100000000};", "does not fit"),
        ("--words", "inst = 0xBF800001 0xBF810000", "`=`"),
        ("--words", "uint32_t word = 0xBF800001;", "`=`"),
        ("--words", "BF800001 BF800002 note: BF810000", "before a colon"),
        ("--words", "00001000 BF800001\n00001004 BF800001\n00002000 BF810000", "an address"),
    ] {
        let outcome = gpuisa(&format!("dis --target gfx803 {flag}"), text).says(1, &[cause, "-->"]);
        assert_eq!(outcome.stdout, "");
    }
}
