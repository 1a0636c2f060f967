//! Showing how far a command has got: a bar on a terminal, and elsewhere a line now and then.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

/// The time between two lines of a log. A day's bake then writes under a megabyte.
const LINE_EVERY: Duration = Duration::from_secs(10);
/// Variants that end sooner than this would only make the bar flicker.
const DETAIL_AFTER: Duration = Duration::from_millis(500);

pub(super) struct Meter {
    /// Draws only on a terminal, and only once it has been started.
    pub bar: ProgressBar,
    writes_lines: bool,
    state: Mutex<State>,
}

struct State {
    noun: &'static str,
    last_advance: Instant,
    last_line: Instant,
    /// The variant whose own progress is shown, when several are under way.
    followed: Option<u64>,
}

impl Meter {
    pub fn new() -> Meter {
        let now = Instant::now();
        Meter {
            bar: ProgressBar::hidden(),
            writes_lines: !io::stderr().is_terminal(),
            state: Mutex::new(State {
                noun: "",
                last_advance: now,
                last_line: now,
                followed: None,
            }),
        }
    }

    /// `noun` is what the steps are, in the plural.
    pub fn start(&self, steps: u64, noun: &'static str) {
        self.state.lock().unwrap_or_else(PoisonError::into_inner).noun = noun;
        let layout = "{spinner} {bar:32} {pos}/{len} {prefix}, {elapsed} gone{wide_msg}";
        self.bar.set_style(ProgressStyle::with_template(layout).expect("the template is valid"));
        self.bar.set_prefix(noun);
        self.bar.set_length(steps);
        self.bar.set_draw_target(ProgressDrawTarget::stderr());
        self.bar.enable_steady_tick(Duration::from_millis(120));
    }

    pub fn advance(&self) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        (state.last_advance, state.followed) = (Instant::now(), None);
        self.bar.inc(1);
        self.show(&mut state, "");
    }

    pub fn work(&self, variant: u64, stage: &str, share: f64) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if state.last_advance.elapsed() >= DETAIL_AFTER
            && *state.followed.get_or_insert(variant) == variant
        {
            self.show(&mut state, &format!("; variant {variant}: {stage}, {:.0} %", 100.0 * share));
        }
    }

    fn show(&self, state: &mut State, detail: &str) {
        let (done, steps) = (self.bar.position(), self.bar.length().unwrap_or(0));
        let message = match done {
            0 => detail.to_owned(),
            _ => format!(", {:#} to go{detail}", HumanDuration(self.bar.eta())),
        };
        if self.writes_lines && state.last_line.elapsed() >= LINE_EVERY {
            state.last_line = Instant::now();
            let gone = HumanDuration(self.bar.elapsed());
            _ = writeln!(io::stderr(), "{done}/{steps} {}, {gone:#} gone{message}", state.noun);
        }
        self.bar.set_message(message);
    }
}
