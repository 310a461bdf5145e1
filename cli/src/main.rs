//! The `gpuisa` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    gpuisa_cli::run(std::env::args_os()).into()
}
