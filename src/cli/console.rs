//! All printing. Results go to standard output; progress and diagnostics to standard error.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::{Value, json};
use simkiln::{Diagnostics, Progress, Severity};

use super::{CommandError, ExitStatus};

pub struct Console {
    pub is_quiet: bool,
    pub is_json: bool,
    /// Draws only on a terminal, and only once it has a length.
    bar: ProgressBar,
    /// Everything shown, for the JSON summary.
    shown: Mutex<Diagnostics>,
}

impl Console {
    pub fn new(is_quiet: bool, is_json: bool) -> Console {
        Console { is_quiet, is_json, bar: ProgressBar::hidden(), shown: Mutex::default() }
    }

    /// `noun` is what the steps are, in the plural.
    pub fn follow(&self, progress: Progress, noun: &'static str) {
        match progress {
            Progress::Started(steps) => self.start_progress(steps, noun),
            Progress::Messages(diagnostics) => self.show(diagnostics),
            Progress::Advanced => self.bar.inc(1),
            _ => {}
        }
    }

    fn start_progress(&self, steps: u64, noun: &'static str) {
        if !self.is_quiet && !self.is_json {
            let layout = "{spinner} {bar:32} {pos}/{len} {msg}, {elapsed} gone, {eta} to go";
            self.bar
                .set_style(ProgressStyle::with_template(layout).expect("the template is valid"));
            self.bar.set_message(noun);
            self.bar.set_length(steps);
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.bar.enable_steady_tick(std::time::Duration::from_millis(120));
        }
    }

    pub fn show(&self, diagnostics: &Diagnostics) {
        let messages = diagnostics.messages().iter();
        for message in
            messages.filter(|message| !self.is_quiet || message.severity != Severity::Note)
        {
            // The stream strips the colours where it is no terminal.
            self.remark(&if self.is_json {
                json!(message).to_string()
            } else {
                message.render(true) + "\n"
            });
        }
        self.shown.lock().unwrap_or_else(PoisonError::into_inner).extend(diagnostics.clone());
    }

    /// A line on standard error. If that is closed there is no one left to tell.
    pub(super) fn remark(&self, line: &str) {
        self.bar.suspend(|| _ = writeln!(anstream::stderr(), "{line}"));
    }

    /// Ends a command: with `fields` as JSON on standard output, or else with `line` on standard error.
    pub(super) fn conclude(
        &self,
        exit: ExitStatus,
        mut fields: Value,
        line: &str,
    ) -> Result<ExitStatus, CommandError> {
        self.bar.finish_and_clear();
        if self.is_json {
            fields["ok"] = (exit == ExitStatus::Done).into();
            fields["diagnostics"] =
                json!(*self.shown.lock().unwrap_or_else(PoisonError::into_inner));
            self.print(&fields.to_string())?;
        } else if !line.is_empty() && (!self.is_quiet || exit != ExitStatus::Done) {
            self.remark(line);
        }
        Ok(exit)
    }

    pub(super) fn print(&self, text: &str) -> Result<ExitStatus, CommandError> {
        let mut out = io::stdout().lock();
        match writeln!(out, "{}", text.trim_end()).and_then(|()| out.flush()) {
            // A reader such as `head` that has seen enough is no failure.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                let text = format!("cannot write to standard output: {error}");
                Err(CommandError(
                    ExitStatus::Failed,
                    Diagnostics::error(text, "check where it is sent"),
                ))
            }
            _ => Ok(ExitStatus::Done),
        }
    }
}

/// "3, 5, 8", cut short if there are many.
pub fn first_few(indices: &[u64]) -> String {
    const SHOWN: usize = 10;
    let shown: Vec<String> = indices.iter().take(SHOWN).map(u64::to_string).collect();
    shown.join(", ") + if indices.len() > SHOWN { ", ..." } else { "" }
}

/// "1 variant", "2 variants".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
