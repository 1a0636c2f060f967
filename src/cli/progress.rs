//! Showing how far a command has got: a bar on a terminal, and elsewhere a line now and then.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use simkiln::Progress;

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

/// How much of a whole command is done, for a program that shows it.
#[derive(Default)]
pub(super) struct Share {
    steps: u64,
    done: u64,
    percent: u64,
}

impl Share {
    /// The share from 0 to 1, each time that it has grown by a hundredth.
    pub fn follow(&mut self, progress: &Progress) -> Option<f64> {
        let mut under_way = 0.0;
        match progress {
            Progress::Started(steps) => *self = Share { steps: *steps, ..Share::default() },
            Progress::Advanced => self.done += 1,
            Progress::Working { share, .. } => under_way = *share,
            _ => {}
        }
        let percent = (100.0 * (self.done as f64 + under_way) / self.steps.max(1) as f64) as u64;
        let has_grown = percent.min(100) > self.percent;
        self.percent = self.percent.max(percent.min(100));
        has_grown.then_some(self.percent as f64 / 100.0)
    }
}
