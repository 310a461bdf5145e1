//! What an instruction makes of a place that it names, where that place's address is not known yet.
//!
//! The parser asks for each name as it is written. Two answers show which operand took it, and what it added.

use gpuisa::{Instruction, Target, Value};

use super::scope::{Mentions, Referent, Scope};
use super::text::Span;
use crate::Diagnostic;
use crate::object::amd::RelocationKind;

pub const NEEDS_LINKER: &str =
    "an address needs a linker here: write the distance between two labels";
/// In the comment of an exact listing, before a relocation that the line's text does not show.
pub const UNLINKED: &str = "to be linked: ";

/// Any branch reaches so far.
const PROBE_DISTANCE: u64 = 0x100;

/// A reference that is yet to be resolved.
#[derive(Clone, Copy)]
pub struct Link {
    pub to: Referent,
    pub addend: i64,
    pub used: Use,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Branch,
    /// AMD: the literal, which is the operand at this index.
    Literal(usize, RelocationKind),
    /// SASS: the operand at this index is the address.
    Address(usize),
}

impl Link {
    /// That of an instruction which names one place, with code that holds a stand-in for it.
    pub fn read(
        target: Target,
        text: Span,
        scope: &Scope,
        append: impl Fn(&Scope, &mut Vec<u8>) -> Result<(), Diagnostic>,
    ) -> Result<Option<(Self, Vec<u8>)>, Diagnostic> {
        let (here, mut code, mut other) = (scope.address, Vec::new(), Vec::new());
        let probe = scope.probing(here);
        append(&probe, &mut code)?;
        let Mentions::One(to, kind) = probe.mentions() else { return Ok(None) };
        append(&scope.probing(here.wrapping_add(PROBE_DISTANCE)), &mut other)?;
        if code == other {
            return Ok(None);
        }
        let uses = |code: &[u8]| {
            gpuisa::decode(target, code).map_or(Vec::new(), |it| values(&it, here, kind))
        };
        let follows = |(near, far): &((Use, i64), (Use, i64))| {
            near.0 == far.0 && far.1.wrapping_sub(near.1) as i32 == PROBE_DISTANCE as i32
        };
        let unfit = || {
            Diagnostic::error(
                text,
                "only a number can be added to this symbol, in an operand of its size",
            )
        };
        let ((used, value), _) =
            uses(&code).into_iter().zip(uses(&other)).find(follows).ok_or_else(unfit)?;
        let addend = value.wrapping_sub(here as i64);
        let is_wide = kind.is_some_and(|kind| kind.size() == 8);
        Ok(Some((
            Self { to, addend: if is_wide { addend } else { (addend as i32).into() }, used },
            code,
        )))
    }

    /// Fills in `code`, which is at `address` of `section`, as a linker would.
    pub fn resolve(
        self,
        mut code: Vec<u8>,
        section: usize,
        address: u64,
        text: Span,
    ) -> Result<Vec<u8>, Diagnostic> {
        let (Referent::Label(label), Use::Literal(_, kind)) = (self.to, self.used) else {
            return Err(Diagnostic::error(text, NEEDS_LINKER));
        };
        if !kind.is_distance() {
            return Err(Diagnostic::error(
                text,
                "this needs a linker: only @rel32 and @rel64 are resolved",
            ));
        } else if label.section != section {
            return Err(Diagnostic::error(
                text,
                "this symbol is in another section: this needs a linker",
            ));
        }
        let literal = code.len() - kind.size();
        let distance = label.address.wrapping_sub(address.wrapping_add(literal as u64)) as i64;
        let value = kind.field().half.of(distance.wrapping_add(self.addend));
        code[literal..].copy_from_slice(&value.to_le_bytes()[..kind.size()]);
        Ok(code)
    }
}

/// Each part of `instruction` that can hold an address, and what it holds.
fn values(
    instruction: &Instruction,
    address: u64,
    kind: Option<RelocationKind>,
) -> Vec<(Use, i64)> {
    let size = if instruction.has_long_literal() { 8 } else { 4 };
    let branch = instruction.branch_target(address).filter(|_| kind.is_none());
    let operands = instruction.operands().iter().enumerate().filter_map(|(index, operand)| {
        match operand.value() {
            Value::Literal => {
                let kind = kind.unwrap_or(RelocationKind::distance(size));
                (kind.size() == size)
                    .then_some((Use::Literal(index, kind), instruction.literal()? as i64))
            }
            Value::Immediate(bits) if instruction.control().is_some() && kind.is_none() => {
                Some((Use::Address(index), bits.into()))
            }
            _ => None,
        }
    });
    branch.map(|to| (Use::Branch, to as i64)).into_iter().chain(operands).collect()
}
