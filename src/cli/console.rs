//! All printing. Results go to standard output; progress and diagnostics to standard error.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};
use simkiln::{Diagnostics, Progress, Severity};

use super::progress::{Meter, Share};
use super::{CommandError, ExitStatus};

pub struct Console {
    pub is_quiet: bool,
    pub is_json: bool,
    meter: Meter,
    /// `None` unless progress is asked for as JSON.
    share: Option<Mutex<Share>>,
    /// Everything shown, for the JSON summary.
    shown: Mutex<Diagnostics>,
}

impl Console {
    pub fn new(is_quiet: bool, is_json: bool, has_json_progress: bool) -> Console {
        let share = has_json_progress.then(Mutex::default);
        Console { is_quiet, is_json, meter: Meter::new(), share, shown: Mutex::default() }
    }

    /// `noun` is what the steps are, in the plural.
    pub fn follow(&self, progress: Progress, noun: &'static str) {
        if let Some(share) = &self.share {
            let mut share = share.lock().unwrap_or_else(PoisonError::into_inner);
            share
                .follow(&progress)
                .iter()
                .for_each(|it| self.remark(&json!({ "progress": it }).to_string()));
        }
        match progress {
            Progress::Messages(diagnostics) => self.show(diagnostics),
            _ if self.is_quiet || self.is_json => {}
            Progress::Started(steps) => self.meter.start(steps, noun),
            Progress::Advanced => self.meter.advance(),
            Progress::Working { variant, stage, share, .. } => {
                self.meter.work(variant, stage, share)
            }
            _ => {}
        }
    }

    /// For the error that ends a command, which may have been shown as soon as it was found.
    pub fn show_unless_shown(&self, diagnostics: &Diagnostics) {
        let texts = |all: &Diagnostics| -> Vec<String> {
            all.messages().iter().map(|message| message.render(false)).collect()
        };
        let shown = texts(&self.shown.lock().unwrap_or_else(PoisonError::into_inner));
        if !texts(diagnostics).iter().all(|text| shown.contains(text)) {
            self.show(diagnostics);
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
        self.meter.bar.suspend(|| _ = writeln!(anstream::stderr(), "{line}"));
    }

    /// Ends a command: with `fields` as JSON on standard output, or else with `line` on standard error.
    pub(super) fn conclude(
        &self,
        exit: ExitStatus,
        mut fields: Value,
        line: &str,
    ) -> Result<ExitStatus, CommandError> {
        self.meter.bar.finish_and_clear();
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
