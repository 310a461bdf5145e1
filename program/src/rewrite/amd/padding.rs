//! The room between functions.

use gpuisa::Target;
use gpuisa::amd::op;

use crate::model::{Part, spell};

/// Whether `code` is what assemblers and linkers put between functions.
pub fn is_padding(target: Target, code: &[u8]) -> bool {
    let no_op = spell::padding(target);
    Part::new(target, 0, code).steps().all(|step| {
        let is_end = step.scan.is_some_and(|it| it.opcode == op::S_CODE_END);
        is_end || step.bytes == no_op || step.bytes.iter().all(|&byte| byte == 0)
    })
}
