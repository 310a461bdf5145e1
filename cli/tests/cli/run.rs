//! Runs the command, and states what is expected of it.

use std::ffi::OsStr;
use std::fs;
use std::process::Command;

use object::{Object, ObjectSection, SectionKind};

/// The compiled kernel that the README disassembles.
pub const SAXPY: &[u8] = include_bytes!("../../../examples/kernels/saxpy.hsaco");
/// An sm_86 kernel with a shuffle, hidden descriptors and a call.
pub const RATIO: &[u8] = include_bytes!("../../../examples/kernels/ratio.cubin");
/// Two sm_86 kernels, with a jump table and relocations.
pub const PICK: &[u8] = include_bytes!("../files/pick.cubin");

/// `tests/kernels/data.cl` for gfx1100, before and after linking.
pub const DATA_OBJECT: &[u8] = include_bytes!("../files/data.o");
pub const DATA: &[u8] = include_bytes!("../files/data.hsaco");

/// The bytes of an ELF file's code sections, in order.
pub fn code_of(file: &[u8]) -> Vec<u8> {
    let file = object::File::parse(file).unwrap();
    let code = file.sections().filter(|section| section.kind() == SectionKind::Text);
    code.flat_map(|section| section.data().unwrap()).copied().collect()
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gpuisa"));
    command.args(arguments.split_whitespace()).env("NO_COLOR", "1");
    command
}

/// Runs `gpuisa ARGUMENTS` with `input` on standard input.
pub fn gpuisa(arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
    finish(command(arguments), input)
}

/// As [`gpuisa`], with one more argument that may hold spaces.
pub fn gpuisa_with(arguments: &str, last: impl AsRef<OsStr>, input: impl AsRef<[u8]>) -> Outcome {
    let mut command = command(arguments);
    command.arg(last);
    finish(command, input)
}

pub fn file_of(contents: impl AsRef<[u8]>) -> fs::File {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, contents).unwrap();
    file.reopen().unwrap()
}

pub fn finish(mut command: Command, input: impl AsRef<[u8]>) -> Outcome {
    let output = command.stdin(file_of(input)).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        status: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

impl Outcome {
    /// Standard output of a run that had nothing to complain of.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!((self.status, self.stderr.as_str()), (Some(0), ""), "{}", self.stdout);
        self.stdout
    }

    /// The code that `asm` printed.
    #[track_caller]
    pub fn code(self) -> Vec<u8> {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        hex::decode(self.stdout.replace('\n', "")).unwrap()
    }

    /// Checks the exit status, and that standard error holds each of `complaints` in turn.
    #[track_caller]
    pub fn says(self, status: i32, complaints: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{self:?}");
        complaints.iter().fold(self.stderr.as_str(), |rest, complaint| {
            let found = rest.split_once(complaint);
            found.unwrap_or_else(|| panic!("no {complaint:?} in:\n{}", self.stderr)).1
        });
        self
    }
}

/// The lines of a listing, without comments and blank lines.
pub fn statements(listing: &str) -> Vec<&str> {
    let lines = listing.lines().map(|line| line.split("//").next().unwrap_or(line).trim());
    lines.filter(|line| !line.is_empty()).collect()
}
