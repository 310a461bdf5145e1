//! What one name stands for: the text's own symbol, the patched file's, a predefined one or another file's.

use gpuisa::text::Symbol;

use super::{Scope, Unknown};
use crate::object::amd::RelocationKind;
use crate::object::amd::directives::{FUNCTIONS, function};
use crate::source::limits::SYMBOL_DEPTH;
use crate::source::predefined::Predefined;
use crate::source::start::start_symbol;
use crate::source::statement::{is_number, is_temporary};
use crate::source::symbols::{Binding, Definition, Meaning, Miss, Step};
use crate::source::text::Span;
use crate::source::value::{Anchor, Reference, Value};

impl Scope<'_> {
    /// With the step from which it is known.
    pub(super) fn look_up(&self, name: &str) -> Result<(Value, Step), Miss> {
        let found = self.definition(name);
        let Some(at) = found.is_none().then(|| name.find(['@', '('])).flatten() else {
            return self.value_of(name, found, None);
        };
        let (name, rest) = name.split_at(at);
        if let Some(arguments) = rest.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            return Ok((Value::Constant(self.call(name, arguments).ok_or(Miss::Undefined)?), 0));
        }
        let kind = RelocationKind::spelled(rest).ok_or(Miss::UnknownSuffix)?;
        self.value_of(name, self.definition(name), Some(kind))
    }

    #[inline]
    pub(super) fn value_of(
        &self,
        name: &str,
        found: Option<(usize, &Definition)>,
        kind: Option<RelocationKind>,
    ) -> Result<(Value, Step), Miss> {
        let reference = |anchor| Ok((Value::Reference(Reference::to(anchor, kind)), 0));
        // A listing tells `asm` with `.set` how far away the rest of its file is.
        let yields = |(_, it): (_, &Definition)| kind.is_some() && it.binding != Binding::Label;
        if let Some(named) = self.table.file.and_then(|file| file.get(name))
            && found.is_none_or(yields)
        {
            return reference(Anchor::InFile(named));
        }
        let Some((number, definition)) = found else {
            let is_local = is_temporary(name);
            return match self.predefined(name) {
                _ if name == "." && self.here.is_left_out => Err(Miss::InData),
                _ if name == "." => reference(Anchor::Label(self.here.place, None)),
                Some(value) if kind.is_none() => Ok((Value::Constant(value), 0)),
                // A label of that name may yet come.
                _ if let Some(&start) =
                    self.table.sections.get(name).filter(|_| self.table.is_complete) =>
                {
                    reference(Anchor::Label(start, None))
                }
                _ if (is_local || kind.is_some()) && !self.table.is_complete => {
                    Err(Miss::LaterLabel)
                }
                _ if self.unknown == Unknown::IsExternal
                    && !is_local
                    && !name.starts_with('.')
                    && !FUNCTIONS.contains(&name) =>
                {
                    reference(Anchor::External(self.table.external_number(name)))
                }
                _ => Err(if kind.is_some() { Miss::External } else { Miss::Undefined }),
            };
        };
        match self.settle(definition) {
            Meaning::Known(Value::Reference(it)) => match it.place() {
                Some(place) => reference(Anchor::Label(place, Some(number))),
                None if it.kind.and(kind).is_some() => Err(Miss::Suffixed),
                None => Ok((Value::Reference(Reference { kind: it.kind.or(kind), ..it }), 0)),
            },
            Meaning::Known(_) if kind.is_some() => Err(Miss::Suffixed),
            Meaning::Known(value) => Ok((value, definition.known_from.get())),
            Meaning::Pending(_) => Err(Miss::Unsettled),
            Meaning::Unusable(miss) => Err(miss),
        }
    }

    /// What the kernel that the statement is in starts with.
    pub(super) fn start(&self, name: &str) -> Option<Symbol> {
        let (target, kernel) = self.table.kernels.at(self.here.step)?.as_ref()?;
        start_symbol(*target, kernel, name)
    }

    pub fn predefined(&self, name: &str) -> Option<i64> {
        if let Some(Symbol::Constant(value)) = self.start(name) {
            return Some(value);
        }
        let counts = || self.table.register_counts.at(self.here.step).copied().unwrap_or_default();
        Predefined::named(name)?.0.value(self.table.target?, counts())
    }

    /// One of the functions that clang writes, and whose value depends on the chip.
    fn call(&self, name: &str, arguments: &str) -> Option<i64> {
        let inner =
            (self.depth < SYMBOL_DEPTH).then(|| Self { depth: self.depth + 1, ..self.clone() })?;
        let numbers = Span::new(arguments).arguments().map(|it| inner.number(it).ok());
        function(self.table.target?, name, &numbers.collect::<Option<Vec<_>>>()?)
    }

    /// The latest definition, or else the first. `1b` is the latest label `1`, and `1f` the next.
    #[inline]
    pub(super) fn definition(&self, name: &str) -> Option<(usize, &Definition)> {
        let is_numeric = name.starts_with(|first: char| first.is_ascii_digit());
        let digits =
            name.strip_suffix(['b', 'B', 'f', 'F']).filter(|it| is_numeric && is_number(it));
        let number = self.table.number(digits.unwrap_or(name))?;
        let all = &self.table.entries[number].definitions;
        let (earlier, later) = all.split_at(all.partition_point(|it| it.step < self.here.step));
        let definition = match digits {
            None => earlier.last().or(later.first()),
            Some(_) if name.ends_with(['b', 'B']) => earlier.last(),
            Some(_) => later.first(),
        };
        Some((number, definition?))
    }

    /// Works out a pending value, if it can.
    #[inline]
    pub fn settle(&self, definition: &Definition) -> Meaning {
        let meaning = definition.meaning.get();
        let Meaning::Pending(index) = meaning else { return meaning };
        if self.depth == SYMBOL_DEPTH {
            return meaning;
        }
        let (text, here) = &self.table.pending[index];
        let scope = Self { here: *here, depth: self.depth + 1, ..self.where_unknown(self.unknown) };
        // While it is being worked out it has no value, which ends a cycle.
        definition.meaning.set(Meaning::Unusable(Miss::Unsettled));
        definition.meaning.set(scope.value(text.span()).map_or(meaning, Meaning::Known));
        definition.known_from.set(if self.table.is_complete { Step::MAX } else { self.user });
        definition.meaning.get()
    }
}
