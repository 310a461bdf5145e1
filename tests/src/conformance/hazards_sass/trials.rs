//! Takes control bits out of compiled code, to see what is found and what is put back.

use anyhow::{Context, Result};
use gpuisa::Target;
use gpuisa::hazard::Kind;
use gpuisa::patch::Patcher;
use gpuisa::sass::Control;
use gpuisa::text::Style;
use gpuisa_program::model::Module;
use gpuisa_program::object::Options;
use gpuisa_program::source::text::Source;
use gpuisa_program::source::{Listing, Setting, assemble};

use super::sample::LENGTH;

/// How many of something, and among how many.
#[derive(Clone, Copy, Default)]
pub struct Share(pub usize, pub usize);

impl Share {
    pub fn add(&mut self, other: Self) {
        *self = Self(self.0 + other.0, self.1 + other.1);
    }

    pub fn ratio(self) -> f64 {
        self.0 as f64 / self.1.max(1) as f64
    }
}

/// A way to weaken control bits, and the findings that tell of it.
pub struct Fault {
    ways: fn(Control) -> Vec<Control>,
    kinds: &'static [Kind],
}

pub const DROPPED_WAIT: Fault = Fault {
    ways: |it| {
        let waits = (0..6).map(|number| 1 << number).filter(|bit| it.wait_mask() & bit != 0);
        waits.map(|bit| it.with_wait_mask(it.wait_mask() & !bit)).collect()
    },
    kinds: &[Kind::Barrier],
};
pub const CUT_STALL: Fault = Fault {
    ways: |it| Vec::from_iter((it.stall() > 1).then(|| it.with_stall(it.stall() - 1))),
    kinds: &[Kind::Stall],
};

impl Fault {
    /// Plants it alone at one in `stride` of the places that can have it, at random, and counts how often it is found.
    pub fn plant(
        &self,
        target: Target,
        code: &[u8],
        stride: usize,
        random: &mut fastrand::Rng,
    ) -> Result<Share> {
        let count = |code: &[u8]| {
            let findings = Module::raw(code, target).hazards()?;
            anyhow::Ok(findings.iter().filter(|it| self.kinds.contains(&it.hazard.kind)).count())
        };
        let (mut found, mut known) = (Share::default(), None);
        for offset in (0..code.len()).step_by(LENGTH) {
            let control = gpuisa::decode(target, &code[offset..])?.control().context("not SASS")?;
            for weaker in (self.ways)(control).into_iter().filter(|_| random.usize(..stride) == 0) {
                let known = *known.get_or_insert(known.map_or_else(|| count(code), Ok)?);
                let mut faulty = code.to_vec();
                Patcher::new(target, &mut faulty).set_control(offset, weaker)?;
                found.add(Share((count(&faulty)? > known).into(), 1));
            }
        }
        Ok(found)
    }
}

/// What `code` comes to as text without control bits. `None` if it needs a no-op, and has addresses that cannot move.
pub fn rescheduled(target: Target, code: &[u8]) -> Result<Option<Vec<u8>>> {
    let (mut listing, mut text) = (Listing::default(), Vec::<u8>::new());
    (listing.style, listing.is_bare) = (Style::Exact, true);
    listing.write(&Module::raw(code, target), None, |lines, _| {
        text.extend(lines);
        anyhow::Ok(())
    })?;
    let bare = |line| match str::trim_start(line).strip_prefix("[B") {
        Some(rest) => rest.split_once(']').map_or(line, |it| it.1),
        None => line,
    };
    let text = Vec::from_iter(str::from_utf8(&text)?.lines().map(bare)).join("\n");
    match assemble(&Source::new("", text.as_bytes()), Setting::new(Options::default()))?
        .into_bytes()
    {
        Err(error) if error.to_string().contains("would move the addresses") => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}

pub fn stall_cycles(target: Target, code: &[u8]) -> usize {
    let controls = gpuisa::instructions(target, code).filter_map(|(_, it)| it.ok()?.control());
    controls.map(|it| usize::from(it.stall())).sum()
}
