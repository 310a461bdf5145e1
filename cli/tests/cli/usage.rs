//! The command line, exit statuses and pipes.

use std::io::Read;
use std::process::Stdio;

use crate::run::{command, file_of, gpuisa};

#[test]
fn bad_usage_exits_with_2_and_names_the_fix() {
    gpuisa("dis --target gfx9999", "").says(2, &["unknown target", "gpuisa targets"]);
    gpuisa("dis --hex", "000080bf").says(2, &["--target"]);
    gpuisa("asm", "s_nop 0").says(2, &["--target"]);
    gpuisa("asm --each-line", "s_nop 0").says(2, &["--target"]);
    gpuisa("asm --target sm_90 --wave64", "").says(2, &["--wave64", "sm_90"]);
    gpuisa("dis --target gfx803 --hex --words", "").says(2, &["--hex", "--words"]);
}

#[test]
fn a_missing_file_is_bad_input() {
    gpuisa("dis no-such-file", "").says(1, &["cannot read no-such-file"]);
    gpuisa("asm", crate::run::SAXPY).says(1, &["an ELF file", "gpuisa dis"]);
}

#[test]
fn empty_input_does_not_pass_unremarked() {
    gpuisa("asm --target gfx803", "// nothing").says(0, &["warning", "no code"]);
    gpuisa("verify --target gfx803", "").says(1, &["no code"]);
}

#[test]
fn every_listed_name_is_a_target() {
    let listing = gpuisa("targets", "").output();
    assert_eq!(listing.lines().count(), gpuisa::Target::all().count());
    assert!(listing.contains("tonga"));
    for row in listing.lines() {
        let cells: Vec<_> = row.split([' ', ',']).filter(|cell| !cell.is_empty()).collect();
        for name in cells.iter().filter(|it| !it.starts_with("wave") && **it != cells[1]) {
            assert_eq!(gpuisa::Target::from_name(name).unwrap().name(), cells[0]);
        }
    }
}

#[test]
fn a_closed_pipe_ends_the_listing_quietly() {
    let mut dis = command("dis --target gfx803");
    dis.stdin(file_of([0, 0, 0x80, 0xbf].repeat(100_000)));
    let mut child = dis.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 16]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn completions_know_the_commands_their_flags_and_the_targets() {
    for shell in ["bash", "zsh", "fish"] {
        let script = gpuisa(&format!("completions {shell}"), "").output();
        assert!(
            ["explain", "listing", "gfx1100", "sm_90"].iter().all(|it| script.contains(it)),
            "{shell}"
        );
    }
}

#[test]
fn the_help_of_each_command_has_an_example() {
    for name in ["dis", "asm", "explain", "patch", "doc", "mc", "completions"] {
        let help = gpuisa(&format!("{name} --help"), "").output();
        assert!(
            help.split_once("Example").unwrap().1.contains(&format!("gpuisa {name} ")),
            "{help}"
        );
    }
}
