//! One line on a terminal that tells how far long work has come.

use std::io::{self, IsTerminal, Seek, Write};
use std::time::{Duration, Instant};

/// Work that takes less shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(200);
/// The bytes of code between two looks at the clock.
const STEP: usize = 1 << 14;

pub struct Progress {
    verb: &'static str,
    /// When it is to be drawn next, if ever.
    due: Option<Instant>,
    bytes: usize,
    is_shown: bool,
}

impl Progress {
    /// `verb` says what happens to the code: `listed`.
    pub fn new(verb: &'static str) -> Self {
        let due = io::stderr().is_terminal().then(|| Instant::now() + PATIENCE);
        Self { verb, due, bytes: 0, is_shown: false }
    }

    /// Output that goes to the terminal or through a pipe, as to a pager, would be drawn over.
    pub fn beside_output(verb: &'static str) -> Self {
        let stdout = same_file::Handle::stdout().ok().filter(|_| !io::stdout().is_terminal());
        let is_stored = stdout.is_some_and(|it| it.as_file().stream_position().is_ok());
        let mut progress = Self::new(verb);
        progress.due = progress.due.filter(|_| is_stored);
        progress
    }

    pub fn advance(&mut self, bytes: usize) {
        let is_new_step = self.bytes / STEP != (self.bytes + bytes) / STEP;
        self.bytes += bytes;
        if is_new_step && self.due.is_some_and(|due| Instant::now() >= due) {
            (self.due, self.is_shown) = (Some(Instant::now() + INTERVAL), true);
            _ = write!(io::stderr(), "\r{} {:.1} MB of code", self.verb, self.bytes as f64 / 1e6);
        }
    }

    /// Makes room for a message.
    pub fn clear(&mut self) {
        if std::mem::take(&mut self.is_shown) {
            _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
