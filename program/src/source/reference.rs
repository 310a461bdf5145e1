//! Which operand of an instruction has taken the reference that the parser handed back.

use gpuisa::{Instruction, Target, Value};

use super::scope::Scope;
use super::text::Span;
use crate::Diagnostic;
use crate::model::spell::literal_size;
use crate::model::{Named, Place};
use crate::object::amd::RelocationKind;

/// In the comment of an exact listing, before a relocation that the line's text does not show.
pub const UNLINKED: &str = "to be linked: ";

/// Any branch reaches so far.
const PROBE_DISTANCE: u64 = 0x100;

/// A reference of a patch, which its layout resolves.
#[derive(Clone, Copy)]
pub struct Link {
    pub to: Referent,
    pub addend: i64,
    pub used: Use,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Referent {
    /// A label of the text, in the section of its chunk.
    Label(Place),
    /// What the patched file has under that name.
    InFile(Named),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Branch,
    /// AMD: the literal, which is the operand at this index.
    Literal(usize, RelocationKind),
    /// SASS: the operand at this index is the address.
    Address(usize),
}

impl Use {
    /// The operand that follows when the reference moves. `None` if the code does not depend on it.
    pub fn find(
        target: Target,
        kind: Option<RelocationKind>,
        expression: Span,
        scope: &Scope,
        code_in: impl Fn(&Scope) -> Result<Vec<u8>, Diagnostic>,
    ) -> Result<Option<Self>, Diagnostic> {
        let (here, there) = (scope.address(), scope.address().wrapping_add(PROBE_DISTANCE));
        let (near, far) = (code_in(&scope.probing(here))?, code_in(&scope.probing(there))?);
        if near == far {
            return Ok(None);
        }
        let holder = |code: &[u8], address: u64| {
            let all =
                gpuisa::decode(target, code).map_or(Vec::new(), |it| holders(&it, here, kind));
            Vec::from_iter(all.into_iter().filter(|it| it.1 == address as u32).map(|it| it.0))
        };
        let (near, far) = (holder(&near, here), holder(&far, there));
        let unfit = || {
            Diagnostic::error(expression, "this needs an operand of its size, without a modifier")
        };
        near.into_iter().find(|used| far.contains(used)).map(Some).ok_or_else(unfit)
    }
}

/// Each part of `instruction` that can hold an address, and the low word of what it holds.
fn holders(
    instruction: &Instruction,
    address: u64,
    kind: Option<RelocationKind>,
) -> Vec<(Use, u32)> {
    let size = literal_size(instruction);
    let branch = instruction.branch_target(address).filter(|_| kind.is_none());
    let operands = instruction.operands().iter().enumerate().filter_map(|(index, operand)| {
        match operand.value() {
            Value::Literal => {
                let kind = kind.unwrap_or(RelocationKind::distance(size));
                // gfx12.5 has the distance to an entry of the table in the low word of a long literal.
                (kind.size() == size || kind.is_through_table())
                    .then_some((Use::Literal(index, kind), instruction.literal()? as u32))
            }
            Value::Immediate(bits) if instruction.control().is_some() && kind.is_none() => {
                Some((Use::Address(index), bits))
            }
            _ => None,
        }
    });
    branch.map(|to| (Use::Branch, to as u32)).into_iter().chain(operands).collect()
}
