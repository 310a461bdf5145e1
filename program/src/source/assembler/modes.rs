//! The directives that tell how the lines behind them are read: target, wave size, style and address.

use gpuisa::text::ListingVersion;
use gpuisa::{Target, WaveSize};

use super::{Assembler, Halt};
use crate::source::directive::Mode;
use crate::source::setting::Output;
use crate::source::targets::{system_of, target_named};
use crate::source::text::{Line, Span};
use crate::{Diagnostic, Result};

impl Assembler<'_> {
    pub(super) fn mode(
        &mut self,
        line: &Line,
        mode: Mode,
        arguments: Span,
    ) -> Result<(), Diagnostic> {
        let fault = |message: &str| Diagnostic::error(arguments, message);
        let is = |word: &str| arguments.text.eq_ignore_ascii_case(word);
        match mode {
            Mode::Target => self.state_target(arguments, arguments.text)?,
            Mode::Triple => {
                let id = arguments.unquoted().text.splitn(5, '-').nth(4);
                self.state_target(
                    arguments,
                    id.ok_or_else(|| fault("expected a triple and a target"))?,
                )?;
                self.system = system_of(arguments.unquoted().text);
            }
            Mode::HeaderFlags => {
                let mut flags = arguments.text.split(['"', ' ']);
                let stated = flags.find_map(|it| it.strip_prefix("EF_CUDA_")?.parse().ok());
                self.symbols
                    .target
                    .or(stated)
                    .into_iter()
                    .for_each(|target| self.set_target(target));
            }
            Mode::WaveSize if is("32") || is("64") => {
                let size = if is("32") { WaveSize::Wave32 } else { WaveSize::Wave64 };
                let target = self.target(arguments)?.with_wave_size(size);
                self.set_target(target.map_err(|why| Diagnostic::error(arguments, why))?);
                self.is_wave_size_stated = true;
                self.note_wave_size(line, arguments, size);
            }
            Mode::WaveSize => return Err(fault("expected 32 or 64")),
            Mode::Style => {
                let exact = exact_version(arguments).map_err(fault)?;
                self.symbols.versions.set(self.step, exact.unwrap_or(ListingVersion::CURRENT));
                (self.is_exact, self.mode) = (exact.is_some(), self.mode + 1);
            }
            Mode::Address if self.setting.output != Output::Raw => {
                return Err(fault("only raw code can be put at an address: take this line out"));
            }
            Mode::Address => {
                let address = self.scope().address_or_number(arguments)?;
                self.sections.jump(line.place(arguments), address);
            }
        }
        Ok(())
    }

    /// Without one, no later line can do better.
    #[inline]
    pub(super) fn target(&mut self, place: Span) -> Result<Target, Diagnostic> {
        self.symbols.target.ok_or_else(|| {
            self.halt = Some(Halt::NoTarget);
            Diagnostic::error(place, "this needs a target")
        })
    }

    pub(super) fn set_target(&mut self, target: Target) {
        self.mode += u32::from(self.symbols.target.replace(target) != Some(target));
    }

    /// In the wave size of the first descriptor, or else the caller's.
    pub(super) fn start_target(&mut self, target: Target) -> Result<()> {
        self.set_target(self.setting.options.in_wave_size(target)?);
        self.is_wave_size_stated = false;
        self.adopt_wave_size(self.learned.first_wave_size);
        Ok(())
    }

    /// The caller's, or else the chip's.
    pub(super) fn default_wave_size(&self) -> Option<WaveSize> {
        let options = self.setting.options;
        let chip =
            options.target.or_else(|| Target::from_name(self.symbols.target?.name()).ok())?;
        options.in_wave_size(chip).ok().map(Target::wave_size)
    }

    pub(super) fn adopt_wave_size(&mut self, size: Option<WaveSize>) {
        let size = size.filter(|_| !self.is_wave_size_stated && self.setting.patch.is_none());
        let target = size.and_then(|size| self.symbols.target?.with_wave_size(size).ok());
        target.into_iter().for_each(|target| self.set_target(target));
    }

    /// Takes note of what the descriptor of `kernel` says, and of whether its code was read otherwise.
    pub(super) fn describe_wave_size(&mut self, kernel: &str, size: WaveSize) {
        let can_adopt = |target: &Target| {
            target.with_wave_size(size).is_ok()
                && !self.is_wave_size_stated
                && self.setting.patch.is_none()
        };
        let Some(target) = self.symbols.target.filter(can_adopt) else { return };
        // What is known already was heeded, so that the passes come to an end.
        if self.learned.wave_sizes.contains_key(kernel) {
            return;
        }
        self.learned.wave_sizes.insert(kernel.into(), size);
        if self.learned.first_wave_size.is_none() {
            self.learned.first_wave_size = Some(size);
            if target.wave_size() != size {
                (self.halt, self.has_misread_code) = (Some(Halt::WrongWaveSize), true);
            }
        }
        self.has_misread_code |= self.wave_size_of(kernel).is_some_and(|read_in| read_in != size);
    }

    pub(super) fn wave_size_of(&self, label: &str) -> Option<WaveSize> {
        self.symbols.entries[self.symbols.number(label)?].attributes.wave_size
    }

    pub(super) fn state_target(&mut self, place: Span, name: &str) -> Result<(), Diagnostic> {
        let stated = target_named(&name.to_ascii_lowercase())
            .map_err(|why| Diagnostic::error(place, why))?;
        // `sm_90a` has the instructions of `sm_90`.
        let chip = |target: Target| {
            target.name().strip_prefix("sm_").map_or(target.name(), |it| it.trim_end_matches('a'))
        };
        // A file states `xnack` and its like.
        let differs_in_features = |given: Target| {
            given.to_string().contains(':') && given.to_string() != stated.to_string()
        };
        let in_file = self.setting.patch.map(|it| it.names.module.target);
        let earlier = self.symbols.target.filter(|_| self.setting.output != Output::Raw);
        let whose = [
            (in_file, "the file is for"),
            (self.setting.options.target, "the given target is"),
            (earlier, "it began for"),
        ];
        if let Some((Some(given), what)) = whose.into_iter().find(|(target, _)| target.is_some())
            && (chip(given) != chip(stated) || earlier.is_some() && differs_in_features(given))
        {
            // On the other target, every later line would be an error too.
            self.set_target(stated);
            return Err(Diagnostic::error(
                place,
                format_args!("the text is for {stated}, but {what} {given}"),
            ));
        }
        self.start_target(stated).map_err(|why| Diagnostic::error(place, why))
    }
}

/// From `exact 2`, `exact` or `vendor`.
fn exact_version(style: Span) -> Result<Option<ListingVersion>, &'static str> {
    if style.text.eq_ignore_ascii_case("vendor") {
        return Ok(None);
    }
    match style.strip_keyword("exact").ok_or("expected exact or vendor")?.trim().text {
        "" => Ok(Some(ListingVersion::V1)),
        number => {
            let number = number.parse().map_err(|_| "expected a version behind `exact`")?;
            let version = ListingVersion::from_number(number);
            version
                .map(Some)
                .ok_or("this gpuisa does not know that version of the listing: upgrade it")
        }
    }
}
