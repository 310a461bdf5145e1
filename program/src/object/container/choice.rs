//! Chooses among the code objects of a container by their target.

use std::collections::BTreeMap;

use gpuisa::Target;

use super::member::{Content, Member};
use super::walk::visit;
use crate::error::ensure;
use crate::{Error, Result};

const KINDS_NAMED: usize = 32;

/// The members of a file that are code for a target.
#[derive(Clone, Debug)]
pub struct Choice<'a> {
    file: &'a [u8],
    /// What each member is, and whether it is chosen.
    members: Vec<(Content, bool)>,
}

impl<'a> Choice<'a> {
    /// Without a target, it is all code that gpuisa reads. With one, it is the code for just that
    /// target, or else for that chip: `sm_90` then takes in `sm_90a`, and `gfx90a` `gfx90a:xnack+`.
    /// It fails if there is none, and says what the file holds.
    pub fn new(file: &'a [u8], target: Option<Target>) -> Result<Self> {
        Self::choose(file, target, false)
    }

    /// The same, but without a target it also takes code for the chips that gpuisa lacks.
    pub fn with_other_chips(file: &'a [u8], target: Option<Target>) -> Result<Self> {
        Self::choose(file, target, target.is_none())
    }

    fn choose(file: &'a [u8], target: Option<Target>, takes_other_chips: bool) -> Result<Self> {
        let mut contents = Vec::new();
        visit(file, |member| {
            contents.push(member.content.clone());
            Ok::<_, Error>(())
        })?;
        let has_exact = target.is_some_and(|target| contents.contains(&Content::Code(target)));
        let is_chosen = |content: &Content| match (content, target) {
            (&Content::Code(stated), Some(wanted)) if has_exact => stated == wanted,
            (&Content::Code(stated), wanted) => wanted.is_none_or(|it| is_variant(stated, it)),
            (content, _) => takes_other_chips && matches!(content, Content::OtherChip(_)),
        };
        let choice =
            Self { file, members: contents.iter().map(|it| (it.clone(), is_chosen(it))).collect() };
        let wanted = target.map_or("that gpuisa reads".into(), |target| format!("for {target}"));
        let held = choice.passed_over().unwrap_or_default();
        ensure!(choice.count() != 0, NotFound, "it has no code {wanted}, only {held}");
        Ok(choice)
    }

    /// How many members are chosen.
    pub fn count(&self) -> usize {
        self.members.iter().filter(|(_, is_chosen)| *is_chosen).count()
    }

    /// Calls `visitor` with each of them.
    pub fn visit<E: From<Error>>(
        &self,
        mut visitor: impl FnMut(&Member) -> Result<(), E>,
    ) -> Result<(), E> {
        visit(
            self.file,
            |member| if self.members[member.index].1 { visitor(member) } else { Ok(()) },
        )
    }

    /// Names the others in a line, if there are any: `12 × PTX, sm_75`.
    pub fn passed_over(&self) -> Option<String> {
        let mut counts = BTreeMap::<_, usize>::new();
        for (content, _) in self.members.iter().filter(|(_, is_chosen)| !is_chosen) {
            *counts.entry(content.to_string()).or_default() += 1;
        }
        let named = counts.iter().take(KINDS_NAMED).map(|(name, &count)| match count {
            1 => name.clone(),
            _ => format!("{count} × {name}"),
        });
        let more = (counts.len() > KINDS_NAMED).then(|| "and more".into());
        (!counts.is_empty()).then(|| Vec::from_iter(named.chain(more)).join(", "))
    }
}

/// Whether `stated` is the chip of `wanted`, and says nothing against the rest of its name.
fn is_variant(stated: Target, wanted: Target) -> bool {
    let (stated_id, wanted_id) = (stated.to_string(), wanted.to_string());
    let is_opposed = |setting: &str| {
        let feature = setting.trim_end_matches(['+', '-']);
        stated_id.contains(feature) && !stated_id.contains(setting)
    };
    let suffix = stated.name().strip_prefix(wanted.name());
    match wanted.vendor() {
        gpuisa::Vendor::Nvidia => matches!(suffix, Some("" | "a" | "f")),
        _ => suffix == Some("") && !wanted_id.split(':').skip(1).any(is_opposed),
    }
}
